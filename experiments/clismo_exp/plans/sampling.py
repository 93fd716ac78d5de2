"""The reported replications of some designs: a fixed number, or rounds until they are enough."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from clismo.model import Value
from clismo_cluster import Echo, Node, Track, repeat, wait
from clismo_exp.array_types import Floats
from clismo_exp.goal import cost_sign
from clismo_exp.plans.precision import (
    AdjustedTally,
    Tally,
    could_be_adjusted,
    next_count,
    shortfall,
)
from clismo_exp.plans.replicator import Replicator, go_on
from clismo_exp.results.summary import estimator_of
from clismo_exp.slacks import slacks
from clismo_exp.stats.controls import FITTED_ROWS
from clismo_exp.stats.moments import Estimate, Moments, estimates_in
from clismo_exp.stats.percentiles import FINEST_PRECISION, Digest
from clismo_exp.stats.verdicts import PASSED_OVER, is_in_doubt
from clismo_exp.store.layout import ReplicationRequest
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import counted

_WAVE = 2048  # designs that go through their rounds together
_MOST_FITTED_VALUES = 32_000_000  # of a wave, which are held to fit its controls
_FEW_DESIGNS = 100  # whose histograms are worth keeping in case they need a second round


@dataclass(slots=True)
class Sample:
    """One design's reported replications. It has a tally only where a decision needs one."""

    design: int
    chosen: Mapping[str, Value]
    values: tuple[Any, ...]
    tally: Tally | None = None
    count: int = 0
    percentiles: Floats | None = None  # the figures of the tally's measures that are pooled
    adjusted: AdjustedTally | None = None


class SampleEstimates(NamedTuple):
    headline: list[Estimate]
    slacks: list[Estimate]


