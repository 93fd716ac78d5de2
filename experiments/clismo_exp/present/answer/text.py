"""An answer on a terminal. A user's text is never read as markup."""

import sys
from collections.abc import Iterable, Iterator
from io import StringIO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from clismo.syntax.printing import printable
from clismo_exp.present.answer.blocks import Block, Line, Listing

_STYLES = {"plain": "", "answer": "bold green", "trouble": "bold red", "aside": "dim"}
_UNLIMITED_WIDTH = 10_000
_GAP = 3


def print_blocks(blocks: Iterable[Block]) -> None:
    _draw(blocks, Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH))


def blocks_text(blocks: Iterable[Block]) -> str:
    text = StringIO()
    _draw(blocks, Console(file=text, width=_UNLIMITED_WIDTH, force_jupyter=False))
    return text.getvalue()


def _draw(blocks: Iterable[Block], console: Console) -> None:
    tone = None
    for place, block in enumerate(blocks):
        before, tone = tone, block.tone if isinstance(block, Line) else None
        if place and (tone is None or tone != before):
            console.print()
        if isinstance(block, Line):
            console.print(Text(printable(block.text), _STYLES[block.tone]), soft_wrap=True)
        else:
            for index, listing in enumerate(_fitting(block, console.width)):
                if index:
                    console.print()
                console.print(_table(listing))


def _fitting(listing: Listing, width: int) -> Iterator[Listing]:
    """A listing that is too wide goes on below, with its first column again."""
    columns = list(zip(listing.header, *listing.rows, strict=True))
    widths = [max(map(cell_len, column)) + _GAP for column in columns]
    groups = [[0]]
    for index in range(1, len(columns)):
        if len(groups[-1]) > 1 and sum(widths[i] for i in [*groups[-1], index]) > width + _GAP:
            groups.append([0])
        groups[-1].append(index)
    for group in groups:
        header, *rows = zip(*(columns[index] for index in group), strict=True)
        yield Listing(header, rows, sum(i < listing.labels for i in group), listing.marked)


def _table(listing: Listing) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style="dim")
    for index, title in enumerate(listing.header):
        table.add_column(
            Text(printable(title)),
            justify="left" if index < listing.labels else "right",
            overflow="fold",
        )
    for index, row in enumerate(listing.rows):
        style = "bold green" if index == listing.marked else None
        table.add_row(*(Text(printable(cell)) for cell in row), style=style)
    return table
