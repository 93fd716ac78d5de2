"""A search with `--guarantee`: of all its designs, or of its finalists and their neighbours."""

from dataclasses import replace
from functools import cached_property

from clismo.model import Model
from clismo_exp.guarantees import controls_in, cost_and_slacks, selection_among
from clismo_exp.options import LEAST_FOR_GUARANTEE, MOST_FOR_GUARANTEE
from clismo_exp.search.aligned import AlignedSearch, Script
from clismo_exp.search.neighbours import single_changes
from clismo_exp.search.records import Candidate, Finalist, SearchResult
from clismo_exp.search.settings import Settings
from clismo_exp.search.standings import FINALISTS
from clismo_exp.stats.good_selection import Proof, doubling_counts

MOST_ENUMERATED = 100_000  # designs, which take two million replications for a first look


class GuaranteedSearch(AlignedSearch):
    """What the guarantee takes comes on top of the budget."""

    def __init__(self, model: Model, settings: Settings, delta: float) -> None:
        super().__init__(model, settings)
        self._delta = delta
        first = max(LEAST_FOR_GUARANTEE, settings.replications or 0)
        self._counts = doubling_counts(first, MOST_FOR_GUARANTEE) if model.random else [1]
        self._proof: Proof | None = None
        self._ranking: list[int] = []
        self._planned = 0

    @property
    def evolves_first(self) -> bool:
        return self._everything is None

    @property
    def planned(self) -> int:
        return max(self._planned, self.spent) if self._script else super().planned

    @property
    def leader(self) -> int | None:
        if self._ranking:
            return self._ranking[0]
        return None if self._script else super().leader

    def extend(self, budget: int) -> None:
        if self.evolves_first and budget > self.spent:
            super().extend(budget)
            # The last guarantee's replications have had a say in who takes part in the next.
            self._script, self.rows, self._ranking = None, {}, []
            self._first += self._counts[-1]

    def script(self) -> Script[None]:
        model = self._problem.model
        numbers = self._neighbourhood() if self._everything is None else self._everything
        selection = selection_among(len(numbers), model, self._delta, self._counts)
        while wanted := selection.ask():
            self._planned = self.spent + sum(map(len, wanted.values()))
            yield {numbers[place]: more.stop for place, more in wanted.items()}, "selection"
            for place in wanted:
                rows = self.rows.get(numbers[place])
                if rows is None:
                    selection.drop(place)
                else:
                    selection.tell(place, cost_and_slacks(model, rows), controls_in(model, rows))
            self._ranking = [numbers[place] for place in selection.ranking(FINALISTS)]
        proof = selection.proof()
        self._proof = proof and proof._replace(design=numbers[proof.design])

    @cached_property
    def _everything(self) -> list[int] | None:
        """All the designs, if they are few enough and a first look at them fits the budget."""
        problem, most = self._problem, MOST_ENUMERATED
        if self.settings.budget is not None:
            most = min(most, self.settings.budget // self._counts[0])
        designs = problem.space.enumerate(most)
        return None if designs is None else problem.admit_all(designs)

    def _neighbourhood(self) -> list[int]:
        problem, found = self._problem, super()._conclude()
        numbers: list[int | None] = [each.number for each in found.candidates]
        if found.written_allowed and (problem.written is None or problem.written.sound):
            numbers.append(0)
        for number in [each.number for each in found.finalists] or problem.untried()[:FINALISTS]:
            numbers.append(number)
            if number in problem.genomes:
                changes = single_changes(problem, problem.individual(number))
                numbers += [problem.admit(problem.build(each)) for each in changes]
        return [n for n in dict.fromkeys(numbers) if n is not None and not self._archive.failed(n)]

    def _conclude(self) -> SearchResult:
        found = super()._conclude()
        if not self.evolves_first:
            found = replace(found, ending="enumerated")
        if self._proof is None:
            return found
        assured = frozenset(range(len(self._problem.model.requirements)))
        candidates = [
            Candidate(n, self.design(n), frozenset(), self.count(n)) for n in self._ranking
        ]
        if self._proof.surely_feasible:
            candidates[0] = candidates[0]._replace(assured=assured)
        scope = "neighbourhood" if self.evolves_first else "space"
        return replace(
            found,
            finalists=tuple(map(self._finalist, self._ranking)),
            candidates=tuple(candidates),
            neighbours=None,
            guarantee={**self._proof._asdict(), "scope": scope},
        )

    def _finalist(self, number: int) -> Finalist:
        """Ties are left to the guarantee, which says more."""
        own, best = self.rows[number][:, 0], self.rows[self._ranking[0]][:, 0]
        difference = float((own - best[: len(own)]).mean())
        return Finalist(
            number=number,
            design=self.design(number),
            replications=len(own),
            score=float(own.mean()),
            difference=difference,
            half_width=float("nan"),
            feasible=True,
            tied=False,
        )
