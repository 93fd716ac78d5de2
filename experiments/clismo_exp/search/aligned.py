"""Searches that end in, or consist of, rounds in which all designs meet the same replications.

Two designs can then be paired however far apart in time they were run.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from typing import TypeAlias, TypeVar

import numpy as np

from clismo.model import Model
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause
from clismo_exp.search.records import Generation, Phase, Trial
from clismo_exp.search.rounds import Round
from clismo_exp.search.search import FIRST_REPLICATION, Search
from clismo_exp.search.settings import LARGEST_ROUND, Settings

T = TypeVar("T")
# It yields the numbers of replications that some designs are to have, and the phase.
Script: TypeAlias = Generator[tuple[Mapping[int, int], Phase], None, T]


class AlignedSearch(Search, ABC):
    """`rows` has each design's replications so far, unless it has failed."""

    def __init__(self, model: Model, settings: Settings) -> None:
        super().__init__(model, settings)
        self.rows: dict[int, Floats] = {}
        self._first = 2 * FIRST_REPLICATION  # beyond those of any other round
        self._script: Script[None] | None = None
        self._due: list[Trial] = []
        self._round: list[Trial] = []
        self._phase: Phase = "search"

    @abstractmethod
    def script(self) -> Script[None]: ...

    @property
    def evolves_first(self) -> bool:
        """Whether the usual search comes before the script."""
        return False

    @property
    def phase(self) -> Phase:
        return self._phase if self._script else super().phase

    def ask_all(self) -> list[list[Trial]]:
        if self._script is None:
            if self.evolves_first and (rounds := super().ask_all()):
                return rounds
            self._script = self.script()
            self._next_round(self._script)
        return [self._round] if self._round else []

    def tell(self, results: Sequence[Floats | Cause]) -> Generation:
        if self._script is None:
            return super().tell(results)
        counts = {trial.number: len(trial.replications) for trial in self._round}
        asked, measures = Round(counts, self._phase, None), self._archive.record(counts, results)
        for number, rows in zip(counts, results, strict=True):
            earlier = [self.rows.pop(number)] if number in self.rows else []
            if number in measures:
                self.rows[number] = np.concatenate([*earlier, rows])
        infeasible = sum(not self.feasible(number) for number in counts)
        self._trials += len(counts)
        self._generation += 1
        self._next_round(self._script)
        return self._summary(asked, measures, infeasible)

    def count(self, number: int) -> int:
        return len(self.rows.get(number, ()))

    def _next_round(self, script: Script[None]) -> None:
        while not self._due:
            with self._one_thread():
                step = next(script, None)
            if step is None:
                break
            counts, self._phase = step
            self._archive.asked.update(counts)
            self._due = [
                Trial(n, self.design(n), range(self._first + self.count(n), self._first + count))
                for n, count in counts.items()
                if count > self.count(n) and not self._archive.failed(n)
            ]
        totals = np.cumsum([len(trial.replications) for trial in self._due])
        size = max(int(totals.searchsorted(LARGEST_ROUND, "right")), 1)
        self._round, self._due = self._due[:size], self._due[size:]
