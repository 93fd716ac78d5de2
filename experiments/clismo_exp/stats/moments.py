"""Counts, means and spreads of many columns at once, nulls left out, and their intervals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clismo_cluster import Stats
from clismo_exp.array_types import Floats, Ints
from clismo_exp.stats.intervals import t_975
from clismo_exp.stats.rare import unseen_effect

_N, _MEAN, _SQUARES, _MIN, _MAX = range(5)


class Estimate(NamedTuple):
    """A mean or a pooled percentile of `n` replications, and its 95% interval. NaN is null."""

    n: int
    mean: float
    sd: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    @property
    def showed_no_spread(self) -> bool:
        """Whether the interval is nothing but the allowance for events that were not seen."""
        reach = max(self.high - self.mean, self.mean - self.low)
        if self.n < 2 or not 0 < reach < math.inf or self.sd > 1e-6 * reach:
            return False
        return math.isclose(reach, unseen_effect(self.mean, self.n), rel_tol=1e-6)


Estimates: TypeAlias = Mapping[str, Estimate]  # of one design, by measure


@dataclass(frozen=True, slots=True)
class Moments:
    """`data` has any shape, with one more axis in front for the five figures that are kept."""

    data: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of_runs(cls, values: Floats, starts: Ints) -> "Moments":
        """From values [column, row], the moments [run, column] of the runs from `starts`."""
        lengths = np.diff(starts, append=values.shape[1])
        data = np.empty((5, len(values), len(starts)))
        # A few columns at a time, so that the many passes stay within the processor's cache.
        step = max(1, 65_536 // values.shape[1])
        for at in range(0, len(values), step):
            data[:, at : at + step] = _figures(values[at : at + step], starts, lengths)
        return cls(data.transpose(0, 2, 1))

    @classmethod
    def of(cls, rows: Floats) -> "Moments":
        """The moments [column] of at least one row."""
        return cls.of_runs(np.ascontiguousarray(rows.T), np.zeros(1, np.int64))[0]

    @classmethod
    def stack(cls, items: Sequence["Moments"]) -> "Moments":
        return cls(np.stack([item.data for item in items], axis=1))

    def __getitem__(self, index: Any) -> "Moments":
        return Moments(self.data[:, index])

    @np.errstate(all="ignore")
    def __add__(self, other: "Moments") -> "Moments":
        a, b = self.data, other.data
        n, mean, squares = Stats(*a[:_MIN]).merge(Stats(*b[:_MIN]))
        # An infinite mean stays so, where the update would make it NaN.
        mean = np.where(np.isfinite(b[_MEAN] - a[_MEAN]), mean, a[_MEAN] + b[_MEAN])
        both = np.stack([n, mean, squares, np.fmin(a[_MIN], b[_MIN]), np.fmax(a[_MAX], b[_MAX])])
        return Moments(np.where(a[_N] == 0, b, np.where(b[_N] == 0, a, both)))

    @np.errstate(all="ignore")
    def columns(self, exact: bool) -> dict[str, Any]:
        """The columns of `summary.parquet`. `exact` is for a model without randomness."""
        n, mean = self.data[_N].astype(np.int64), self.data[_MEAN]
        if exact:
            sd = half = np.where(n > 0, 0.0, np.nan)
        else:
            sd = np.where(n > 1, np.sqrt(self.data[_SQUARES] / (n - 1)), np.nan)
            half = t_for_counts(n) * sd / np.sqrt(n)
        interval = {"ci_low": mean - half, "ci_high": mean + half}
        extremes = {"min": self.data[_MIN], "max": self.data[_MAX]}
        return {"n": n, "mean": mean, "sd": sd, **interval, **extremes}


def run_starts(items: Ints) -> Ints:
    """Where each run of equal items starts. None is negative."""
    return np.flatnonzero(np.diff(items, prepend=-1))


def t_for_counts(counts: Ints) -> Floats:
    """Student's t for the mean of each number of values."""
    distinct, places = np.unique(counts, return_inverse=True)
    t = np.array([t_975(count - 1) for count in distinct.tolist()])
    return t[places].reshape(counts.shape)


def estimates_in(columns: Mapping[str, Any]) -> list[list[Estimate]]:
    """From the columns of `summary.parquet`, each as [design, measure]."""
    lists = [columns[name].tolist() for name in ("n", "mean", "sd", "ci_low", "ci_high")]
    return [list(map(Estimate, *design)) for design in zip(*lists, strict=True)]


def _figures(values: Floats, starts: Ints, lengths: Ints) -> Sequence[Any]:
    missing = np.isnan(values)
    gaps = missing.any()

    def total(terms: Floats) -> Floats:
        return np.add.reduceat(np.where(missing, 0.0, terms) if gaps else terms, starts, axis=1)

    low, high = np.fmin.reduceat(values, starts, axis=1), np.fmax.reduceat(values, starts, axis=1)
    n = total(np.ones_like(values)) if gaps else np.broadcast_to(lengths, low.shape)
    # Clipping makes the mean of equal values that very value, and their spread exactly 0.
    mean = np.clip(total(values) / n, low, high)
    return n, mean, total((values - np.repeat(mean, lengths, axis=1)) ** 2), low, high
