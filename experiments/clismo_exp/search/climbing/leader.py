"""The design around which an island climbs, and what is known of its noisy requirements."""

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.records import HUGE
from clismo_exp.search.rounds import Allowance, Results

_SURPRISE = 3.0  # standard errors by which a measurement shows that the forecast was wrong
_OWN_SHARE = 1 / 3  # of what the others get: every judgement of a slack starts from the leader's
_FEWEST = 4  # replications that say something of a variance


class Leader:
    """Its simulated slacks are followed by a Kalman filter, since it changes by small steps.

    `noise` is their variance in one replication. `prices` is the cost of a unit of each, where
    the reals can trade the one for the other.
    """

    def __init__(self, problem: Problem, number: int) -> None:
        self._problem = problem
        self._earlier: list[int] = []
        self.number: int | None = number
        self.individual = problem.individual(number)
        requirements = len(problem.archive.requirements)
        self.slacks: Floats = np.zeros(requirements)
        self.variances: Floats = np.full(requirements, HUGE)
        self.noise: Floats = np.zeros(requirements)
        self.prices: Floats = np.zeros(requirements)

    def replace(self, individual: Individual, change: Floats, variances: Floats) -> bool:
        """The slacks are forecast to `change`, with so much doubt. False if it is refused."""
        number = self._problem.admit(individual)
        if number is None:
            return False
        if self.number is not None and number != self.number:
            self._earlier.append(self.number)
        self.number, self.individual = number, individual
        self.slacks, self.variances = self.slacks + change, self.variances + variances
        return True

    def belief(self, change: Floats, doubts: Floats, weight: float) -> Floats:
        """A near design's measures and their weights, as in a `Shortlist`. `change` is how they
        differ from the leader's, `doubts` its variance, and `weight` that of the cost."""
        # Half of what the variance says, since the slacks that looked large are the ones chosen.
        worth = self.noise / (self.variances + doubts[1:] + 1 / HUGE) / 2
        return np.array([change + np.append(0, self.slacks), np.append(weight, worth)])

    def among(self, counts: dict[int, int], allowance: Allowance) -> dict[int, int]:
        """A generation with the leader in it, on all the replications that any other has."""
        assert self.number is not None
        wanted = float(max(counts.values(), default=1))
        if len(self.slacks):
            wanted = max(wanted, _OWN_SHARE * sum(counts.values()), _FEWEST)
        others = {number: count for number, count in counts.items() if number != self.number}
        return {self.number: allowance.count(min(wanted, allowance.left / 2)), **others}

    def observe(self, results: Results) -> Floats | None:
        """Its own rows. If it has failed, the last leader that has not takes its place."""
        archive = self._problem.archive
        rows = None if self.number is None else results.get(self.number)
        if rows is not None and rows[:, 0].max() < HUGE:
            self._filter(rows[:, 1:])
            return rows
        if rows is not None or (self.number is not None and archive.failed(self.number)):
            self._earlier = [number for number in self._earlier if not archive.failed(number)]
            self.number = self._earlier.pop() if self._earlier else None
            if self.number is not None:
                self.individual = self._problem.individual(self.number)
            self.variances = np.full(len(self.slacks), HUGE)
        return None

    def _filter(self, slacks: Floats) -> None:
        if len(slacks) > 1:
            seen = slacks.var(axis=0, ddof=1)
            self.noise = np.where(self.noise > 0, (self.noise + seen) / 2, seen)
        error = self.noise / len(slacks)
        miss = slacks.mean(axis=0) - self.slacks
        wrong = miss**2 > _SURPRISE**2 * (self.variances + error)
        doubt = np.where(wrong, miss**2, self.variances) + 1 / HUGE
        self.slacks = self.slacks + miss * (doubt / (doubt + error))
        self.variances = error * (doubt / (doubt + error))
