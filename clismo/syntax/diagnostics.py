"""Errors and warnings about a model, as values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from clismo.syntax.position import Position

if TYPE_CHECKING:
    from clismo.syntax.source import Source

MAX_SHOWN = 50
START = Position(1, 1)


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """`at` is None when the cause has no place in the text, as with a missing file."""

    severity: Literal["error", "warning"]
    message: str
    at: Position | None
    hint: str | None = None

    def render(self, source: "Source") -> str:
        return source.render(self.at, self.message, self.hint, self.severity)


class ModelError(Exception):
    """Everything that is wrong with a model, in the order of its text."""

    def __init__(self, source: "Source", diagnostics: Iterable[Diagnostic]) -> None:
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
        self, message: str, at: Position | None, hint: str | Callable[[], str | None] | None = None
    ) -> None:
        self.message = message
        self.at = at
        self.hint = hint

    def diagnostic(self) -> Diagnostic:
        return error(self.message, self.at, self.hint() if callable(self.hint) else self.hint)


def error(message: str, at: Position | None, hint: str | None = None) -> Diagnostic:
    return Diagnostic("error", message, at, hint)


def warning(message: str, at: Position | None, hint: str | None = None) -> Diagnostic:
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
