"""Text to tokens, grouped into logical lines that nest by their indentation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from clismo.syntax.diagnostics import Diagnostic, error
from clismo.syntax.limits import MAX_DEPTH
from clismo.syntax.position import Position

TAB_WIDTH = 4
KEYWORDS = frozenset(
    {"var", "if", "elif", "else", "pass", "return", "loop", "endloop", "nextloop"}
    | {"in", "and", "or", "not", "True", "False", "None"}
)
TOO_DEEP = f"this is nested too deeply: the limit is {MAX_DEPTH} levels"
FLATTEN = "name some of the parts, with variables or helpers"

_CLOSERS = {"(": ")", "[": "]"}
_TOKEN = re.compile(
    r"""[^\S\n]*+(?:  # also the no-break spaces of text that was pasted from a page
      (?P<NAME>[A-Za-z_\x80-\U0010ffff](?:\w+|[^\s\x00-\x7f])*+)
    | (?P<NUMBER>\.?[0-9](?:[eE][-+]|[\w.])*)
    | (?P<STRING>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')
    | (?P<sign>\*\*|//|<<|>>|[-+*/<>=!]=|[-+*/%&|^~<>=()\[\],.:])
    | (?P<newline>(?:\#.*)?(?:\n|\Z))
    | (?P<stray>["'].*|.)
    )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    """`kind` is NAME, NUMBER, STRING, or the text of a sign or keyword."""

    kind: str
    text: str
    at: Position
    offset: int

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


@dataclass(slots=True)
class Line:
    """`fault` is the first mistake that was found among the tokens."""

    indent: int
    tokens: list[Token] = field(default_factory=list)
    children: list["Line"] = field(default_factory=list)
    fault: Diagnostic | None = None

    @property
    def at(self) -> Position:
        return self.tokens[0].at


def outline(text: str) -> list[Line]:
    """The top-level lines, each with those that are indented under it."""
    root = Line(-1)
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


def logical_lines(text: str) -> Iterator[Line]:
    line = Line(0)
    opened: list[Token] = []
    number, start = 1, int(text.startswith("\ufeff"))
    for match in _TOKEN.finditer(text, start):
        kind = str(match.lastgroup)
        if kind == "newline":
            number, start = number + 1, match.end()
            if line.tokens and not opened:
                yield line
                line = Line(0)
            continue
        word, offset = match[kind], match.start(kind)
        if not line.tokens:
            line.indent = len(text[start:offset].replace("\t", " " * TAB_WIDTH))
        if kind == "sign" or word in KEYWORDS:
            kind = word
        token = Token(kind, word, Position(number, offset - start + 1), offset)
        line.tokens.append(token)
        if fault := _bracket_fault(token, opened) or _character_fault(token):
            line.fault = line.fault or fault
    if opened:
        line.fault = line.fault or _unclosed(opened[-1])
        yield line


def _bracket_fault(token: Token, opened: list[Token]) -> Diagnostic | None:
    if token.kind in _CLOSERS:
        opened.append(token)
        if len(opened) > MAX_DEPTH:
            return error(TOO_DEEP, token.at, FLATTEN)
    elif token.kind in (")", "]"):
        if not opened:
            return error(f"this '{token.text}' closes nothing", token.at, "remove it")
        if _CLOSERS[(opener := opened.pop()).kind] != token.kind:
            return _unclosed(opener)
    elif opened and token.kind in (":", "stray"):
        # Neither can stand in brackets. Closing them here lets the next lines be read.
        opener = opened[-1]
        opened.clear()
        if token.kind == ":" and opener.kind == "[" and opener.at.line == token.at.line:
            return error("Clismo has no slices", token.at, "copy the items in a loop")
        return _unclosed(opener) if token.kind == ":" else None
    return None


def _unclosed(opener: Token) -> Diagnostic:
    hint = f"add a '{_CLOSERS[opener.kind]}'"
    return error(f"this '{opener.text}' is never closed", opener.at, hint)


def _character_fault(token: Token) -> Diagnostic | None:
    if token.kind == "stray" and token.text[0] in "\"'":
        return error("this string is never closed", token.at, f"end it with {token.text[0]}")
    if token.kind == "stray" or (token.kind == "NAME" and not token.text.isidentifier()):
        offset = next((i for i, c in enumerate(token.text) if not f"a{c}".isidentifier()), 0)
        character = token.text[offset]
        hint = {
            "!": "write 'not'",
            ";": "write one statement on each line",
            "{": "a block is indented under a line that ends in ':'",
            "\\": "a line continues inside brackets",
        }.get(character, "remove it, or put it in a string with straight quotes")
        at = Position(token.at.line, token.at.column + offset)
        return error(f"unexpected character {character!r}", at, hint)
    return None
