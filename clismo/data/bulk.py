"""Long columns of plain rows, read by Arrow."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clismo.data.delimited import head_of
from clismo.data.layouts import Layout
from clismo.data.numerals import Unclear, decimal_mark
from clismo.data.sheets import Cell
from clismo.data.tables import begins_with_units
from clismo.data.totals import NOTE, SUMMARY_WORD, columns_totalled, has_sums_of

_TAIL_BYTES = 4096


def text_column(layout: Layout, index: int) -> NDArray[np.float64] | None:
    """None if the file may hold more than plain rows, which is left to the careful reader."""
    head = layout.sheet.head
    first = [cells[index] for row, cells in head if row > layout.header_row and cells[index:]]
    try:
        mark = decimal_mark(first, layout.separator, layout.sample)
    except Unclear:
        return None
    table = _read_text(layout, [index], pa.float64(), mark)
    if table is None:
        return None
    column = table.column(0)
    column = column.slice(0, len(column) - column.null_count)
    if column.null_count or not len(column):
        return None
    values = _to_numpy(column)
    return values if np.isfinite(values).all() and not _ends_in_sum(values) else None


def text_columns(layout: Layout, indexes: list[int]) -> dict[int, Any] | None:
    """Arrow strings, an item for each line below the header. None as for `text_column`."""
    import pyarrow.compute as pc

    table = _read_text(layout, indexes, pa.string(), ".", keeps_blank_lines=True)
    if table is None:
        return None
    for column in table.columns:
        with suppress(pa.ArrowInvalid):
            numbers = pc.replace_substring(column, ",", ".").cast(pa.float64()).drop_null()
            if len(numbers) and _ends_in_sum(_to_numpy(numbers)):
                return None
    return dict(zip(indexes, table.columns, strict=True))


def _read_text(
    layout: Layout, indexes: list[int], type: Any, mark: str, keeps_blank_lines: bool = False
) -> Any:
    sheet = layout.sheet
    data = sheet.path.read_bytes()
    if sheet.encoding != "utf-8-sig":
        data = data.decode(str(sheet.encoding)).encode()
    data = _without_total(layout, data)
    tail = data[-_TAIL_BYTES:].decode(errors="replace")
    if any(map(SUMMARY_WORD.search, [*map(str, layout.sample), tail])):
        return None
    below = [row for row in sheet.head if row[0] > layout.header_row]
    if begins_with_units([row for row in below[:2] if len(row[1]) == len(layout.header)]):
        return None
    if NOTE.match(tail.rstrip().rpartition("\n")[2].lstrip(f'"{sheet.separator}')):
        return None
    return _parse(layout, data, indexes, type, mark, keeps_blank_lines)


def _without_total(layout: Layout, data: bytes) -> bytes:
    """A last line goes if it has the sums of all the others, since then none is a subtotal."""
    start = data.rfind(b"\n", 0, len(data) - 2) + 1
    rows = head_of([data[start:].decode(errors="replace")], str(layout.sheet.separator))
    cells = rows[0][1] if rows else []
    if len(cells) != len(layout.header) or not (summed := columns_totalled(cells)):
        return data
    mark = "," if layout.separator == ";" else "."
    table = _parse(layout, data[:start], summed, pa.float64(), mark, keeps_blank_lines=False)
    if table is None:
        return data
    sums: list[Cell] = [""] * len(cells)
    for index, column in zip(summed, table.columns, strict=True):
        sums[index] = float(_to_numpy(column.drop_null() if column.null_count else column).sum())
    return data[:start] if has_sums_of(cells, [sums]) else data


def _parse(
    layout: Layout, data: bytes, indexes: list[int], type: Any, mark: str, keeps_blank_lines: bool
) -> Any:
    from pyarrow import csv

    sheet = layout.sheet
    titles = [str(number) for number in range(len(layout.header))]
    wanted = [titles[index] for index in indexes]
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(skip_rows=layout.header_row, column_names=titles),
            csv.ParseOptions(
                delimiter=sheet.separator,
                newlines_in_values=True,
                ignore_empty_lines=not keeps_blank_lines,
            ),
            csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, type),
                null_values=[""],
                strings_can_be_null=True,
                decimal_point=mark,
            ),
        )
    except pa.ArrowException:
        return None
    sheet.check_length(len(table))
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    if b'"' in data and len(table) != lines - layout.header_row:
        return None  # a stray quote may have taken in some rows
    return table


def _ends_in_sum(values: NDArray[np.float64]) -> bool:
    return bool(values[-1] and np.isclose(values[:-1].sum(), values[-1], rtol=0.01))


def parquet_columns(layout: Layout, indexes: list[int]) -> dict[int, Any]:
    from clismo.data.parquet import open_parquet

    with open_parquet(layout.sheet.path) as file:
        layout.sheet.check_length(file.metadata.num_rows)
        return {index: file.read([layout.header[index]]).column(0) for index in indexes}


def is_numeric(type: Any) -> bool:
    return any(
        test(type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    )


def parquet_column(layout: Layout, index: int) -> NDArray[np.float64] | None:
    """None unless it is stored as numbers, with none missing."""
    sheet, name = layout.sheet, layout.header[index]
    column = parquet_columns(layout, [index])[index]
    if not is_numeric(column.type) or column.null_count:
        return None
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
