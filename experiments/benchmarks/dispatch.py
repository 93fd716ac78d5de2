"""What Ray costs: a study on two Ray workers against two threads, start-up aside.

Ours are whole studies, Parquet included. The peers get the same native replications, one to a
Ray task or to a Ray Tune trial, on a private Ray like ours, and store nothing.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import clismo
from benchmarks.measure import command_seconds, fastest, print_table
from benchmarks.results import MODEL
from clismo_cluster import Executor, RayExecutor, Target, ThreadExecutor
from clismo_cluster.on_ray.access import private_environment
from clismo_exp.options import Options
from clismo_exp.running import launch
from clismo_exp.running.progress import Watcher
from clismo_exp.study import load_study

WORKERS = 2
COSTS = {"20 microseconds": 20e-6, "1 millisecond": 1e-3, "1 second": 1.0}


def clients_for(model: Path, seconds: float) -> int:
    """The length of a replication that takes this long."""
    loaded = clismo.load(model, varied={"Shop.client_limit": [1]})
    runner, clients = loaded.compile().runner(), 1000
    for _ in range(2):
        design = loaded.design({"Shop.client_limit": clients})
        count = max(1, 1_000_000 // clients)
        taken = fastest(lambda: runner.run(design, 0, range(count)), 2) / count  # noqa: B023
        clients = max(1, round(clients * seconds / taken))
    return clients


def study_rate(executor: Executor, model: Path, clients: int, count: int) -> float:
    options = Options(replications=count, set={"Shop.client_limit": str(clients)})
    with TemporaryDirectory() as out:
        results = launch.start(load_study(model, options), Path(out), executor, Watcher(False))
        return count / results.manifest.seconds


def peer_rates(model: Path, cases: list[tuple[int, float]]) -> list[list[float]]:
    """Measured in a process that starts with the private Ray's environment."""
    code = "import sys; from benchmarks.ray_peers import main; main(*sys.argv[1:])"
    command = [sys.executable, "-c", code, str(model), json.dumps(cases)]
    command_seconds(command, Path.cwd(), private_environment())
    rates: list[list[float]] = json.loads(model.with_name("rates.json").read_text())
    return rates


@click.command()
@click.option("--seconds", default=4.0, help="The length of one measurement.")
@click.option("--repeats", default=2, help="Measurements of ours; the best counts.")
@click.option("--peers/--no-peers", default=True)
def main(seconds: float, repeats: int, peers: bool) -> None:
    def rows(model: Path) -> Iterator[list[object]]:
        cases = [(clients_for(model, cost), cost) for cost in COSTS.values()]
        others = peer_rates(model, cases) if peers else [[]] * len(cases)
        with ThreadExecutor(WORKERS) as threads, RayExecutor(Target(workers=WORKERS)) as ray:
            study_rate(ray, model, 1, 10)  # the workers' imports are start-up
            for name, (clients, cost), theirs in zip(COSTS, cases, others, strict=True):
                count = WORKERS * max(1, round(seconds / cost))
                pairs = [
                    [study_rate(executor, model, clients, count) for executor in (threads, ray)]
                    for _ in range(repeats)
                ]
                base, ours = map(max, zip(*pairs, strict=True))
                yield [name, base, *(f"{100 * rate / base:.3g}%" for rate in [ours, *theirs])]

    with TemporaryDirectory() as scratch:
        model = Path(scratch, "shop.csm")
        model.write_text(MODEL)
        header = ["a replication", "two threads, replications a second", "two Ray workers"]
        if peers:
            header += ["one Ray task each", "Ray Tune"]
        print_table("Throughput on Ray, as a share of that on threads", header, rows(model))


if __name__ == "__main__":
    main()
