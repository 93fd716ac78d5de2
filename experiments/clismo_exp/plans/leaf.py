"""What a worker does: a block of one design's replications. It imports no plan and no Arrow."""

from collections.abc import Mapping
from itertools import groupby, islice
from typing import Literal, NamedTuple

from clismo.ir.faults import RunError
from clismo.model import Value
from clismo.native import CompiledModel
from clismo.native.run.histograms import Histograms
from clismo_cluster import Echo, InBulk, State, Stats, interrupted, worker_state
from clismo_exp.array_types import Floats, Ints
from clismo_exp.stats.percentiles import Digest, digest_of, digests_of

_SMALL_POOL = 8000  # counts: NumPy's calls cost more than the work on so few
_DIGESTS_AT_ONCE = 32  # their arrays still fit the processor's cache


class WorkerState:
    """A worker's runner. The tree's statistics are those of the column `lead`."""

    def __init__(
        self, compiled: CompiledModel, seed: int, lead: int, buckets_per_bin: Ints
    ) -> None:
        self.model = compiled.model
        self.runner = compiled.runner()
        self.seed = seed
        self.lead = lead
        self.buckets_per_bin = buckets_per_bin


class Wanted(NamedTuple):
    """A block that is all there is to pool is digested where it ran, so little has to travel."""

    rows: Literal["measures", "statistics"] | None
    pooled: Literal["histograms", "digest"] | None
    periods: bool = False  # whether their sums are pooled too
    controls: bool = False  # whether the rows end with the control variates


class Replicated(NamedTuple):
    """The rows up to the first replication that fails, and its error or else what was pooled."""

    rows: Floats
    failure: RunError | None = None
    pooled: Histograms | Digest | None = None


def replicate(chosen: Mapping[str, Value], wanted: Wanted, replications: range) -> Echo:
    worker: WorkerState = worker_state()
    design, statistics = worker.model.design(chosen), wanted.rows == "statistics"

    def run(some: range) -> Floats:
        return worker.runner.run(
            design,
            worker.seed,
            some,
            statistics=statistics,
            controls=wanted.controls,
            interrupted=interrupted,
        )

    pooled: Histograms | Digest | None = None
    later = None
    try:
        if wanted.pooled is None:
            rows = run(replications)
        else:
            rows, histograms = worker.runner.pool(
                design,
                worker.seed,
                replications,
                statistics=statistics,
                controls=wanted.controls,
                periods=wanted.periods,
                interrupted=interrupted,
            )
            if wanted.pooled == "histograms":
                pooled = histograms.small()
            elif histograms.counts.size + histograms.sums.size > _SMALL_POOL:
                pooled = digest_of(histograms, worker.buckets_per_bin)
            else:
                later = InBulk(_digested, (rows, histograms))
    except RunError as error:
        # The rows before a failure are kept, or the table would depend on the size of the blocks.
        error.replication = replications.start if error.replication is None else error.replication
        before = run(range(replications.start, error.replication))
        return Echo(State.FALSE, None, Replicated(before, error.with_traceback(None)))
    stats = Stats.of(rows[:, worker.lead]) if wanted.rows else None
    return Echo(State.TRUE, stats, later or Replicated(rows, None, pooled))


def _digested(blocks: list[tuple[Floats, Histograms]]) -> list[Replicated]:
    digests = []
    for _, alike in groupby((pool for _, pool in blocks), lambda pool: pool.groups.tobytes()):
        while some := list(islice(alike, _DIGESTS_AT_ONCE)):
            digests += digests_of(some, worker_state().buckets_per_bin)
    return [Replicated(rows, None, each) for (rows, _), each in zip(blocks, digests, strict=True)]
