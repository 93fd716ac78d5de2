"""The one boundary between Python and native code."""

import ctypes
import mmap
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from clismo.engine.features import DRAWING_AHEAD, Feature
from clismo.engine.limits import EVENTS_BETWEEN_CHECKS
from clismo.engine.observe import measures, own
from clismo.engine.records.states import Status
from clismo.engine.records.values import NEVER
from clismo.engine.runtime import arena
from clismo.engine.runtime.callbacks import NO_SITE
from clismo.engine.state import Run
from clismo.ir.faults import Fault, RunError
from clismo.model.design import Design
from clismo.native import abi, toolchain
from clismo.native.build import engine_cache
from clismo.native.codegen.hooks import ENTRY
from clismo.native.codegen.values import Codec, Held
from clismo.native.run.callbacks import Callbacks
from clismo.native.run.checker import Checker
from clismo.native.run.client_log import Chunk, ClientLog
from clismo.native.run.events import Event
from clismo.native.run.histograms import Histograms
from clismo.native.run.machine_code import MachineCode, flags_of
from clismo.native.run.packing import Packer
from clismo.native.run.profile import Profile, Readings
from clismo.native.run.series import SeriesPlans
from clismo.semantics.types import CLIENT, STEP

Rows = NDArray[np.float64]
Poll = Callable[[], bool] | None
_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_MEASURE = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64, ctypes.c_int64)
_REWIND, _QUEUE_AREA = "arena.rewind", "reporting.queue_area"
_EXPORTS = (ENTRY, _REWIND, _QUEUE_AREA)


class Interrupted(Exception):
    """The caller's `interrupted` said to stop."""


@lru_cache(16)
def _load(objects: tuple[bytes, ...]) -> Callable[[str], int]:
    return toolchain.load(objects, _EXPORTS)


