"""The search from outside: one round of ask and tell at a time."""

import math
from collections import deque
from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np
from threadpoolctl import ThreadpoolController

from clismo.model import Design, Model
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause
from clismo_exp.options import MAX_REPLICATIONS
from clismo_exp.search.fallbacks import candidates
from clismo_exp.search.problem import Problem
from clismo_exp.search.records import Generation, Phase, SearchResult, Trial
from clismo_exp.search.rounds import Queue, Results, Round
from clismo_exp.search.settings import Settings
from clismo_exp.search.stages import Stages
from clismo_exp.search.standings import finalists

FIRST_REPLICATION = MAX_REPLICATIONS  # those below are left to whoever confirms the answer
MOST_WORK = 1_200_000_000  # events, without a budget: about a minute of one core
# What building, sending and storing cost, in events of the same duration.
_A_REPLICATION, _A_TRIAL, _A_GENE = 100, 5000, 200


class Search:
    """Its course depends only on the model, the settings and what it is told.

    `events` is the size of a replication, which bounds the work of a search without a budget.
    """

    def __init__(self, model: Model, settings: Settings) -> None:
        if not model.objectives:
            raise ValueError("a search needs a minimize() or a maximize() function")
        settings.check_budget(model.random)
        self.settings = settings
        self.events = 0.0
        self._problem = Problem(model, settings)
        self._archive = self._problem.archive
        self._stages = Stages(self._problem, self._affordable)
        self._blas = ThreadpoolController()
        self._queue: Queue | None = None
        self._asked: deque[tuple[Round, list[Trial]]] = deque()
        self._next_replication = FIRST_REPLICATION
        self._generation = self._trials = 0
        self._result: SearchResult | None = None

    @property
    def designs(self) -> list[Design]:
        """By number: the model as written, then the others in the order of their first trials."""
        return self._archive.designs

    @property
    def spent(self) -> int:
        return self._archive.spent

    @property
    def budget(self) -> int | None:
        """None if it runs until it has converged."""
        return self._stages.budget

    @property
    def planned(self) -> int:
        """The replications that it expects to spend, as far as it knows."""
        return max(self._stages.budget or self._stages.planned, self.spent)

    @property
    def limits_work(self) -> bool:
        """Whether `events` matters: nothing else would end a search that does not converge."""
        return not (self.budget or self.settings.timed)

    @property
    def phase(self) -> Phase:
        """That of the round which `ask` gives."""
        if self._asked:
            return self._asked[0][0].phase
        return "selection" if self._queue else "search"

    @property
    def leader(self) -> int | None:
        """The design that looks best so far; None while none looks feasible."""
        archive, stages = self._archive, self._stages
        if self.phase == "selection" and stages.standings:
            return stages.standings[0].number if stages.standings[0].feasible else None
        numbers = [island.leader for island in stages.competition.islands]
        leaders = [n for n in numbers if n is not None and archive.feasible(n)]
        return min(leaders, key=lambda n: archive.sign * archive.objective(n), default=None)

    def design(self, number: int) -> Design:
        return self._archive.designs[number]

    def feasible(self, number: int) -> bool | None:
        """As the means of the search's replications have it; None if it was never tried."""
        return self._archive.feasible(number)

    def ask(self) -> list[Trial]:
        """The next round's trials, the same until they are told; none when the search is over."""
        return next(iter(self.ask_all()), [])

    def ask_all(self) -> list[list[Trial]]:
        """The next round of each island. They may run at once, but are told in this order."""
        if self._queue is None:
            with self._one_thread():
                self._queue = Queue(self._stages.run())
            self._number_rounds(self._queue)
        return [trials for _, trials in self._asked]

    def tell(self, results: Sequence[Floats | Cause]) -> Generation:
        """Takes each trial's rows, or the cause of its failure, in the order of the trials."""
        asked, trials = self._asked[0] if self._asked else (None, [])
        if asked is None or self._queue is None or len(results) != len(trials):
            raise ValueError(f"{len(trials)} trials were asked, not {len(results)}")
        measures = self._archive.record(asked.counts, results)
        infeasible = sum(not self.feasible(number) for number in asked.counts)
        self._asked.popleft()
        self._trials += len(trials)
        with self._one_thread():
            self._queue.answer(measures)
        self._number_rounds(self._queue)
        self._generation += 1
        return self._summary(asked, measures, infeasible)

    def wrap_up(self) -> None:
        """Ends the generations. The final selection follows, in proportion to what was spent."""
        self._problem.stopping = True

    def extend(self, budget: int) -> None:
        """Carries a search that is over on, until it has spent `budget` replications in all."""
        if self.ask():
            raise ValueError("only a search that is over can be extended")
        if budget > self.spent:
            self._stages.budget, self._problem.stopping = budget, False
            self._queue = self._result = None

    def outcome(self) -> SearchResult:
        if self.ask():
            raise ValueError("the search is not over: tell its trials, or wrap it up")
        if self._result is None:
            with self._one_thread():
                self._result = self._conclude()
        return self._result

    def _conclude(self) -> SearchResult:
        problem, archive, stages = self._problem, self._archive, self._stages
        return SearchResult(
            finalists=finalists(stages.standings, archive, problem.noisy),
            candidates=candidates(problem, stages.standings),
            written=self.design(0),
            written_allowed=problem.written is not None or 0 in archive.asked,
            infeasible=archive.infeasible(),
            designs=archive.tried(),
            spent=self.spent,
            ending=stages.ending,
            neighbours=stages.neighbours,
        )

    def _one_thread(self) -> AbstractContextManager[object]:
        """Sums that BLAS splits between threads would depend on their number."""
        limit: AbstractContextManager[object] = self._blas.limit(limits=1, user_api="blas")
        return limit

    def _number_rounds(self, queue: Queue) -> None:
        """Gives each new round replications that no other has had."""
        for asked in queue.rounds[len(self._asked) :]:
            first = self._next_replication
            self._next_replication += max(asked.counts.values())
            trials = [
                Trial(number, self.design(number), range(first, first + count), asked.island)
                for number, count in asked.counts.items()
            ]
            self._asked.append((asked, trials))

    def _affordable(self) -> float:
        """The replications that the limit on work still allows, if they cost as those so far."""
        if not self.limits_work:
            return math.inf
        trial = _A_TRIAL + _A_GENE * len(self._problem.space.unordered)
        share = self._trials / self.spent if self.spent else 1
        return MOST_WORK / (self.events + _A_REPLICATION + share * trial) - self.spent

    def _summary(self, asked: Round, measures: Results, infeasible: int) -> Generation:
        objectives = self._archive.sign * np.array(
            [rows[:, 0].mean() for rows in measures.values()]
        )
        leader = self.leader
        return Generation(
            generation=self._generation - 1,
            phase=asked.phase,
            designs=len(asked.counts),
            infeasible=infeasible,
            best_design=leader,
            best_score=None if leader is None else self._archive.objective(leader),
            mean=float(objectives.mean()) if len(objectives) else None,
            spread=float(objectives.std(ddof=1)) if len(objectives) > 1 else None,
            spent=self.spent,
        )