class Sampler:
    def __init__(self, work: Replicator, manifest: Manifest) -> None:
        self.asked = 0  # replications beyond each design's first
        self._work = work
        self._study = study = work.study
        self._headline = manifest.headline
        sides = [each[side] for each in manifest.requirements for side in ("left", "right")]
        watched = [*self._headline, *sides]
        places = {name: place for place, name in enumerate(work.reported.layout.row)}
        self._watched = [places[name] for name in watched]
        self._controls = [places[name] for name in manifest.controls]
        self._wave = _WAVE
        self._fitted: set[str] = set()  # of the headline
        if self._controls:
            held = min(study.budget, FITTED_ROWS) * (2 * len(watched) + len(self._controls))
            self._wave = min(_WAVE, math.ceil(_MOST_FITTED_VALUES / held))
            self._fitted = {name for name in self._headline if name not in manifest.percentiles}
        self._is_item = ["list" in each for each in manifest.requirements]
        self._lists = [manifest.metric_items.get(name) for name in self._headline]
        self._estimator = estimator_of(manifest, [*watched, *work.reported.layout.slacks])
        self._precisions = [
            max(study.precision, FINEST_PRECISION if name in manifest.percentiles else 0)
            for name in self._headline
        ]
        # A study in format 1 is resumed as it began.
        self._settles_doubts = study.settles_doubts and manifest.format > 1
        self._lowest_cost = math.inf  # of a feasible design in the waves so far
        self._imprecise = 0
        self._example = ""

    def track(
        self,
        samples: Iterable[Sample],
        count: int,
        label: str,
        each: Callable[[Echo], object] | None = None,
    ) -> Track:
        if self._study.precision or self._settles_doubts:
            until = "to precision" if self._study.precision else "to a verdict"
            return repeat(self._rounds(iter(samples)), label=f"{label}, {until}")
        first = self._study.replications
        return wait((self._extend(s, first, count) for s in samples), label=label, each=each)

    def extend(self, samples: Sequence[Sample], count: int, label: str) -> Track:
        """Brings samples that have had their first replications to `count`."""
        self.asked += sum(count - sample.count for sample in samples)
        tracks = (self._extend(each, count, len(samples), may_grow=True) for each in samples)
        return wait(tracks, label=label)

    def estimates(self, sample: Sample) -> SampleEstimates:
        """Those of the headline measures, and those of the requirements' slacks."""
        return self.estimates_of([sample])[0]

    def warnings(self) -> list[str]:
        study, found = self._study, []
        if self._imprecise:
            which = "" if study.kind == "run" else f" for {counted(self._imprecise, 'design')}"
            found.append(
                f"the budget of {study.budget:,} replications was spent before the precision of "
                f"{100 * study.precision:g}% was reached{which}: {self._example}. Raise --budget."
            )
        return found + [
            f"{name} is a percentile, so its precision is {100 * precision:g}% at best."
            for name, precision in zip(self._headline, self._precisions, strict=True)
            if 0 < study.precision < precision
        ]

    def estimates_of(self, samples: Sequence[Sample]) -> list[SampleEstimates]:
        if not samples:
            return []
        moments = Moments.stack([sample.tally.moments() for sample in samples if sample.tally])
        figures = np.array([sample.percentiles for sample in samples], float)
        adjusted = [sample.adjusted.moments() for sample in samples if sample.adjusted]
        columns = self._estimator.summary(
            moments, figures, Moments.stack(adjusted) if adjusted else None
        )
        return [
            SampleEstimates(found[: len(self._headline)], self._judged(found[len(self._watched) :]))
            for found in estimates_in(columns)
        ]

    def _judged(self, slacks: list[Estimate]) -> list[Estimate]:
        if not any(self._is_item):
            return slacks
        pairs = zip(slacks, self._is_item, strict=True)
        return [PASSED_OVER if is_item and not slack.n else slack for slack, is_item in pairs]

    def _rounds(self, samples: Iterator[Sample]) -> Iterator[Node]:
        while wave := list(islice(samples, self._wave)):
            yield from self._rounds_of_wave(wave)
            for sample in wave:
                self._work.release(sample.design)

    def _rounds_of_wave(self, wave: list[Sample]) -> Iterator[Node]:
        for sample in wave:
            sample.tally = Tally()
        known: dict[int, SampleEstimates] = {}
        wanted, number = [(sample, self._study.replications) for sample in wave], 1
        while wanted:
            may_grow = bool(self._study.precision) or number > 1 or len(wave) <= _FEW_DESIGNS
            tracks = (self._extend(s, count, len(wanted), may_grow) for s, count in wanted)
            yield wait(tracks, label=f"round {number}", tail=go_on)
            failures = self._work.failures
            wave = [sample for sample in wave if sample.design not in failures]
            grown = [sample for sample, _ in wanted if sample.design not in failures]
            known.update(zip((s.design for s in grown), self.estimates_of(grown), strict=True))
            leading = min([self._lowest_cost, *(self._cost(known[s.design]) for s in wave)])
            counts = ((s, self._enough(s, known[s.design], leading)) for s in wave)
            wanted = [(sample, count) for sample, count in counts if count > sample.count]
            self.asked += sum(count - sample.count for sample, count in wanted)
            number += 1
        self._lowest_cost = leading
        for sample in wave:
            self._note_imprecision(known[sample.design].headline)

    def _cost(self, estimates: SampleEstimates) -> float:
        """That of a design that looks feasible, and else infinity."""
        cost = self._own_cost(estimates)
        feasible = all(slack.mean >= 0 for slack in estimates.slacks)
        return cost if feasible and not math.isnan(cost) else math.inf

    def _own_cost(self, estimates: SampleEstimates) -> float:
        """Without an objective to rank them, all designs cost the same, and so all matter."""
        goal = None if self._study.options.first else self._study.model.goal
        return cost_sign(goal) * estimates.headline[0].mean if goal else 0.0

    def _enough(self, sample: Sample, estimates: SampleEstimates, leading_cost: float) -> int:
        """The replications to go on to. A verdict matters if the design could be the answer."""
        count = sample.count
        ratios = self._shortfalls(estimates.headline)
        for name, estimate, ratio in zip(self._headline, estimates.headline, ratios, strict=True):
            if ratio > 1:
                is_fitted = name in self._fitted and could_be_adjusted(estimate)
                count = max(count, next_count(sample.count, ratio, is_fitted=is_fitted))
        matters = self._settles_doubts and self._own_cost(estimates) <= leading_cost
        if matters and is_in_doubt(estimates.slacks, sample.count):
            count = max(count, 2 * sample.count)
        return min(count, self._study.budget)

    def _shortfalls(self, headline: list[Estimate]) -> list[float]:
        if not self._study.precision:
            return [0.0] * len(headline)
        # An item that is 0 throughout, such as a closed hour's, holds up no list that has others.
        pairs = zip(self._lists, headline, strict=True)
        seen = {name for name, each in pairs if name and abs(each.mean) > 0}
        return [
            0.0 if each.mean == each.sd == 0 and name in seen else shortfall(each, precision)
            for name, each, precision in zip(self._lists, headline, self._precisions, strict=True)
        ]

    def _note_imprecision(self, headline: list[Estimate]) -> None:
        ratios = self._shortfalls(headline)
        if (worst := max(ratios)) <= 1:
            return
        if not self._imprecise:
            place = ratios.index(worst)
            name, share = self._headline[place], worst * self._precisions[place]
            self._example = f"{name} is within {100 * share:.2g}%"
            if not math.isfinite(share):
                self._example = f"{name} has a mean of 0, or too few values"
        self._imprecise += 1

    def _extend(self, sample: Sample, count: int, among: int, may_grow: bool = False) -> Track:
        request = ReplicationRequest(sample.design, sample.values, range(sample.count, count))
        request.may_grow, sample.count = may_grow, count

        def take_digest(digest: Digest) -> None:
            [sample.percentiles] = self._estimator.figures(digest.percentiles[None])

        if sample.tally:
            request.take = partial(self._take, sample)
            request.take_digest = take_digest
        return self._work.track(self._work.reported, request, sample.chosen, among)

    def _take(self, sample: Sample, rows: Floats) -> None:
        assert sample.tally
        watched = np.hstack([rows[:, self._watched], slacks(self._study.model, rows)])
        sample.tally.add(watched)
        if self._controls:
            sample.adjusted = sample.adjusted or AdjustedTally()
            sample.adjusted.add(watched, rows[:, self._controls])
