"""The search: generations, then a final selection, one round of ask and tell at a time."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from clismo.model import Design, Model
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause
from clismo_exp.search.archive import Archive
from clismo_exp.search.breeding import Breeder
from clismo_exp.search.fallbacks import towards
from clismo_exp.search.genes import Genome, Space
from clismo_exp.search.population import Population
from clismo_exp.search.records import Candidate, Generation, Phase, SearchResult, Trial
from clismo_exp.search.recovery import recover
from clismo_exp.search.screening import Screening
from clismo_exp.search.selection import Selection
from clismo_exp.search.settings import SELECTION_SHARE, Settings, schedule
from clismo_exp.search.standings import ASSURED, Standing, best_exact, finalists

FIRST_REPLICATION = 1_000_000_000  # those below are left to whoever confirms the answer
_PATIENCE = 5  # generations in a row without a new design, after which none is expected
_PRIOR_WEIGHT = 3  # the surrogate's opinion counts as this many generations of a design's own


class Search:
    """Its course depends only on the model, the settings and what it is told."""

    def __init__(self, model: Model, settings: Settings) -> None:
        if model.goal is None:
            raise ValueError("a search needs a minimize() or a maximize() function")
        self.settings = settings
        self.spent = 0
        self.phase: Phase = "search"
        self._noisy = model.random
        self._requirements = len(model.requirements)
        self._cutoff: int | None = None  # the budget, once the search is told to wrap up
        self._blas = ThreadpoolController()
        rng = np.random.default_rng(settings.seed)
        self._space = Space(model, rng.random)
        self._archive = Archive(model)
        self._screening = Screening(model, self._space, self._archive)
        self._measures = 1 + len(self._archive.requirements)
        self._schedule = schedule(settings, self._noisy, constrained=self._measures > 1)
        self._population = Population(self._space, self._measures, self._schedule, self._noisy)
        self._breeder = Breeder(
            rng, self._space, self._screening, self._population, self._schedule, settings.mut_prob
        )
        self._genomes: dict[int, Genome] = {}
        if written := recover(self._space, self._archive.designs[0]):
            self._genomes[0] = written
        self._generation = 0
        self._batch = range(FIRST_REPLICATION, FIRST_REPLICATION)
        self._trials: list[Trial] | None = None
        self._brood: dict[int, Genome] = {}
        self._selection: Selection | None = None
        self._exact: list[Standing] = []
        self._enumerated = False
        self._wrapping_up = False

    @property
    def designs(self) -> list[Design]:
        """By number: the model as written, then the others in the order of their first trials."""
        return self._archive.designs

    def design(self, number: int) -> Design:
        return self._archive.designs[number]

    def feasible(self, number: int) -> bool | None:
        """As the means of the search's replications have it; None if it was never tried."""
        return self._archive.feasible(number)

    def ask(self) -> list[Trial]:
        """The next round's trials, the same until they are told; none when the search is over."""
        if self._trials is None:
            # Sums that BLAS splits between threads would depend on their number.
            with self._blas.limit(limits=1, user_api="blas"):
                numbers, count = self._next_round()
            self._batch = range(self._batch.stop, self._batch.stop + count)
            self._trials = [Trial(n, self.design(n), self._batch) for n in numbers if count]
        return self._trials

    def tell(self, results: Sequence[Floats | Cause]) -> Generation:
        """Takes each trial's rows, or the cause of its failure, in the order of the trials."""
        if not self._trials or len(results) != len(self._trials):
            raise ValueError(f"{len(self._trials or ())} trials were asked, not {len(results)}")
        asked = [trial.number for trial in self._trials]
        usable, measures = self._archive.record(asked, len(self._batch), results)
        numbers = [asked[at] for at in usable]
        means = measures.mean(axis=1)
        self.spent += len(asked) * len(self._batch)
        if self._selection is not None:
            self._selection.tell(usable, measures)
        elif not self._noisy:
            self._exact = best_exact(self._exact, numbers, means)
        if self._brood:
            with self._blas.limit(limits=1, user_api="blas"):
                self._learn(numbers, means)
        summary = self._summary(asked, means[:, 0] * self._archive.sign)
        self._generation += 1
        self._trials, self._brood = None, {}
        return summary

    def wrap_up(self) -> None:
        """Ends the generations. The final selection follows, in proportion to what was spent."""
        self._wrapping_up = True

    def outcome(self) -> SearchResult:
        archive = self._archive
        ranked = finalists(self._standings(), archive, self._noisy)
        candidates = self._candidates()
        allowed = 0 in self._genomes or archive.was_run(self.design(0))
        return SearchResult(
            ranked,
            archive.infeasible(),
            archive.tried(),
            self.spent,
            self._enumerated,
            candidates,
            self.design(0),
            allowed,
        )

    def _candidates(self) -> tuple[Candidate, ...]:
        archive = self._archive
        found: dict[int, Candidate] = {}
        everything = frozenset(range(self._requirements))
        for standing in sorted(self._standings(), key=lambda standing: not standing.feasible):
            doubtful = np.compress(
                standing.estimate[1:] < ASSURED * standing.errors, archive.simulated
            )
            if not found or not len(doubtful) or (standing.feasible and self._enumerated):
                assured = everything - set(doubtful.tolist())
                found[standing.number] = Candidate(
                    standing.number, self.design(standing.number), assured, len(standing.costs)
                )
        leader, safest = next(iter(found), None), archive.safest(list(self._genomes))
        if self._noisy and leader in self._genomes and safest is not None:
            safer: dict[int, Genome] = {}
            steps = towards(self._space, self._genomes[leader], self._genomes[safest])
            self._screening.fill(safer, len(steps), steps, found)
            found |= {number: Candidate(number, self.design(number)) for number in safer}
        return tuple(found.values())

    def _next_round(self) -> tuple[list[int], int]:
        if self._wrapping_up and self.spent and self._cutoff is None:
            self._cutoff = min(self.settings.budget, int(self.spent / (1 - SELECTION_SHARE)))
        if self._generation == 0 and (everything := self._enumerate()) is not None:
            return everything
        if self.phase == "search" and not self._enumerated and (bred := self._breed()):
            return bred
        self.phase = "selection"
        if not self._noisy:
            return [], 0
        if self._selection is None:
            self._selection = self._shortlist()
        return self._selection.next_round(
            (self._cutoff or self.settings.budget) - self.spent, self.spent
        )

    def _enumerate(self) -> tuple[list[int], int] | None:
        designs = self._space.enumerate(self._schedule.enumerable)
        if designs is None:
            return None
        self._enumerated = True
        numbers = self._screening.admit_all(designs)
        if not self._noisy:
            return numbers, 1
        self._selection = Selection(numbers, np.zeros((len(numbers), self._measures)), 0)
        _, count = self._selection.next_round(self.settings.budget, 0)
        return numbers, self.settings.replications or count

    def _breed(self) -> tuple[list[int], int] | None:
        plan = self._schedule
        over = self._wrapping_up or self._generation >= plan.generations
        if self._generation and (over or not plan.affords_another(self.spent)):
            return None
        for _ in range(_PATIENCE if self._population.numbers else 1):
            self._brood = self._breeder.next_generation(self.spent / plan.budget)
            known = set(self._population.numbers)
            new = [number for number in self._brood if number not in known]
            if new:
                numbers = list(self._brood) if self._noisy else new
                return numbers, plan.replications_for(self._generation, self.spent)
        self._brood = {}
        return None

    def _learn(self, numbers: list[int], means: Floats) -> None:
        population, brood = self._population, self._brood
        self._genomes |= brood
        failed = [number for number in brood if self._archive.failed(number)]
        self._screening.failed.extend(brood[number] for number in failed)
        if not self._noisy:  # elites stay in view without being run again
            numbers = [number for number in brood if not self._archive.failed(number)]
            means = self._archive.means(numbers)
        survivors = {number: brood[number] for number in numbers}
        population.observe(self._generation, survivors, means, len(self._batch))
        if failed:
            population.forget(failed)
        population.rank()

    def _shortlist(self) -> Selection:
        numbers, priors = self._population.shortlist()
        return Selection(numbers, priors, _PRIOR_WEIGHT * len(self._batch))

    def _standings(self) -> list[Standing]:
        if not self._noisy:
            return self._exact
        entries = (self._selection or self._shortlist()).standings()
        return [standing for standing in entries if not self._archive.failed(standing.number)]

    def _summary(self, asked: list[int], objectives: Floats) -> Generation:
        leaders = [standing.number for standing in self._standings()[:1] if standing.feasible]
        return Generation(
            generation=self._generation,
            phase=self.phase,
            designs=len(asked),
            infeasible=sum(not self.feasible(number) for number in asked),
            best_design=leaders[0] if leaders else None,
            best_score=self._archive.objective(leaders[0]) if leaders else None,
            mean=float(objectives.mean()) if len(objectives) else None,
            spread=float(objectives.std(ddof=1)) if len(objectives) > 1 else None,
            spent=self.spent,
        )
