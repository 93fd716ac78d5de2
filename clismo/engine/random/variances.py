"""The variance of the deviation of the same name, for the draws that can have a long tail.

It is NaN where the tail is so heavy that a study would seldom see the draws that matter. Whatever
follows from such a draw is misjudged by any fit, so the study then uses no control at all.
"""

import math

from clismo.elementary.exponentials import exp
from clismo.engine.linkage import inline, shared
from clismo.engine.random import deviations
from clismo.engine.records.values import FixedList, List

# Both stand for an sd of about twice the mean.
HEAVIEST_SPREAD, HEAVIEST_WEIBULL = 2.0, 0.5


@inline
def exponential_mean(mean: float) -> float:
    return mean * mean


@inline
def exponential_rate(rate: float) -> float:
    return 1 / (rate * rate)


@inline
def poisson_gap() -> float:
    return 1.0


@inline
def poisson_gap_of_counts() -> float:
    return 1.0


@inline
def lognormal_mean(mean: float, sd: float) -> float:
    return sd * sd if sd <= HEAVIEST_SPREAD * mean else math.nan


@inline
def lognormal_mu(mu: float, sigma: float) -> float:
    mean = exp(mu + sigma * sigma / 2)
    return lognormal_mean(mean, mean * math.sqrt(exp(sigma * sigma) - 1))


@inline
def gamma_shape(shape: float, scale: float) -> float:
    return shape * scale * scale


@inline
def gamma_mean(sd: float) -> float:
    return sd * sd


@inline
def erlang(k: int, mean: float) -> float:
    return mean * mean / k


@inline
def weibull(shape: float, scale: float) -> float:
    return exponential_mean(scale / shape) if shape >= HEAVIEST_WEIBULL else math.nan


@inline
def pareto(shape: float, scale: float) -> float:
    """Up to a shape of 4, the waits behind such a service have no finite variance."""
    if shape <= 4:
        return math.nan
    return exponential_mean(scale / (shape - 1)) * shape / (shape - 2)


@inline
def geometric(p: float) -> float:
    return (1 - p) / (p * p)


@shared
def variance_of(items: List, are_floats: bool) -> float:
    mean, total = deviations.mean_of(items, are_floats), 0.0
    for index in range(items.length):
        gap = deviations.number_of(items.items[index], are_floats) - mean
        total += gap * gap
    return total / items.length


@inline
def choice(xs: List, are_floats: bool) -> float:
    if xs.capacity != 0:
        return variance_of(xs, are_floats) if xs.length <= deviations.LONGEST_WALK else 0.0
    fixed = FixedList(xs.address)
    if not fixed.has_variance:
        fixed.variance, fixed.has_variance = variance_of(xs, are_floats), True
    return fixed.variance
