"""One numeric column of a CSV or Parquet file."""

import math
from array import array
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clismo.data.numerals import with_point
from clismo.data.tables import (
    Layout,
    TableError,
    find_layout,
    fold,
    mark_of,
    no_such_column,
    read_rows,
    require_file,
)
from clismo.ir.faults import MAX_LIST_LENGTH

BULK_BYTES = 500_000  # from here on, Arrow's speed repays its import
_PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
_SUMMARY_LABELS = frozenset(("total", "totals", "grand total", "sum", "average", "mean"))


def read_column(path: Path, name: str) -> NDArray[np.float64]:
    """Finite numbers, at least one. The column may end before its neighbours, but has no gaps."""
    require_file(path)
    read = _read_parquet if path.suffix.lower() in _PARQUET_SUFFIXES else _read_csv
    values = read(path, name)
    if not len(values):
        raise TableError(f"{path.name} has no values in column {name!r}")
    _check_length(path, len(values))
    return values


def _check_length(path: Path, length: int) -> None:
    if length > MAX_LIST_LENGTH:
        raise TableError(f"{path.name} has more than {MAX_LIST_LENGTH:,} rows")


def _index_of(path: Path, header: list[str], name: str) -> int:
    matches = [index for index, title in enumerate(header) if title == name] or [
        index for index, title in enumerate(header) if fold(title) == fold(name)
    ]
    if not matches:
        raise no_such_column(path, [name], header)
    if len(matches) > 1:
        raise TableError(f"{path.name} has {len(matches)} columns named {name!r}; rename one")
    return matches[0]


def _read_csv(path: Path, name: str) -> NDArray[np.float64]:
    layout = find_layout(path, [name])
    index = _index_of(path, layout.header, name)
    _refuse_summary(layout)
    if path.stat().st_size >= BULK_BYTES and (values := _read_in_bulk(layout, index)) is not None:
        return values
    cells, lines = _cells(layout, index)
    mark = mark_of(layout, cells, lines)
    numbers = array("d")
    for line, cell in zip(lines, cells, strict=True):
        number = float(with_point(cell, mark) or math.nan)
        if not math.isfinite(number):
            found = f"holds {cell!r:.40}, not a plain number" if cell else "is empty"
            raise layout.error(line, f"column {name!r} {found}; correct or delete that row")
        numbers.append(number)
    return np.array(numbers, dtype=np.float64)


def _refuse_summary(layout: Layout) -> None:
    """A row of totals at the foot would pass for one more value."""
    with layout.path.open("rb") as file:
        file.seek(max(0, layout.path.stat().st_size - 4096))
        tail = file.read().decode(errors="replace").strip(layout.separator + " \r\n")
    label = tail.splitlines()[-1].split(layout.separator)[0].strip('": ') if tail else ""
    if fold(label) in _SUMMARY_LABELS and label not in layout.header:
        raise TableError(f"{layout.path.name} ends with a row {label!r}, not data; delete that row")


def _cells(layout: Layout, index: int, limit: int = MAX_LIST_LENGTH) -> tuple[list[str], list[int]]:
    cells, lines = [], []
    # Only digits matter here, so text in another encoding does no harm.
    for line, row in islice(read_rows(layout, errors="replace"), limit + 1):
        cells.append(row[index].strip())
        lines.append(line)
    while cells and not cells[-1]:
        del cells[-1], lines[-1]
    return cells, lines


def _read_in_bulk(layout: Layout, index: int) -> NDArray[np.float64] | None:
    """The column if it holds only plain numbers; anything else is left to the careful reader."""
    import pyarrow as pa
    from pyarrow import csv

    titles = [str(number) for number in range(len(layout.header))]
    try:
        mark = mark_of(layout, *_cells(layout, index, limit=1000))
        table = csv.read_csv(
            layout.path,
            csv.ReadOptions(skip_rows=layout.header_line, column_names=titles),
            csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True),
            csv.ConvertOptions(
                include_columns=[titles[index]],
                column_types={titles[index]: pa.float64()},
                null_values=[""],
                decimal_point=mark,
            ),
        )
    except (TableError, pa.ArrowException):
        return None
    column = table.column(0)
    column = column.slice(0, len(column) - column.null_count)
    values = None if column.null_count else _to_numpy(column)
    return values if values is not None and np.isfinite(values).all() else None


def _read_parquet(path: Path, name: str) -> NDArray[np.float64]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            _check_length(path, file.metadata.num_rows)
            titles = file.schema_arrow.names
            column = file.read([titles[_index_of(path, titles, name)]]).column(0)
    except (OSError, pa.ArrowException) as error:
        raise TableError(f"cannot read {path.name} as Parquet: {error}") from None
    numeric = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    if not any(test(column.type) for test in numeric):
        raise TableError(f"{path.name}: column {name!r} holds {column.type}, not numbers")
    if column.null_count:
        raise TableError(f"{path.name}: column {name!r} has {column.null_count:,} missing values")
    values = _to_numpy(column.cast(pa.float64(), safe=False))
    if not np.isfinite(values).all():
        row = np.argmin(np.isfinite(values)) + 1
        raise TableError(f"{path.name}, row {row}: column {name!r} is not a finite number")
    return values


def _to_numpy(column: Any) -> NDArray[np.float64]:
    # Arrow's own conversion imports pandas where that is installed.
    parts = [
        np.frombuffer(chunk.buffers()[1], np.float64, len(chunk), chunk.offset * 8)
        for chunk in column.chunks
        if len(chunk)
    ]
    return np.concatenate([np.empty(0), *parts])
