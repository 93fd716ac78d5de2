"""CPU time until a mean wait, or a service level, is known to within 0.5%: Clismo against Cimba.

Clismo's time is that of a whole study through the Python API, with its stopping rule and its
tables, once its code is in the cache. Cimba's is its time for a service in long runs, times the
services of exactly as many replications as the plain mean needs.
"""

import tempfile
from functools import partial
from pathlib import Path
from statistics import NormalDist, fmean, geometric_mean
from typing import Any, NamedTuple

import click

import clismo_exp
from benchmarks.engine.__main__ import measure
from benchmarks.engine.workloads import WORKLOADS, Workload
from benchmarks.measure import print_table, timed

PRECISION = 0.005
SERVICES = 25_000  # in a replication, as SimPy has in `benchmarks.engine`
# Where clients are lost it is the service level. A bicycle is made after all of its parts' waits.
MEASURES = {
    "patience": "Agents.service_level",
    "blocking": "A.service_level",
    "assembly": "Build.mean_wait",
}
_NORMAL = NormalDist().inv_cdf(0.975)


class Cost(NamedTuple):
    seconds: float
    replications: float
    plain_replications: float  # that would give the same precision without controls
    variance_ratio: float  # from the widths of the two intervals


def study(workload: Workload, seed: int, precision: float = PRECISION) -> Cost:
    system = workload.path.read_text(encoding="utf-8").partition("    metric(")[0]
    answer = MEASURES.get(workload.name, "mean_wait")
    text = f"{system}    metric(answer):\n        return {answer}\n"
    options: dict[str, Any] = {"workers": 1, "report": False, "progress": False, "seed": seed}
    options |= {"set": {"System.time_limit": workload.horizon(SERVICES)}, "budget": 1_000_000}
    with tempfile.TemporaryDirectory() as scratch:
        model, out = Path(scratch, "study.csm"), Path(scratch, "out")
        model.write_text(text, encoding="utf-8")
        run = partial(clismo_exp.run, model, precision=precision, out=out, **options)
        seconds, found = timed(lambda: run().estimate("answer"))
    plain = (_NORMAL * found.sd / (PRECISION * found.mean)) ** 2
    return Cost(seconds, found.n, plain, (_NORMAL * found.sd / found.half_width) ** 2 / found.n)


def compare(workload: Workload, seeds: int) -> list[float]:
    study(workload, 0, precision=0.9)  # compiles the model
    ours = Cost(*map(fmean, zip(*(study(workload, seed) for seed in range(seeds)), strict=True)))
    cimba = measure(["cimba"], workload, 1)["cimba"]
    theirs = cimba.nanoseconds * 1e-9 * SERVICES * ours.plain_replications
    counts = [ours.plain_replications, ours.replications, ours.variance_ratio]
    return [*counts, theirs, ours.seconds, theirs / ours.seconds]


@click.command(help=__doc__)
@click.option("-w", "--workload", multiple=True, type=click.Choice([w.name for w in WORKLOADS]))
@click.option("--seeds", default=3, type=click.IntRange(1), help="Studies of each workload.")
def main(workload: tuple[str, ...], seeds: int) -> None:
    found = {w.title: compare(w, seeds) for w in WORKLOADS if w.name in workload or not workload}
    found["geometric mean"] = list(map(geometric_mean, zip(*found.values(), strict=True)))
    header = ["workload", "plain replications", "Clismo's replications", "variance ratio"]
    print_table(
        f"CPU seconds to within {100 * PRECISION:g}%, in replications of {SERVICES:,} services",
        [*header, "Cimba", "Clismo", "Cimba ÷ Clismo"],
        ([title, *figures] for title, figures in found.items()),
    )


if __name__ == "__main__":
    main()
