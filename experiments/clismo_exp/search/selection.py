"""Selection: successive halving (Karnin, Koren and Somekh, 2013) on common random numbers."""

import math
from collections.abc import Collection

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.search.problem import Problem
from clismo_exp.search.rounds import Allowance, Course, Results
from clismo_exp.search.settings import LARGEST_ROUND
from clismo_exp.search.standings import (
    FINALISTS,
    Shortlist,
    Standing,
    best_exact,
    favouring,
    interleaved,
    ordered,
)

_MARGIN = 1.5  # standard errors of slack: a winner with less is often refused by fresh replications
LENIENT = -3.0  # a margin for leaders, which stand on the edge of their requirements
# In standard errors of slack, beside the margin that picks the winner. They keep safer and bolder
# designs in the running until it is clear which side of a requirement each lies on.
_OTHER_MARGINS = (2.5, 0.5, -1.0)
_CLEAR = 6.0  # standard errors that settle a question, however often it is asked
_ENOUGH = 20  # replications from which a standard error is trusted that far


def select(
    problem: Problem,
    shortlist: Shortlist,
    allowance: Allowance,
    size: int,
    kept: Collection[int] = (),
    margin: float = _MARGIN,
    favourite: int | None = None,
) -> Course[list[Standing]]:
    """The standings, best first, after at most `size` replications.

    The winner meets each requirement by `margin` standard errors, if any does. Designs in `kept`
    stay in the running unless they are clearly beaten. So does the `favourite`, which also wins
    unless another design is better by a standard error.
    """
    archive = problem.archive
    if not problem.noisy:
        yield from allowance.run(dict.fromkeys(shortlist.numbers, 1))
        return best_exact(archive, shortlist.numbers)
    if favourite is not None:
        kept = [*kept, favourite]
    selection = _Selection(shortlist, 1 + len(archive.requirements), kept, margin)
    end = allowance.spent + size
    while numbers := selection.numbers:
        left = min(end - allowance.spent, allowance.left)
        count = selection.next_count(left, archive.spent)
        if not count or left < max(len(numbers) * allowance.count(count), allowance.least_round):
            break
        count = allowance.count(max(count, allowance.least_round // len(numbers)))
        selection.tell((yield from allowance.run(dict.fromkeys(numbers, count))))
    standings = [each for each in selection.standings if not archive.failed(each.number)]
    if not standings:  # there was nothing to spend
        numbers = [number for number in shortlist.numbers if archive.has_rows(number)]
        standings = [Standing(n, np.empty(0), archive.means([n])[0], math.inf) for n in numbers]
    return favouring(sorted(standings, key=lambda each: not each.feasible), favourite, margin)


class _Selection:
    """`numbers` are still in the running. `standings` has each design as it stood when last run."""

    def __init__(
        self, shortlist: Shortlist, measures: int, kept: Collection[int], margin: float
    ) -> None:
        self.numbers = list(shortlist.numbers)
        self.standings: list[Standing] = []
        self._beliefs = np.broadcast_to(shortlist.beliefs, (len(self.numbers), measures))
        self._weights = np.broadcast_to(shortlist.weights, self._beliefs.shape)
        self._kept, self._margins = kept, (margin, *_OTHER_MARGINS)
        self._rows: Floats = np.empty((len(self.numbers), 0, measures))
        self._halving = True
        self._fewest = 2 if measures == 1 else len(self._margins)

    def next_count(self, left: int, spent: int) -> int:
        """The replications of each design in the next round."""
        designs = len(self.numbers)
        if designs == 1 and self._rows.shape[1] >= _ENOUGH:
            return 0
        rounds = 1 + max(0, math.ceil(math.log2(designs / self._fewest)))
        share = min(max(left // (rounds * designs), 2), left // designs)
        # Rounds build up to their share, since a clear case needs far less.
        most = max(_ENOUGH, min(spent, LARGEST_ROUND) // designs)
        self._halving = share <= most
        return min(share, most)

    def tell(self, results: Results) -> None:
        self._keep([at for at, number in enumerate(self.numbers) if number in results])
        if not self.numbers:
            return
        self._rows = np.concatenate([self._rows, [results[n] for n in self.numbers]], axis=1)
        estimates, errors = self._estimate()
        orders = [ordered(estimates, margin * errors[:, 1:]) for margin in self._margins]
        ranked = orders[0].tolist()
        standings = [
            Standing(self.numbers[at], self._rows[at, :, 0], estimates[at], errors[at, 1:])
            for at in ranked[: 2 * FINALISTS]
        ]
        running = set(self.numbers)
        standings += [each for each in self.standings if each.number not in running]
        self.standings = standings[: 2 * FINALISTS]

        beaten = self._beaten(ranked[0], estimates, errors)
        survivors = [at for at in interleaved(orders) if not beaten[at]]
        if self._halving:
            half = max(self._fewest, math.ceil(len(self.numbers) / 2))
            survivors[half:] = [at for at in survivors[half:] if self.numbers[at] in self._kept]
        self._keep(survivors)

    def _keep(self, places: list[int]) -> None:
        self.numbers = [self.numbers[at] for at in places]
        self._beliefs, self._weights = self._beliefs[places], self._weights[places]
        self._rows = self._rows[places]

    def _estimate(self) -> tuple[Floats, Floats]:
        count = self._rows.shape[1]
        means = self._rows.mean(axis=1)
        spreads = self._rows.std(axis=1, ddof=min(1, count - 1))
        believed = self._weights > 0
        shifts = np.where(believed, self._beliefs - means, 0)
        # Of costs only the differences are believed, so that a design without a belief compares.
        shifts[:, 0] -= shifts[:, 0].sum() / max(believed[:, 0].sum(), 1)
        # A measure without noise is known exactly, and its ties must stay ties.
        weights = self._weights * (count == 1 or np.ptp(self._rows, axis=1).any(axis=0))
        return means + shifts * (weights / (count + weights)), spreads / np.sqrt(count + weights)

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
