"""The pieces of an answer, apart from how they are drawn."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from clismo_exp.wording import NO_SPREAD, NO_SPREAD_NOTE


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

FOOTNOTE = Line(NO_SPREAD_NOTE, "aside")


def footnoted(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks, and then what their mark means, if they have it."""
    is_marked = False
    for block in blocks:
        rows = block.rows if isinstance(block, Listing) else [[block.text]]
        is_marked |= any(NO_SPREAD in text for row in rows for text in row)
        yield block
    if is_marked:
        yield FOOTNOTE
