"""The reported replications of some designs: a fixed number, or rounds until they are precise."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from clismo.model import Value
from clismo_cluster import Echo, Node, Track, repeat, wait
from clismo_exp.plans.precision import Tally, next_count, shortfall
from clismo_exp.plans.replicator import Replicator, go_on
from clismo_exp.slacks import slacks
from clismo_exp.stats.moments import Estimate
from clismo_exp.store.arrays import Floats
from clismo_exp.store.layout import Request
from clismo_exp.wording import counted

_WAVE = 2048  # designs that go through their rounds together


@dataclass(slots=True)
class Sample:
    """One design's reported replications. It has a tally only where a decision needs one."""

    design: int
    chosen: Mapping[str, Value]
    values: tuple[Any, ...]
    tally: Tally | None = None
    count: int = 0


class Sampler:
    def __init__(self, work: Replicator, headline: Sequence[str]) -> None:
        self.asked = 0  # replications beyond each design's first
        self._work = work
        self._study = work.study
        self._headline = headline
        self._watched = [work.reported.layout.outputs.index(name) for name in headline]
        self._imprecise = 0
        self._example = ""

    def track(
        self,
        samples: Iterable[Sample],
        count: int,
        label: str,
        each: Callable[[Echo], object] | None = None,
    ) -> Track:
        if self._study.precision:
            return repeat(self._rounds(iter(samples)), label=f"{label}, to precision")
        first = self._study.replications
        return wait((self._extend(s, first, count) for s in samples), label=label, each=each)

    def extend(self, samples: Sequence[Sample], count: int, label: str) -> Track:
        """Brings samples that have had their first replications to `count`."""
        self.asked += sum(count - sample.count for sample in samples)
        return wait((self._extend(each, count, len(samples)) for each in samples), label=label)

    def estimates(self, sample: Sample) -> tuple[list[Estimate], list[Estimate]]:
        """Those of the headline measures, and those of the requirements' slacks."""
        assert sample.tally is not None
        found = sample.tally.estimates(not self._study.model.random)
        return found[: len(self._watched)], found[len(self._watched) :]

    def warnings(self) -> list[str]:
        if not self._imprecise:
            return []
        study = self._study
        which = "" if study.kind == "run" else f" for {counted(self._imprecise, 'design')}"
        return [
            f"the budget of {study.budget:,} replications was spent before the precision of "
            f"{100 * study.precision:g}% was reached{which}: {self._example}. Raise --budget."
        ]

    def _rounds(self, samples: Iterator[Sample]) -> Iterator[Node]:
        study = self._study
        while wave := list(islice(samples, _WAVE)):
            for sample in wave:
                sample.tally = Tally()
            wanted, number = [(sample, study.replications) for sample in wave], 1
            while wanted:
                tracks = (self._extend(sample, count, len(wanted)) for sample, count in wanted)
                yield wait(tracks, label=f"round {number}", tail=go_on)
                wanted = [(sample, more) for sample, _ in wanted if (more := self._more(sample))]
                self.asked += sum(count - sample.count for sample, count in wanted)
                number += 1

    def _more(self, sample: Sample) -> int:
        """The number of replications to go on to, or 0 to stop."""
        if sample.design in self._work.failures:
            return 0
        study, estimates = self._study, self.estimates(sample)[0]
        ratios = [shortfall(estimate, study.precision) for estimate in estimates]
        worst = max(ratios)
        if worst <= 1:
            return 0
        if sample.count < study.budget:
            return min(next_count(sample.count, worst), study.budget)
        if not self._imprecise:
            name = self._headline[ratios.index(worst)]
            share = worst * study.precision
            self._example = f"{name} is within {100 * share:.2g}%"
            if not math.isfinite(share):
                self._example = f"{name} has a mean of 0, or too few values"
        self._imprecise += 1
        return 0

    def _extend(self, sample: Sample, count: int, among: int) -> Track:
        request = Request(sample.design, sample.values, range(sample.count, count))
        sample.count = count
        if tally := sample.tally:
            request.take = lambda rows: tally.add(self._of_interest(rows))
        return self._work.track(self._work.reported, request, sample.chosen, among)

    def _of_interest(self, rows: Floats) -> Floats:
        return np.hstack([rows[:, self._watched], slacks(self._study.model, rows)])
