"""The language's distributions that give no negative value, with the language's parameters.

Each is given by its cumulative hazard, H(x) = -log P(X > x), which is precise in both tails.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import special

from clismo_exp.array_types import Floats
from clismo_exp.fitting.sample import Sample

Parameters: TypeAlias = dict[str, float]
SHIFT = "shift"


class Family(NamedTuple):
    """`start` guesses the parameters from a mean, a standard deviation, a least and a most."""

    name: str
    hazard: Callable[..., Floats]
    start: Callable[[float, float, float, float], Parameters]
    places: tuple[str, ...] = ()  # the parameters that lie among the values, and may be 0
    whole: tuple[str, ...] = ()
    suffix: str = ""  # a fixed argument
    is_shifted: bool = False

    @property
    def title(self) -> str:
        return f"shifted {self.name}" if self.is_shifted else self.name

    def cumulative_hazard(self, x: Floats, parameters: Mapping[str, float]) -> Floats:
        """NaN if the parameters are impossible."""
        own = {name: np.float64(value) for name, value in parameters.items() if name != SHIFT}
        x = x - parameters.get(SHIFT, 0)
        with np.errstate(all="ignore"):
            return np.where(x < 0, 0, self.hazard(np.maximum(x, 0), **own))

    def expression(self, parameters: Mapping[str, float]) -> str:
        own = [f"{name}={value:.15g}" for name, value in parameters.items() if name != SHIFT]
        call = f"{self.name}({', '.join(own)}{self.suffix})"
        return f"{parameters[SHIFT]:.15g} + {call}" if self.is_shifted else call


def _from_shares(below: Floats, above: Floats) -> Floats:
    return np.where(below < 0.5, -np.log1p(-below), -np.log(above))


def _exponential(x: Floats, mean: float) -> Floats:
    return x / mean


def _gamma(x: Floats, shape: float, scale: float) -> Floats:
    return _from_shares(special.gammainc(shape, x / scale), special.gammaincc(shape, x / scale))


def _erlang(x: Floats, k: float, mean: float) -> Floats:
    return _gamma(x, k, mean / k)


def _weibull(x: Floats, shape: float, scale: float) -> Floats:
    return np.power(x / scale, shape)


def _lognormal(x: Floats, mean: float, sd: float) -> Floats:
    variance = np.log1p((sd / mean) ** 2)
    return -np.asarray(special.log_ndtr((np.log(mean / x) - variance / 2) / np.sqrt(variance)))


def _normal(x: Floats, mean: float, sd: float) -> Floats:
    return np.asarray(special.log_ndtr(mean / sd) - special.log_ndtr((mean - x) / sd))


def _pareto(x: Floats, shape: float, scale: float) -> Floats:
    return shape * np.log(np.maximum(x / scale, 1))


def _along(x: Floats, low: float, high: float) -> Floats:
    return np.clip((x - low) / (high - low if low < high else np.nan), 0, 1)


def _peak(low: float, mode: float, high: float) -> float:
    return (mode - low) / (high - low) if low <= mode <= high else np.nan


def _uniform(x: Floats, low: float, high: float) -> Floats:
    return -np.log1p(-_along(x, low, high))


def _triangular(x: Floats, low: float, mode: float, high: float) -> Floats:
    at, peak = _along(x, low, high), _peak(low, mode, high)
    falling = np.where(at < 1, -np.log((1 - at) ** 2 / (1 - peak)), np.inf)
    return np.where(at < peak, -np.log1p(-(at**2) / peak), falling)


def _beta(x: Floats, a: float, b: float) -> Floats:
    x = np.minimum(x, 1)
    return _from_shares(special.betainc(a, b, x), special.betainc(b, a, 1 - x))


def _pert(x: Floats, low: float, mode: float, high: float) -> Floats:
    peak = _peak(low, mode, high)
    return _beta(_along(x, low, high), 1 + 4 * peak, 5 - 4 * peak)


def _poisson(x: Floats, mean: float) -> Floats:
    return _from_shares(special.pdtr(x // 1, mean), special.pdtrc(x // 1, mean))


def _geometric(x: Floats, p: float) -> Floats:
    return np.asarray(np.floor(x) * -np.log1p(-p))


def _binomial(x: Floats, n: float, p: float) -> Floats:
    k = np.floor(x)
    below, above = special.betainc(n - k, k + 1, 1 - p), special.betainc(k + 1, n - k, p)
    return np.where(k < n, _from_shares(below, above), np.inf)


def _randint(x: Floats, a: float, b: float) -> Floats:
    return _uniform(np.floor(x) + 1, a, b + 1)


def _start_triangle(mean: float, sd: float, least: float, most: float) -> Parameters:
    low, high = max(least - sd / 10, 0), most + sd / 10
    return {"low": low, "mode": min(max(3 * mean - low - high, least), most), "high": high}


def _start_beta(mean: float, sd: float, *_: float) -> Parameters:
    size = max(mean * (1 - mean) / sd**2 - 1, 0.1)
    return {"a": mean * size, "b": (1 - mean) * size}


def _start_binomial(mean: float, sd: float, _: float, most: float) -> Parameters:
    n = max(mean / max(1 - sd**2 / mean, 0.05), most)
    return {"n": n, "p": mean / n}


def _shifted(family: Family) -> Family:
    def start(mean: float, sd: float, least: float, most: float) -> Parameters:
        shift = least if family.name == "exponential" else max(least - sd / 10, least / 2)
        return {SHIFT: shift, **family.start(mean - shift, sd, least - shift, most - shift)}

    return family._replace(start=start, places=(SHIFT,), is_shifted=True)


_FROM_ZERO = (
    Family("exponential", _exponential, lambda mean, *_: {"mean": mean}),
    Family("gamma", _gamma, lambda m, sd, *_: {"shape": (m / sd) ** 2, "scale": sd**2 / m}),
    Family("lognormal", _lognormal, lambda mean, sd, *_: {"mean": mean, "sd": sd}),
    Family("weibull", _weibull, lambda mean, sd, *_: {"shape": mean / sd, "scale": mean}),
)
_ANY_VALUES = (
    *_FROM_ZERO,
    Family("erlang", _erlang, lambda m, sd, *_: {"k": (m / sd) ** 2, "mean": m}, whole=("k",)),
    Family("normal", _normal, lambda m, sd, *_: {"mean": m, "sd": sd}, ("mean",), suffix=", low=0"),
    Family("uniform", _uniform, lambda m, sd, a, b: {"low": a, "high": b}, ("low", "high")),
    Family("triangular", _triangular, _start_triangle, ("low", "mode", "high")),
    Family("pert", _pert, _start_triangle, ("low", "mode", "high")),
)
_ABOVE_ZERO = (
    Family("pareto", _pareto, lambda m, sd, a, b: {"shape": m / (m - a), "scale": a}, ("scale",)),
    *map(_shifted, _FROM_ZERO),
)
_SHARES = (Family("beta", _beta, _start_beta),)
_COUNTS = (
    Family("poisson", _poisson, lambda mean, *_: {"mean": mean}),
    Family("geometric", _geometric, lambda mean, *_: {"p": 1 / mean}),
    Family("binomial", _binomial, _start_binomial, whole=("n",)),
    Family(
        "randint",
        _randint,
        lambda m, sd, a, b: {"a": math.ceil(a), "b": math.floor(b)},
        places=("a", "b"),
        whole=("a", "b"),
    ),
)


def families_for(sample: Sample) -> list[Family]:
    return [
        *(_COUNTS if sample.may_be_counts else ()),
        *_ANY_VALUES,
        *(_ABOVE_ZERO if sample.lows[0] > 0 else ()),
        *(_SHARES if sample.values.max() <= 1 else ()),
    ]
