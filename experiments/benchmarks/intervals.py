"""python -m benchmarks.intervals [--runs N]: how often 95% intervals cover the truth.

Each run is a whole study with a seed of its own. The truths owe nothing to the engine.
"""

import argparse
import math
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stderr
from functools import cache
from io import StringIO
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import poisson

import clismo_exp
from benchmarks.measure import QUIETLY, print_table
from clismo_exp.array_types import Floats

PERCENTS = (50, 90, 95, 99)
PATIENTS, SESSIONS = 14, 2_000_000
ARRIVALS, LOAD = 2.3, 0.8

CLINIC = f"""
step Desk:
    servers = 1
    attend_client():
        return lognormal(mean=15, sd=8)
simulation Study:
    steps = [Desk]
    gap = 15
    time_limit = {PATIENTS} * gap
    drain = True
    arrive(DefaultClient):
        return gap
"""
QUEUE = f"""
step Desk:
    servers = 1
    attend_client():
        return exponential(mean={LOAD})
simulation Study:
    steps = [Desk]
    warmup = 500
    time_limit = 2500
    arrive(DefaultClient):
        return exponential(mean=1)
"""
WARD = f"""
step Beds:
    servers = 5
    queue_limit = 0
    attend_client():
        return 10
simulation Study:
    steps = [Beds]
    time_limit = 1
    arrive(DefaultClient):
        return exponential(rate={ARRIVALS})
    metric(overflow):
        return Beds.rejected > 0
"""


class Case(NamedTuple):
    title: str
    model: str
    options: dict[str, Any]
    truths: dict[str, float]  # by measure
    paired: bool = False  # whether they are of design 1 less design 0


def clinic_waits(gap: float, seed: int = 1) -> Floats:
    """By Lindley's recursion."""
    generator, variance = np.random.default_rng(seed), math.log(1 + (8 / 15) ** 2)
    waits = np.zeros((PATIENTS, SESSIONS))
    for patient in range(1, PATIENTS):
        services = generator.lognormal(math.log(15) - variance / 2, math.sqrt(variance), SESSIONS)
        waits[patient] = np.maximum(waits[patient - 1] + services - gap, 0)
    return waits


@cache
def clinic_percentiles(gap: float) -> Floats:
    return np.asarray(np.percentile(clinic_waits(gap), PERCENTS, overwrite_input=True))


def overflow_chance(beds: int) -> float:
    return float(poisson.sf(beds, ARRIVALS))


def of_waits(percentiles: Any) -> dict[str, float]:
    return {f"Desk.p{p}_wait": value for p, value in zip(PERCENTS, percentiles, strict=True)}


def percentile_cases() -> Iterator[Case]:
    clinic = of_waits(clinic_percentiles(15))
    for count in 10, 30, 1000:
        yield Case("clinic", CLINIC, {"replications": count}, clinic)
    to_precision = CLINIC + "    metric(tail):\n        return Desk.p95_wait\n"
    yield Case("clinic, 95th to --precision 0.1", to_precision, {"precision": 0.1}, clinic)
    # In M/M/1 the share of waits above t is LOAD * exp(-t * (1 / LOAD - 1)).
    queue = [math.log(LOAD / (1 - percent / 100)) / (1 / LOAD - 1) for percent in PERCENTS]
    yield Case(f"M/M/1 at a load of {LOAD}", QUEUE, {}, of_waits(queue))
    gain = of_waits(clinic_percentiles(17) - clinic_percentiles(15))
    for count in 30, 1000:
        options = {"replications": count, "sweep": {"Study.gap": [15, 17]}}
        yield Case("two clinics' difference", CLINIC, options, gain, paired=True)


def event_cases() -> Iterator[Case]:
    for beds in 6, 5:
        chance = overflow_chance(beds)
        for precision, budget in (0.5, 2000), (0.2, 2000), (0.2, 100_000):
            title = f"{100 * chance:.2g}%, --precision {precision} --budget {budget}"
            options = {"precision": precision, "budget": budget, "set": {"Beds.servers": beds}}
            yield Case(title, WARD, options, {"overflow": chance})


def row(case: Case, runs: int) -> list[object]:
    counts, covered = [], []
    for seed in range(runs):
        # Hundreds of these studies warn that their budget is spent, which would bury the table.
        with tempfile.TemporaryDirectory() as scratch, redirect_stderr(StringIO()):
            model = Path(scratch, "study.csm")
            model.write_text(case.model, encoding="utf-8")
            out = Path(scratch, "out")
            results = clismo_exp.run(model, seed=seed, out=out, **QUIETLY, **case.options)
            [estimates] = results.estimates([int(case.paired)], paired=case.paired).values()
        counts.append(estimates["Study.end_time"].n)
        covered.append([estimates[m].low <= x <= estimates[m].high for m, x in case.truths.items()])
    return [case.title, round(fmean(counts)), *(100 * np.mean(covered, axis=0)).tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.intervals")
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    header = ["model", "replications", *(f"p{percent}" for percent in PERCENTS)]
    rows = (row(case, runs) for case in percentile_cases())
    print_table(f"Percentiles of waits covered, % of {runs} runs", header, rows)
    rows = (row(case, runs) for case in event_cases())
    print_table(
        f"Rare events covered, % of {runs} runs", ["event", "replications", "covered"], rows
    )


if __name__ == "__main__":
    main()
