"""Crossover of many parents: the set of moves that together are forecast to do best.

minimise  sum of cost[m] x[m]
subject to  slack[r] + sum of change[m, r] x[m] >= 0  for each requirement r,
with each x[m] 0 or 1, no gene in two moves, and at most `reach` moves.
"""

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.search.climbing.moves import Move
from clismo_exp.search.climbing.solver import cheapest_choice, shadow_prices
from clismo_exp.search.repair import shortfall, units_of


class Crossover:
    """`changes` is [move, requirement]. The first `hard` requirements may never be broken."""

    def __init__(
        self, moves: list[Move], costs: Floats, changes: Floats, slacks: Floats, hard: int
    ) -> None:
        self._units = units_of(changes)
        self._cost_unit = float(np.median(np.abs(costs[costs != 0]))) if costs.any() else 1.0
        self._costs, self._hard = costs / self._cost_unit, hard
        self._changes, self._slacks = changes / self._units, slacks / self._units
        genes = sorted({gene for move in moves for gene in move.genes})
        self._uses = np.zeros((len(genes), len(moves)), dtype=bool)
        for at, move in enumerate(moves):
            self._uses[np.searchsorted(genes, move.genes), at] = True

    def best(self, reach: int) -> list[int]:
        """The places of the moves. Where no set meets all requirements, one that comes nearer."""
        chosen = self._greedy(reach)
        if not self._missing(chosen):
            return chosen
        rows, limits = self._inequalities()
        rows, limits = np.vstack([rows, np.ones(len(self._costs))]), np.append(limits, reach)
        found = cheapest_choice(self._costs, rows, limits)
        return self._nearer(reach) if found is None else found

    def prices(self) -> Floats | None:
        """What a unit of each slack is worth, by the duals of the problem in fractions."""
        if not self._missing(self._greedy(len(self._costs))):
            return np.zeros(len(self._slacks))
        duals = shadow_prices(self._costs, *self._inequalities())
        return None if duals is None else duals[: len(self._slacks)] * self._cost_unit / self._units

    def _inequalities(self) -> tuple[Floats, Floats]:
        rows = np.vstack([-self._changes.T, self._uses])
        most = np.abs(self._changes).sum(axis=0) + 1  # more is as good as infinite
        return rows, np.append(self._slacks.clip(-most, most), np.ones(len(self._uses)))

    def _missing(self, chosen: list[int]) -> float:
        return float(shortfall(self._slacks + self._changes[chosen].sum(axis=0), np.ones(1)))

    def _greedy(self, reach: int) -> list[int]:
        chosen: list[int] = []
        taken = np.zeros(len(self._uses), dtype=bool)
        for at in np.argsort(self._costs, kind="stable").tolist():
            if self._costs[at] >= 0 or len(chosen) == reach:
                break
            if not (taken & self._uses[:, at]).any():
                chosen.append(at)
                taken |= self._uses[:, at]
        return chosen

    def _nearer(self, reach: int) -> list[int]:
        """Adds whichever move leaves the least missing, while one helps."""
        chosen: list[int] = []
        while len(chosen) < reach:
            after = self._slacks + self._changes[chosen].sum(axis=0) + self._changes
            missing = shortfall(after, np.ones(1))
            missing[self._uses[self._uses[:, chosen].any(axis=1)].any(axis=0)] = np.inf
            missing[shortfall(after[:, : self._hard], np.ones(1)) > 0] = np.inf
            if not missing.min() < self._missing(chosen):
                break
            chosen.append(int(missing.argmin()))
        return chosen
