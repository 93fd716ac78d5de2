"""Optimize mode: the search, and then its winner on replications that the search never saw."""

import math
from collections.abc import Callable, Iterator
from dataclasses import astuple

import numpy as np

from clismo.ir.faults import RunError
from clismo.model import Design
from clismo_cluster import Echo, Node, State, Track, or_sequence, repeat, sequence, wait
from clismo_exp.errors import StudyFailed
from clismo_exp.plans.plan import Entry, Plan
from clismo_exp.plans.precision import Tally
from clismo_exp.plans.replicator import Replicator, go_on
from clismo_exp.plans.sampling import Sample
from clismo_exp.results.findings import Findings
from clismo_exp.search import Cause, Finalist, Outcome, Trial, cause_of
from clismo_exp.stats.verdicts import verdict
from clismo_exp.store.arrays import Floats
from clismo_exp.store.layout import Request
from clismo_exp.store.manifest import Manifest
from clismo_exp.study import describe, values_of
from clismo_exp.wording import counted, number


class Searching(Plan):
    """sequence: a repeat of generations, whose tail is the final selection; then the answer."""

    def __init__(self, work: Replicator, manifest: Manifest, elapsed: Callable[[], float]) -> None:
        super().__init__(work, manifest, elapsed)
        self._search = self.study.new_search()
        self._outcome: Outcome | None = None
        self._samples: dict[int, Sample] = {}
        self._causes: dict[int, str] = {}
        self._winner: int | None = None

    def root(self) -> Node:
        return sequence(self._phases(), label="study")

    @property
    def planned(self) -> int:
        spent = self._outcome.spent if self._outcome else self._search.settings.budget
        return spent + max(2, len(self._samples)) * self.study.replications + self.sampler.asked

    def design(self, number: int) -> Design:
        return self._search.design(number)

    def entries(self) -> Iterator[Entry]:
        for design, each in enumerate(self._search.designs):
            feasible = self._search.feasible(design)
            if self._outcome and design in self._samples:
                feasible = design not in self._causes
            name = "as written" if design == 0 else None
            values = values_of(each, self.manifest.varied)
            yield Entry(name, values, feasible, self._causes.get(design))

    def conclude(self, findings: Findings) -> None:
        assert self._outcome is not None
        manifest, finalists = self.manifest, self._outcome.finalists
        gave_way = [
            each.number for each in finalists if each.feasible and each.number in self._causes
        ]
        self._causes = findings.causes | self.work.failures_by_cause() | self._causes
        manifest.best = self._winner
        manifest.infeasible = dict(self._outcome.infeasible)
        manifest.finalists = [each.number for each in finalists]
        if self._winner is None:
            tried = counted(self._outcome.designs, "design")
            manifest.error = f"No design is feasible among the {tried} tried."
        else:
            self._causes.pop(self._winner, None)
            left_out = {self._winner, *self._causes}
            manifest.ties = [f.number for f in finalists if f.tied and f.number not in left_out]
        if self._wasted_time_budget():
            manifest.warnings.append(
                f"the search spent its default budget of {self._search.settings.budget:,} "
                "replications before its time was up; give a larger --budget to use the time."
            )
        manifest.warnings += [
            f"design {design} led the search, but on fresh replications it fails: "
            f"{self._causes[design]}."
            for design in gave_way
        ]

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
        yield or_sequence(self._confirmations(self._outcome.finalists), label="answer")

    def _rounds(self, phase: str) -> Iterator[Node]:
        while (trials := self._ask()) and self._search.phase == phase:
            generation = len(self.generations)
            told: list[tuple[Request, list[Floats]]] = []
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
        self, trial: Trial, generation: int, among: int, told: list[tuple[Request, list[Floats]]]
    ) -> Track:
        blocks: list[Floats] = []
        values = values_of(trial.design, self.manifest.varied)
        request = Request(trial.number, values, trial.replications, generation, blocks.append)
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

    def _confirmations(self, finalists: tuple[Finalist, ...]) -> Iterator[Node]:
        """Where nothing looked feasible the nearest miss is run, to show how near it is."""
        candidates = [each for each in finalists if each.feasible] or finalists[:1]
        if not candidates:
            yield self._fresh([0])
        for candidate in candidates:
            yield sequence(
                [self._fresh([0, candidate.number])],
                label=f"confirm design {candidate.number}",
                tail=lambda _, finalist=candidate: self._judge(finalist),  # type: ignore[misc]
            )

    def _fresh(self, designs: list[int]) -> Track:
        samples = []
        for design in designs:
            if design not in self._samples:
                each = self.design(design)
                values = values_of(each, self.manifest.varied)
                self._samples[design] = Sample(design, each.chosen, values, Tally())
                samples.append(self._samples[design])
        return self.sampler.track(samples, len(samples), "fresh replications")

    def _judge(self, finalist: Finalist) -> Echo:
        if cause := self._fault(finalist):
            self._causes[finalist.number] = cause
            return Echo(State.FALSE)
        self._winner = finalist.number
        return Echo()

    def _fault(self, finalist: Finalist) -> str | None:
        """The search's own verdict stands unless the fresh replications clearly say otherwise."""
        if cause := self.work.failures_by_cause().get(finalist.number):
            return cause
        measures, slacks = self.sampler.estimates(self._samples[finalist.number])
        if math.isnan(measures[0].mean):
            return Cause.NAN_OBJECTIVE.value
        accepted = ("met", "probably met", "probably broken") if finalist.feasible else ("met",)
        for requirement, slack in zip(self.study.model.requirements, slacks, strict=True):
            if verdict(slack) not in accepted:
                return f"require({requirement.name})"
        return None


def _result(request: Request, blocks: list[Floats]) -> Floats | Cause:
    cause = cause_of(request.failure) if request.failure else None
    return cause or np.concatenate(blocks)
