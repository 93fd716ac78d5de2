"""Discrete distributions. Generated code has already checked any scalar parameters."""

import math
from itertools import accumulate

from clismo.elementary.exponentials import exp
from clismo.elementary.logarithms import log, log1p
from clismo.engine.linkage import inline, shared
from clismo.engine.random import continuous, streams, ziggurat
from clismo.engine.records.values import List
from clismo.engine.runtime import callbacks, intrinsics
from clismo.engine.state import Run
from clismo.ir.faults import Fault

# Below this mean a search from zero is faster than rejection, whose constants also need it.
SMALL_MEAN = 10
# Beyond this size, logarithms of factorials lose too many digits; exact splits come first.
LARGE = 1_000_000_000
LOG_FACTORIALS = (0.0, *accumulate(log(float(k)) for k in range(1, 256)))


@inline
def bernoulli(run: Run, p: float) -> bool:
    return streams.fraction(run) < p


@inline
def below(run: Run, count: int) -> int:
    """Uniform in [0, count), both unsigned, by Lemire's method (2019); 0 stands for 2**64."""
    while True:
        bits = streams.next_bits(run)
        if count == 0:
            return bits
        low = intrinsics.wrapping_multiply(bits, count)
        if not intrinsics.seldom(intrinsics.unsigned_below(low, count)) or not is_surplus(
            low, count
        ):
            return intrinsics.multiply_high(bits, count)


@inline
def is_surplus(low: int, count: int) -> bool:
    surplus = intrinsics.unsigned_remainder(intrinsics.wrapping_subtract(0, count), count)
    return intrinsics.unsigned_below(low, surplus)


@inline
def randint(run: Run, low: int, high: int) -> int:
    count = intrinsics.wrapping_add(intrinsics.wrapping_add(high, ~low), 2)
    return intrinsics.wrapping_add(low, below(run, count))


@inline
def geometric(run: Run, site: int, p: float) -> int:
    failures = ziggurat.exponential(run) / -log1p(-p)
    if failures >= 2.0**63:
        callbacks.fail(run, Fault.OVERFLOW, site, 0)
    return int(failures) + 1


@inline
def log_factorial(k: int) -> float:
    if k < len(LOG_FACTORIALS):
        return float(LOG_FACTORIALS[k])
    return (k + 0.5) * log(float(k)) - k + 0.9189385332046728 + (1 / 12 - 1 / (360.0 * k * k)) / k


@inline
def poisson(run: Run, mean: float) -> int:
    if mean >= SMALL_MEAN:
        return large_poisson(run, mean)
    left, mass, k = streams.fraction(run), exp(-mean), 0
    while left > mass > 0:
        left -= mass
        k += 1
        mass *= mean / k
    return k


@shared
def large_poisson(run: Run, mean: float) -> int:
    """By Hörmann's transformed rejection (PTRS, 1993)."""
    count = 0
    while mean > LARGE:
        # The time of a given event is a gamma draw; far enough below the mean it always fits.
        events = int(mean - 50 * math.sqrt(mean))
        mean -= continuous.gamma_shape(run, events, 1)
        count += events
    b = 0.931 + 2.53 * math.sqrt(mean)
    a = -0.059 + 0.02483 * b
    while True:
        u, v = streams.fraction(run) - 0.5, streams.fraction(run)
        edge = 0.5 - abs(u)
        x = (2 * a / edge + b) * u + mean + 0.43
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return count + int(x)
        if 0 <= x < 4 * LARGE and (edge >= 0.013 or v <= edge):
            k = int(x)
            height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b)
            if log(height) <= k * log(mean) - mean - log_factorial(k):
                return count + k


@inline
def binomial(run: Run, n: int, p: float) -> int:
    count = 0
    while n > LARGE:
        # The median of n uniforms is a beta draw, and settles half of the trials.
        half = n >> 1
        median = continuous.beta(run, half, n + 1.0 - half)
        if median <= p:
            count, n, p = count + half, n - half, (p - median) / (1 - median)
        else:
            n, p = half - 1, p / median
    rarer = min(p, 1 - p)
    k = small_binomial(run, n, rarer) if n * rarer < SMALL_MEAN else large_binomial(run, n, rarer)
    return count + (k if p <= 0.5 else n - k)


@inline
def small_binomial(run: Run, n: int, p: float) -> int:
    left, mass, k = streams.fraction(run), exp(n * log1p(-p)), 0
    odds = p / (1 - p)
    while left > mass > 0 and k < n:
        left -= mass
        mass *= odds * (n - k) / (k + 1)
        k += 1
    return k


@shared
def large_binomial(run: Run, n: int, p: float) -> int:
    """For p <= 0.5, by Hörmann's transformed rejection (BTRS, 1993)."""
    sd = math.sqrt(n * p * (1 - p))
    b = 1.15 + 2.53 * sd
    a = -0.0873 + 0.0248 * b + 0.01 * p
    while True:
        u, v = streams.fraction(run) - 0.5, streams.fraction(run)
        edge = 0.5 - abs(u)
        x = (2 * a / edge + b) * u + n * p + 0.5
        if 0 <= x < n + 1:
            k, mode = int(x), int((n + 1) * p)
            if edge >= 0.07 and v <= 0.92 - 4.2 / b:
                return k
            height = v * (2.83 + 5.1 / b) * sd / (a / (edge * edge) + b)
            at_mode = log_factorial(mode) + log_factorial(n - mode)
            at_k = log_factorial(k) + log_factorial(n - k)
            if log(height) <= at_mode - at_k + (k - mode) * log(p / (1 - p)):
                return k


@inline
def choice(run: Run, site: int, items: List) -> int:
    if items.length == 0:
        callbacks.refuse(run, site, items.address, 0)
    return items.items[below(run, items.length)]


@inline
def weighted_choice(run: Run, site: int, items: List, weights: List) -> int:
    total, least = 0.0, 0.0
    for index in range(weights.length):
        weight = intrinsics.float_of(weights.items[index])
        total += weight
        least = min(least, weight)
    if weights.length != items.length or least < 0 or not 0 < total < math.inf:
        callbacks.refuse(run, site, items.address, weights.address)
    return items.items[weighted_place(run, weights, total)]


@inline
def weighted_place(run: Run, weights: List, total: float) -> int:
    # Counting the sums that fall short needs no branch, and passes over weights of zero.
    point, passed, chosen = streams.fraction(run) * total, 0.0, 0
    for index in range(weights.length - 1):
        passed += intrinsics.float_of(weights.items[index])
        chosen += passed <= point and passed < total
    return chosen
