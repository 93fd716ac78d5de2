"""A SIMULATION of large clusters: the real driver, from plan to Parquet, with simulated workers.

The clock advances by the CPU time that the driver really uses, and jumps while it waits. A
replication is charged 50 ms, give or take a fifth; its rows come from a tiny real model, run off
the clock. The bridge handles one task at a time, each costing the CPU time that a real bridge
is measured to need. The network adds 1 ms each way, and has no other limit.
"""

import heapq
import os
import pickle
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click

from benchmarks.measure import print_table, timed
from clismo_cluster import Driver, Leaf, RayExecutor, Target, sequence
from clismo_cluster.on_ray.messages import Ended, Order, Prepare, Report, Staffed, Submit
from clismo_cluster.work import Worker
from clismo_exp.options import Options
from clismo_exp.running import launch
from clismo_exp.running.progress import Watcher
from clismo_exp.study import load_study

REPLICATION_SECONDS = 0.05
NETWORK_SECONDS = 0.001

MODEL = """\
step First:
    servers = 1
    speed = 1.5
    attend_client():
        return exponential(rate=speed)
    possible(speed):
        return uniform(1, 5)

step Second:
    servers = 1
    speed = 1.5
    attend_client():
        return exponential(rate=speed)
    possible(speed):
        return uniform(1, 5)

simulation Shop:
    steps = [First, Second]
    client_limit = 10
    arrive(DefaultClient):
        return exponential(rate=0.9)
    minimize():
        return Shop.mean_time + First.speed + Second.speed
"""


class SimulatedLink:
    """Takes the place of the bridge process and all behind it."""

    def __init__(self, workers: int, task_cost: float) -> None:
        self.worked = 0.0
        self.replications = 0
        self.began: float | None = None
        self._task_cost = task_cost
        self._offset = -time.process_time()
        self._bridge_free = 0.0
        self._due: list[tuple[float, int, Report]] = [(0.0, -1, Staffed(workers, True))]
        self._worker = Worker(None)
        self._noise = Random(0)

    def now(self) -> float:
        return time.process_time() + self._offset

    def send(self, order: Order) -> None:
        now = self.now()
        if isinstance(order, Prepare):
            self._worker = Worker(pickle.loads(order.payload, buffers=order.buffers))
        elif isinstance(order, Submit):
            self._run(order, now)
        self._offset = now - time.process_time()

    def _run(self, order: Submit, now: float) -> None:
        calls = pickle.loads(order.payload)
        echoes, _ = self._worker.run(order.task, calls, float("inf"))
        count = sum(len(args[-1]) for _, args in calls)
        seconds = REPLICATION_SECONDS * self._noise.gammavariate(25 * count, 1 / 25)
        self.worked += seconds
        self.replications += count
        self.began = now if self.began is None else self.began
        self._bridge_free = max(self._bridge_free, now) + self._task_cost
        end = self._bridge_free + seconds + 2 * NETWORK_SECONDS
        report = Ended(order.task, pickle.dumps((echoes, seconds), 5), "simulated")
        heapq.heappush(self._due, (end, order.task, report))

    def receive(self, timeout: float) -> Iterator[Report]:
        now = self.now()
        until = min(self._due[0][0], now + timeout) if self._due else now + timeout
        self._offset += max(until - now, 0.0)
        while self._due and self._due[0][0] <= max(now, until):
            yield heapq.heappop(self._due)[2]

    def close(self) -> None:
        pass


def bridge_seconds(count: int = 1000) -> float:
    """The CPU time, of all its threads, that a real bridge spends on an empty task."""
    with RayExecutor(Target(workers=1)) as executor:
        status = Path(f"/proc/{executor._link._process.pid}/stat")

        def used() -> float:
            return sum(map(int, status.read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

        driver = Driver(executor)
        driver.run(Leaf(int))
        return timed(lambda: driver.run(sequence([Leaf(int)] * count)), used)[0] / count


def simulate(model: Path, options: Options, workers: int, task_cost: float) -> list[object]:
    link = SimulatedLink(workers, task_cost)
    with (
        TemporaryDirectory() as out,
        patch("clismo_cluster.on_ray.executor.Link", lambda _: link),
        patch("clismo_cluster.executor.monotonic", link.now),
        patch("clismo_exp.running.execution.monotonic", link.now),
        RayExecutor() as executor,
    ):
        launch.start(load_study(model, options), Path(out), executor, Watcher(progress=False))
    assert link.began is not None
    seconds = link.now() - link.began
    return [workers, link.replications, seconds, f"{link.worked / (workers * seconds):.0%}"]


@click.command()
@click.option("--minutes", default=3.0, help="The work of a study, in minutes for each worker.")
@click.option("--task-cost", type=float, help="Seconds, in place of the measured cost.")
def main(minutes: float, task_cost: float | None) -> None:
    cost = task_cost or bridge_seconds()

    def rows(model: Path) -> Iterator[list[object]]:
        for workers in 64, 1024:
            budget = round(workers * minutes * 60 / REPLICATION_SECONDS)
            sweep = Options(sweep={"First.speed": f"1..{budget // 100}"}, replications=100)
            yield ["sweep", *simulate(model, sweep, workers, cost)]
            search = Options(mode="optimize", budget=budget)
            yield ["search", *simulate(model, search, workers, cost)]

    with TemporaryDirectory() as scratch:
        model = Path(scratch, "shop.csm")
        model.write_text(MODEL)
        print_table(
            f"Simulated workers: 50 ms replications, {cost * 1000:.2f} ms a task in the bridge, "
            "from the first task to the finished tables",
            ("study", "workers", "replications", "simulated seconds", "efficiency"),
            rows(model),
        )


if __name__ == "__main__":
    main()
