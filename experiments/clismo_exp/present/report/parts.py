"""What a page is made of. Only a figure's `svg` is markup; the template escapes all else."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from clismo_exp.present.answer.blocks import Line, Listing
from clismo_exp.wording import listed


class Figure(NamedTuple):
    """The legend pairs a colour's class with its meaning."""

    title: str
    svg: str
    note: str = ""
    legend: Sequence[tuple[str, str]] = ()
    wide: bool = False


class Fold(NamedTuple):
    """Parts that the reader can open and close."""

    title: str
    parts: "Sequence[Part]" = ()
    note: str = ""
    is_open: bool = False


class Code(NamedTuple):
    lines: Sequence[str]


Part: TypeAlias = Line | Listing | Figure | Fold | Code


def left_out(names: Sequence[str]) -> Iterator[Line]:
    """Says which charts a limit has cut, if any."""
    if names:
        yield Line(f"To keep the page short, there is no chart of {listed(names)}.", "aside")
