"""One column of a table, as numbers."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from clismo.calendars import Calendar
from clismo.data.layouts import Layout, find_layout, format_of
from clismo.data.sheets import TableError
from clismo.data.tables import read_table
from clismo.data.typed import no_value, numbers_in

BULK_BYTES = 500_000  # from here on, Arrow's speed repays its import


def read_column(
    path: Path, name: str, sheet: str | None = None, calendar: Calendar | None = None
) -> NDArray[np.float64]:
    """Finite numbers, at least one. The column may end before its neighbours, but has no gaps.

    With a calendar, lengths of time and dates are numbers too.
    """
    layout = find_layout(path, [name], sheet, letters_matter=False)
    index = layout.index_of(name)
    values = _read_in_bulk(layout, index)
    if values is None:
        values = _read_with_care(layout, index, calendar)
    if not len(values):
        raise TableError(f"{layout.sheet} has no values in column {name!r}")
    return values


def _read_in_bulk(layout: Layout, index: int) -> NDArray[np.float64] | None:
    path = layout.sheet.path
    kind = format_of(path)
    if kind == "workbook" or (kind == "text" and path.stat().st_size < BULK_BYTES):
        return None
    from clismo.data.bulk import parquet_column, text_column

    return (parquet_column if kind == "parquet" else text_column)(layout, index)


def _read_with_care(layout: Layout, index: int, calendar: Calendar | None) -> NDArray[np.float64]:
    table = read_table(layout)
    cells = table.cells(index)
    while cells and cells[-1] == "":
        cells.pop()
    values = np.array(numbers_in(table, index, calendar)[: len(cells)], dtype=np.float64)
    if not np.isfinite(values).all():
        raise no_value(table, index, int(np.argmin(np.isfinite(values))))
    return values
