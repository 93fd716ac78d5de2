"""What each move does to each measure, from all the paired differences so far.

A difference is the sum of the effects of the moves that make it, plus noise whose variance is the
sum of theirs. Effects have a normal prior, so the fit is weighted ridge regression. An effect is
kept as the value after a move less the value before it, so it outlasts a change of leader.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.search.climbing.moves import Move
from clismo_exp.search.records import HUGE
from clismo_exp.search.standings import ASSURED

Flags = NDArray[np.bool_]
_Terms = frozenset[tuple[Move, int]]  # 1 for each value after, and -1 for each before

_PRIOR_REPLICATIONS = 3  # with which a move is taken to be as noisy as the typical one
_LEAP_NOISE = 4.0  # times that of a single move: it goes about twice as far
_OUTLIER = 10.0  # times the median variance
_VAGUE = 100.0  # the prior variance of what moves share, in that of a move's own effect
_EXACT = 1e-10  # the noise of an exact measure, likewise: it keeps the equations solvable
_MEDIAN_SQUARE, _ITS_ERROR = 0.455, 2.3  # of a standard normal; relative, for one observation


class Estimates(NamedTuple):
    """Each is [move, measure] but `measured`. `noise` is the variance in one replication."""

    means: Floats
    variances: Floats
    noise: Floats
    measured: Flags


@dataclass(slots=True)
class _Difference:
    weights: Floats  # for each measure: replications, less what has grown stale
    means: Floats
    squares: Floats
    freedom: int
    crossed: bool  # of so many moves that it does not show which of them matter


class Effects:
    def __init__(self, measures: int) -> None:
        self._measures = measures
        self._drift = np.zeros(measures)
        self._differences: dict[_Terms, _Difference] = {}

    def clear(self) -> None:
        self._differences.clear()

    def add(
        self, leader: Floats, moves: list[Move], rows: Floats, *, crossed: bool = False
    ) -> None:
        """`rows` [replication, measure] is the leader with these moves, less the leader."""
        terms = frozenset([*((m, 1) for m in moves), *((m.undone(leader), -1) for m in moves)])
        count, means = len(rows), rows.mean(axis=0)
        squares = ((rows - means) ** 2).sum(axis=0)
        if (old := self._differences.get(terms)) is None:
            weights = np.full(self._measures, float(count))
            self._differences[terms] = _Difference(weights, means, squares, count - 1, crossed)
            return
        shift, share = means - old.means, count / (old.weights + count)
        old.squares = old.squares + squares + shift**2 * old.weights * share
        old.weights, old.means = old.weights + count, old.means + shift * share
        old.freedom += count

    def age(self, misses: Floats, counts: Floats, noise: Floats, doubts: Floats) -> None:
        """Discounts the past by as much as a generation has missed its forecasts.

        Moves do not quite add up, so an effect drifts as the leader changes. All arguments are
        [mutant, measure]; `doubts` are the forecasts' variances.
        """
        drift = np.zeros(self._measures)
        for measure in range(self._measures):
            live = (noise[:, measure] > 0) & (misses[:, measure] != 0)
            if live.any():
                expected = (noise / counts + doubts)[live, measure]
                ratio = np.median(misses[live, measure] ** 2 / expected) / _MEDIAN_SQUARE
                if ratio > 1 + ASSURED * _ITS_ERROR / math.sqrt(live.sum()):
                    drift[measure] = (ratio - 1) * np.median(expected / noise[live, measure])
        # The mutants of a generation share their luck, so only a second miss counts.
        self._drift, drift = drift, np.minimum(drift, self._drift)
        if drift.any():
            for each in self._differences.values():
                each.weights = 1 / (1 / each.weights + drift)

    def fit(self, leader: Floats, moves: list[Move], static: Floats, singles: Flags) -> Estimates:
        """`static` [move, requirement] is what each does to the static slacks.

        The `singles` are alike, so each tells of the others. Nothing is assumed of a leap.
        """
        design, used = self._design(leader, moves)
        shape = (len(moves), self._measures)
        found = Estimates(
            np.zeros(shape), np.zeros(shape), np.zeros(shape), np.abs(design).sum(axis=0) > 0
        )
        if not used:
            return found
        weights, means, squares = (
            np.array([getattr(each, name) for each in used])
            for name in ("weights", "means", "squares")
        )
        freedom = np.array([each.freedom for each in used], dtype=float)
        crossed = np.array([each.crossed for each in used])
        for measure in range(self._measures):
            # A move that never changed a measure, on common random numbers, has no effect on it.
            changed = (means[:, measure] != 0) | (squares[:, measure] > 0)
            active = design[changed & ~crossed].any(axis=0)
            if measure == 0 and active.any():
                active = found.measured  # a cost that has not changed yet is more likely a rare one
            rows = design[:, active].any(axis=1)
            if active.any():
                data = weights[rows, measure], means[rows, measure], squares[rows, measure]
                fitted = _regress(
                    design[rows][:, active], *data, freedom[rows], static[active], singles[active]
                )
                for table, column in zip(found, fitted, strict=False):
                    table[active, measure] = column
        return found

    def _design(self, leader: Floats, moves: list[Move]) -> tuple[Floats, list[_Difference]]:
        """The differences that involve only these moves, and a row of the moves' signs for each."""
        columns = {move.undone(leader): -1 for move in moves}
        columns |= {move: at for at, move in enumerate(moves)}
        usable = {
            terms: each
            for terms, each in self._differences.items()
            if all(move in columns for move, _ in terms) and np.abs(each.means).max() < HUGE**0.5
        }
        design = np.zeros((len(usable), len(moves) + 1))
        for row, terms in enumerate(usable):
            for move, sign in terms:
                design[row, columns[move]] += sign
        return design[:, :-1], list(usable.values())


