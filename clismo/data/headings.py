"""Finding a column or a sheet by a name that is not spelled quite as in the file."""

import re
from collections.abc import Sequence
from unicodedata import normalize


def fold(name: str) -> str:
    """Without differences of letter case, or of the kind and number of spaces."""
    return " ".join(normalize("NFKC", name).casefold().split())


def words(name: str) -> str:
    """Like `fold`, and alike for `Mean time`, `MEAN_TIME` and `mean-time`."""
    return " ".join(re.split(r"[-\s_.\ufeff\u200b]+", fold(name))).strip()


def matching(titles: Sequence[str], name: str) -> list[int]:
    """The places of the titles that are spelled most like `name`, if any is near enough."""
    for spelling in (str, fold, words):
        wanted = spelling(name)
        if found := [index for index, title in enumerate(titles) if spelling(title) == wanted]:
            return found
    return []
