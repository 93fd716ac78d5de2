"""A search's answer: the first of its candidates that holds up on fresh replications."""

import math
from collections.abc import Iterator

from clismo_cluster import Echo, Node, State, Track, or_sequence, sequence
from clismo_exp.causes import Cause, requirement_label
from clismo_exp.goal import cost_sign
from clismo_exp.plans.precision import Tally
from clismo_exp.plans.replicator import Replicator
from clismo_exp.plans.sampling import Sample, Sampler
from clismo_exp.search import Candidate, SearchResult
from clismo_exp.stats.moments import Estimate
from clismo_exp.stats.verdicts import verdict
from clismo_exp.study import values_of

MOST_GROWTH = 8  # of the fresh replications of a design in doubt: a third of the interval's width


class Confirmation:
    """`causes` says why each design that was run and is infeasible is so.

    `written` is the number of the model as written.
    """

    def __init__(self, work: Replicator, sampler: Sampler, written: int = 0) -> None:
        self._written = written
        self.samples: dict[int, Sample] = {}
        self.causes: dict[int, str] = {}
        self.winner: int | None = None
        self._work, self._sampler, self._study = work, sampler, work.study

    @property
    def winners(self) -> list[int]:
        return [] if self.winner is None else [self.winner]

    def first_tried(self, outcome: SearchResult) -> list[Candidate]:
        return [Candidate(self._written, outcome.written), *outcome.candidates[:1]]

    def enrol(self, candidates: list[Candidate]) -> list[Sample]:
        """The samples of those that have none yet, which the caller must run."""
        new = []
        for number, design, *_ in sorted(candidates, key=lambda each: each.number):
            if number not in self.samples:
                values = values_of(design, self._study.varied)
                self.samples[number] = Sample(number, design.chosen, values, Tally())
                new.append(self.samples[number])
        return new

    def track(self, outcome: SearchResult) -> Track:
        self.winner = None
        return or_sequence(self._attempts(outcome), label="answer")

    def is_better(self, design: int, other: int) -> bool:
        """By the fresh means of the objective."""
        own, theirs = (self._sampler.estimates(self.samples[d])[0] for d in (design, other))
        return cost_sign(self._study.model.goal) * (own[0].mean - theirs[0].mean) < 0

    def _attempts(self, outcome: SearchResult) -> Iterator[Node]:
        written, *_ = first = self.first_tried(outcome)
        yield _step(self._sample(first, 0), "measure")
        chosen = None
        for candidate in outcome.candidates:
            yield _step(self._examine(candidate, written), f"confirm design {candidate.number}")
            if candidate.number in self.causes:
                continue
            if not self._doubts(candidate):
                chosen = candidate
                break
            chosen = chosen or candidate  # it meets all on its means, which must do if none is sure
        self._judge(written)
        # In a guarantee it has taken part, and a lucky mean must not undo the verdict.
        if outcome.written_allowed and not outcome.guarantee and self._gives_way(chosen):
            rivals = [chosen] if chosen else []
            yield _step(self._examine(written, *rivals), f"confirm design {written.number}")
            if chosen:
                self._judge(chosen)
            chosen = written if self._gives_way(chosen) else chosen
        if chosen and chosen.number not in self.causes:
            self.winner = chosen.number
            yield Echo()

    def _gives_way(self, chosen: Candidate | None) -> bool:
        """Whether the model as written is feasible, and the better answer."""
        if self._written in self.causes:
            return False
        if chosen is None or chosen.number in self.causes:
            return True
        return self.is_better(self._written, chosen.number)

    def _examine(self, candidate: Candidate, *beside: Candidate) -> Iterator[Node]:
        """Doubles its replications while a requirement is in doubt."""
        yield from self._sample([candidate, *beside], self.samples[self._written].count)
        # A long search leaves a narrow margin, and only as long a test can see it.
        most = max(MOST_GROWTH * self._study.replications, candidate.replications)
        while self._doubts(candidate) and (count := self.samples[candidate.number].count) < most:
            yield from self._sample([candidate, *beside], min(2 * count, most))
        self._judge(candidate)

    def _sample(self, candidates: list[Candidate], count: int) -> Iterator[Node]:
        """Brings each to `count` replications, or to the study's own number if that is more."""
        if new := self.enrol(candidates):
            yield self._sampler.track(new, len(new), "fresh replications")
        numbers = sorted({each.number for each in candidates} - self._work.failures.keys())
        if short := [self.samples[n] for n in numbers if self.samples[n].count < count]:
            yield self._sampler.extend(short, count, "more fresh replications")

    def _slacks(self, number: int) -> list[Estimate]:
        return self._sampler.estimates(self.samples[number])[1]

    def _doubts(self, candidate: Candidate) -> bool:
        """Whether more replications could change the verdict on it."""
        if candidate.number in self._work.failures:
            return False
        slacks = self._slacks(candidate.number)
        if any(verdict(slack) in ("broken", "undefined") for slack in slacks):
            return False
        return any(
            slack.mean < 0
            or not (slack.low >= 0 or slack.mean == math.inf or place in candidate.assured)
            for place, slack in enumerate(slacks)
        )

    def _judge(self, candidate: Candidate) -> None:
        self.causes.pop(candidate.number, None)
        if cause := self._fault(candidate.number):
            self.causes[candidate.number] = cause

    def _fault(self, number: int) -> str | None:
        if cause := self._work.failures_by_cause().get(number):
            return cause
        measures, slacks = self._sampler.estimates(self.samples[number])
        if any(math.isnan(each.mean) for each in measures[: len(self._study.model.objectives)]):
            return Cause.NAN_OBJECTIVE.value
        for requirement, slack in zip(self._study.model.requirements, slacks, strict=True):
            if not slack.mean >= 0:
                return requirement_label(requirement.name)
        return None


def _step(nodes: Iterator[Node], label: str) -> Track:
    """It never succeeds: only the last child of the `or_sequence` says that there is an answer."""
    return sequence(nodes, label=label, tail=lambda echo: Echo(State.FALSE, echo.stats))
