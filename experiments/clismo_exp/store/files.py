"""Writing and reading Parquet, without pyarrow's dataset layer, which is slow to import."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any
from zlib import crc32

import pyarrow as pa
import pyarrow.parquet as pq

from clismo_exp.array_types import Ints
from clismo_exp.errors import InputError
from clismo_exp.store import twins
from clismo_exp.store.atomic import replacing

BATCH_ROWS = 32_768
_MOST_COLUMNS_A_ROW = 50
_NOTE = "clismo"


@contextmanager
def table_writer(
    target: Path | pa.NativeFile,
    schema: pa.Schema,
    *,
    repetitive: Sequence[str] = (),
    rising: Sequence[str] = (),
    compression: str = "snappy",
) -> Iterator[pq.ParquetWriter]:
    """Only `repetitive` columns get a dictionary: trying one on noise only costs time.

    Integer columns that are mostly `rising` are stored as differences.
    """
    with (
        _new_file(target) if isinstance(target, Path) else nullcontext(target) as file,
        pq.ParquetWriter(
            file,
            schema,
            compression=compression,
            use_dictionary=list(repetitive),
            column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
            write_statistics=[
                n for n in ("design", "replication") if schema.get_field_index(n) >= 0
            ],
            write_page_checksum=True,
            store_schema=False,
        ) as writer,
    ):
        yield writer


@contextmanager
def writing_meanwhile() -> Iterator[Callable[[pq.ParquetWriter, pa.Table], None]]:
    """Gives a way to write each table while the next is worked out."""
    pending: list[Future[None]] = []

    def write(writer: pq.ParquetWriter, table: pa.Table) -> None:
        if pending:
            pending.pop().result()
        pending.append(thread.submit(writer.write_table, table))

    with ThreadPoolExecutor(1) as thread:
        yield write
    if pending:
        pending.pop().result()


@contextmanager
def _new_file(path: Path) -> Iterator[pa.NativeFile]:
    # Opened here, as pyarrow would take a name such as "a:b" for a URI.
    with replacing(path) as temporary, pa.OSFile(bytes(temporary), "wb") as file:
        yield file


def write_table(path: Path, table: pa.Table, note: object = None) -> None:
    names = table.schema.names
    if (stored := twins.numbered(names)) != names:
        table = table.rename_columns(stored)
    # With thousands of columns and few rows, packing each costs more than it saves.
    is_packed = table.num_rows * _MOST_COLUMNS_A_ROW >= len(names)
    repetitive = [f.name for f in table.schema if f.type != pa.float64()] if is_packed else []
    compression = "snappy" if is_packed else "none"
    with table_writer(path, table.schema, repetitive=repetitive, compression=compression) as writer:
        writer.write_table(table)
        if note is not None:
            add_note(writer, note)


def add_note(writer: pq.ParquetWriter, note: object) -> None:
    """Keep a JSON value in the footer. Parquet's checksums cover only pages, so it has its own."""
    text = json.dumps(note)
    writer.add_key_value_metadata({_NOTE: f"{crc32(text.encode())} {text}"})


def sound_note(path: Path, names: Sequence[str]) -> Any:
    """The note of a part that has these columns and reads without fault; otherwise None."""
    try:
        with open_table(path) as file:
            checksum, text = file.metadata.metadata[_NOTE.encode()].split(b" ", 1)
            rows = sum(batch.num_rows for batch in file.iter_batches(BATCH_ROWS))
            sound = rows == file.metadata.num_rows and _names(file) == list(names)
        return json.loads(text) if sound and int(checksum) == crc32(text) else None
    except PermissionError:
        raise
    except (OSError, pa.ArrowException, ValueError, KeyError, TypeError):
        return None


@contextmanager
def open_table(path: Path) -> Iterator[pq.ParquetFile]:
    with pa.OSFile(bytes(path)) as file:
        yield pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)


def count_rows(path: Path) -> int:
    with _readable(path), open_table(path) as file:
        return int(file.metadata.num_rows)


def read_part(path: Path) -> pa.Table:
    with _readable(path), open_table(path) as file:
        return file.read(use_threads=False).rename_columns(_names(file))


def read_batches(
    paths: Iterable[Path], columns: Sequence[str] | None = None, designs: Ints | None = None
) -> Iterator[pa.RecordBatch]:
    """Given sorted `designs`, it passes over the groups of rows that have none of them."""
    for path in paths:
        with _readable(path), open_table(path) as file:
            names = file.schema_arrow.names
            twinned = {a: b for a, b in zip(twins.plain(names), names, strict=True) if a != b}
            wanted = columns and [twinned.get(name, name) for name in columns]
            groups = None if designs is None else _groups_with(file, designs)
            for batch in file.iter_batches(BATCH_ROWS, groups, wanted, use_threads=False):
                yield batch.rename_columns(twins.plain(batch.schema.names)) if twinned else batch


def _groups_with(file: pq.ParquetFile, designs: Ints) -> list[int]:
    def may_have_any(group: pq.RowGroupMetaData) -> bool:
        known = group.column(place).statistics
        if not (known and known.has_min_max):
            return True
        return bool(designs.searchsorted(known.min) < designs.searchsorted(known.max, "right"))

    place = file.schema.names.index("design")
    return [n for n in range(file.num_row_groups) if may_have_any(file.metadata.row_group(n))]


def _names(file: pq.ParquetFile) -> list[str]:
    return twins.plain(file.schema_arrow.names)


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"cannot read {path}: {error}\nIf it is damaged, `clismo-exp resume` computes it again."
        ) from None


def parts_of(folder: Path) -> list[Path]:
    """The parts of a table, in the order of its rows."""
    return sorted(folder.glob("part-*.parquet"))


def part_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:016d}.parquet"
