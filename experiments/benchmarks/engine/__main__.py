"""Time each simulator on each workload, on one core, and check its answer."""

from importlib import import_module
from statistics import fmean, geometric_mean, stdev

import click

from benchmarks.engine.exact import exact
from benchmarks.engine.workloads import REPLICATIONS, WORKLOADS, Workload
from benchmarks.measure import print_table, timed

# Each simulator's title, the services in one of its replications, and how often it is timed.
SIMULATORS = {
    "clismo": ("Clismo", 250_000, 3),
    "cimba": ("Cimba", 250_000, 3),
    "cimba_events": ("Cimba, by hand", 250_000, 3),
    "simpy": ("SimPy", 25_000, 1),
    "ciw": ("Ciw", 15_000, 1),
}
PEERS = list(SIMULATORS)[1:]
STANDARD_ERRORS = 4
START_UP_BIAS = 0.02  # every run starts empty, while the exact answers are for the steady state


def measure(simulator: str, workload: Workload, scale: float) -> tuple[float, str]:
    """CPU nanoseconds per service, and the answer with its standard error."""
    title, services, repeats = SIMULATORS[simulator]
    module = import_module(f"benchmarks.engine.with_{simulator}")
    simulate = module.prepare(workload, workload.horizon(services * scale))
    seconds, outcomes = min(timed(simulate) for _ in range(repeats))
    counts, answers = zip(*outcomes, strict=True)
    mean, error = fmean(answers), stdev(map(float, answers)) / REPLICATIONS**0.5
    truth = exact(workload, shifts_interrupt=simulator == "ciw")
    if not abs(mean - truth) <= STANDARD_ERRORS * error + START_UP_BIAS * truth:
        raise click.ClickException(f"{title} gave {mean:.5g} on {workload.name}, not {truth:.5g}")
    return float(1e9 * seconds / sum(counts)), f"{mean:.4g} ± {error:.1g}"


@click.command()
@click.option("-w", "--workload", multiple=True, type=click.Choice([w.name for w in WORKLOADS]))
@click.option("-p", "--peer", multiple=True, type=click.Choice([*PEERS, "none"]))
@click.option("--scale", default=1.0, type=click.FloatRange(1), help="Lengthen the runs.")
def main(workload: tuple[str, ...], peer: tuple[str, ...], scale: float) -> None:
    """Time the engine beside its peers. Options repeat; the default is all of each."""
    workloads = [w for w in WORKLOADS if w.name in workload or not workload]
    simulators = ["clismo", *(name for name in PEERS if name in peer or not peer)]
    titles = [SIMULATORS[name][0] for name in simulators]
    results = {w: [measure(name, w, scale) for name in simulators] for w in workloads}
    rivals = [place for place, name in enumerate(simulators) if name.startswith("cimba")]
    figures = [
        [*(ns for ns, _ in row), *(row[rival][0] / row[0][0] for rival in rivals)]
        for row in results.values()
    ]
    print_table(
        "CPU nanoseconds per service",
        ["workload", *titles, *(f"{titles[rival]} ÷ Clismo" for rival in rivals)],
        [
            *([w.title, *row] for w, row in zip(workloads, figures, strict=True)),
            ["geometric mean", *map(geometric_mean, zip(*figures, strict=True))],
        ],
    )
    print_table(
        "Answers, with standard errors",
        ["workload", "measure", "exact", *titles],
        (
            [w.title, "share lost" if w.loses else "mean time", f"{exact(w):.4g}"]
            + [answer for _, answer in row]
            for w, row in results.items()
        ),
    )


if __name__ == "__main__":
    main()
