"""Long columns of plain numbers, read by Arrow."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clismo.data.layouts import Layout
from clismo.data.numerals import Unclear, decimal_mark
from clismo.data.sheets import TableError
from clismo.data.totals import SUMMARY_WORD
from clismo.ir.faults import MAX_LIST_LENGTH

_TAIL_BYTES = 4096


def text_column(layout: Layout, index: int) -> NDArray[np.float64] | None:
    """None if the file may hold more than plain rows, which is left to the careful reader."""
    from pyarrow import csv

    sheet = layout.sheet
    data = sheet.path.read_bytes()
    if sheet.encoding != "utf-8-sig":
        data = data.decode(str(sheet.encoding)).encode()
    ends = [*map(str, layout.sample), data[-_TAIL_BYTES:].decode(errors="replace")]
    if any(map(SUMMARY_WORD.search, ends)):
        return None
    titles = [str(number) for number in range(len(layout.header))]
    first = [cells[index] for row, cells in sheet.head if row > layout.header_row and cells[index:]]
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(skip_rows=layout.header_row, column_names=titles),
            csv.ParseOptions(delimiter=sheet.separator, newlines_in_values=True),
            csv.ConvertOptions(
                include_columns=[titles[index]],
                column_types={titles[index]: pa.float64()},
                null_values=[""],
                decimal_point=decimal_mark(first, layout.separator, layout.sample),
            ),
        )
    except (Unclear, pa.ArrowException):
        return None
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    if b'"' in data and len(table) != lines - layout.header_row:
        return None  # a stray quote may have taken in some rows
    column = table.column(0)
    column = column.slice(0, len(column) - column.null_count)
    if column.null_count or not len(column):
        return None
    values = _to_numpy(column)
    if not np.isfinite(values).all() or np.isclose(values[:-1].sum(), values[-1], rtol=0.01):
        return None
    return values


def parquet_column(layout: Layout, index: int) -> NDArray[np.float64]:
    from clismo.data.parquet import open_parquet

    sheet, name = layout.sheet, layout.header[index]
    with open_parquet(sheet.path) as file:
        if file.metadata.num_rows > MAX_LIST_LENGTH:
            raise TableError(f"{sheet} has more than {MAX_LIST_LENGTH:,} rows")
        column = file.read([name]).column(0)
    numeric = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    if not any(test(column.type) for test in numeric):
        raise TableError(f"{sheet}: column {name!r} holds {column.type}, not numbers")
    if column.null_count:
        raise TableError(f"{sheet}: column {name!r} has {column.null_count:,} missing values")
    values = _to_numpy(column.cast(pa.float64(), safe=False))
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values))) + 1
        raise sheet.error(row, f"column {name!r} is not a finite number")
    return values


def _to_numpy(column: Any) -> NDArray[np.float64]:
    # Arrow's own conversion imports pandas where that is installed.
    parts = [
        np.frombuffer(chunk.buffers()[1], np.float64, len(chunk), chunk.offset * 8)
        for chunk in column.chunks
        if len(chunk)
    ]
    return np.concatenate([np.empty(0), *parts])
