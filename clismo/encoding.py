"""Which encoding a user's text file is in."""

import math

# Left to choose among all code pages, the library takes most short Western files for Baltic,
# Central European or Chinese ones. Latin-1 admits the five bytes that Windows-1252 does not.
_CANDIDATES = ["utf_16", "utf_32", "cp1252", "latin_1"]


def encoding_of(data: bytes, letters_matter: bool = True) -> str | None:
    """A codec's name, or None if the bytes read as nonsense in each.

    Digits are the same in every code page, so a reader of numbers can put up with nonsense.
    """
    try:
        data.decode()
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        most_nonsense = 1.0 if letters_matter else math.inf
        match = from_bytes(data, cp_isolation=_CANDIDATES, threshold=most_nonsense).best()
        return match.encoding if match else None
    return "utf-8-sig"
