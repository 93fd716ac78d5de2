"""`pooled/`: the digests of designs' histograms, and the pools still being filled.

Nothing here has to agree with the tables of replications. Whatever is missing or damaged is made
again by running the replications, which give the same numbers.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from clismo.native.run.histograms import Histograms
from clismo_exp.array_types import Floats
from clismo_exp.errors import InputError
from clismo_exp.stats.percentiles import Digest, empty_digest
from clismo_exp.store.arrays import table_from_rows, to_matrix
from clismo_exp.store.atomic import make_folder, remove
from clismo_exp.store.files import (
    add_note,
    part_path,
    parts_of,
    read_batches,
    read_part,
    sound_note,
    table_writer,
)

_KEYS = ("design", "start", "stop")
_DIGESTS = pa.schema(dict.fromkeys(_KEYS, pa.int64()) | dict.fromkeys(Digest._fields, pa.binary()))
_POOLS = pa.schema(
    {"design": pa.int64(), "start": pa.int64(), "count_type": pa.string()}
    | dict.fromkeys(("held", *Histograms._fields), pa.binary())
)
_OPEN = "open.parquet"
_MOST_BYTES = 16_000_000  # held in memory before they are written
_FULL_PART_BYTES = 1_000_000  # a smaller part is written again with its next rows added


def pooled_folder(folder: Path, table: str) -> Path:
    return folder / "pooled" / table


class Digests:
    """The digest of each range of replications that has been pooled for a design.

    Those that are added are found only by the next instance.
    """

    def __init__(self, folder: Path, histograms: int) -> None:
        self._folder = folder
        self._empty = empty_digest(histograms)
        self._load = lru_cache(maxsize=6)(_read_column)
        every = parts_of(folder)
        self._parts = [path for path in every if sound_note(path, _DIGESTS.names)]
        self._next_part = int(every[-1].stem.removeprefix("part-")) + 1 if every else 0
        index = np.concatenate([np.empty((0, 5)), *map(self._index, range(len(self._parts)))])
        # Rows of design, start, stop, part and row, in that order.
        self._places = index[np.lexsort(index.T[::-1])].astype(np.int64)
        self._designs = self._places[:, 0].copy()
        self._rows: list[tuple[object, ...]] = []
        self._bytes = self._written = 0

    @property
    def designs(self) -> list[int]:
        return list(dict.fromkeys(self._designs.tolist()))

    def find(self, design: int, replications: range) -> Digest | None:
        if not self._parts:
            return None
        first, last = self._designs.searchsorted([design, design + 1])
        for _, start, stop, part, row in self._places[first:last].tolist():
            if range(start, stop) == replications:
                return Digest(*(self._cells(part, field)[row] for field in Digest._fields))
        return None

    def latest(self, designs: Sequence[int], field: str) -> list[tuple[int, Floats]]:
        """For each design, the most replications that have a digest, and that digest's field."""
        found = [(0, getattr(self._empty, field))] * len(designs)
        if self._parts:
            places = self._places[self._designs.searchsorted(designs, "right") - 1]
            is_stored = places[:, 0] == designs
            for part in sorted(set(places[is_stored, 3].tolist())):
                cells, ats = (
                    self._cells(part, field),
                    np.flatnonzero(is_stored & (places[:, 3] == part)),
                )
                for at, (_, start, stop, _, row) in zip(
                    ats.tolist(), places[ats].tolist(), strict=True
                ):
                    found[at] = stop - start, cells[row]
        return found

    def add(self, design: int, replications: range, digest: Digest) -> None:
        fields = [field.tobytes() for field in digest]
        self._rows.append((design, replications.start, replications.stop, *fields))
        self._bytes += sum(map(len, fields))
        if self._bytes >= _MOST_BYTES:
            self.flush()

    def flush(self) -> None:
        if len(self._rows) > self._written:
            _write(part_path(self._folder, self._next_part), _DIGESTS, self._rows)
        if self._bytes >= _FULL_PART_BYTES:
            self._rows, self._bytes, self._next_part = [], 0, self._next_part + 1
        self._written = len(self._rows)

    def _index(self, part: int) -> Floats:
        table = pa.Table.from_batches(read_batches([self._parts[part]], _KEYS))
        rows = np.arange(table.num_rows)
        return np.column_stack([*to_matrix(table, _KEYS), np.full_like(rows, part), rows])

    def _cells(self, part: int, field: str) -> list[Floats]:
        return self._load(self._parts[part], field, getattr(self._empty, field).shape[1:])


def _read_column(path: Path, name: str, item: tuple[int, ...]) -> list[Floats]:
    """Each cell, as an array of items of that shape. They are views of one block for each batch."""
    cells: list[Floats] = []
    for batch in read_batches([path], [name]):
        _, offsets, data = batch.column(0).buffers()
        ends = np.frombuffer(offsets, np.int32, len(batch) + 1) // (8 * math.prod(item))
        items = np.frombuffer(data or b"", count=ends[-1] * math.prod(item)).reshape(-1, *item)
        cells += [items[start:stop] for start, stop in pairwise(ends.tolist())]
    return cells


class SavedPool(NamedTuple):
    design: int
    start: int  # the first replication that belongs in it
    held: list[range]
    histograms: Histograms


def save_pools(folder: Path, pools: Sequence[SavedPool]) -> None:
    rows = []
    for design, start, held, histograms in pools:
        ends = np.array([(span.start, span.stop) for span in held], np.int64)
        arrays = [array.tobytes() for array in (ends, *histograms)]
        rows.append((design, start, histograms.counts.dtype.name, *arrays))
    if rows:
        _write(folder / _OPEN, _POOLS, rows)
    else:
        remove(folder / _OPEN)


def saved_pools(folder: Path) -> Iterator[SavedPool]:
    try:
        table = read_part(folder / _OPEN)
    except InputError:  # there are none, or they are damaged
        return
    for row in table.to_pylist() if table.schema == _POOLS else ():
        ends, keys, groups = (np.frombuffer(row[n], np.int64) for n in ("held", "keys", "groups"))
        counts = np.frombuffer(row["counts"], row["count_type"]).reshape(len(keys), len(groups))
        lowest, highest = np.frombuffer(row["lowest"]), np.frombuffer(row["highest"])
        held = [range(start, stop) for start, stop in ends.reshape(-1, 2).tolist()]
        starts = np.frombuffer(row["starts"])
        sums = np.frombuffer(row["sums"]).reshape(-1, len(starts) or 1, 2)
        histograms = Histograms(keys, lowest, highest, counts, groups, starts, sums)
        yield SavedPool(row["design"], row["start"], held, histograms)


def _write(path: Path, schema: pa.Schema, rows: Sequence[Sequence[object]]) -> None:
    make_folder(path.parent)
    with table_writer(path, schema, compression="zstd") as writer:
        writer.write_table(table_from_rows(rows, schema))
        add_note(writer, len(rows))
