"""A front on fresh replications: the candidates that hold up, and that no other then beats."""

from collections.abc import Iterator

import numpy as np

from clismo_cluster import Echo, Node, State, Track, sequence
from clismo_exp.goal import cost_sign
from clismo_exp.plans.confirming import MOST_GROWTH, Confirmation
from clismo_exp.search import Candidate, SearchResult
from clismo_exp.stats.pareto import undominated


class FrontConfirmation(Confirmation):
    _front: tuple[int, ...] = ()

    @property
    def winners(self) -> list[int]:
        return list(self._front)

    def first_tried(self, outcome: SearchResult) -> list[Candidate]:
        return [Candidate(self._written, outcome.written), *outcome.candidates]

    def track(self, outcome: SearchResult) -> Track:
        return sequence(self._rounds(outcome), label="front")

    def _rounds(self, outcome: SearchResult) -> Iterator[Node]:
        written, *candidates = everyone = self.first_tried(outcome)
        yield from self._sample(everyone, 0)
        if outcome.written_allowed and written not in candidates:
            candidates.append(written)
        count, most = self._study.replications, MOST_GROWTH * self._study.replications
        while True:
            for each in everyone:
                self._judge(each)
            doubtful = [each for each in candidates if self._doubts(each)]
            feasible = [each for each in candidates if each.number not in self.causes]
            sure = [each for each in feasible if each not in doubtful]
            in_question = [each for each in doubtful if each in self._unbeaten([*sure, each])]
            if not in_question or (count := 2 * count) > most:
                break
            yield from self._sample(in_question, count)
        # Those that meet all on their means must do if none is sure.
        self._front = tuple(each.number for each in self._unbeaten(sure or feasible))
        yield Echo(State.TRUE if self._front else State.FALSE)

    def _unbeaten(self, candidates: list[Candidate]) -> list[Candidate]:
        signs = [cost_sign(goal) for goal in self._study.model.objectives.values()]
        found = self._sampler.estimates_of([self.samples[each.number] for each in candidates])
        means = [[estimate.mean for estimate in each.headline[: len(signs)]] for each in found]
        return [candidates[row] for row in undominated(np.reshape(means, (-1, len(signs))) * signs)]
