"""The pieces of an answer, apart from how they are drawn."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias


class Line(NamedTuple):
    text: str
    tone: Literal["plain", "answer", "trouble", "aside"] = "plain"


class Listing(NamedTuple):
    """The first `labels` columns are words, the others figures. One row may stand out."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    marked: int | None = None


Block: TypeAlias = Line | Listing
