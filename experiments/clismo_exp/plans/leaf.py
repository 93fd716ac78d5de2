"""What a worker does: a block of one design's replications. Workers import only this module."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from clismo.ir.faults import RunError
from clismo.model import Value
from clismo.native import CompiledModel
from clismo.native.run.histograms import Histograms
from clismo_cluster import Echo, State, Stats, interrupted, worker_state
from clismo_exp.array_types import Floats, Ints
from clismo_exp.stats.percentiles import Digest, digest_of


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
            design, worker.seed, some, statistics=statistics, interrupted=interrupted
        )

    pooled: Histograms | Digest | None = None
    try:
        if wanted.pooled is None:
            rows = run(replications)
        else:
            rows, histograms = worker.runner.pool(
                design, worker.seed, replications, statistics=statistics, interrupted=interrupted
            )
            digested = wanted.pooled == "digest"
            pooled = (
                digest_of(histograms, worker.buckets_per_bin) if digested else histograms.small()
            )
    except RunError as error:
        # The rows before a failure are kept, or the table would depend on the size of the blocks.
        error.replication = replications.start if error.replication is None else error.replication
        before = run(range(replications.start, error.replication))
        return Echo(State.FALSE, None, Replicated(before, error.with_traceback(None)))
    stats = Stats.of(rows[:, worker.lead]) if wanted.rows else None
    return Echo(State.TRUE, stats, Replicated(rows, None, pooled))
