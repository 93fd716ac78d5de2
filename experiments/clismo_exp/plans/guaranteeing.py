"""A sweep with `--guarantee`: rounds of replications, until its best is within the margin."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from clismo_cluster import Node, Track, repeat, wait
from clismo_exp.array_types import Floats
from clismo_exp.guarantees import controls_in, cost_and_slacks, selection_among
from clismo_exp.plans.given import GivenDesigns
from clismo_exp.plans.replicator import Replicator, go_on
from clismo_exp.results.findings import Findings
from clismo_exp.results.summary import estimator_of
from clismo_exp.stats.good_selection import doubling_counts
from clismo_exp.stats.percentiles import Digest, pseudo_values
from clismo_exp.store.layout import ReplicationRequest
from clismo_exp.store.manifest import Manifest


@dataclass(slots=True)
class _Record:
    """A design's rows without their statistics, and the figures of its pooled percentiles."""

    blocks: list[Floats] = field(default_factory=list)
    figures: Floats | None = None


class GuaranteedSweep(GivenDesigns):
    """repeat: the rounds; wait: the designs that are still in question."""

    def __init__(self, work: Replicator, manifest: Manifest, elapsed: Callable[[], float]) -> None:
        super().__init__(work, manifest, elapsed)
        study = self.study
        assert study.options.guarantee is not None
        counts = doubling_counts(study.replications, study.budget)
        self._selection = selection_among(
            study.grid.size, study.model, study.options.guarantee, counts
        )
        self._estimator = estimator_of(manifest, work.searched.layout.outputs)
        layout = work.reported.layout
        self._kept = [
            *range(len(self._estimator.measures)),
            *range(len(layout.outputs), len(layout.row)),
        ]
        self._records = [_Record() for _ in range(study.grid.size)]

    def root(self) -> Node:
        return repeat(self._rounds(), label="sweep, to a guarantee")

    def _choose(self, findings: Findings) -> None:
        proof = self._selection.proof(findings.causes)
        self.manifest.best = proof and proof.design
        self.manifest.guarantees = [{**proof._asdict(), "scope": "sweep"}] if proof else []

    def _rounds(self) -> Iterator[Node]:
        number = 1
        while wanted := self._selection.ask():
            self.sampler.asked += sum(len(each) for each in wanted.values() if each.start)
            tracks = (self._extend(design, wanted) for design in wanted)
            yield wait(tracks, label=f"round {number}", tail=go_on)
            for design in wanted:
                if design in self.work.failures:
                    self._selection.drop(design)
                else:
                    rows, model = self._rows(design), self.study.model
                    measures = cost_and_slacks(model, rows)
                    self._selection.tell(design, measures, controls_in(model, rows))
            number += 1

    def _extend(self, design: int, wanted: Mapping[int, range]) -> Track:
        record, (_, sample) = self._records[design], self._sample(design)
        self.begun = max(self.begun, design + 1)

        def take_digest(digest: Digest) -> None:
            [record.figures] = self._estimator.figures(digest.percentiles[None])

        request = ReplicationRequest(design, sample.values, wanted[design], may_grow=True)
        request.take = lambda rows: record.blocks.append(rows[:, self._kept])
        request.take_digest = take_digest
        return self.work.track(self.work.reported, request, sample.chosen, len(wanted))

    def _rows(self, design: int) -> Floats:
        record = self._records[design]
        rows = np.concatenate(record.blocks)
        for place, column in enumerate(self._estimator.pooled):
            assert record.figures is not None
            rows[:, column] = pseudo_values(record.figures[place], range(len(rows)))
        return rows
