"""`clients/`: a row for each visit, from running the stored replications again with the log on.

A part is named after its first row of `replications/`, and notes the row after its last.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from clismo.model import Design
from clismo.native import Runner
from clismo_exp.store.arrays import from_numpy, from_values
from clismo_exp.store.atomic import remove
from clismo_exp.store.files import add_note, part_path, parts_of, sound_note, table_writer
from clismo_exp.store.schemas import CLIENTS

_GROUP_ROWS = 60_000

# Labels go in as codes, which spares the writer from hashing each string. They read as strings.
_LABEL = pa.dictionary(pa.int32(), pa.string())
_LABELLED = ("type", "step", "server", "outcome")
_WRITTEN = pa.schema([f.with_type(_LABEL) if f.name in _LABELLED else f for f in CLIENTS])
_REPETITIVE = [*_LABELLED, "other_servers"]
_RISING = [field.name for field in _WRITTEN if field.type == pa.int64()]


def rows_logged(folder: Path) -> int:
    """How many rows of `replications/` the parts cover. Removes those from the first gap on."""
    position = 0
    for path in parts_of(folder):
        follows = path == part_path(folder, position)
        if end := follows and sound_note(path, CLIENTS.names):
            position = end
        else:
            remove(path)
    return position


def write_visits(target: Path | pa.NativeFile, tables: Iterable[pa.Table], end: int) -> None:
    with table_writer(
        target, _WRITTEN, repetitive=_REPETITIVE, rising=_RISING, compression="none"
    ) as writer:
        _write_meanwhile(writer, _grouped(tables))
        add_note(writer, end)


class VisitTables:
    """Runs replications for their visits, on one thread."""

    def __init__(self, runner: Runner, seed: int) -> None:
        self.model = runner.compiled.model
        self._runner = runner
        self._seed = seed
        self._labels: dict[str, tuple[list[str], pa.Array]] = {}

    def of(
        self, number: int, design: Design, replications: range, interrupted: Callable[[], bool]
    ) -> Iterator[pa.Table]:
        for chunk in self._runner.visits(design, self._seed, replications, interrupted):
            yield self._table(number, chunk)

    def _table(self, design: int, chunk: Mapping[str, Any]) -> pa.Table:
        arrays = [from_numpy(np.full(len(chunk["client"]), design, np.int64))]
        for name in _WRITTEN.names[1:]:
            values = chunk["left" if name == "departed" else name]
            if name == "other_servers":
                arrays.append(self._listed(values, chunk["other_counts"]))
            elif name in _LABELLED:
                codes = from_numpy(values, values < 0)
                arrays.append(pa.DictionaryArray.from_arrays(codes, self._names(name), safe=False))
            else:
                arrays.append(from_numpy(values))
        return pa.Table.from_arrays(arrays, schema=_WRITTEN)

    def _listed(self, servers: Any, counts: Any) -> pa.Array:
        if not len(servers):
            return pa.nulls(len(counts), pa.string())
        from pyarrow.compute import binary_join  # slow to import

        offsets = from_numpy(np.append(0, counts.cumsum()).astype(np.int32))
        names = self._names("server").take(from_numpy(servers))
        lists = pa.ListArray.from_arrays(offsets, names, mask=from_numpy(counts == 0))
        return binary_join(lists, from_values([", "], pa.string())[0])

    def _names(self, column: str) -> pa.Array:
        labels = self._runner.labels[column]
        if column not in self._labels or self._labels[column][0] != labels:
            self._labels[column] = list(labels), from_values(labels or [""], pa.string())
        return self._labels[column][1]


def _write_meanwhile(writer: Any, tables: Iterator[pa.Table]) -> None:
    """Each table is written while the next is simulated; both release the GIL."""
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: None)
        for table in tables:
            writing.result()
            writing = pool.submit(writer.write_table, table)
        writing.result()


def _grouped(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join small tables, as each write makes a row group."""
    held: list[pa.Table] = []
    rows = 0
    for table in tables:
        held.append(table)
        rows += table.num_rows
        if rows >= _GROUP_ROWS:
            yield pa.concat_tables(held)
            held, rows = [], 0
    if rows:
        yield pa.concat_tables(held)
