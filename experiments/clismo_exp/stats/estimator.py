"""From a design's moments and pooled percentiles to the figures that are reported and judged."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from clismo.semantics.statistics import PERCENTILES
from clismo_exp.array_types import Floats
from clismo_exp.stats import rare
from clismo_exp.stats.adjusting import with_adjusted
from clismo_exp.stats.moments import Moments
from clismo_exp.stats.percentiles import ERROR, HIGH, LEANINGS, LOW, VALUE

Columns: TypeAlias = dict[str, Any]  # those of `summary.parquet`, each as [design, measure]

_ESTIMATE = ("mean", "sd", "ci_low", "ci_high")
_REQUIREMENT = ("slack", "left", "right")


class Estimator:
    """For some measures. A slack must come with its two sides.

    `percentiles` gives the histogram and the percent of each measure that is pooled. The measures
    that are `constant` get no allowance for rare events. Moments that are `adjusted` are those of
    the same rows after `stats.controls`.
    """

    def __init__(
        self,
        measures: Sequence[str],
        *,
        random: bool,
        constant: Collection[str],
        percentiles: Mapping[str, Sequence[int]],
        requirements: Iterable[Mapping[str, str]] = (),
    ) -> None:
        self.measures = measures
        self._random = random
        fixed, places = set(constant), {name: place for place, name in enumerate(measures)}
        self._constant = np.array([name in fixed for name in measures])
        pooled = [name for name in measures if random and name in percentiles]
        self.pooled = [places[name] for name in pooled]
        self._histograms = [percentiles[name][0] for name in pooled]
        self._which = [PERCENTILES.index(percentiles[name][1]) for name in pooled]
        self._tails = np.array([1 - percentiles[name][1] / 100 for name in pooled])
        self._slacks = []  # each with the side that should be the larger, and then the other
        self._linked = []  # a verdict must agree with the two sides that are shown beside it
        for each in requirements:
            if all(each[key] in places for key in _REQUIREMENT):
                self._linked.append([places[each[key]] for key in _REQUIREMENT])
            sides = ("left", "right") if each["relation"] == ">=" else ("right", "left")
            if each["slack"] in places and any(each[side] in pooled for side in sides):
                self._slacks.append([places[each[key]] for key in ("slack", *sides)])

    def figures(self, percentiles: Floats) -> Floats:
        """From digests' [design, histogram, percentile, figure], the [design, pooled, figure]."""
        return percentiles[:, self._histograms, self._which]

    @np.errstate(all="ignore")
    def summary(
        self, moments: Moments, figures: Floats, adjusted: Moments | None = None
    ) -> Columns:
        columns = self._of_means(moments, adjusted)
        if self.pooled:
            count, value = columns["n"][:, self.pooled], figures[..., VALUE]
            down, up = value - figures[..., LOW], figures[..., HIGH] - value
            self._put(columns, value, figures[..., ERROR] * np.sqrt(count), down, up)
        return columns

    @np.errstate(all="ignore")
    def comparison(
        self,
        differences: Moments,
        figures: Floats,
        baseline: Floats,
        adjusted: Moments | None = None,
    ) -> Columns:
        """Percentiles are paired by groups of replications, as means are by replications."""
        columns = self._of_means(differences, adjusted)
        if self.pooled:
            ours, theirs = figures[..., LEANINGS:], baseline[..., LEANINGS:]
            scale = np.sqrt(np.square(ours).sum(axis=-1) * np.square(theirs).sum(axis=-1))
            correlation = np.where(scale > 0, (ours * theirs).sum(axis=-1) / scale, 0)

            def of_difference(a: Floats, b: Floats) -> Any:
                return np.sqrt(np.maximum(a * a + b * b - 2 * correlation * a * b, 0))

            value, base = figures[..., VALUE], baseline[..., VALUE]
            # Paired designs err to the same side, and either side may bound the difference.
            down = of_difference(value - figures[..., LOW], base - baseline[..., LOW])
            up = of_difference(figures[..., HIGH] - value, baseline[..., HIGH] - base)
            half = np.maximum(down, up)
            error = of_difference(figures[..., ERROR], baseline[..., ERROR])
            sd = error * np.sqrt(columns["n"][:, self.pooled])
            self._put(columns, value - base, sd, half, half)
        return columns

    def _of_means(self, moments: Moments, adjusted: Moments | None) -> Columns:
        columns = moments.columns(exact=not self._random)
        if self._random:
            for name, end in zip(("ci_low", "ci_high"), rare.widened(columns), strict=True):
                columns[name] = np.where(self._constant, columns[name], end)
        return with_adjusted(columns, adjusted, self.pooled, self._linked) if adjusted else columns

    def _put(self, columns: Columns, value: Floats, sd: Floats, down: Floats, up: Floats) -> None:
        """Replaces the means of the replications' own percentiles, unless there is only one."""
        count = columns["n"][:, self.pooled]
        # Equal values fix a percentile only once unseen replications could not fill its tail.
        unsure = rare.is_flat(value, down + up) & (rare.unseen_share(count) > self._tails)
        unsure &= ~self._constant[self.pooled]
        down, up = np.where(unsure, rare.unseen_effect(value, count), [down, up])
        for name, pooled in zip(_ESTIMATE, (value, sd, value - down, value + up), strict=True):
            columns[name] = column = columns[name].copy()
            column[:, self.pooled] = np.where(count > 1, pooled, column[:, self.pooled])
        mean, sd, low, high = (columns[name] for name in _ESTIMATE)
        for slack, larger, smaller in self._slacks:
            # This is exact against a fixed limit, and cautious otherwise.
            mean[:, slack] = mean[:, larger] - mean[:, smaller]
            sd[:, slack] = sd[:, larger] + sd[:, smaller]
            low[:, slack] = low[:, larger] - high[:, smaller]
            high[:, slack] = high[:, larger] - low[:, smaller]
