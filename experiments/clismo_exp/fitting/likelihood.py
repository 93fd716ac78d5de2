"""The parameters under which a sample is likeliest."""

import math
from collections.abc import Mapping

import numpy as np
from scipy import optimize

from clismo_exp.array_types import Floats
from clismo_exp.fitting.families import Family, Parameters
from clismo_exp.fitting.sample import Sample

_FIRST_STEP = 0.2  # of a parameter, or for a place, of the sample's standard deviation
_IMPOSSIBLE = 1e300
_MOST_EVALUATIONS = 120  # for each parameter
_ROUNDING_HARM = 0.0005  # the most by which writing the parameters may move any probability


def log_likelihood(family: Family, parameters: Mapping[str, float], sample: Sample) -> float:
    """Minus infinity where the sample could not occur."""
    (lows, highs, counts), (cuts, cut_counts) = sample.cells, sample.censored_cells
    hazards = family.cumulative_hazard(np.concatenate([lows, highs, cuts]), parameters)
    size = len(lows)
    before, after, at_cuts = hazards[:size], hazards[size : 2 * size], hazards[2 * size :]
    with np.errstate(all="ignore"):
        total = counts @ (np.log(-np.expm1(before - after)) - before) - cut_counts @ at_cuts
    return float(total) if math.isfinite(total) else -math.inf


def estimate(family: Family, sample: Sample) -> Parameters | None:
    """None if the family cannot give these values."""
    most = max(float(sample.highs[-1]), float(sample.values.max()) * (1 + 1e-6))
    start = family.start(sample.mean, sample.sd, max(float(sample.lows[0]), 0), most)
    found = start if family.whole == tuple(start) else _climb(family, sample, start, ())
    for name in family.whole:
        least = 0 if name in family.places else 1
        nearest = {max(way(found[name]), least) for way in (math.floor, math.ceil)}
        tried = [_climb(family, sample, {**found, name: each}, family.whole) for each in nearest]
        found = max(tried, key=lambda each: log_likelihood(family, each, sample))
    return found if log_likelihood(family, found, sample) > -math.inf else None


def _climb(family: Family, sample: Sample, start: Parameters, fixed: tuple[str, ...]) -> Parameters:
    """By Nelder and Mead's method, since a bound on the values makes the likelihood jump."""
    free = [name for name in start if name not in fixed]
    if not free:
        return start

    def moved(steps: Floats) -> Parameters:
        parameters = dict(start)
        for name, step in zip(free, (_FIRST_STEP * steps).tolist(), strict=True):
            if name in family.places:
                parameters[name] = max(start[name] + step * sample.sd, 0.0)
            else:
                parameters[name] = start[name] * math.exp(min(step, 100))
        return parameters

    def misfit(steps: Floats) -> float:
        return min(-log_likelihood(family, moved(steps), sample), _IMPOSSIBLE)

    # A lower bound can only go down from its start.
    downwards = [name in family.places and name != "high" for name in free]
    corners = np.vstack([np.zeros(len(free)), np.diag(np.where(downwards, -1.0, 1.0))])
    best = corners[0]
    for size in 1, 0.1:  # the simplex may collapse against a bound, so it is opened once more
        options = {
            "initial_simplex": best + size * corners,
            "xatol": 0.01,
            "fatol": 0.005,
            "maxfev": _MOST_EVALUATIONS * len(free),
        }
        best = optimize.minimize(misfit, best, method="Nelder-Mead", options=options).x
    return moved(best)


def rounded(family: Family, parameters: Parameters, sample: Sample) -> Parameters:
    """With four significant digits, or as many more as make a difference."""
    places = sample.cells[1]
    exact = np.exp(-family.cumulative_hazard(places, parameters))
    for digits in range(4, 16):
        short = {
            name: int(value) if name in family.whole else float(f"{value:.{digits}g}")
            for name, value in parameters.items()
        }
        if np.abs(np.exp(-family.cumulative_hazard(places, short)) - exact).max() < _ROUNDING_HARM:
            break
    return short
