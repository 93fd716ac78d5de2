"""Text to tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clismo.syntax.diagnostics import Diagnostic, error
from clismo.syntax.span import Span

TAB_WIDTH = 4
KEYWORDS = frozenset(
    {"var", "if", "elif", "else", "pass", "return", "loop", "endloop", "nextloop"}
    | {"in", "and", "or", "not", "True", "False", "None"}
)

# Any character beyond ASCII is taken into a name, so that `character_fault` can point at it.
_TOKEN = re.compile(
    r"""[^\S\n]*+(?:  # also the no-break spaces of text that was pasted from a page
      (?P<NAME>(?:[A-Za-z_]|[^\0-\x7f])(?:\w+|[^\s\0-\x7f])*+)
    | (?P<NUMBER>\.?[0-9](?:[eE][-+]|[\w.])*)
    | (?P<STRING>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')
    | (?P<sign>\*\*|//|<<|>>|[-+*/<>=!]=|[-+*/%&|^~<>=()\[\],.:])
    | (?P<newline>(?:\#.*)?(?:\n|\Z))
    | (?P<stray>["'].*|.)
    )""",
    re.VERBOSE,
)
_INSTEAD_OF = {
    "!": "write 'not'",
    ";": "write one statement on each line",
    "{": "a block is indented under a line that ends in ':'",
    "\\": "a line continues inside brackets",
}


class Token(NamedTuple):
    """`kind` is NAME, NUMBER, STRING, stray, or the text of a sign or keyword."""

    kind: str
    text: str
    at: Span
    offset: int

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


def tokens_by_line(text: str) -> Iterator[tuple[int, list[Token]]]:
    """The indentation and the tokens of each line of the text that has any."""
    tokens: list[Token] = []
    number, line_start = 1, 1 if text.startswith("\ufeff") else 0
    for match in _TOKEN.finditer(text, line_start):
        kind = str(match.lastgroup)
        if kind == "newline":
            if tokens:
                yield indentation(text[line_start : tokens[0].offset]), tokens
            tokens, number, line_start = [], number + 1, match.end()
            continue
        word, offset = match[kind], match.start(kind)
        if kind == "sign" or word in KEYWORDS:
            kind = word
        column = offset - line_start + 1
        tokens.append(Token(kind, word, Span(number, column, number, column + len(word)), offset))


def indentation(blanks: str) -> int:
    return len(blanks.replace("\t", " " * TAB_WIDTH))


def character_fault(token: Token) -> Diagnostic | None:
    if token.kind == "stray" and token.text[0] in "\"'":
        return error("this string is never closed", token.at, f"end it with {token.text[0]}")
    if token.kind == "stray" or (token.kind == "NAME" and not token.text.isidentifier()):
        offset = next((i for i, c in enumerate(token.text) if not f"a{c}".isidentifier()), 0)
        character = token.text[offset]
        hint = _INSTEAD_OF.get(character, "remove it, or put it in a string with straight quotes")
        line, column = token.at.line, token.at.column + offset
        at = Span(line, column, line, column + 1)
        return error(f"unexpected character {character!r}", at, hint)
    return None
