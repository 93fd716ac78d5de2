"""What a worker does: a block of one design's replications. Workers import only this module."""

from collections.abc import Mapping
from typing import Any

from clismo.ir.faults import RunError
from clismo.model import Value
from clismo.native import CompiledModel
from clismo_cluster import Echo, State, Stats, interrupted, worker_state


class Bench:
    """A worker's runner. The tree's statistics are those of the column `lead`."""

    def __init__(self, compiled: CompiledModel, seed: int, lead: int) -> None:
        self.model = compiled.model
        self.runner = compiled.runner()
        self.seed = seed
        self.lead = lead


def replicate(chosen: Mapping[str, Value], statistics: bool, replications: range) -> Echo:
    """The echo's value is the rows up to the first replication that fails, and its error."""
    bench: Bench = worker_state()
    design = bench.model.design(chosen)

    def run(some: range) -> Any:
        return bench.runner.run(
            design, bench.seed, some, statistics=statistics, interrupted=interrupted
        )

    try:
        rows = run(replications)
    except RunError as error:
        # The rows before a failure are kept, or the table would depend on the size of the blocks.
        error.replication = replications.start if error.replication is None else error.replication
        before = run(range(replications.start, error.replication))
        return Echo(State.FALSE, None, (before, error.with_traceback(None)))
    return Echo(State.TRUE, Stats.of(rows[:, bench.lead]), (rows, None))
