"""The workloads in Clismo, with every statistic on."""

import clismo
from benchmarks.engine.workloads import REPLICATIONS, Simulate, Workload


def prepare(workload: Workload, horizon: float) -> Simulate:
    model = clismo.load(workload.path, settings={"System.time_limit": repr(horizon)})
    runner, design = model.compile().runner(), model.design()
    runner.run(design, 1, range(1))
    return lambda: [(row[0], row[1]) for row in runner.run(design, 0, range(REPLICATIONS))]
