"""The random draws, and the parameters that each accepts.

The tests of scalar parameters are also compiled with the engine. Each is false for NaN.
"""

from collections.abc import Sequence
from math import inf
from typing import Any

from clismo.ir.operations import quantiles
from clismo.ir.operations.record import (
    DrawRule,
    Effect,
    InEngine,
    Operation,
    Outcomes,
)

MAX_POISSON_MEAN = 1e15


def is_range(low: int, high: int) -> bool:
    return low <= high


def is_finite_range(low: float, high: float) -> bool:
    return 0 <= high - low < inf


def is_normal(mean: float, sd: float, low: float, high: float) -> bool:
    if sd == 0:
        return abs(mean) < inf and low <= mean <= high
    return abs(mean) < inf and 0 < sd < inf and low <= high and low < inf and high > -inf


def is_not_negative(x: float) -> bool:
    return x >= 0


def is_mean_and_sd(mean: float, sd: float) -> bool:
    return 0 < mean < inf and 0 <= sd < inf


def is_mu_and_sigma(mu: float, sigma: float) -> bool:
    return abs(mu) < inf and 0 <= sigma < inf


def are_positive(a: float, b: float) -> bool:
    return 0 < a < inf and 0 < b < inf


def is_erlang(k: int, mean: float) -> bool:
    return k >= 1 and 0 <= mean < inf


def is_triangle(low: float, mode: float, high: float) -> bool:
    return low <= mode <= high and high - low < inf


def is_probability(p: float) -> bool:
    return 0 <= p <= 1


def is_poisson_mean(mean: float) -> bool:
    return 0 <= mean <= MAX_POISSON_MEAN


def is_binomial(n: int, p: float) -> bool:
    return n >= 0 and 0 <= p <= 1


def is_positive_probability(p: float) -> bool:
    return 0 < p <= 1


def has_items(items: Sequence[Any]) -> bool:
    return len(items) > 0


def are_weights(items: Sequence[Any], weights: Sequence[float]) -> bool:
    return len(items) == len(weights) and _are_amounts(weights) and any(weights)


def are_rates(rates: Sequence[float], slot: float, counts: bool = False) -> bool:
    return len(rates) > 0 and _are_amounts(rates) and 0 < slot < inf


def _are_amounts(values: Sequence[float]) -> bool:
    return all(0 <= value < inf for value in values)


def _draw(
    name: str,
    signatures: Sequence[str],
    native: InEngine,
    distribution: DrawRule,
    cost: int = 30,
    constant_time: bool = False,
    deviation: str | None = None,
) -> Operation:
    """By default its deviation is the function of its own name."""
    return Operation(
        name,
        signatures,
        Effect.DRAW,
        native,
        distribution=distribution._replace(deviation=deviation or name),
        cost=cost,
        constant_time=constant_time,
    )


