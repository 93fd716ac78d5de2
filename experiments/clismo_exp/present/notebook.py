"""Arrow tables as HTML in a notebook, where pyarrow itself shows only lists of columns."""

import math
import sys
from collections.abc import Iterable, Sequence
from html import escape

import pyarrow as pa

from clismo_exp.wording import counted, value_text

_MOST_ROWS = 60
_MOST_COLUMNS = 60
_END_ROWS = 10


def show_tables_as_html() -> None:
    """Under IPython, unless the user has chosen how to show Arrow tables."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        formatter = shell.display_formatter.formatters["text/html"]
        if pa.Table not in formatter:
            formatter.for_type(pa.Table, table_html)


def table_html(table: pa.Table) -> str:
    """The whole of a small table, or the two ends of a long one."""
    shown = table.select(range(min(table.num_columns, _MOST_COLUMNS)))
    if table.num_rows <= _MOST_ROWS:
        rows = _cells(shown)
    else:
        head, tail = shown.slice(0, _END_ROWS), shown.slice(table.num_rows - _END_ROWS)
        rows = [*_cells(head), ["…"] * shown.num_columns, *_cells(tail)]
    size = f"{counted(table.num_rows, 'row')}, {counted(table.num_columns, 'column')}"
    if shown.num_columns < table.num_columns:
        size += f", of which the first {shown.num_columns} are shown"
    return f"{html_table(shown.column_names, rows)}<p>{size}</p>"


def html_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


def _cells(table: pa.Table) -> list[list[str]]:
    return [[cell_text(cell) for cell in row.values()] for row in table.to_pylist()]


def cell_text(cell: object) -> str:
    if isinstance(cell, str) or cell == math.inf:
        return str(cell)
    return "" if cell is None else value_text(cell)
