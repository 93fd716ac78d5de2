"""The usual ways to run replications on Ray, for `benchmarks.dispatch`."""

import json
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
from ray import tune

import clismo
from benchmarks.dispatch import WORKERS
from clismo_cluster.on_ray.connection import start_private

_SECONDS = 3  # of work for each worker, where dispatch is not the limit
_MOST_TASKS, _MOST_TRIALS = 2000, 20

_runners: dict[int, Any] = {}


def replicate(clients: int, compiled: list[Any], replication: int) -> Any:
    """The model is fetched and loaded once by each worker."""
    if clients not in _runners:
        native = ray.get(compiled[0])
        _runners[clients] = native.runner(), native.model.design()
    runner, design = _runners[clients]
    return runner.run(design, 0, range(replication, replication + 1))


def task_rate(clients: int, compiled: list[Any], count: int) -> float:
    task: Any = ray.remote(lambda i: replicate(clients, compiled, i))
    ray.get([task.remote(i) for i in range(WORKERS)])
    began = time.perf_counter()
    ray.get([task.remote(i) for i in range(count)])
    return count / (time.perf_counter() - began)


def tune_rate(clients: int, compiled: list[Any], count: int, folder: Path) -> float:
    """Actors are reused, and the clock starts when each has run its first trial."""

    def trial(config: dict[str, int], compiled: list[Any]) -> dict[str, float]:
        replicate(clients, compiled, config["replication"])
        return {"ended": time.time()}

    results: Any = tune.Tuner(
        tune.with_parameters(trial, compiled=compiled),
        param_space={"replication": tune.grid_search(list(range(count + WORKERS)))},
        tune_config=tune.TuneConfig(reuse_actors=True),
        run_config=tune.RunConfig(storage_path=str(folder / "tune"), verbose=0),
    ).fit()
    ends = sorted(result.metrics["ended"] for result in results)
    return float(count / (ends[-1] - ends[WORKERS - 1]))


def main(path: str, cases: str) -> None:
    os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"] = "1"
    rates = []
    with TemporaryDirectory(dir="/tmp") as scratch:
        start_private(WORKERS, Path(scratch))
        try:
            for clients, cost in json.loads(cases):
                model = clismo.load(path, settings={"Shop.client_limit": str(clients)})
                compiled, count = [ray.put(model.compile())], WORKERS * round(_SECONDS / cost)
                tasks = task_rate(clients, compiled, min(count, _MOST_TASKS))
                trials = tune_rate(clients, compiled, min(count, _MOST_TRIALS), Path(scratch))
                rates.append([tasks, trials])
        finally:
            ray.shutdown()
    Path(path).with_name("rates.json").write_text(json.dumps(rates))