OPERATIONS = (
    _draw(
        "rand",
        ["rand() -> float"],
        InEngine("random.continuous.rand"),
        DrawRule(quantile=quantiles.rand),
    ),
    _draw(
        "randint",
        ["randint(a: int, b: int) -> int"],
        InEngine("random.discrete.randint"),
        DrawRule(
            "randint(a, b) needs a <= b", is_range, outcomes=lambda a, b: Outcomes(range(a, b + 1))
        ),
    ),
    _draw(
        "uniform",
        ["uniform(low: float, high: float) -> float"],
        InEngine("random.continuous.uniform"),
        DrawRule("uniform needs finite low <= high", is_finite_range, quantiles.uniform),
    ),
    _draw(
        "normal",
        [
            "normal(mean: float, sd: float, low: float = -inf, high: float = inf) -> float",
            "norm() -> float with mean: float = 0, sd: float = 1, "
            "low: float = -inf, high: float = inf",
        ],
        InEngine("random.continuous.normal"),
        DrawRule(
            "normal needs a finite mean, a finite sd >= 0, and possible values from low to high",
            is_normal,
            quantiles.normal,
        ),
    ),
    _draw(
        "exponential_mean",
        ["exponential(*, mean: float) -> float"],
        InEngine("random.continuous.exponential_mean"),
        DrawRule("exponential needs mean >= 0", is_not_negative, quantiles.exponential_mean),
        deviation="from_mean",
    ),
    _draw(
        "exponential_rate",
        ["exponential(*, rate: float) -> float"],
        InEngine("random.continuous.exponential_rate"),
        DrawRule("exponential needs rate >= 0", is_not_negative, quantiles.exponential_rate),
    ),
    _draw(
        "lognormal_mean",
        ["lognormal(*, mean: float, sd: float) -> float"],
        InEngine("random.continuous.lognormal_mean"),
        DrawRule(
            "lognormal needs a finite mean > 0 and a finite sd >= 0",
            is_mean_and_sd,
            quantiles.lognormal_mean,
        ),
        deviation="from_mean",
    ),
    _draw(
        "lognormal_mu",
        ["lognormal(*, mu: float, sigma: float) -> float"],
        InEngine("random.continuous.lognormal_mu"),
        DrawRule(
            "lognormal needs a finite mu and a finite sigma >= 0",
            is_mu_and_sigma,
            quantiles.lognormal_mu,
        ),
    ),
    _draw(
        "gamma_shape",
        ["gamma(*, shape: float, scale: float) -> float"],
        InEngine("random.continuous.gamma_shape"),
        DrawRule(
            "gamma needs a finite shape > 0 and a finite scale > 0",
            are_positive,
            quantiles.gamma_shape,
        ),
    ),
    _draw(
        "gamma_mean",
        ["gamma(*, mean: float, sd: float) -> float"],
        InEngine("random.continuous.gamma_mean"),
        DrawRule(
            "gamma needs a finite mean > 0 and a finite sd >= 0",
            is_mean_and_sd,
            quantiles.gamma_mean,
        ),
        deviation="from_mean",
    ),
    _draw(
        "erlang",
        ["erlang(*, k: int, mean: float) -> float"],
        InEngine("random.continuous.erlang"),
        DrawRule("erlang needs k >= 1 and a finite mean >= 0", is_erlang, quantiles.erlang),
        deviation="from_mean",
    ),
    _draw(
        "weibull",
        ["weibull(*, shape: float, scale: float) -> float"],
        InEngine("random.continuous.weibull"),
        DrawRule(
            "weibull needs a finite shape > 0 and a finite scale > 0",
            are_positive,
            quantiles.weibull,
        ),
    ),
    _draw(
        "pareto",
        ["pareto(*, shape: float, scale: float) -> float"],
        InEngine("random.continuous.pareto"),
        DrawRule(
            "pareto needs a finite shape > 0 and a finite scale > 0", are_positive, quantiles.pareto
        ),
    ),
    _draw(
        "triangular",
        ["triangular(low: float, mode: float, high: float) -> float"],
        InEngine("random.continuous.triangular"),
        DrawRule("triangular needs finite low <= mode <= high", is_triangle, quantiles.triangular),
    ),
    _draw(
        "pert",
        ["pert(low: float, mode: float, high: float) -> float"],
        InEngine("random.continuous.pert"),
        DrawRule("pert needs finite low <= mode <= high", is_triangle, quantiles.pert),
        cost=150,
    ),
    _draw(
        "beta",
        ["beta(a: float, b: float) -> float"],
        InEngine("random.continuous.beta"),
        DrawRule("beta needs a finite a > 0 and a finite b > 0", are_positive, quantiles.beta),
        cost=150,
    ),
    _draw(
        "bernoulli",
        ["bernoulli(p: float) -> bool"],
        InEngine("random.discrete.bernoulli"),
        DrawRule(
            "bernoulli needs 0 <= p <= 1",
            is_probability,
            outcomes=lambda p: Outcomes((False, True), (1 - p, p)),
        ),
    ),
    _draw(
        "poisson",
        ["poisson(mean: float) -> int"],
        InEngine("random.discrete.poisson"),
        DrawRule("poisson needs 0 <= mean <= 1e15", is_poisson_mean, quantiles.poisson),
        cost=150,
    ),
    _draw(
        "binomial",
        ["binomial(n: int, p: float) -> int"],
        InEngine("random.discrete.binomial"),
        DrawRule("binomial needs n >= 0 and 0 <= p <= 1", is_binomial, quantiles.binomial),
        cost=150,
    ),
    _draw(
        "geometric",
        ["geometric(p: float) -> int"],
        InEngine("random.discrete.geometric"),
        DrawRule("geometric needs 0 < p <= 1", is_positive_probability, quantiles.geometric),
    ),
    _draw(
        "choice",
        ["choice(xs: [T]) -> T"],
        InEngine("random.discrete.choice"),
        DrawRule("choice needs a list that is not empty", has_items, outcomes=Outcomes),
        constant_time=True,
    ),
    _draw(
        "weighted_choice",
        ["choice(xs: [T], weights: [float]) -> T"],
        InEngine("random.discrete.weighted_choice", walks=0),
        DrawRule(
            "choice needs one finite weight >= 0 for each item, and one above 0",
            are_weights,
            outcomes=Outcomes,
        ),
    ),
    _draw(
        "poisson_gap",
        ["poisson_gap(rates: [float], slot: float) -> float"],
        InEngine("random.continuous.poisson_gap", (False,)),
        DrawRule(
            "poisson_gap needs at least one rate, finite rates >= 0 and a finite slot > 0",
            are_rates,
            quantiles.poisson_gap,
            reads_clock=True,
        ),
        deviation="standard_exponential",
    ),
    _draw(
        "poisson_gap_of_counts",
        ["poisson_gap(rates: [float], slot: float, counts: bool) -> float"],
        InEngine("random.continuous.poisson_gap"),
        DrawRule(
            "poisson_gap needs at least one count, finite counts >= 0 and a finite slot > 0",
            are_rates,
            quantiles.poisson_gap,
            reads_clock=True,
        ),
        deviation="standard_exponential",
    ),
)
