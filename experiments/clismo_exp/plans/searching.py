"""Optimize mode: the search, and then its winner on replications that the search never saw."""

from collections.abc import Callable, Iterator
from dataclasses import astuple

import numpy as np

from clismo.ir.faults import RunError
from clismo.model import Design
from clismo_cluster import Node, Track, repeat, sequence, wait
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause, cause_of
from clismo_exp.errors import StudyFailed
from clismo_exp.plans.checking import new_search
from clismo_exp.plans.confirming import Confirmation
from clismo_exp.plans.plan import DesignRow, Plan
from clismo_exp.plans.replicator import Replicator, go_on
from clismo_exp.results.findings import Findings
from clismo_exp.search import SearchResult, Trial
from clismo_exp.store.layout import ReplicationRequest
from clismo_exp.store.manifest import Manifest
from clismo_exp.study import describe, values_of
from clismo_exp.wording import counted, number


class Searching(Plan):
    """sequence: a repeat of generations, whose tail is the final selection; then the answer."""

    def __init__(self, work: Replicator, manifest: Manifest, elapsed: Callable[[], float]) -> None:
        super().__init__(work, manifest, elapsed)
        self._search = new_search(self.study)
        self._outcome: SearchResult | None = None
        self._answer = Confirmation(work, self.sampler)
        self._causes: dict[int, str] = {}

    def root(self) -> Node:
        return sequence(self._phases(), label="study")

    @property
    def planned(self) -> int:
        spent = self._outcome.spent if self._outcome else self._search.settings.budget
        return (
            spent + max(2, len(self._answer.samples)) * self.study.replications + self.sampler.asked
        )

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
        manifest.finalists = [each.number for each in outcome.finalists]
        if winner is None:
            tried = counted(outcome.designs, "design")
            manifest.error = f"No design is feasible among the {tried} tried."
        else:
            self._causes.pop(winner, None)
            if winner not in manifest.finalists:
                manifest.finalists.insert(0, winner)
            elif winner == manifest.finalists[0]:
                tied = [each.number for each in outcome.finalists if each.tied]
                manifest.ties = [design for design in tied if design not in self._causes]
            manifest.written_is_better = 0 not in self._causes and answer.is_better(0, winner)
        if self._wasted_time_budget():
            manifest.warnings.append(
                f"the search spent its default budget of {self._search.settings.budget:,} "
                "replications before its time was up; give a larger --budget to use the time."
            )
        for leader in outcome.finalists[:1]:
            if leader.feasible and leader.number in self._causes:
                manifest.warnings.append(
                    f"design {leader.number} led the search, but on fresh replications it fails: "
                    f"{self._causes[leader.number]}."
                )

    def _wasted_time_budget(self) -> bool:
        options, model = self.study.options, self.study.model
        chosen = options.budget or model.program.attributes[f"{model.name}.budget"].declared
        exhaustive = self._outcome and self._outcome.enumerated
        in_time = options.time_budget and self.manifest.out_of_time_after is None
        return bool(in_time and not chosen and not exhaustive)

    def _phases(self) -> Iterator[Node]:
        selection = repeat(self._rounds("selection"), label="final selection")
        yield repeat(self._rounds("search"), label="search", tail=lambda _: selection)
        self._outcome = self._search.outcome()
        yield self._answer.track(self._outcome)

    def _rounds(self, phase: str) -> Iterator[Node]:
        while (trials := self._ask()) and self._search.phase == phase:
            generation = len(self.generations)
            told: list[tuple[ReplicationRequest, list[Floats]]] = []
            tracks = (self._trial(trial, generation, len(trials), told) for trial in trials)
            yield wait(tracks, label=f"generation {generation}", tail=go_on)
            record = self._search.tell([_result(*each) for each in told])
            self.generations.append(astuple(record))
            if record.best_design is not None:
                self.leader = f"{number(record.best_score)} (design {record.best_design})"
            if phase == "search" and self._out_of_time(generation):
                self._search.wrap_up()

    def _ask(self) -> list[Trial]:
        try:
            return self._search.ask()
        except RunError as error:
            text = describe(self.study.model.source, error)
            raise StudyFailed(f"{text}\n  while the search was drawing a design") from None

    def _trial(
        self,
        trial: Trial,
        generation: int,
        among: int,
        told: list[tuple[ReplicationRequest, list[Floats]]],
    ) -> Track:
        blocks: list[Floats] = []
        values = values_of(trial.design, self.manifest.varied)
        request = ReplicationRequest(
            trial.number, values, trial.replications, generation, blocks.append
        )
        told.append((request, blocks))
        return self.work.track(self.work.searched, request, trial.design.chosen, among)

    def _out_of_time(self, generation: int) -> bool:
        """The clock is the one thing that a replay cannot ask again, so its answer is stored."""
        manifest, allowed = self.manifest, self.study.options.time_budget
        undecided = manifest.out_of_time_after is None and not self.work.searched.replaying
        if allowed and undecided and self.elapsed() >= allowed:
            manifest.out_of_time_after = generation
            manifest.write(self.work.folder)
        return manifest.out_of_time_after == generation


def _result(request: ReplicationRequest, blocks: list[Floats]) -> Floats | Cause:
    cause = cause_of(request.failure) if request.failure else None
    return cause or np.concatenate(blocks)
