"""Observed values, as the ranges in which they are known to lie."""

from functools import cached_property

import numpy as np

from clismo_exp.array_types import Bools, Floats, Ints

_MOST_CELLS = 300  # besides the ends; more would change no estimate by a visible amount
_SINGLE_AT_ENDS = 25  # the extremes decide bounds and tails, so they are never merged
_MANTISSA_BITS = 36  # values that agree this far differ only by the arithmetic that made them
_LARGEST_COUNT = 100  # larger whole numbers are taken as rounded durations
_FINEST = 1e-9  # of a value; probabilities of narrower ranges would be lost in rounding


class Sample:
    """A value stands for all that would be rounded to it; a censored one for all that is larger.

    `values` and `is_censored` keep the order given. `seen` has the distinct uncensored values.
    """

    def __init__(self, values: Floats, is_censored: Bools) -> None:
        mantissas, exponents = np.frexp(values)
        self.values = np.ldexp(np.round(mantissas * 2**_MANTISSA_BITS), exponents - _MANTISSA_BITS)
        self.is_censored = is_censored
        self.seen, self.counts = np.unique(self.values[~is_censored], return_counts=True)
        self.cut_at = np.sort(self.values[is_censored])
        self.events = int(self.counts.sum())
        self.step = float(np.diff(self.seen).min()) if len(self.seen) > 1 else 0.0
        half = np.maximum(self.step / 2, _FINEST * self.seen)
        self.lows, self.highs = self.seen - half, self.seen + half
        if self.seen[0] == 0 and len(self.seen) > 1:
            self.highs[0] = self.lows[1]  # too short to be measured

    @property
    def may_be_counts(self) -> bool:
        is_whole = self.step == 1 and not (self.seen % 1).any()
        return is_whole and self.seen[-1] <= _LARGEST_COUNT and not len(self.cut_at)

    @cached_property
    def survival(self) -> Floats:
        """The share above each of `seen`, by Kaplan and Meier. Half of a tie is at risk."""
        ends = (np.searchsorted(self.cut_at, self.seen, side) for side in ("left", "right"))
        at_risk = np.cumsum(self.counts[::-1])[::-1] + len(self.cut_at) - sum(ends) / 2
        return np.cumprod(1 - self.counts / at_risk)

    @cached_property
    def shares(self) -> Floats:
        """Of each of `seen`. Their sum is below 1 if the largest value is censored."""
        return -np.diff(self.survival, prepend=1)

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.seen, weights=self.shares))

    @cached_property
    def sd(self) -> float:
        return float(np.sqrt(np.average((self.seen - self.mean) ** 2, weights=self.shares)))

    def quantiles(self, shares: Floats) -> Floats:
        """NaN for those that censoring hides."""
        return np.append(self.seen, np.nan)[np.searchsorted(1 - self.survival, shares - 1e-12)]

    @cached_property
    def cells(self) -> tuple[Floats, Floats, Ints]:
        """The low end, the high end and the count of ranges that hold the uncensored values."""
        firsts = _firsts_of_cells(self.counts)
        lasts = np.append(firsts[1:], len(self.seen)) - 1
        return self.lows[firsts], self.highs[lasts], np.add.reduceat(self.counts, firsts)

    @cached_property
    def censored_cells(self) -> tuple[Floats, Ints]:
        """The means and the counts of groups of neighbouring censored values."""
        values, counts = np.unique(self.cut_at, return_counts=True)
        firsts = _firsts_of_cells(counts)
        totals = np.add.reduceat(counts, firsts)
        return np.add.reduceat(values * counts, firsts) / totals, totals


def _firsts_of_cells(counts: Ints) -> Ints:
    """Cells are finer towards both ends, where the values lie further apart."""
    places = np.arange(len(counts))
    if len(counts) <= _MOST_CELLS:
        return places
    shares = (1 - np.cos(np.linspace(0, np.pi, _MOST_CELLS, endpoint=False))) / 2
    middle = np.searchsorted(np.cumsum(counts), shares * counts.sum())
    return np.unique(np.concatenate([places[:_SINGLE_AT_ENDS], middle, places[-_SINGLE_AT_ENDS:]]))
