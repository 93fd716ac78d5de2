"""Optimize mode with several answers: one for each scenario, a front, or a front for each."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import astuple

import pyarrow as pa

from clismo.model import Design
from clismo_cluster import Node, repeat
from clismo_exp.plans.checking import new_search
from clismo_exp.plans.confirming import Confirmation
from clismo_exp.plans.confirming_front import FrontConfirmation
from clismo_exp.plans.generations import Generations
from clismo_exp.plans.plan import DesignRow
from clismo_exp.plans.replicator import Replicator
from clismo_exp.plans.search_plan import SearchPlan
from clismo_exp.results.findings import Findings
from clismo_exp.search import Generation, SearchResult
from clismo_exp.search.several import SeveralSearches
from clismo_exp.store.manifest import Manifest
from clismo_exp.study import values_of
from clismo_exp.wording import assignments, counted, listed

_ENDINGS = ("work", "time", "budget", "generations", "converged", "enumerated")  # least done first


class SideBySide(SearchPlan):
    """The searches' rounds are siblings in one tree. Their answers are confirmed in turn."""

    def __init__(self, work: Replicator, manifest: Manifest, elapsed: Callable[[], float]) -> None:
        super().__init__(work, manifest, elapsed)
        scenarios = range(self.study.grid.size)
        self._searches = SeveralSearches(
            [new_search(self.study, each, manifest) for each in scenarios]
        )
        kind = Confirmation if self.study.model.goal else FrontConfirmation
        self._answers = [kind(work, self.sampler, written=each) for each in scenarios]
        self._outcomes: list[SearchResult] = []
        self._causes: dict[int, str] = {}

    @property
    def planned(self) -> int:
        fresh = sum(max(2, len(answer.samples)) for answer in self._answers)
        return self._searches.planned + fresh * self.study.replications + self.sampler.asked

    @property
    def design_fields(self) -> list[pa.Field]:
        scenario = [pa.field("scenario", pa.int64())] if self.study.options.varies else []
        return [*scenario, *super().design_fields]

    def design(self, number: int) -> Design:
        return self._searches.design(number)

    def design_rows(self) -> Iterator[DesignRow]:
        names = [self.study.given(each)[0] for each in range(self.study.grid.size)]
        for design, (scenario, own) in enumerate(self._searches.origins):
            feasible = self._searches.searches[scenario].feasible(own)
            if self._outcomes and design in self._answers[scenario].samples:
                feasible = design not in self._causes
            name, values = names[scenario], values_of(self.design(design), self.manifest.varied)
            if self.study.options.varies:
                values = (scenario, *values)
            elif design == 0:
                name = "as written"
            yield DesignRow(name, values, feasible, self._causes.get(design))

    def conclude(self, findings: Findings) -> None:
        manifest, outcomes = self.manifest, self._outcomes
        self._causes = findings.causes | self.work.failures_by_cause()
        manifest.best_designs = [design for answer in self._answers for design in answer.winners]
        for answer in self._answers:
            self._causes |= answer.causes
        for design in manifest.best_designs:
            self._causes.pop(design, None)
        manifest.infeasible = dict(sum((Counter(each.infeasible) for each in outcomes), Counter()))
        manifest.ended_by = min((each.ending for each in outcomes), key=_ENDINGS.index)
        proofs = (each.guarantee for each in outcomes if each.guarantee)
        manifest.guarantees = [each for each in proofs if each["design"] in manifest.best_designs]
        unanswered = [at for at, answer in enumerate(self._answers) if not answer.winners]
        if not manifest.best_designs:
            tried = counted(sum(each.designs for each in outcomes), "design")
            manifest.error = f"No design is feasible among the {tried} tried."
        elif unanswered:
            which = listed([self._label(each) for each in unanswered])
            manifest.warnings.append(f"no design is feasible for {which}.")

    def _label(self, scenario: int) -> str:
        name, values = self.study.given(scenario)
        return f"scenario {scenario} ({name or assignments(values)})"

    def _phases(self) -> Iterator[Node]:
        generations = Generations(self.work, self._searches, self._note)
        for search in self._searches.searches:
            self._weigh(search, search.design(0))
        for budget in [None, *self.manifest.later_budgets]:
            if budget is not None:
                self._outcomes = []
                self._searches.extend(budget)
            yield repeat(generations.waves(), label="search")
            self._outcomes = self._searches.outcomes()
            pairs = list(zip(self._answers, self._outcomes, strict=True))
            # The first look is nearly all of the work, so all take it at once.
            new = [s for answer, found in pairs for s in answer.enrol(answer.first_tried(found))]
            if new:
                yield self.sampler.track(new, len(new), "fresh replications")
            yield from (answer.track(found) for answer, found in pairs)

    def _note(self, record: Generation) -> None:
        self.generations.append(astuple(record))
        if record.best_design is not None:
            search = self._searches.searches[self._searches.origins[record.best_design][0]]
            if record.phase == "search" and search.phase == "selection":
                self._weigh(search, self.design(record.best_design))
        if self._out_of_time(record.generation):
            self._searches.wrap_up()
