"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from clismo.data.sheets import Row, Sheet, TableError, cell_of


@contextmanager
def open_parquet(path: Path) -> Iterator[Any]:
    try:
        # Opened here, as Arrow takes only paths that are UTF-8.
        with path.open("rb") as stream, ParquetFile(stream) as file:
            yield file
    except (OSError, pa.ArrowException) as error:
        raise TableError(f"cannot read {path.name} as Parquet: {error}") from None


def parquet_sheet(path: Path) -> Sheet:
    """The names of the columns are row 0."""
    with open_parquet(path) as file:
        return Sheet(path, [(0, file.schema_arrow.names)], partial(_rows, path))


def _rows(path: Path) -> Iterator[Row]:
    with open_parquet(path) as file:
        batches = (batch.columns for batch in file.iter_batches())
        rows = (
            row for batch in batches for row in zip(*(c.to_pylist() for c in batch), strict=True)
        )
        for number, values in enumerate(rows, start=1):
            yield number, [cell_of(value) for value in values]
