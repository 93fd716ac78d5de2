"""Each period's figures over all its clients in all replications, from their pooled sums.

A mean or a share is a ratio of two sums over independent replications, R = sum(x) / sum(y). Its
standard error is that of the mean of x - R y, divided by the mean of y (the delta method). For a
count or a level y is 1, and this is the usual error of a mean.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clismo.engine.observe import series
from clismo.semantics.statistics import PERCENTILES
from clismo_exp.array_types import Floats
from clismo_exp.stats import rare
from clismo_exp.stats.moments import t_for_counts
from clismo_exp.stats.percentiles import HIGH, LOW, VALUE

_ROUNDING = 1e-13  # of a sum of squares; a smaller spread is that of the arithmetic


class PeriodEstimator:
    """`described` is a manifest's `periods`."""

    def __init__(self, described: Mapping[str, Any], *, random: bool) -> None:
        self.measures = measures = described["measures"]
        self._random = random
        ratios, constant = set(described["ratios"]), set(described["constant"])
        self._is_ratio = np.array([name in ratios for name in measures])[:, None]
        self._is_constant = np.array([name in constant for name in measures])[:, None]
        sums = np.where(self._is_ratio[:, 0], series.SUMS_OF_A_RATIO, series.SUMS_OF_A_MEAN)
        places, copies = {name: place for place, name in enumerate(measures)}, described["copies"]
        sums[[places[name] for name in copies]] = 0
        self.sums = int(sums.sum())
        self._firsts = (sums.cumsum() - sums)[[places[copies.get(name, name)] for name in measures]]
        bounds = np.array([described["bounds"].get(name, (None, None)) for name in measures], float)
        self._lowest = np.nan_to_num(bounds[:, :1], nan=-np.inf)
        self._highest = np.nan_to_num(bounds[:, 1:], nan=np.inf)
        self.percentiles = {
            places[name]: (histogram, PERCENTILES.index(percent))
            for name, (histogram, percent) in described["percentiles"].items()
            if random
        }

    @np.errstate(all="ignore")
    def estimate(self, sums: Floats, percentiles: Floats) -> dict[str, Any]:
        """From [design, sum, period] and the digests' percentiles, [design, measure, period]."""
        count, mean, half = self._ratios(sums)
        down, up = self._reaches(mean, half)
        for place, (first, which) in self.percentiles.items():
            figures = percentiles[:, first : first + sums.shape[2], which]
            several, value = count[:, place] > 1, figures[..., VALUE]
            pooled = value, value - figures[..., LOW], figures[..., HIGH] - value
            for column, own in zip((mean, down, up), pooled, strict=True):
                column[:, place] = np.where(several, own, column[:, place])
        if self._random:
            unsure = (down + up == 0) & ~self._is_constant
            down, up = np.where(unsure, rare.unseen_effect(mean, count), [down, up])
        return {
            "n": count,
            "mean": mean,
            "ci_low": np.maximum(mean - down, np.fmin(self._lowest, mean)),
            "ci_high": np.minimum(mean + up, np.fmax(self._highest, mean)),
        }

    def _ratios(self, sums: Floats) -> tuple[Any, Floats, Floats]:
        """The replications that have a value, the ratio, and Student's half-width."""

        def of_all(offset: int) -> Floats:
            return sums[:, self._firsts + offset]

        def of_ratios(offset: int, otherwise: Floats) -> Floats:
            rows = self._firsts + np.where(self._is_ratio[:, 0], offset, 0)
            return np.where(self._is_ratio, sums[:, rows], otherwise)

        count, top, squares = map(of_all, (series.REPLICATIONS, series.TOP, series.TOP_SQUARED))
        bottom = of_ratios(series.BOTTOM, count)
        mean = top / bottom
        spread = squares - 2 * mean * of_ratios(series.PRODUCT, top)
        spread += mean**2 * of_ratios(series.BOTTOM_SQUARED, count)
        spread = np.where(spread <= _ROUNDING * squares, 0, spread)
        whole = count.astype(np.int64)
        if not self._random:
            return whole, mean, np.where(whole > 0, 0.0, np.nan)
        return whole, mean, t_for_counts(whole) * np.sqrt(spread * count / (count - 1)) / bottom

    def _reaches(self, mean: Floats, half: Floats) -> tuple[Floats, Floats]:
        """Near a bound values are skewed away from it, and the far end is the score interval's."""
        below, above = mean - self._lowest, self._highest - mean
        down = np.where(above < below, rare.score_reach(half, above), half)
        up = np.where(below <= above, rare.score_reach(half, below), half)
        return np.where(half > 0, down, half), np.where(half > 0, up, half)
