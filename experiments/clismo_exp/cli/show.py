"""`clismo-exp show`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clismo_exp.cli.options import DESIGN, PATH, json_option
from clismo_exp.cli.pipes import print_while_read
from clismo_exp.errors import InputError

if TYPE_CHECKING:
    from clismo_exp.results.reader import ResultFolder

_DEFAULT_ROWS = 50


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--design", type=DESIGN, metavar="N", help="Only this design.")
@click.option("--all", "everything", is_flag=True, help="Every measure of the design.")
@click.option("--table", metavar="NAME", help="A table's rows: summary, designs, replications, ...")
@click.option(
    "--rows",
    type=click.IntRange(1, 2**62),
    metavar="N",
    help=f"The most rows of --table. [default: {_DEFAULT_ROWS}; with --json, all]",
)
@json_option
def show(
    folder: Path,
    design: int | None,
    everything: bool,
    table: str | None,
    rows: int | None,
    as_json: bool,
) -> None:
    """Show the answer of the study in DIR, or one of its tables. It may still be running."""
    from clismo.syntax.printing import printable
    from clismo_exp.cli.printing import print_answer
    from clismo_exp.present.answer.data import to_json
    from clismo_exp.results.reader import ResultFolder

    results = ResultFolder(folder)
    if table is None:
        print_answer(results, as_json, design, everything)
        if results.manifest.error:
            click.echo(printable(results.manifest.error), err=True)
    elif as_json:
        for row in islice(_rows(results, table, design), rows):
            print_while_read(to_json(row))
    else:
        _print_rows(_rows(results, table, design), rows or _DEFAULT_ROWS)


def _rows(results: "ResultFolder", table: str, design: int | None) -> Iterator[dict[str, Any]]:
    if design is None:
        return (row for batch in results.batches(table) for row in batch.to_pylist())
    if table in ("generations", "tracks"):
        raise InputError(f"the table {table} has no column `design`")
    return results.rows(table, [design])


def _print_rows(rows: Iterator[dict[str, Any]], most: int) -> None:
    from clismo_exp.present.answer.blocks import Block, Line, Listing
    from clismo_exp.present.answer.text import print_blocks
    from clismo_exp.present.notebook import cell_text

    shown = list(islice(rows, most))
    blocks: list[Block] = [Line("The table has no rows.")]
    if shown:
        blocks = [Listing(list(shown[0]), [list(map(cell_text, r.values())) for r in shown], 0)]
    if next(rows, None):
        blocks.append(Line(f"The first {most:,} rows; --rows shows more.", "aside"))
    print_blocks(blocks)
