"""A search's rounds as tracks. Islands run side by side, yet are told in one fixed order."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from clismo.ir.faults import RunError
from clismo_cluster import Echo, Node, Track, wait
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause, cause_of
from clismo_exp.errors import StudyFailed
from clismo_exp.plans.replicator import Replicator, go_on
from clismo_exp.search import Generation, Search, Trial
from clismo_exp.search.several import SeveralSearches
from clismo_exp.store.layout import ReplicationRequest
from clismo_exp.study import describe, values_of


@dataclass
class _Running:
    """A round's requests, each with the blocks of rows that have come for it."""

    requests: list[tuple[ReplicationRequest, list[Floats]]] = field(default_factory=list)
    done: bool = False


class Generations:
    """`on_told` gets each round's record, before any later round is asked for."""

    def __init__(
        self,
        work: Replicator,
        search: Search | SeveralSearches,
        on_told: Callable[[Generation], object],
    ) -> None:
        self._work, self._search, self._on_told = work, search, on_told
        self._running: deque[_Running] = deque()
        self._begun = 0

    def waves(self) -> Iterator[Node]:
        """A child for each round that runs alone, and one for each stretch in which islands do."""
        while tracks := self._begin():
            yield tracks[0] if len(tracks) == 1 else wait(tracks, label="islands", tail=go_on)

    def _begin(self) -> list[Track]:
        with self._drawing():
            rounds = self._search.ask_all()
        total = sum(len(trial.replications) for trials in rounds for trial in trials)
        return [self._track(trials, total) for trials in rounds[len(self._running) :]]

    def _track(self, trials: list[Trial], total: int) -> Track:
        """All its requests are made at once: that, and no timing, sets the order of the rows."""
        work, running, tracks = self._work, _Running(), []
        for trial in trials:
            blocks: list[Floats] = []
            values = values_of(trial.design, work.study.varied)
            request = ReplicationRequest(
                trial.number, values, trial.replications, self._begun, blocks.append
            )
            running.requests.append((request, blocks))
            among = total // len(trial.replications)
            tracks.append(work.track(work.searched, request, trial.design.chosen, among))
        island = trials[0].island
        label = f"generation {self._begun}"
        if island is not None:
            label += f", island {island}"
        elif self._search.phase == "selection":
            label += ", selection"
        self._running.append(running)
        self._begun += 1
        return wait(tracks, label=label, tail=lambda echo: self._finish(running, echo))

    def _finish(self, running: _Running, echo: Echo) -> Node:
        """Tells the rounds whose turn has come. Their successors take this one's place."""
        running.done, successors = True, []
        while self._running and self._running[0].done:
            results = [_result(*each) for each in self._running.popleft().requests]
            with self._drawing():
                record = self._search.tell(results)
            self._on_told(record)
            if self._running:
                successors += self._begin()
        if len(successors) > 1:
            return wait(successors, label="islands", tail=go_on)
        return successors[0] if successors else go_on(echo)

    @contextmanager
    def _drawing(self) -> Iterator[None]:
        try:
            yield
        except RunError as error:
            text = describe(self._work.study.model.source, error)
            raise StudyFailed(f"{text}\n  while the search was drawing a design") from None


def _result(request: ReplicationRequest, blocks: list[Floats]) -> Floats | Cause:
    cause = cause_of(request.failure) if request.failure else None
    return cause or np.concatenate(blocks)
