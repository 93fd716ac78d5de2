"""Numbers and strings, from their text and back."""

import math
import re

from clismo.syntax.diagnostics import Refusal
from clismo.syntax.tokens import Token

_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'"}
_WRITTEN = {character: f"\\{letter}" for letter, character in _ESCAPED.items() if letter != "'"}


def read_number(token: Token) -> int | float:
    try:
        value = float(token.text)
    except ValueError:
        hint = "numbers look like 3, 2.5, 1e6 or 1_000; a name starts with a letter"
        raise Refusal(f"'{token.text:.40}' is not a number", token.at, hint) from None
    if math.isinf(value):
        raise Refusal("this number is too large", token.at, "infinity is 'never' or 'unlimited'")
    digits = token.text.replace("_", "")
    return int(digits.lstrip("0") or "0") if digits.isdigit() else value


def read_string(token: Token) -> str:
    def unescape(match: re.Match[str]) -> str:
        if len(match[1]) == 1:
            return _ESCAPED.get(match[1], match[0])
        code = int(match[1][1:], 16)
        if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            raise Refusal(f"{match[0]} is not a character", token.at, "write the character itself")
        return chr(code)

    return _ESCAPE.sub(unescape, token.text[1:-1])


def write_literal(value: bool | int | float | str) -> str:
    if not isinstance(value, str):
        return repr(value)
    written = (_WRITTEN.get(c, c if c.isprintable() else f"\\U{ord(c):08x}") for c in value)
    return f'"{"".join(written)}"'
