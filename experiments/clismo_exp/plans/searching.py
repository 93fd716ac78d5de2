"""Optimize mode: the search, and then its winner on replications that the search never saw."""

from collections.abc import Callable, Iterator
from dataclasses import astuple

from clismo.model import Design
from clismo_cluster import Node, repeat
from clismo_exp.plans.checking import new_search
from clismo_exp.plans.confirming import Confirmation
from clismo_exp.plans.generations import Generations
from clismo_exp.plans.plan import DesignRow
from clismo_exp.plans.replicator import Replicator
from clismo_exp.plans.search_plan import SearchPlan
from clismo_exp.results.findings import Findings
from clismo_exp.search import Generation, SearchResult
from clismo_exp.store.manifest import Manifest
from clismo_exp.study import values_of
from clismo_exp.wording import counted, number


class Searching(SearchPlan):
    def __init__(self, work: Replicator, manifest: Manifest, elapsed: Callable[[], float]) -> None:
        super().__init__(work, manifest, elapsed)
        self._search = new_search(self.study, 0, manifest)
        self._outcome: SearchResult | None = None
        self._answer = Confirmation(work, self.sampler)
        self._causes: dict[int, str] = {}

    @property
    def planned(self) -> int:
        searched = self._outcome.spent if self._outcome else self._search.planned
        fresh = max(2, len(self._answer.samples)) * self.study.replications + self.sampler.asked
        return searched + fresh

    def design(self, number: int) -> Design:
        return self._search.design(number)

    def design_rows(self) -> Iterator[DesignRow]:
        for design, each in enumerate(self._search.designs):
            feasible = self._search.feasible(design)
            if self._outcome and design in self._answer.samples:
                feasible = design not in self._causes
            name = "as written" if design == 0 else None
            values = values_of(each, self.manifest.varied)
            yield DesignRow(name, values, feasible, self._causes.get(design))

    def conclude(self, findings: Findings) -> None:
        assert self._outcome is not None
        manifest, outcome, answer = self.manifest, self._outcome, self._answer
        self._causes = findings.causes | self.work.failures_by_cause() | answer.causes
        manifest.best = winner = answer.winner
        manifest.infeasible = dict(outcome.infeasible)
        manifest.ended_by, manifest.ties, manifest.neighbours = outcome.ending, [], None
        manifest.written_is_better = False
        proof = outcome.guarantee
        manifest.guarantees = [proof] if proof and proof["design"] == winner else []
        manifest.finalists = [each.number for each in outcome.finalists]
        if winner is None:
            tried = counted(outcome.designs, "design")
            manifest.error = f"No design is feasible among the {tried} tried."
        else:
            self._causes.pop(winner, None)
            if winner not in manifest.finalists:
                manifest.finalists.insert(0, winner)
            elif winner == manifest.finalists[0]:
                manifest.neighbours = outcome.neighbours._asdict() if outcome.neighbours else None
                tied = [each.number for each in outcome.finalists if each.tied]
                manifest.ties = [design for design in tied if design not in self._causes]
            is_better = 0 not in self._causes and answer.is_better(0, winner)
            manifest.written_is_better = is_better and not (proof and outcome.written_allowed)
        leader = outcome.finalists[0] if outcome.finalists else None
        if leader and leader.feasible and leader.number in self._causes:
            manifest.warnings.append(
                f"design {leader.number} led the search, but on fresh replications it fails: "
                f"{self._causes[leader.number]}."
            )

    def _phases(self) -> Iterator[Node]:
        generations = Generations(self.work, self._search, self._note)
        self._weigh(self._search, self.design(0))
        for budget in [None, *self.manifest.later_budgets]:
            if budget is not None:
                self._outcome = None
                self._search.extend(budget)
            yield repeat(generations.waves(), label="search")
            self._outcome = self._search.outcome()
            yield self._answer.track(self._outcome)

    def _note(self, record: Generation) -> None:
        self.generations.append(astuple(record))
        if record.best_design is not None:
            self.leader = f"{number(record.best_score)} (design {record.best_design})"
            if record.phase == "search" and self._search.phase == "selection":
                self._weigh(self._search, self.design(record.best_design))
        if self._out_of_time(record.generation):
            self._search.wrap_up()
