"""The generations of an opening, and the designs that they put forward."""

import numpy as np

from clismo_exp.search.opening.breeding import Breeder
from clismo_exp.search.opening.population import Population
from clismo_exp.search.opening.schedule import Schedule
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.repair import Repair
from clismo_exp.search.rounds import Allowance, Course
from clismo_exp.search.standings import BELIEF, Shortlist

_PATIENCE = 5  # broods in a row without a new design, after which none is expected


class Opening:
    """`exhausted` says that it ended for want of new designs."""

    def __init__(
        self, problem: Problem, repair: Repair, plan: Schedule, founders: list[Individual]
    ) -> None:
        self.exhausted = False
        self.generation = 0
        self._problem, self._plan = problem, plan
        self._population = Population(problem, plan.population)
        self._breeder = Breeder(problem, repair, self._population, plan, founders)
        self._count = 1

    @property
    def leader(self) -> int | None:
        return next(iter(self._population.numbers), None)

    def run(self, allowance: Allowance) -> Course[None]:
        plan, start = self._plan, allowance.spent
        while self.generation < plan.generations:
            spent = allowance.spent - start
            left = min(plan.budget - spent, allowance.left)
            if self.generation and left < plan.population * allowance.least:
                return
            brood = self._brood(plan.progress(spent, allowance.least))
            if not brood:
                self.exhausted = True
                return
            wanted = plan.replications_for(self.generation, spent)
            self._count = allowance.count(min(wanted, left // len(brood)))
            results = yield from allowance.run(dict.fromkeys(brood, self._count))
            failed = [number for number in brood if self._problem.archive.failed(number)]
            self._breeder.failed.extend(self._problem.genomes[number] for number in failed)
            means = np.array([rows.mean(axis=0) for rows in results.values()])
            self._population.observe(self.generation, list(results), means, self._count)
            self._population.forget(failed)
            self._population.rank()
            self.generation += 1

    def shortlist(self) -> Shortlist:
        numbers, scores = self._population.shortlist()
        return Shortlist(numbers, scores, np.full(scores.shape, BELIEF * self._count))

    def _brood(self, progress: float) -> list[int]:
        known = set(self._population.numbers)
        for _ in range(_PATIENCE if known else 1):
            brood = self._breeder.next_generation(progress)
            if not known.issuperset(brood):
                return brood
        return []
