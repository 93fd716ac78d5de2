"""When a design has had enough replications."""

import math

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.stats.controls import FITTED_ROWS, Adjuster
from clismo_exp.stats.moments import Estimate, Moments

_FOLD_ROWS = 16_384
# Each look at the interval is a chance to stop on a lucky one, so rounds are few and generous.
_MARGIN = 1.15
_LEAST_GROWTH = 1.25
_MOST_GROWTH = 20
_MOST_GROWTH_OF_A_FIT = 2  # more rows admit more controls, so a small fit overstates the need


class Tally:
    """The moments of rows that come in order, rounded alike however they were cut into blocks."""

    def __init__(self) -> None:
        self._moments: Moments | None = None
        self._held: list[Floats] = []
        self._count = 0

    def add(self, rows: Floats) -> None:
        self._held.append(rows)
        self._count += len(rows)
        while self._count >= _FOLD_ROWS:
            self._fold()

    def moments(self) -> Moments:
        """Needs at least one row."""
        if self._count:
            self._fold()
        assert self._moments is not None
        return self._moments

    def _fold(self) -> None:
        rows = np.concatenate(self._held)
        moments, rest = Moments.of(rows[:_FOLD_ROWS]), rows[_FOLD_ROWS:].copy()
        self._moments = self._moments + moments if self._moments else moments
        self._held, self._count = [rest], len(rest)


class AdjustedTally:
    """The same, of the rows as their control variates adjust them."""

    def __init__(self) -> None:
        self._adjuster, self._tally = Adjuster(), Tally()

    def add(self, rows: Floats, controls: Floats) -> None:
        self._tally.add(self._adjuster.add(rows.T, controls.T).T)

    def moments(self) -> Moments:
        held = self._adjuster.held_back()
        return self._tally.moments() if held is None else Moments.of(held.T)


def shortfall(estimate: Estimate, precision: float) -> float:
    """The half-width as a multiple of what is allowed. More runs cannot help a null or infinity."""
    if not math.isfinite(estimate.mean) or estimate.half_width == 0:
        return 0.0
    if estimate.mean == 0 or math.isnan(estimate.half_width):
        return math.inf
    return estimate.half_width / abs(estimate.mean) / precision


def could_be_adjusted(estimate: Estimate) -> bool:
    """Of a mean: it has shown some spread, and has not the lopsided interval of a rare event."""
    down, up = estimate.mean - estimate.low, estimate.high - estimate.mean
    return estimate.sd > 0 and math.isclose(down, up, rel_tol=1e-6)


def next_count(count: int, shortfall: float, *, is_fitted: bool = False) -> int:
    """The half-width falls with the square root of the count."""
    most = _MOST_GROWTH_OF_A_FIT if is_fitted and count < FITTED_ROWS else _MOST_GROWTH
    growth = min(max(_MARGIN * shortfall * shortfall, _LEAST_GROWTH), most)
    return math.ceil(count * growth)
