"""Requests for replications as tracks, with the journal answering what it already holds."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from clismo.ir.faults import RunError
from clismo.model import Value
from clismo.native import CompiledModel
from clismo.syntax.diagnostics import Severity
from clismo_cluster import Driver, Echo, Executor, Leaf, Node, Record, State, Track, and_parallel
from clismo_exp.causes import Cause, cause_of
from clismo_exp.errors import StudyFailed, command
from clismo_exp.plans.leaf import Wanted, WorkerState, replicate
from clismo_exp.plans.pools import Pools, cut
from clismo_exp.plans.pseudo_values import PseudoValues
from clismo_exp.results.summary import estimator_of
from clismo_exp.store.digests import pooled_folder
from clismo_exp.store.journal import Journal
from clismo_exp.store.layout import ReplicationRequest, RowBlock, TableLayout
from clismo_exp.store.manifest import Manifest
from clismo_exp.study import Study
from clismo_exp.wording import assignments


class Replicator:
    """Plans must call `track` in an order that no timing affects: it is the order of the rows."""

    def __init__(
        self,
        study: Study,
        folder: Path,
        manifest: Manifest,
        compiled: CompiledModel,
        executor: Executor,
        notify: Callable[[str], object],
        on_record: Callable[[Record], object],
        on_tick: Callable[[], object],
    ) -> None:
        self.study = study
        self.compiled = compiled
        self.computed = 0  # rows that came from workers
        self.accepted = self.reported_rows = 0  # rows of both tables, and of `replications/`
        self.failures: dict[int, ReplicationRequest] = {}  # of the designs in `replications/`
        self.folder = folder
        model = study.model
        # By the manifest, since a study in format 1 is resumed as it began.
        layout = TableLayout(model, study.varied, controls=bool(manifest.controls))
        self.reported = Journal(folder, layout, self._accept_reported, notify)
        controls = manifest.search_has_controls
        layout = TableLayout(model, study.varied, search=True, controls=controls)
        self.searched = Journal(folder, layout, self._accept, notify)
        names = [column.name for column in model.columns]
        lead = 0 if model.objectives or model.metrics else names.index(f"{model.name}.mean_time")
        widths = np.array(manifest.buckets_per_bin)
        self._of_search = estimator_of(manifest, self.searched.layout.outputs)
        self._pools: dict[Journal, Pools] = {}
        place = partial(pooled_folder, folder)
        if manifest.distributions:  # format 1 has none
            self._pools[self.reported] = Pools(place("replications"), widths, cumulative=True)
        if study.kind == "search" and self._of_search.pooled:
            self._pools[self.searched] = Pools(place("search"), widths, cumulative=False)
        self.driver = Driver(
            executor,
            partial(WorkerState, compiled, study.seed, lead, widths),
            on_leaf=self._store,
            on_record=on_record,
            on_tick=on_tick,
        )

    @property
    def done(self) -> int:
        return self.computed + self.reported.recalled + self.searched.recalled

    @property
    def only_replayed(self) -> bool:
        return not self.computed and bool(self.done or self.replaying)

    @property
    def replaying(self) -> bool:
        return self.searched.replaying or self.reported.replaying

    def track(
        self, journal: Journal, request: ReplicationRequest, chosen: Mapping[str, Value], among: int
    ) -> Track:
        """`among` is the number of such tracks that run side by side."""
        pools = self._pools.get(journal)
        if journal.layout.search and len(request.replications) == 1:
            pools = None  # its own percentiles are the pooled ones
        elif journal.layout.search and pools:
            held = PseudoValues(request, self._of_search)
            request.take, request.take_digest = held.take_rows, held.take_digest
        gaps = journal.reserve(request)
        unpooled = pools.open(request) if pools else []
        whole = pools.extent(request) if pools else request.replications
        rows: Literal["measures", "statistics"]
        rows = "measures" if journal.layout.search else "statistics"
        controls = bool(journal.layout.controls)

        def blocks() -> Iterator[Node]:
            for piece, (lacks_rows, lacks_histograms) in cut(whole, gaps, unpooled):
                if not (lacks_rows or lacks_histograms):
                    continue
                for span in self.driver.split(piece, among):
                    wanted = Wanted(rows if lacks_rows else None, None, controls=controls)
                    if lacks_histograms:
                        is_all = span == whole and not request.may_grow
                        wanted = wanted._replace(
                            pooled="digest" if is_all else "histograms",
                            periods=not journal.layout.search,
                        )
                    label = f"replication {span[0]}"
                    if len(span) > 1:
                        label += f" to {span[-1]}"
                    tag = journal, request, wanted
                    yield Leaf(replicate, chosen, wanted, span=span, label=label, tag=tag)
            if request.failure:
                yield Echo(State.FALSE)

        def conclude(echo: Echo) -> Echo:
            if pools and echo.state is State.FALSE:
                pools.fail(request)
            return Echo(echo.state, echo.stats)  # the rows are the journal's to hold

        return and_parallel(blocks(), label=f"design {request.design}", tail=conclude)

    def release(self, design: int) -> None:
        """The design will get no more reported replications."""
        if pools := self._pools.get(self.reported):
            pools.release(design)

    def run(self, root: Node) -> None:
        """If it fails, all finished work is put on the disk. Otherwise `storing` must follow."""
        try:
            self.driver.run(root)
            for pools in self._pools.values():
                pools.release_all()
        except BaseException:
            self.flush(last=True)
            raise

    @contextmanager
    def storing(self) -> Iterator[dict[str, NDArray[Any]] | None]:
        """Gives the reported rows if they are all in memory, and writes them meanwhile."""
        with ThreadPoolExecutor(1) as writer:
            written = writer.submit(self.reported.flush, last=True)
            try:
                self._flush_the_rest(last=True)
                held = self.reported.held()
                if not held:
                    written.result()
                yield held
            finally:
                written.result()  # rows that were not stored matter more than any other failure

    def flush(self, *, last: bool = False) -> None:
        self._flush_the_rest(last=last)
        self.reported.flush(last=last)

    def _flush_the_rest(self, *, last: bool) -> None:
        for pools in self._pools.values():
            pools.flush(last=last)
        self.searched.flush()

    def failures_by_cause(self) -> dict[int, str]:
        return {
            n: str(cause_of(r.failure) or Cause.RUN_ERROR)
            for n, r in self.failures.items()
            if r.failure
        }

    def describe(
        self, request: ReplicationRequest, error: RunError, severity: Severity = "error"
    ) -> str:
        """A run error with all that is needed to see it happen again."""
        place = self.study.model.source.render(error.at, error.message, severity=severity)
        return f"{place}\n{self.locate(request, error.replication or 0, error.time)}"

    def locate(
        self, request: ReplicationRequest, replication: int, time: float | None = None
    ) -> str:
        values = assignments(dict(zip(self.study.varied, request.values, strict=True)))
        when = "" if time is None else f"at time {time:.10g} "
        trace = command(
            "trace", self.folder, "--design", request.design, "--replication", replication
        )
        return (
            f"  {when}in replication {replication} of design {request.design}"
            f"{f' ({values})' if values else ''}\n  To watch it happen: {trace}"
        )

    def _store(self, leaf: Leaf, echo: Echo) -> None:
        (journal, request, wanted), (rows, failure, pooled) = leaf.tag, echo.value
        assert leaf.span is not None
        if pooled:
            self._pools[journal].add(request, leaf.span, pooled)
        if wanted.rows:
            self.computed += len(rows)
            slot = request.slot + leaf.span.start - request.replications.start
            journal.add(RowBlock(request, slot, rows, failure))

    def _accept(self, block: RowBlock) -> None:
        """Blocks come here in order, so the error that ends a study is always the same one."""
        error = block.failure
        if error and self._ends_the_study(error, block.request.design):
            raise StudyFailed(self.describe(block.request, error))
        self.accepted += len(block.rows)
        if block.request.take:
            block.request.take(block.rows)

    def _ends_the_study(self, error: RunError, design: int) -> bool:
        if self.study.options.sensitivity:
            return design == 0  # the others are not the user's: a chance may have gone past 1
        return self.study.kind == "run" or cause_of(error) is None

    def _accept_reported(self, block: RowBlock) -> None:
        self._accept(block)
        self.reported_rows += len(block.rows)
        if block.failure:
            self.failures[block.request.design] = block.request


def go_on(echo: Echo) -> Echo:
    """For a round of a `repeat`, which goes on although all of its designs failed."""
    return Echo(State.TRUE, echo.stats)


def by_cause(causes: Mapping[int, str]) -> dict[str, int]:
    return dict(Counter(causes[design] for design in sorted(causes)))
