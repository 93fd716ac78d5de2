"""The client log as a tree. repeat: waves; and_parallel: a wave; leaf: a part of `clients/`."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from clismo.model import Value
from clismo.native import CompiledModel
from clismo_cluster import (
    Driver,
    Echo,
    Executor,
    Leaf,
    Node,
    State,
    ThreadExecutor,
    and_parallel,
    interrupted,
    repeat,
    worker_state,
)
from clismo_exp.plans.plan import Plan
from clismo_exp.stats.moments import run_starts
from clismo_exp.store.arrays import to_numpy
from clismo_exp.store.atomic import replacing
from clismo_exp.store.clients import VisitTables, rows_logged, write_visits
from clismo_exp.store.files import part_path, parts_of, read_batches

_PART_VISITS = 500_000
_PART_SECONDS = 3.0
_MOST_SENT_VISITS = 2_000_000  # of some 45 bytes each
_MOST_AT_ONCE = 32  # parts; the driver may have to hold them all, and its disk can take no more


class _Block(NamedTuple):
    design: int
    chosen: Mapping[str, Value]
    replications: range


class _Part(NamedTuple):
    rows: range  # of `replications/`
    blocks: list[_Block]


class ClientLog:
    """`seconds_each` is what a replication is thought to take. `on_progress` gets those done."""

    def __init__(
        self,
        plan: Plan,
        compiled: CompiledModel,
        executor: Executor,
        seconds_each: float,
        on_progress: Callable[[int], object],
    ) -> None:
        self._plan, self._executor, self._on_progress = plan, executor, on_progress
        self._folder = plan.work.folder / "clients"
        self._setup = partial(_visit_tables, compiled, plan.study.seed)
        self._least_share = seconds_each / _PART_SECONDS
        self._folder.mkdir(exist_ok=True)
        self._done = rows_logged(self._folder)

    def write(self) -> None:
        driver = Driver(self._executor, self._setup, on_leaf=self._store, on_tick=self._tell)
        driver.run(repeat(self._waves(map(self._leaf, self._parts(self._done)))))

    def _waves(self, leaves: Iterator[Leaf]) -> Iterator[Node]:
        size = min(4 * max(self._executor.workers, 1), _MOST_AT_ONCE)
        while wave := list(islice(leaves, size)):
            yield and_parallel(wave)

    def _leaf(self, part: _Part) -> Leaf:
        if _writes_here(self._executor):
            return Leaf(_write, part, self._path(part), tag=part)
        return Leaf(_encode, part, _MOST_SENT_VISITS, tag=part)

    def _store(self, leaf: Leaf, echo: Echo) -> None:
        part: _Part = leaf.tag
        if echo.value is not None:
            with replacing(self._path(part)) as temporary:
                temporary.write_bytes(echo.value)
        elif leaf.function is _encode:
            write_visits(self._path(part), _visits(self._own_tables, part), part.rows.stop)
        self._done += len(part.rows)

    def _tell(self) -> None:
        self._on_progress(self._done)

    def _path(self, part: _Part) -> Path:
        return part_path(self._folder, part.rows.start)

    @cached_property
    def _own_tables(self) -> VisitTables:
        return self._setup()

    def _parts(self, start: int) -> Iterator[_Part]:
        """From a row of `replications/` on. Each is about as large as is good, or as slow."""
        blocks: list[_Block] = []
        stop, room = start, 1.0
        for design, left, share in self._stretches(start):
            chosen = self._plan.design(design).chosen
            while left:
                taken = left[: max(1, int(room / share))]
                blocks.append(_Block(design, chosen, taken))
                left, stop, room = left[len(taken) :], stop + len(taken), room - share * len(taken)
                if room < share:
                    yield _Part(range(start, stop), blocks)
                    blocks, start, room = [], stop, 1.0
        if blocks:
            yield _Part(range(start, stop), blocks)

    def _stretches(self, skip: int) -> Iterator[tuple[int, range, float]]:
        """A design, some of its replications, and the share of a part that each will fill."""
        manifest = self._plan.manifest
        arrivals = [manifest.column(step, "arrived") for step in manifest.steps]
        stored = parts_of(self._plan.work.folder / "replications")
        for batch in read_batches(stored, ["design", "replication", *arrivals]):
            designs, numbers, *counts = (to_numpy(column)[skip:] for column in batch.columns)
            skip = max(skip - batch.num_rows, 0)
            visits = np.nansum(counts, axis=0)
            starts = run_starts(designs)
            for start, length in zip(starts, np.diff(starts, append=len(designs)), strict=True):
                share = (1 + visits[start : start + length].mean()) / _PART_VISITS
                replications = range(numbers[start], numbers[start] + length)
                yield int(designs[start]), replications, max(share, self._least_share)


def _writes_here(executor: Executor) -> bool:
    """A cluster's workers share no file system with the driver."""
    return isinstance(executor, ThreadExecutor)


def _visit_tables(compiled: CompiledModel, seed: int) -> VisitTables:
    return VisitTables(compiled.runner(), seed)


def _visits(tables: VisitTables, part: _Part) -> Iterator[pa.Table]:
    for number, chosen, replications in part.blocks:
        yield from tables.of(number, tables.model.design(chosen), replications, interrupted)


def _write(part: _Part, path: Path) -> Echo:
    write_visits(path, _visits(worker_state(), part), part.rows.stop)
    return Echo()


def _encode(part: _Part, most_visits: int) -> Echo:
    """The value is the part's file, or None if that is too large to send."""
    held, count = [], 0
    for table in _visits(worker_state(), part):
        held.append(table)
        if (count := count + table.num_rows) > most_visits:
            return Echo()
    file = pa.BufferOutputStream()
    write_visits(file, held, part.rows.stop)
    return Echo(State.TRUE, None, file.getvalue().to_pybytes())
