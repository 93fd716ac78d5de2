"""Models whose answers are known without the engine, of the kinds that could mislead a fit."""

from typing import NamedTuple

import numpy as np

from benchmarks.intervals import CLINIC, WARD, clinic_waits, overflow_chance

# The mean of a time average after so long a warm-up is that of the steady state.
ONE_DESK = """
step Desk:
    servers = 1
    attend_client():
        return {service}
{more}
simulation Study:
    steps = [Desk]
    warmup = {warmup}
    time_limit = {warmup} + 1000
    arrive(DefaultClient):
        return exponential(rate={rate})
"""
STATIONS = 12
LINE = f"""
step Station[i from 0 to {STATIONS}]:
    servers = 1
    attend_client():
        return exponential(mean=0.5)
simulation Study:
    steps = Station
    warmup = 100
    time_limit = 250
    arrive(DefaultClient):
        return exponential(rate=1)
"""
RATES, STAYS = [1.0, 6.0, 2.0, 0.0, 4.0], [0.5, 0.5, 1.0, 1.5, 2.0, 3.0, 12.0]
PARKING = f"""
step Spaces:
    servers = unlimited
    stays = {STAYS}
    attend_client():
        return choice(stays)
simulation Study:
    steps = [Spaces]
    warmup = 20
    time_limit = 40
    arrive(DefaultClient):
        return poisson_gap({RATES}, 4)
"""
BALKING = """\
    balk():
        return bernoulli(waiting / (waiting + 4))
    patience():
        return exponential(mean=10)"""


class Case(NamedTuple):
    title: str
    model: str
    measure: str
    truth: float
    precision: float

    @property
    def text(self) -> str:
        return f"{self.model}    metric(answer):\n        return {self.measure}\n"


def one_desk(
    title: str, service: str, mean: float, square: float, load: float, precision: float
) -> Case:
    """Pollaczek and Khinchine's mean queue, from the service's mean and mean square."""
    rate = load / mean
    model = ONE_DESK.format(service=service, more="", warmup=1000, rate=rate)
    return Case(title, model, "Desk.mean_queue", rate**2 * square / (2 * (1 - load)), precision)


def balking() -> Case:
    """A chain of births and deaths."""
    waiting = np.maximum(np.arange(100) - 1, 0)
    weights = np.cumprod([1.0, *(1.5 * 4 / (waiting[:-1] + 4) / (1 + waiting[1:] / 10))])
    model = ONE_DESK.format(service="exponential(mean=1)", more=BALKING, warmup=100, rate=1.5)
    truth = float(np.average(waiting, weights=weights))
    return Case("balking that follows the queue", model, "Desk.mean_queue", truth, 0.005)


def cases() -> list[Case]:
    """The coarse precisions are the hard ones, since they stop on few replications."""
    in_time = float((clinic_waits(15) <= 0).mean())
    parked = float(np.mean(RATES) * np.mean(STAYS))
    heavy = "lognormal services, sd twice the mean", "lognormal(mean=1, sd=2)", 1, 5, 0.5
    seldom = "exponential(mean=1) + (30 if bernoulli(0.0005) else 0)"
    ward = WARD.partition("    metric")[0]
    return [
        one_desk("M/M/1 at a load of 0.8", "exponential(mean=1)", 1, 2, 0.8, 0.02),
        Case("the clinic's service level", CLINIC, "Desk.service_level", in_time, 0.1),
        Case(f"{STATIONS} steps in line", LINE, "mean_in_system", STATIONS, 0.03),
        balking(),
        Case("an arrival table, and stays from data", PARKING, "mean_in_system", parked, 0.01),
        one_desk("one service in 2,000 takes 30 more", seldom, 1.015, 2.48, 0.6, 0.05),
        Case("an overflow on 3% of days", ward, "Beds.rejected > 0", overflow_chance(5), 0.5),
        one_desk(*heavy, 0.05),
        one_desk(*heavy, 0.1),
    ]
