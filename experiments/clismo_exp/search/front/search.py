"""A genetic search for the designs that no other beats in every objective.

Survivors are sorted as in NSGA-II (Deb, Pratap, Agarwal and Meyarivan 2002) and thinned by
hypervolume as in SMS-EMOA (Beume, Naujoks and Emmerich 2007).
docs/studies/trade-offs.md has the equations.
"""

import math
from dataclasses import replace

import numpy as np

from clismo.model import Model
from clismo_exp.search.aligned import AlignedSearch, Script
from clismo_exp.search.front.breeding import Breeder
from clismo_exp.search.front.ranking import SURE, Scoreboard, Scores
from clismo_exp.search.records import HUGE, Candidate, Ending, SearchResult
from clismo_exp.search.settings import Settings
from clismo_exp.stats.pareto import Volume

MOST_ON_FRONT = 100  # each is confirmed on fresh replications, and a reader must choose among them

_FIRST_STAGE = 500  # trials: a dozen generations of enough designs to learn from
_GENERATIONS = 12  # of a stage, or more where they would be too large to screen
_LEAST_GENERATION, _MOST_GENERATION = 16, 400
_DESIGNS_A_REPLICATION = 200  # the two grow alike, each with the root of the spending
_SELECTION = 0.15  # of the spending, to choose the front on more replications
_CONVERGED = 0.002  # of the hypervolume: a smaller gain from doubling the spending ends the search