class Runner:
    """Runs replications of a model's designs, on one thread at a time and without the GIL."""

    def __init__(self, compiled: MachineCode) -> None:
        if compiled.engine_version != engine_cache.VERSION:
            raise RuntimeError("this model was compiled by another version, or on another platform")
        self.compiled = compiled
        self._symbols, self._layout = compiled.symbols, compiled.symbols.layout
        self.codec = Codec(self._symbols)
        self._log = ClientLog(self._layout) if Feature.LOG in compiled.features else None
        self._series = SeriesPlans(compiled.model, self._layout, self._whole_run_histograms())
        self._sums = Held(np.zeros(len(self._symbols.controls.columns)))
        self.state = self._create_state()
        self._checker = Checker(self.state) if compiled.checked else None
        if self._checker:
            own_checks = (abi.CHECKS_SYMBOL, self._checker.checks.address)
            self._library = toolchain.load(compiled.objects, _EXPORTS, [own_checks])
        else:
            self._library = _load(compiled.objects)
        self._advance, self._rewind = (_FUNCTION(self._library(n)) for n in (ENTRY, _REWIND))
        self._callbacks = Callbacks(self._symbols, self.codec, self.state, self._log)
        if self._checker:
            self._callbacks.pooled.on_growth = self._checker.begin
        self._callback = _FUNCTION(self._callbacks.answer)
        self.state.host = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self._packer = Packer(compiled, self.codec, self.state, self._series)
        self._measured = sum(column.role != "statistic" for column in compiled.model.columns)

    def run(
        self,
        design: Design,
        seed: int,
        replications: range,
        *,
        statistics: bool = True,
        controls: bool = False,
        interrupted: Poll = None,
    ) -> Rows:
        """A row of `model.columns` for each replication; NaN stands for null.

        With `controls`, the control variates follow, if the code was compiled with them.
        """
        rows = self._empty_rows(replications, statistics, controls)
        for _ in self._pauses(design, seed, replications, rows, interrupted):
            pass
        return rows

    @property
    def events(self) -> int:
        """How many the last replication had."""
        live = self.state.live
        return int(live.events + EVENTS_BETWEEN_CHECKS - live.countdown)

    def pool(
        self,
        design: Design,
        seed: int,
        replications: range,
        *,
        statistics: bool = True,
        controls: bool = False,
        periods: bool = True,
        interrupted: Poll = None,
    ) -> tuple[Rows, Histograms]:
        """As `run`, and the model's histograms and sums by period over all these replications."""
        rows = self._empty_rows(replications, statistics, controls)
        settings = design.run_settings.periods if periods else None
        sums = np.zeros((self._series.sums, settings.count, 2)) if settings else None
        self.state.pooled.sums = 0 if sums is None else Held(sums)  # type: ignore[assignment]
        for _ in self._pauses(design, seed, replications, rows, interrupted, pool=True):
            pass
        histograms = self._callbacks.pooled.histograms()
        if settings and sums is not None:
            starts = np.arange(settings.count, dtype=np.float64) * settings.length
            histograms = histograms._replace(starts=starts, sums=sums)
        return rows, histograms

    def trace(
        self,
        design: Design,
        seed: int,
        replication: int,
        show: Callable[[Event], None],
        inspect: Callable[[Run], None] | None = None,
    ) -> Rows:
        """Needs `trace=True`. `inspect` sees the engine's state after every event."""
        calendar = design.run_settings.calendar

        def show_with_clock(event: Event) -> None:
            clock = calendar.clock(event.time, to_the_second=True) if calendar else None
            show(replace(event, clock=clock) if clock else event)

        self._callbacks.show, self._callbacks.inspect = show_with_clock, inspect
        try:
            return self.run(design, seed, range(replication, replication + 1))[0]  # type: ignore[no-any-return]
        finally:
            self._callbacks.show = self._callbacks.inspect = None

    @property
    def labels(self) -> dict[str, list[str]]:
        """What the codes in the columns of `visits` stand for."""
        return self._client_log().labels

    def visits(
        self, design: Design, seed: int, replications: range, interrupted: Poll = None
    ) -> Iterator[Chunk]:
        """Needs `log=True`. The client log, in chunks of columns."""
        log = self._client_log()
        rows = self._empty_rows(replications, statistics=False)
        for _ in self._pauses(design, seed, replications, rows, interrupted, keep_log=True):
            while log.chunks:
                yield log.chunks.pop(0)
        if self.state.logged:
            log.flush(self.state.logged)
        yield from log.chunks

    def flows(self, visits: Chunk) -> dict[tuple[str | None, str], int]:
        """The moves between steps in one replication's first visits; None is outside."""
        return self._client_log().count_flows(visits)

    def profile(
        self, design: Design, seed: int, replication: int, times: Rows, interrupted: Poll = None
    ) -> Profile:
        """From time 0, in the intervals that end at `times`."""
        once, settings = range(replication, replication + 1), design.run_settings
        numbers, rows = self._layout.numbers, self._empty_rows(once, statistics=False)
        readings = Readings(
            self.state,
            {name: numbers[name] for name in settings.steps},
            {pool.owner: numbers[pool.owner] for pool in design.pools},
            self._layout.program.tracked,
            _MEASURE(self._library(_QUEUE_AREA)),
        )
        for status in self._pauses(design, seed, once, rows, interrupted, first_probe=times[0]):
            if status != Status.PAUSED:
                readings.take()
                if len(readings) == len(times):
                    break
                self.state.probe = self._ticks(times[len(readings)])
        return readings.profile(times, settings.warmup)

    def _empty_rows(self, replications: range, statistics: bool, controls: bool = False) -> Rows:
        """Also tells the engine what they are to hold."""
        self.state.with_statistics, self.state.controls.are_reported = statistics, controls
        width = len(self.compiled.model.columns) if statistics else self._measured
        width += len(self._sums.array) if controls else 0
        return np.empty((len(replications), width))

    def _ticks(self, time: float) -> int:
        return min(max(1, round(time * self.state.plan.scale)), NEVER)

    def _client_log(self) -> ClientLog:
        if self._log is None:
            raise ValueError("the model was not compiled with log=True")
        return self._log

    def _pauses(
        self,
        design: Design,
        seed: int,
        replications: range,
        rows: Rows,
        interrupted: Poll,
        *,
        keep_log: bool = False,
        pool: bool = False,
        first_probe: float | None = None,
    ) -> Iterator[int]:
        """Fills `rows`, and yields the status each time that native code returns."""
        state = self.state
        self._start(design, seed, replications, rows)
        if pool or state.pooled.groups:
            self._callbacks.pooled.start(replications if pool else range(0))
        state.probe = NEVER if first_probe is None else self._ticks(first_probe)
        status: int = Status.PAUSED
        try:
            while status != Status.DONE:
                if interrupted and interrupted():
                    raise Interrupted
                status = self._advance(state.address)
                if status == Status.FAILED:
                    if self._checker:
                        self._checker.raise_any_breach()
                    failure = self._callbacks.failure()
                    if not self._may_come_of_drawing_ahead(failure):
                        raise failure
                    state.is_second_try, state.live.begun, status = True, False, Status.PAUSED
                if self._log and not keep_log:
                    self._log.chunks = []
                yield status
        finally:
            self._rewind(state.address)

    def _may_come_of_drawing_ahead(self, failure: BaseException) -> bool:
        """A function that is called early may fail too soon, or for a client that is never served.

        The replication is then run again, with every function called in its turn.
        """
        if self.state.is_second_try or DRAWING_AHEAD.isdisjoint(self.compiled.features):
            return False
        is_of_a_function = isinstance(failure, RunError) and self.state.site != NO_SITE
        return is_of_a_function and self.state.fault != Fault.ENDLESS_FUNCTION

    def _start(self, design: Design, seed: int, replications: range, rows: Rows) -> None:
        if replications.step != 1:
            raise ValueError("replications must be consecutive")
        state = self.state
        self.codec.forget_made_strings()
        self._packer.install(design)
        state.seed, state.replication = seed, replications.start
        state.replications_left = len(replications)
        state.output = Held(rows)  # type: ignore[assignment]
        state.is_second_try = state.live.begun = False
        if self._checker:
            self._checker.begin()
        if self._log:
            state.logged = 0
            self._log.clear()

    def _whole_run_histograms(self) -> int:
        tables = self._layout.tables
        samples = len(tables[CLIENT].names) + len(tables[STEP].names)
        return samples + own.RANGES * len(self._layout.program.observed)

    def _create_state(self) -> Run:
        samples = self._series.histograms
        first_chunk = Held(np.zeros(arena.HEADER + arena.CHUNK_SIZE, np.uint8))
        state = Run.create(
            features=Held(np.array(flags_of(self.compiled.features), np.int64)),
            histograms=Held(_sparse_words(samples * measures.HISTOGRAM_WORDS)),
            first_chunk=first_chunk,
            chunk=first_chunk,
            log=Held(self._log.buffer) if self._log else 0,
        )
        state.first_chunk.size = arena.CHUNK_SIZE
        controls, sources = state.controls, self._symbols.controls.sources
        controls.sums = self._sums  # type: ignore[assignment]
        controls.sources, controls.lasting = len(sources), sum(e.is_lasting for e in sources)
        return state


def _sparse_words(count: int) -> NDArray[np.int64]:
    """Zeros of which few are touched. NumPy asks for huge pages, which are each cleared in full."""
    memory = mmap.mmap(-1, count * np.dtype(np.int64).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(memory, np.int64)