def _regress(
    design: Floats,
    weights: Floats,
    means: Floats,
    squares: Floats,
    freedom: Floats,
    static: Floats,
    singles: Flags,
) -> tuple[Floats, Floats, Floats]:
    """Each move's effect, the variance of that estimate, and its noise."""
    moves, involved = design.shape[1], np.abs(design)
    size = float(np.mean(means**2 + squares / (freedom + 1)))
    # Moves are alike in being mostly for the worse, and in the price of what they use up.
    traded = _basis(static)
    shared = _basis(np.hstack([np.ones((moves, 1)), static]) * singles[:, None])
    own = np.diag(1.0 * singles) - shared @ shared.T
    spread = size
    repeated = (freedom > 0) & ((squares > 0) | (means != 0))
    seen = squares[repeated] / freedom[repeated] / involved[repeated].sum(axis=1)
    typical = max(_typical(seen) if len(seen) else size / 2, _EXACT * size)
    noise = usual = typical * np.where(singles, 1, _LEAP_NOISE)
    for _ in range(3):  # the noise and the effects are estimated in turn
        variances = involved @ noise
        precisions = weights / variances
        prior = own / spread + (np.eye(moves) - own) / (_VAGUE * size)
        covariance = np.linalg.inv(prior + design.T @ (design * precisions[:, None]))
        effects = covariance @ (design.T @ (precisions * means))
        leverages = precisions * ((design @ covariance) * design).sum(axis=1)
        scatter = (squares + weights * (means - design @ effects) ** 2) / variances
        noise = (noise * (scatter @ involved) + _PRIOR_REPLICATIONS * usual) / (
            np.maximum(freedom + 1 - leverages, 0) @ involved + _PRIOR_REPLICATIONS
        )
        spread = (effects @ own @ effects + np.sum(own * covariance) + size) / (own.trace() + 1)
    # Under a fixed total only exchanges are seen, and the price that they leave open is no doubt.
    apart = np.eye(moves) - traded @ traded.T * (2 * traded.shape[1] < moves)
    return effects, np.maximum(((apart @ covariance) * apart).sum(axis=1), 0), noise


def _typical(variances: Floats) -> float:
    """Their mean, without the sway of moves that make the system unstable."""
    if not variances.any():
        return 0.0
    return float(variances.clip(max=_OUTLIER * np.median(variances[variances > 0])).mean())


def _basis(columns: Floats) -> Floats:
    """Orthonormal columns that span the same space."""
    if not columns.any():
        return columns[:, :0]
    vectors, sizes, _ = np.linalg.svd(columns / (np.abs(columns).max(axis=0) + 1 / HUGE), False)
    return vectors[:, sizes > 1e-8 * sizes[0]]
