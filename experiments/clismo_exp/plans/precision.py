"""When a design has had enough replications."""

import math

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.stats.moments import Estimate, Moments

_FOLD_ROWS = 16_384
# Each look at the interval is a chance to stop on a lucky one, so rounds are few and generous.
_MARGIN = 1.15
_LEAST_GROWTH = 1.25
_MOST_GROWTH = 20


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


def shortfall(estimate: Estimate, precision: float) -> float:
    """The half-width as a multiple of what is allowed. More runs cannot help a null or infinity."""
    if not math.isfinite(estimate.mean) or estimate.half_width == 0:
        return 0.0
    if estimate.mean == 0 or math.isnan(estimate.half_width):
        return math.inf
    return estimate.half_width / abs(estimate.mean) / precision


def next_count(count: int, shortfall: float) -> int:
    """The half-width falls with the square root of the count."""
    growth = min(max(_MARGIN * shortfall * shortfall, _LEAST_GROWTH), _MOST_GROWTH)
    return math.ceil(count * growth)
