"""The final selection: successive halving on common random numbers."""

import math
from collections.abc import Sequence

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.search.settings import LARGEST_ROUND
from clismo_exp.search.standings import ASSURED, FINALISTS, Standing, interleaved, ordered

# In standard errors of slack. The first picks the winner; the others keep safer and bolder
# designs in the running until it is clear which side of a requirement each lies on.
_MARGINS = (ASSURED, 0.0, 4.0, -1.0)
_CLEAR = 6.0  # standard errors that settle a question
_ENOUGH = 20  # replications from which a standard error is trusted that far


class Selection:
    """`priors` are what the search believed of each design, worth `weight` replications."""

    def __init__(self, numbers: Sequence[int], priors: Floats, weight: float) -> None:
        self._numbers = list(numbers)
        self._priors = priors
        self._weight = weight
        self._rows: Floats = np.empty((len(numbers), 0, priors.shape[1]))
        self._entries = [
            Standing(number, np.empty(0), prior, math.inf)
            for number, prior in zip(numbers[:FINALISTS], priors, strict=False)
            if weight
        ]
        self._halving = True
        self._fewest = 2 if priors.shape[1] == 1 else 4
        self._settled = False

    def next_round(self, budget: int, spent: int) -> tuple[list[int], int]:
        """The designs to run, and how many replications of each: none once it is over."""
        count = len(self._numbers)
        if not count or self._settled:
            return [], 0
        rounds = 1 + max(0, math.ceil(math.log2(count / self._fewest)))
        share = min(max(budget // (rounds * count), 2), budget // count)
        # Rounds build up to their share, since a clear case needs far less.
        most = max(_ENOUGH, min(spent, LARGEST_ROUND) // count)
        self._halving = share <= most
        return self._numbers, min(share, most)

    def tell(self, usable: list[int], measures: Floats) -> None:
        self._keep(usable)
        self._rows = np.concatenate([self._rows, measures], axis=1)
        if not usable:
            return
        estimates, errors = self._estimate()
        orders = [ordered(estimates, margin * errors[:, 1:]) for margin in _MARGINS]
        best = orders[0][:FINALISTS].tolist()
        entries = [
            Standing(self._numbers[at], self._rows[at, :, 0], estimates[at], errors[at, 1:])
            for at in best
        ]
        self._entries = entries + [
            each for each in self._entries if each.number not in self._numbers
        ]
        del self._entries[2 * FINALISTS :]

        beaten = self._beaten(best[0], estimates, errors)
        survivors = [at for at in interleaved(orders) if not beaten[at]]
        if self._halving:
            del survivors[max(self._fewest, math.ceil(len(usable) / 2)) :]
        self._settled = len(survivors) == 1 and self._rows.shape[1] >= _ENOUGH
        self._keep(survivors)

    def standings(self) -> list[Standing]:
        """Best first, each design as it stood when last run."""
        return self._entries

    def _keep(self, places: list[int]) -> None:
        self._numbers = [self._numbers[at] for at in places]
        self._priors, self._rows = self._priors[places], self._rows[places]

    def _estimate(self) -> tuple[Floats, Floats]:
        count = self._rows.shape[1]
        means = self._rows.mean(axis=1)
        spreads = self._rows.std(axis=1, ddof=min(1, count - 1))
        # A measure without noise is known exactly, and its ties must stay ties.
        weight = self._weight * (count == 1 or np.ptp(self._rows, axis=1).any(axis=0))
        estimates = means + (self._priors - means) * (weight / (count + weight))
        return estimates, spreads / np.sqrt(count + weight)

    def _beaten(self, leader: int, estimates: Floats, errors: Floats) -> list[bool]:
        """Which designs are beyond doubt infeasible, or worse than a feasible leader."""
        count = self._rows.shape[1]
        if count < _ENOUGH:
            return [False] * len(estimates)
        beaten = np.asarray((estimates[:, 1:] < -_CLEAR * errors[:, 1:]).any(axis=1))
        if (estimates[leader, 1:] >= _CLEAR * errors[leader, 1:]).all():
            gaps = self._rows[:, :, 0] - self._rows[leader, :, 0]
            beaten |= gaps.mean(axis=1) > _CLEAR * gaps.std(axis=1, ddof=1) / math.sqrt(count)
        beaten[leader] = False
        return [bool(each) for each in beaten]
