"""Time each simulator on each workload, on one core, and check its answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from math import hypot
from statistics import fmean, geometric_mean, stdev
from typing import NamedTuple

import click

from benchmarks.engine.exact import exact
from benchmarks.engine.workloads import (
    QUEUEING,
    REPLICATIONS,
    SYSTEMS,
    WORKLOADS,
    Queueing,
    Simulate,
    Workload,
)
from benchmarks.measure import print_table, timed


class Simulator(NamedTuple):
    title: str
    services: int  # in one replication
    turns: int


TURNS = 5
SIMULATORS = {
    "clismo": Simulator("Clismo", 250_000, TURNS),
    "cimba": Simulator("Cimba", 250_000, TURNS),
    "cimba_events": Simulator("Cimba, by hand", 250_000, TURNS),
    "simpy": Simulator("SimPy", 25_000, 1),
    "ciw": Simulator("Ciw", 15_000, 1),
}
PEERS = list(SIMULATORS)[1:]
GROUPS = {"the first six": QUEUEING, "the last four": SYSTEMS, "all ten": WORKLOADS}
STANDARD_ERRORS = 4
START_UP_BIAS = 0.02  # every run starts empty, while the exact answers are for the steady state


@dataclass(frozen=True)
class Measurement:
    """CPU nanoseconds per service, and the answer with its standard error."""

    nanoseconds: float
    answer: float
    error: float

    def __str__(self) -> str:
        return f"{self.answer:.4g} ± {self.error:.1g}"


Row = Mapping[str, Measurement]
"""A workload's measurements, by simulator."""


def prepared(simulator: str, workload: Workload, scale: float) -> Simulate:
    name = "with_clismo" if simulator == "clismo" else workload.peers[simulator]
    horizon = workload.horizon(SIMULATORS[simulator].services * scale)
    simulate: Simulate = import_module(f"benchmarks.engine.{name}").prepare(workload, horizon)
    return simulate


def measured(simulate: Simulate) -> Measurement:
    seconds, outcomes = timed(simulate)
    counts, answers = zip(*outcomes, strict=True)
    error = stdev(map(float, answers)) / REPLICATIONS**0.5
    return Measurement(float(1e9 * seconds / sum(counts)), fmean(answers), error)


def measure(simulators: Sequence[str], workload: Workload, scale: float) -> Row:
    """They are timed in turns, so that a slow spell of the machine does not fall on one alone."""
    simulations = {name: prepared(name, workload, scale) for name in simulators}
    found: dict[str, list[Measurement]] = {name: [] for name in simulators}
    for turn in range(TURNS):
        for name, simulate in simulations.items():
            if turn < SIMULATORS[name].turns:
                found[name].append(measured(simulate))
    return {name: min(each, key=lambda one: one.nanoseconds) for name, each in found.items()}


def check(workload: Workload, row: Row) -> None:
    """Each answer must be the exact one, or where none is known, the same as Clismo's."""
    for simulator, found in row.items():
        if isinstance(workload, Queueing):
            wanted = exact(workload, shifts_interrupt=simulator == "ciw")
            margin = STANDARD_ERRORS * found.error + START_UP_BIAS * wanted
        else:
            wanted = row["clismo"].answer
            margin = STANDARD_ERRORS * hypot(found.error, row["clismo"].error)
        if not abs(found.answer - wanted) <= margin:
            title = SIMULATORS[simulator].title
            raise click.ClickException(f"{title} gave {found} on {workload.name}, not {wanted:.5g}")


def compare(workload: Workload, peers: Sequence[str], scale: float) -> Row:
    """Measures and checks Clismo, and those of the peers that have the workload."""
    simulators = ["clismo", *(name for name in peers if name in workload.peers)]
    row = measure(simulators, workload, scale)
    check(workload, row)
    return row


def speeds(
    results: Mapping[Workload, Row], simulators: Sequence[str], rivals: Sequence[str]
) -> Iterator[list[object]]:
    figures = {
        workload: [row[name].nanoseconds if name in row else None for name in simulators]
        + [row[rival].nanoseconds / row["clismo"].nanoseconds for rival in rivals]
        for workload, row in results.items()
    }
    for workload, line in figures.items():
        yield [workload.title, *line]
    for title, group in GROUPS.items():
        # A mean over fewer workloads could not be compared with its neighbours.
        if all(workload in figures for workload in group):
            columns = zip(*(figures[workload] for workload in group), strict=True)
            means = (None if None in column else geometric_mean(column) for column in columns)
            yield [f"geometric mean, {title}", *means]


@click.command()
@click.option("-w", "--workload", multiple=True, type=click.Choice([w.name for w in WORKLOADS]))
@click.option("-p", "--peer", multiple=True, type=click.Choice([*PEERS, "none"]))
@click.option("--scale", default=1.0, type=click.FloatRange(1), help="Lengthen the runs.")
def main(workload: tuple[str, ...], peer: tuple[str, ...], scale: float) -> None:
    """Time the engine beside its peers. Options repeat; the default is all of each."""
    workloads = [w for w in WORKLOADS if w.name in workload or not workload]
    peers = [name for name in PEERS if name in peer or not peer]
    results = {w: compare(w, peers, scale) for w in workloads}
    simulators = [name for name in SIMULATORS if any(name in row for row in results.values())]
    titles = [SIMULATORS[name].title for name in simulators]
    rivals = [name for name in simulators if name.startswith("cimba")]
    print_table(
        "CPU nanoseconds per service",
        ["workload", *titles, *(f"{SIMULATORS[rival].title} ÷ Clismo" for rival in rivals)],
        speeds(results, simulators, rivals),
    )
    print_table(
        "Answers, with standard errors",
        ["workload", "measure", "exact", *titles],
        (
            [
                w.title,
                "share lost" if w.loses else "mean time",
                f"{exact(w):.4g}" if isinstance(w, Queueing) else None,
                *(row.get(name) for name in simulators),
            ]
            for w, row in results.items()
        ),
    )


if __name__ == "__main__":
    main()
