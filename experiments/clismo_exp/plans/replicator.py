"""Requests for replications as tracks, with the journal answering what it already holds."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from clismo.ir.faults import RunError
from clismo.model import Value
from clismo.native import CompiledModel
from clismo.syntax.diagnostics import Severity
from clismo_cluster import Driver, Echo, Executor, Leaf, Node, Record, State, Track, and_parallel
from clismo_exp.causes import cause_of
from clismo_exp.errors import StudyFailed, command
from clismo_exp.plans.leaf import Bench, replicate
from clismo_exp.store.journal import Journal
from clismo_exp.store.layout import Block, Layout, Request
from clismo_exp.study import Study
from clismo_exp.wording import assignments


class Replicator:
    """Plans must call `track` in an order that no timing affects: it is the order of the rows."""

    def __init__(
        self,
        study: Study,
        folder: Path,
        compiled: CompiledModel,
        executor: Executor,
        notify: Callable[[str], object],
        on_record: Callable[[Record], object],
        on_tick: Callable[[], object],
    ) -> None:
        self.study = study
        self.computed = 0  # rows that came from workers
        self.accepted = self.reported_rows = 0  # rows of both tables, and of `replications/`
        self.failures: dict[int, Request] = {}  # of the designs in `replications/`
        self.folder = folder
        model = study.model
        self.reported = Journal(folder, Layout(model, study.varied), self._accept_reported, notify)
        self.searched = Journal(
            folder, Layout(model, study.varied, search=True), self._accept, notify
        )
        names = [column.name for column in model.columns]
        lead = 0 if model.goal or model.metrics else names.index(f"{model.name}.mean_time")
        self.driver = Driver(
            executor,
            partial(Bench, compiled, study.seed, lead),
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
        self, journal: Journal, request: Request, chosen: Mapping[str, Value], among: int
    ) -> Track:
        """`among` is the number of such tracks that run side by side."""
        gaps = journal.reserve(request)
        arguments, tag = (chosen, not journal.layout.search), (journal, request)

        def blocks() -> Iterator[Node]:
            for gap in gaps:
                for span in self.driver.split(gap, among):
                    label = f"replication {span[0]}" + f" to {span[-1]}" * (len(span) > 1)
                    yield Leaf(replicate, *arguments, span=span, label=label, tag=tag)
            if request.failure:
                yield Echo(State.FALSE)

        return and_parallel(blocks(), label=f"design {request.design}", tail=without_rows)

    def flush(self) -> None:
        self.searched.flush()
        self.reported.flush()

    def failures_by_cause(self) -> dict[int, str]:
        return {n: str(cause_of(r.failure)) for n, r in self.failures.items() if r.failure}

    def describe(self, request: Request, error: RunError, severity: Severity = "error") -> str:
        """A run error with all that is needed to see it happen again."""
        place = self.study.model.source.render(error.at, error.message, severity=severity)
        return f"{place}\n{self.locate(request, error.replication or 0, error.time)}"

    def locate(self, request: Request, replication: int, time: float | None = None) -> str:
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
        (journal, request), (rows, failure) = leaf.tag, echo.value
        assert leaf.span is not None
        self.computed += len(rows)
        slot = request.slot + leaf.span.start - request.replications.start
        journal.add(Block(request, slot, rows, failure))

    def _accept(self, block: Block) -> None:
        """Blocks come here in order, so the error that ends a study is always the same one."""
        error = block.failure
        if error and (self.study.kind == "run" or cause_of(error) is None):
            raise StudyFailed(self.describe(block.request, error))
        self.accepted += len(block.rows)
        if block.request.take:
            block.request.take(block.rows)

    def _accept_reported(self, block: Block) -> None:
        self._accept(block)
        self.reported_rows += len(block.rows)
        if block.failure:
            self.failures[block.request.design] = block.request


def without_rows(echo: Echo) -> Echo:
    """The rows are the journal's; the tree need not hold them."""
    return Echo(echo.state, echo.stats)


def go_on(echo: Echo) -> Echo:
    """For a round of a `repeat`, which goes on although all of its designs failed."""
    return Echo(State.TRUE, echo.stats)


def by_cause(causes: Mapping[int, str]) -> dict[str, int]:
    return dict(Counter(causes[design] for design in sorted(causes)))
