"""`tracks.parquet`: the latest tracks while a study runs, and all of them once it stops."""

from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa

from clismo_cluster import Record
from clismo_exp.store.arrays import table_from_rows
from clismo_exp.store.files import BATCH_ROWS, table_writer, write_table
from clismo_exp.store.schemas import TRACKS

_LATEST = 1000


class TrackLog:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "tracks.parquet"
        self._latest: deque[Record] = deque(maxlen=_LATEST)
        self._unwritten: list[Record] = []
        self._closing = ExitStack()
        repetitive = ["rule", "label", "state", "worker"]
        self._writer = self._closing.enter_context(
            table_writer(self._path, TRACKS, repetitive=repetitive)
        )

    def add(self, record: Record) -> None:
        self._latest.append(record)
        self._unwritten.append(record)
        if len(self._unwritten) >= BATCH_ROWS:
            self._writer.write_table(_table(self._unwritten, "running"))
            self._unwritten = []

    def show(self, live: list[Record]) -> None:
        write_table(self._path, _table([*live, *self._latest], "running"))

    def abandon(self) -> None:
        """Leave the file as it is. The writer, told of an error, drops what it has."""
        self._closing.__exit__(GeneratorExit, GeneratorExit(), None)

    def close(self, live: list[Record]) -> None:
        with self._closing:
            self._writer.write_table(_table([*self._unwritten, *live], "stopped"))


def _table(records: Iterable[Record], unfinished: str) -> pa.Table:
    return table_from_rows([_row(record, unfinished) for record in records], TRACKS)


def _row(record: Record, unfinished: str) -> tuple[Any, ...]:
    if record.state is not None:
        state = record.state.name
    else:
        state = unfinished if record.end is None else "cancelled"
    stats = record.stats
    n = stats.n if stats else 0
    figures = (n, stats.mean, stats.sd if n > 1 else None) if stats and n else (0, None, None)
    names = record.track, record.parent, record.rule, record.label, state
    return *names, *figures, record.start, record.end, record.worker or None
