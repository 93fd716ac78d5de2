"""Errors and warnings about a model, as values, and how they are shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from clismo.syntax.printing import printable
from clismo.syntax.span import START, Span

MAX_SHOWN = 50
_EXCERPT_WIDTH = 120

Severity = Literal["error", "warning"]


class Text(Protocol):
    """What rendering needs of a `Source`."""

    @property
    def lines(self) -> list[str]: ...

    def place(self, at: Span | None) -> str: ...


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """`at` is None when the cause has no place in the text, as with a missing file."""

    severity: Severity
    message: str
    at: Span | None
    hint: str | None = None

    def render(self, source: Text) -> str:
        """The place and the message, the line with the span underlined, and the hint."""
        parts = [f"{source.place(self.at)}: {self.severity}: {self.message}"]
        if self.at and 1 <= self.at.line <= len(source.lines):
            parts += _excerpt(source.lines[self.at.line - 1].rstrip(), self.at)
        if self.hint:
            parts.append(f"  hint: {self.hint}")
        return "\n".join(map(printable, parts))


def _excerpt(line: str, at: Span) -> list[str]:
    """A span of several lines is underlined on its first. A long line is cut around its start."""
    start = at.column - 1
    stop = len(line) if at.end_line > at.line else at.end_column - 1
    left = max(0, start - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
    right = left + _EXCERPT_WIDTH
    pieces = line[left:right], line[left:start], line[start : max(start, min(stop, right))]
    shown, before, marked = (piece.replace("\t", "    ") for piece in pieces)
    return [f"    {shown}", f"    {' ' * len(before)}{'^' * max(1, len(marked))}"]


class ModelError(Exception):
    """Everything that is wrong with a model, in the order of its text."""

    def __init__(self, source: Text, diagnostics: Iterable[Diagnostic]) -> None:
        self.source = source
        self.diagnostics = in_order(diagnostics)
        super().__init__(source, self.diagnostics)

    def __str__(self) -> str:
        shown = [diagnostic.render(self.source) for diagnostic in self.diagnostics[:MAX_SHOWN]]
        if len(self.diagnostics) > MAX_SHOWN:
            shown.append(f"... and {len(self.diagnostics) - MAX_SHOWN} more")
        return "\n".join(shown)


class Refusal(Exception):
    """An error on its way to be collected. A hint that is costly to find is given as a function."""

    def __init__(
        self, message: str, at: Span | None, hint: str | Callable[[], str | None] | None = None
    ) -> None:
        self.message = message
        self.at = at
        self.hint = hint

    def diagnostic(self) -> Diagnostic:
        return error(self.message, self.at, self.hint() if callable(self.hint) else self.hint)


def error(message: str, at: Span | None, hint: str | None = None) -> Diagnostic:
    return Diagnostic("error", message, at, hint)


def warning(message: str, at: Span | None, hint: str | None = None) -> Diagnostic:
    return Diagnostic("warning", message, at, hint)


def in_order(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Each one once, in the order of the text."""
    return tuple(sorted(dict.fromkeys(diagnostics), key=lambda each: each.at or START))


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that `name` is most likely a slip for."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str], otherwise: str | None = None) -> str | None:
    match = nearest(name, known)
    return f"did you mean '{match}'?" if match else otherwise
