"""python -m benchmarks.validation [--logs N]: how often `validate` says that a log differs.

The logs come from the plain simulator below, which owes nothing to the engine.
"""

import argparse
import heapq
import math
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import clismo_exp
from benchmarks.measure import QUIETLY, print_table
from clismo_exp.array_types import Floats

CALLS_AN_HOUR = [16, 24, 32, 30, 22, 20, 26, 28, 20, 12]
OPENING = np.datetime64("2027-01-04T08:00:00")
LOGS_A_SEED = 10

CENTRE = f"""
step Desk:
    servers = 3
    attend_client():
        return lognormal(mean=6, sd=4)
    patience():
        return exponential(mean=10)
simulation Centre:
    time_unit = "minute"
    start_at = "08:00"
    steps = [Desk]
    time_limit = 600
    drain = True
    arrive(DefaultClient):
        return poisson_gap({[calls / 60 for calls in CALLS_AN_HOUR]}, 60)
"""
QUEUE = """
step Desk:
    servers = 1
    attend_client():
        return exponential(mean=1)
simulation Queue:
    steps = [Desk]
    warmup = 200
    time_limit = 800
    arrive(DefaultClient):
        return exponential(rate=0.8)
"""

Log = dict[str, Any]


def waits(arrivals: Floats, services: Floats, servers: int, patience: Floats) -> Floats:
    """First come, first served: each client's wait until it starts or gives up."""
    free, found = [0.0] * servers, []
    for arrival, service, most in zip(arrivals, services, patience, strict=True):
        wait = max(free[0] - arrival, 0)
        if wait <= most:
            heapq.heapreplace(free, arrival + wait + service)
        found.append(min(wait, most))
    return np.array(found)


def centre_log(
    random: np.random.Generator, days: int, slower: float = 1, lunch: float = 1, share: float = 1
) -> Log:
    """Timestamps to the second. `lunch` multiplies the calls from 13:00 to 14:00."""
    expected = np.array(CALLS_AN_HOUR) * np.where(np.arange(10) == 5, lunch, 1)
    sigma = math.sqrt(math.log(1 + (4 / 6) ** 2))
    begun, ended = [], []
    for day in range(days):
        hours = np.arange(10).repeat(random.poisson(expected))
        arrivals = np.sort(60 * (hours + random.random(len(hours))))
        services = random.lognormal(math.log(6 * slower) - sigma**2 / 2, sigma, len(hours))
        waited = waits(arrivals, services, 3, random.exponential(10, len(hours)))
        kept = random.random(len(hours)) < share
        begun.append(1440 * day + arrivals[kept])
        ended.append(begun[-1] + waited[kept])
    first, last = (OPENING + (60 * np.concatenate(each)).astype(int) for each in (begun, ended))
    return {"data": {"arrived": first, "ended": last}, "start": "arrived", "end": "ended"}


def queue_log(random: np.random.Generator, slower: float = 1, is_timed: bool = True) -> Log:
    arrivals = np.sort(random.uniform(0, 800, random.poisson(0.8 * 800)))
    never = np.full(len(arrivals), math.inf)
    waited = waits(arrivals, random.exponential(slower, len(arrivals)), 1, never)
    if is_timed:
        return {"data": {"arrived": arrivals, "wait": waited}, "time": "arrived"}
    return {"data": {"wait": waited[arrivals > 200]}}


class Case(NamedTuple):
    title: str
    model: str
    log: Callable[[np.random.Generator], Log]


def true_cases() -> Iterator[Case]:
    for days in 1, 5, 20:
        yield Case(f"centre, {days} d", CENTRE, partial(centre_log, days=days))
    yield Case("centre, a tenth of 5 d", CENTRE, partial(centre_log, days=5, share=0.1))
    yield Case("M/M/1", QUEUE, queue_log)
    yield Case("M/M/1, without times", QUEUE, partial(queue_log, is_timed=False))


def wrong_cases() -> Iterator[Case]:
    faults = {
        "calls 10% longer": {"slower": 1.1},
        "calls 20% shorter": {"slower": 0.8},
        "50% more calls at 13:00": {"lunch": 1.5},
    }
    for fault, keywords in faults.items():
        for days in 1, 5, 20:
            yield Case(f"{fault}, {days} d", CENTRE, partial(centre_log, days=days, **keywords))


def row(case: Case, logs: int) -> list[object]:
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(logs):
            if number % LOGS_A_SEED == 0:
                out = Path(scratch, str(number))
                study = clismo_exp.run(case.model, seed=number, replications=2, out=out, **QUIETLY)
            log = case.log(np.random.default_rng([number, *case.title.encode()]))
            found = clismo_exp.validate(study, measure="Desk.wait", **log)
            parts = found.overall, found.periods
            verdicts.append([found.differs, *(any(f.differs for f in each) for each in parts)])
    return [case.title, *(100 * np.mean(verdicts, axis=0)).tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.validation")
    parser.add_argument("--logs", type=int, default=400, help="a quarter as many for the faults")
    logs = parser.parse_args().logs
    header = ["log", "differs", "overall", "in a period"]
    print_table(f"False alarms, % of {logs} logs", header, (row(c, logs) for c in true_cases()))
    few = logs // 4
    print_table(f"Faults found, % of {few} logs", header, (row(c, few) for c in wrong_cases()))


if __name__ == "__main__":
    main()
