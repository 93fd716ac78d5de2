"""Searches that run side by side, one for each scenario, as if they were one."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from clismo.model import Design
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause
from clismo_exp.search.records import Generation, Phase, SearchResult, Trial
from clismo_exp.search.search import Search


class SeveralSearches:
    """Designs get one numbering: each scenario as written, then the others as they are asked for.

    `origins` has each design's scenario, and its number in that one's search.
    """

    def __init__(self, searches: Sequence[Search]) -> None:
        self.searches = searches
        self.origins = [(scenario, 0) for scenario in range(len(searches))]
        self._numbers = {origin: number for number, origin in enumerate(self.origins)}
        self._asked: deque[tuple[int, list[Trial]]] = deque()
        self._waiting = [0] * len(searches)  # how many of each one's rounds are in `_asked`
        self._to_ask = list(range(len(searches)))
        self._generation = self._spent = 0

    @property
    def planned(self) -> int:
        return sum(search.planned for search in self.searches)

    @property
    def phase(self) -> Phase:
        return self.searches[self._asked[-1][0] if self._asked else 0].phase

    def design(self, number: int) -> Design:
        scenario, own = self.origins[number]
        return self.searches[scenario].design(own)

    def ask_all(self) -> list[list[Trial]]:
        """A search's next rounds join the end of the line, so all take turns in a fixed order."""
        for scenario in self._to_ask:
            for trials in self.searches[scenario].ask_all()[self._waiting[scenario] :]:
                numbered = [replace(t, number=self._number(scenario, t.number)) for t in trials]
                self._asked.append((scenario, numbered))
                self._waiting[scenario] += 1
        self._to_ask = []
        return [trials for _, trials in self._asked]

    def tell(self, results: Sequence[Floats | Cause]) -> Generation:
        scenario, trials = self._asked.popleft()
        record = self.searches[scenario].tell(results)
        self._waiting[scenario] -= 1
        self._to_ask.append(scenario)
        self._spent += sum(len(trial.replications) for trial in trials)
        self._generation += 1
        best = None if record.best_design is None else self._number(scenario, record.best_design)
        return replace(record, generation=self._generation - 1, best_design=best, spent=self._spent)

    def wrap_up(self) -> None:
        for search in self.searches:
            search.wrap_up()

    def extend(self, budget: int) -> None:
        for search in self.searches:
            search.extend(budget)
        self._to_ask = list(range(len(self.searches)))

    def outcomes(self) -> list[SearchResult]:
        return [self._renumbered(at, search.outcome()) for at, search in enumerate(self.searches)]

    def _number(self, scenario: int, own: int) -> int:
        number = self._numbers.setdefault((scenario, own), len(self.origins))
        if number == len(self.origins):
            self.origins.append((scenario, own))
        return number

    def _renumbered(self, scenario: int, found: SearchResult) -> SearchResult:
        def number(own: int) -> int:
            return self._number(scenario, own)

        proof = found.guarantee
        return replace(
            found,
            finalists=tuple(replace(each, number=number(each.number)) for each in found.finalists),
            candidates=tuple(
                each._replace(number=number(each.number)) for each in found.candidates
            ),
            guarantee=proof and {**proof, "design": number(proof["design"])},
        )