class FrontSearch(AlignedSearch):
    """Each stage doubles the spending, and gives every design that competes more replications."""

    def __init__(self, model: Model, settings: Settings) -> None:
        super().__init__(model, settings)
        self._breeder, self._board = Breeder(self._problem), Scoreboard(self._problem, self.rows)
        self._unit = settings.least_trial(model.random)
        self._rivals: list[int] = []
        self._chosen: list[int] = []
        self._ending: Ending = "budget"
        self._bred = self._stage_end = 0
        self._has_begun = False

    @property
    def leader(self) -> None:
        return None

    @property
    def planned(self) -> int:
        return max(self.budget or self._stage_end, self.spent)

    def extend(self, budget: int) -> None:
        super().extend(budget)
        if budget > self.spent:
            self._script = None

    def script(self) -> Script[None]:
        if not self._has_begun:
            self._has_begun = True
            self._problem.explore()
            if self.settings.closing:  # the confirmation chooses among the inherited designs
                self._ending = self.settings.closing
                return
        share = 1 - _SELECTION if self._problem.noisy else 1.0
        ending: Ending | None = None
        while ending is None:
            most = int(share * (self.budget or min(self.spent + self._affordable(), HUGE)))
            size = max(self.spent, _FIRST_STAGE * self._unit)
            is_last, former = most < self.spent + 2 * size, self._front().designs
            # However slow the model is, it gets one generation.
            fewest = self.settings.least_population if self.budget else _LEAST_GENERATION
            least = fewest * self._unit
            ending = yield from self._stage(max(most, least) if is_last else self.spent + size)
            if not (ending or self.budget or self.settings.timed or self._has_gained(former)):
                ending = "converged"
            if is_last and not ending:
                ending = "budget" if self.budget else "work"
        self._ending = ending
        if self._problem.noisy:
            yield from self._select(self._selection_size(share))

    def _stage(self, end: int) -> Script[Ending | None]:
        """Runs until `end` replications are spent. Returns why the search is over, if it is."""
        problem, settings, board = self._problem, self.settings, self._board
        self._stage_end, each = end, max(self._replications(end), board.count)
        room = max(end - self.spent, 0) // each
        if not settings.max_iter and (designs := problem.space.enumerate(room)) is not None:
            self._rivals = problem.admit_all(designs)
            board.raise_count(each)
            yield dict.fromkeys(self._rivals, each), "search"
            return "enumerated"
        if room // 3 >= min(len(self._front().numbers), MOST_ON_FRONT):
            self._rivals = board.shortlist(self._rivals, min(2 * MOST_ON_FRONT, max(room // 3, 1)))
            board.raise_count(each)
            yield dict.fromkeys(self._rivals, each), "search"
        size = min(max(room // _GENERATIONS, _LEAST_GENERATION), _MOST_GENERATION)
        while (room := (end - self.spent) // board.count) > 0:
            wanted = (settings.pop_size or size) + (0 if self._bred else len(problem.inherited))
            if not (brood := self._brood(min(wanted, room))):
                return "converged"
            self._rivals += brood
            yield dict.fromkeys(brood, board.count), "search"
            self._bred += 1
            if problem.stopping:
                return "time"
            if settings.max_iter and self._bred >= settings.max_iter:
                return "generations"
        return None

    def _replications(self, spending: int) -> int:
        if self.settings.replications or not self._problem.noisy:
            return self._unit
        trials = math.sqrt(spending / self._unit / _DESIGNS_A_REPLICATION)
        return self._unit * max(round(trials), 1)

    def _brood(self, size: int) -> list[int]:
        if len(self._rivals) > 2 * _MOST_GENERATION:
            self._rivals = self._board.shortlist(self._rivals, _MOST_GENERATION)
        scores = self._board.scores(self._rivals)
        if not len(scores.numbers):
            return self._breeder.founders(size)
        count = min(max(len(scores.front().numbers), _LEAST_GENERATION), MOST_ON_FRONT)
        parents = scores.leading(self.settings.best_sel or count)
        return self._breeder.generation(scores, parents, size)

    def _selection_size(self, share: float) -> int:
        if self._ending == "enumerated":  # then this is nearly all of the search
            usual = min(4 * _FIRST_STAGE * self._unit + self.spent, self._affordable())
            return int(self.budget - self.spent if self.budget else usual)
        size = int(self.spent / share) - self.spent
        return min(size, self.budget - self.spent) if self.budget else size

    def _select(self, size: int) -> Script[None]:
        """Gives more replications to ever fewer designs, in multiples of the front's own number."""
        board, self._stage_end = self._board, self.spent + size
        depths = [len(self._rivals), 8, 4, 2] if self._ending == "enumerated" else [2]
        for turn, depth in enumerate(depths):
            allowed = (self._stage_end - self.spent) // (len(depths) - turn)
            front = min(len(self._front().numbers), MOST_ON_FRONT)
            # Less than twice the replications would hardly change the order.
            width = min(depth * max(front, _LEAST_GENERATION), allowed // max(board.count, 1))
            if width >= max(front, 1) and (rivals := board.shortlist(self._rivals, width)):
                self._rivals = rivals
                board.raise_count(board.count + allowed // len(rivals))
                yield dict.fromkeys(rivals, board.count), "selection"

    def _front(self, margin: float = 0) -> Scores:
        return self._board.scores(self._rivals, margin).front()

    def _has_gained(self, former: list[int]) -> bool:
        """Both fronts are judged on this stage's replications."""
        scores = self._board.scores(self._rivals)
        now, before = scores.front(), scores.take(np.flatnonzero(np.isin(scores.numbers, former)))
        if not len(now.numbers):
            return self.spent <= 4 * _FIRST_STAGE * self._unit
        volume = Volume(now.costs)
        return volume.of(before.front().costs) < (1 - _CONVERGED) * volume.of(now.costs)

    def _conclude(self) -> SearchResult:
        """Behind each design that may break a requirement stands one that surely does not."""
        fronts = [self._front(margin).leading(MOST_ON_FRONT).designs for margin in (0, -SURE)]
        numbers = fronts[0] + fronts[1] or self._board.scores(self._rivals).leading(1).designs
        numbers += self._problem.untried()
        candidates = [Candidate(number, self.design(number)) for number in dict.fromkeys(numbers)]
        return replace(super()._conclude(), candidates=tuple(candidates), ending=self._ending)
