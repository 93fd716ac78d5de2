"""Whether a fitted distribution could have given a sample, or is near enough to serve for it."""

from typing import NamedTuple

import numpy as np
from scipy import special

from clismo_exp.array_types import Ints
from clismo_exp.fitting.families import Family, Parameters
from clismo_exp.fitting.sample import Sample

LEVEL = 0.01
# With enough real data a test rejects everything, also what no model would feel.
_NEAR_DISTANCE, _NEAR_MEAN, _NEAR_SQUARE = 0.01, 0.01, 0.05
_MOST_CLASSES = 20
_LEAST_IN_CLASS = 5


class Goodness(NamedTuple):
    distance: float  # the largest difference between the two shares below any value
    p_value: float
    fits: bool


def judge(family: Family, parameters: Parameters, sample: Sample) -> Goodness:
    lows, highs, counts = sample.cells
    lasts = np.searchsorted(sample.highs, highs)
    after = sample.survival[lasts]
    edges = np.column_stack([lows, highs]).ravel()
    observed = np.column_stack([np.append(1, after[:-1]), after]).ravel()
    fitted = np.exp(-family.cumulative_hazard(edges, parameters))
    distance = float(np.abs(observed - fitted).max())
    p_value = _test(family, parameters, sample)
    is_near = distance <= _NEAR_DISTANCE and counts.sum() > 1 / _NEAR_DISTANCE
    # A long tail moves few shares, but it moves the mean square, and queues with it.
    for power, allowed in (1, _NEAR_MEAN), (2, _NEAR_SQUARE):
        powers = np.append(0, np.maximum(edges, 0)) ** power
        ours, theirs = (np.trapezoid(np.append(1, each), powers) for each in (fitted, observed))
        is_near = is_near and abs(ours - theirs) <= allowed * theirs
    return Goodness(distance, p_value, p_value >= LEVEL or bool(is_near))


def _test(family: Family, parameters: Parameters, sample: Sample) -> float:
    """A chi-squared test on hazards, which holds under censoring too.

    Each value lives through some hazard in each class. That adds up to the number of values that
    are expected to end there, which is compared with the number that do.
    """
    (lows, highs, counts), (cuts, cut_counts) = sample.cells, sample.censored_cells
    before, after, at_cuts = (family.cumulative_hazard(x, parameters) for x in (lows, highs, cuts))
    with np.errstate(all="ignore"):
        width = np.minimum(after - before, 700)
        lived = before + 1 - width / np.expm1(width)  # on average, by a value within its cell
    lived, weights = np.append(lived, at_cuts), np.append(counts, cut_counts)
    if "high" in parameters and weights[lived.argmax()] == 1:
        # The bound was put right beside the largest value, whose hazard therefore says nothing.
        lived = np.minimum(lived, np.sort(lived)[-2] + 1)
    lasts = _lasts_of_classes(np.cumsum(counts))
    limits = np.concatenate([[0], after[lasts[:-1]], [np.inf]])
    expected = np.diff(np.minimum(lived, limits[:, None]) @ weights)
    found = np.diff(np.cumsum(counts)[lasts], prepend=0)
    deviance = 2 * special.kl_div(found, np.maximum(expected, 1e-300)).sum()
    # The parameters come from the values and not from the classes, which leaves some freedom.
    # The bounds of a flat distribution come from two values alone, and take none.
    spent = 0 if family.name in ("uniform", "randint") else len(parameters) - 0.5
    freedom = max(len(lasts) - spent, 1)
    return float(special.chdtrc(freedom, deviance))


def _lasts_of_classes(totals: Ints) -> Ints:
    """Classes of equal counts, with the lowest and the highest cut in ever smaller parts."""
    size = totals[-1]
    count = int(np.clip(size**0.4, 4, _MOST_CLASSES))
    ends = size / count / 4.0 ** np.arange(1, 12)
    ends = ends[ends >= _LEAST_IN_CLASS]
    wanted = np.concatenate([ends, size * np.arange(1, count + 1) / count, size - ends])
    return np.unique(np.searchsorted(totals, wanted))
