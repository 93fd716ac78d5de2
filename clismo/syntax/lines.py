"""Tokens to logical lines, which continue inside brackets and nest by their indentation."""

from collections.abc import Iterable

from clismo.syntax.diagnostics import Diagnostic, error
from clismo.syntax.limits import FLATTEN, MAX_DEPTH, TOO_DEEP
from clismo.syntax.span import Span
from clismo.syntax.tokens import TAB_WIDTH, Token, character_fault, tokens_by_line

CLOSERS = {"(": ")", "[": "]"}
_STATEMENT_WORDS = ("var", "return", "loop", "elif", "pass", "endloop", "nextloop")


class Line:
    """`fault` is the first mistake that was found among the tokens."""

    def __init__(self, indent: int, tokens: list[Token]) -> None:
        self.indent = indent
        self.tokens = tokens
        self.children: list[Line] = []
        self.fault: Diagnostic | None = None

    @property
    def at(self) -> Span:
        return self.tokens[0].at.through(self.tokens[-1].at)

    @property
    def last(self) -> "Line":
        """The last line of the block that it opens, or else itself."""
        return self.children[-1].last if self.children else self


def outline(text: str) -> list[Line]:
    """The top-level lines, each with those that are indented under it."""
    root = Line(-1, [])
    parents = [root]
    for line in logical_lines(text):
        while line.indent <= parents[-1].indent:
            parents.pop()
        siblings = parents[-1].children
        if len(parents) > MAX_DEPTH:
            parents[-1].fault = error(TOO_DEEP, line.at, FLATTEN)
            continue
        if siblings and line.indent != siblings[0].indent and not line.fault:
            message = "this line's indentation matches no block above it"
            line.fault = error(message, line.at, f"a tab counts as {TAB_WIDTH} spaces")
        siblings.append(line)
        parents.append(line)
    return root.children


def logical_lines(text: str) -> list[Line]:
    """A bracket that is never closed takes in only the lines that look like its own."""
    physical = [Line(indent, tokens) for indent, tokens in tokens_by_line(text)]
    brackets = _Brackets(token for line in physical for token in line.tokens)
    lines: list[Line] = []
    open_until, left_open = 0, False
    for line in physical:
        inside = line.tokens[0].at.line <= open_until
        if inside or (left_open and _could_continue(lines[-1], line)):
            lines[-1].tokens += line.tokens
        else:
            lines.append(line)
            left_open = False
        for token in line.tokens:
            if token.kind in CLOSERS:
                open_until = max(open_until, brackets.closing_lines.get(token.offset, 0))
                left_open = left_open or token.offset not in brackets.closing_lines
            if fault := brackets.faults.get(token.offset) or character_fault(token):
                lines[-1].fault = lines[-1].fault or fault
    return lines


def _could_continue(unclosed: Line, line: Line) -> bool:
    if unclosed.tokens[-1].kind == ":" or line.tokens[-1].kind == ":":
        return False
    return line.indent > unclosed.indent and line.tokens[0].kind not in _STATEMENT_WORDS


class _Brackets:
    """Pairs the brackets of a whole text. Both tables go by a token's offset."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.closing_lines: dict[int, int] = {}
        self.faults: dict[int, Diagnostic] = {}
        self._opened: list[Token] = []
        for token in tokens:
            if token.kind in CLOSERS:
                self._open(token)
            elif token.kind in (")", "]"):
                self._close(token)
            elif self._opened and token.kind in (":", "stray"):
                self._interrupt(token)
        self._abandon(self._opened)

    def _open(self, token: Token) -> None:
        self._opened.append(token)
        if len(self._opened) == MAX_DEPTH + 1:
            self.faults[token.offset] = error(TOO_DEEP, token.at, FLATTEN)

    def _close(self, token: Token) -> None:
        if not self._opened:
            message = f"this '{token.text}' closes nothing"
            self.faults[token.offset] = error(message, token.at, "remove it")
            return
        opener = self._opened.pop()
        self.closing_lines[opener.offset] = token.at.line
        if CLOSERS[opener.kind] != token.kind:
            self._abandon([opener])

    def _interrupt(self, token: Token) -> None:
        """Neither a colon nor a stray character can stand in brackets, so they end here."""
        innermost = self._opened[-1]
        if token.kind == ":" and innermost.kind == "[" and innermost.at.line == token.at.line:
            hint = "copy the items in a loop"
            self.faults[token.offset] = error("Clismo has no slices", token.at, hint)
        elif token.kind == ":":
            self._abandon(self._opened)
        else:
            self.closing_lines.update((each.offset, token.at.line) for each in self._opened)
        self._opened = []

    def _abandon(self, openers: list[Token]) -> None:
        """The innermost one of each line takes the blame."""
        for opener in {each.at.line: each for each in openers}.values():
            hint = f"add a '{CLOSERS[opener.kind]}'"
            fault = error(f"this '{opener.text}' is never closed", opener.at, hint)
            self.faults[opener.offset] = fault
