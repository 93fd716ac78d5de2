"""A climb: generations that vary the leader's coarse genes, and others for its fine ones."""

from collections.abc import Callable

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.search.climbing.coarse import CoarseClimb
from clismo_exp.search.climbing.fine import FineClimb
from clismo_exp.search.climbing.leader import Leader
from clismo_exp.search.problem import Problem
from clismo_exp.search.repair import Repair
from clismo_exp.search.rounds import Allowance, Course
from clismo_exp.search.settings import LARGEST_ROUND
from clismo_exp.search.standings import FINALISTS, Shortlist

_MANY_VALUES = 64  # an integer with more is too long a way for single steps, and starts as a real
# A generation is this share of what the island has spent, since the differences that are left grow
# ever smaller. Reals need more generations, the more there are: each shows one slope and one
# curvature along every direction, and the shape of a valley has a number for every two.
_COARSE_SHARE, _LEAST_FINE_SHARE = 1 / 6, 1 / 60
# The first steps, in quantiles. Long ones soon shrink, but short ones are lost in the noise.
_SIGMA, _WIDE_SIGMA = 0.1, 0.25  # from the middle, two wide steps reach each bound
_NARROW = 0.5  # of an integer's step: most shorter ones are rounded away
_WIDE_GENERATIONS = 60  # narrowing takes fewer, unless noise prevents it
_MOST_IDLE = 50  # generations in a row that run nothing: it is circling among known designs
_PATIENCE = 5  # quiet generations, over which the spending doubles


class Climb:
    """It starts from the design `start`, when the island has `spent` so many replications.

    A `wide` one takes all integers as reals at first, so that each sample changes many at once.
    """

    def __init__(
        self, problem: Problem, repair: Repair, start: int, spent: int, *, wide: bool = False
    ) -> None:
        self._problem, self._start = problem, start
        self._wide = _WIDE_GENERATIONS if wide else 0  # how many are left
        self._leader = Leader(problem, start)
        self._fine = FineClimb(problem, repair, self._leader, _WIDE_SIGMA if wide else _SIGMA)
        self._coarse = CoarseClimb(problem, repair, self._leader, self._fine)
        self.spent = spent
        self._fine_ahead = 0  # how much more the fine genes have had than the coarse ones
        self._idle = 0
        self._narrowed: set[int] = set()
        self.finished = False

    @property
    def leader(self) -> int | None:
        return self._leader.number

    @property
    def on_edge(self) -> bool:
        """Whether a simulated requirement holds the leader's reals back."""
        return bool(self._leader.prices.any())

    @property
    def stalled(self) -> bool:
        """Whether single moves have stopped paying."""
        return self.finished or (self._coarse.stalled and not self._wide)

    def run(self, allowance: Allowance, until: Callable[[], bool]) -> Course[None]:
        while not (self.finished or until()) and allowance.left >= self._least_left(allowance):
            coarse, fine = self._genes()
            coarse_open = len(coarse) and self._coarse.quiet < _PATIENCE
            fine_open = len(fine) and not self._fine.finished
            before, leader = allowance.spent, self.leader
            if leader is None or self._idle > _MOST_IDLE or not (coarse_open or fine_open):
                self.finished = True
            elif len(coarse) and (not fine_open or self._fine_ahead >= 0):
                size = self._size(_COARSE_SHARE / (1 + bool(fine_open)), allowance)
                yield from self._coarse.generation(coarse, size, allowance)
                # Moves that are settled are only looked at again after the reals have had more.
                self._fine_ahead -= max(allowance.spent - before, 1) * (1 + self._coarse.quiet)
                self._fine.finished &= self.leader == leader
            else:
                yield from self._fine.generation(self._size(self._fine_share, allowance), allowance)
                self._fine_ahead += allowance.spent - before
                self._wide = 0 if self._fine.finished else max(self._wide - 1, 0)
            self.spent += allowance.spent - before
            self._idle = self._idle + 1 if allowance.spent == before else 0

    def shortlist(self, replications: int) -> Shortlist:
        coarse, _ = self._genes()
        found = list(self._fine.shortlist(replications // 4))  # about what a finalist gets
        if len(coarse):
            found += self._coarse.shortlist(coarse)
        beliefs: dict[int, Floats] = {}
        for individual, belief in found:
            if len(beliefs) < FINALISTS and (number := self._problem.admit(individual)) is not None:
                beliefs.setdefault(number, belief)
        # A start that is far on the safe side would win whenever the others are in doubt.
        start = None if len(self._leader.slacks) else self._start
        table = np.reshape(list(beliefs.values()), (-1, 2, 1 + len(self._leader.slacks)))
        return Shortlist(list(beliefs), table[:, 0], table[:, 1]).joined([self.leader, start])

    @property
    def _fine_share(self) -> float:
        genes = len(self._fine.genes)
        return max(_COARSE_SHARE / (1 + genes), _LEAST_FINE_SHARE) if genes else _LEAST_FINE_SHARE

    def _size(self, share: float, allowance: Allowance) -> float:
        """It leaves room for the leader, who may get a third as much as all the others."""
        wanted = max(share * self.spent, allowance.least_round)
        return min(wanted, LARGEST_ROUND, 0.7 * allowance.left)

    def _least_left(self, allowance: Allowance) -> float:
        """Less than this is better left to the selection than spent on a small generation."""
        small = min(max(self._fine_share * self.spent, allowance.least_round), LARGEST_ROUND)
        return max(small, 2 * allowance.least)

    def _genes(self) -> tuple[Ints, Ints]:
        """The leader's coarse genes and its fine ones. An integer turns coarse for good once the
        strategy's steps have become shorter than its own."""
        space, known = self._problem.space, self._fine.genes
        sizes = space.arrays(self._leader.individual.genome)[1]
        steps = self._fine.spreads * sizes[known]
        if not self._wide:
            self._narrowed.update(known[steps < 1].tolist())
        elif np.isfinite(steps).any() and np.median(steps[np.isfinite(steps)]) < _NARROW:
            self._wide = 0
        many = 1 if self._wide else _MANY_VALUES
        fine = (sizes > many) & ~np.array(space.unordered, dtype=bool)
        fine[list(self._narrowed)] = False
        self._fine.take(np.flatnonzero(fine))
        return np.flatnonzero((sizes > 1) & ~fine), self._fine.genes
