"""Tables in memory, given to the Python API in place of a file."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeAlias

from clismo_exp.errors import InputError


class Frame(Protocol):
    """What the tables of pandas, Polars and Arrow have in common."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


TableLike: TypeAlias = str | os.PathLike[str] | Frame | Mapping[str, Any]


@contextmanager
def as_file(table: TableLike, name: str) -> Iterator[Path]:
    """A path as it is, or else a Parquet file of that name, so that all tables are read alike."""
    if isinstance(table, str | os.PathLike):
        yield Path(table)
        return
    import pyarrow as pa
    from pyarrow import parquet

    with TemporaryDirectory() as folder:
        try:
            arrow = pa.table(table)
            # pandas adds the labels of its rows, which mean something only if they have a name.
            labels = [title for title in arrow.column_names if title.startswith("__index_level_")]
            arrow = arrow.drop_columns(labels)
            columns = [_decoded(column) for column in arrow.columns]
            parquet.write_table(pa.table(columns, names=arrow.column_names), Path(folder, name))
        except (pa.ArrowException, TypeError, ValueError) as error:
            raise InputError(
                "give a path, or a pandas, Polars or Arrow table with one type of value in each "
                f"column; this {type(table).__name__} cannot be read: {error}"
            ) from None
        yield Path(folder, name)


def _decoded(column: Any) -> Any:
    """Parquet cannot hold the categories of Polars as they are."""
    import pyarrow as pa

    if not (
        pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type)
    ):
        return column
    parts = [part.dictionary.cast(pa.string()).take(part.indices) for part in column.chunks]
    return pa.chunked_array(parts, pa.string())
