"""How the parts of a search ask for replications: each is a generator that yields its rounds."""

import math
from collections import deque
from collections.abc import Generator, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

from clismo_exp.array_types import Floats
from clismo_exp.search.problem import Problem
from clismo_exp.search.records import Phase
from clismo_exp.search.settings import LARGEST_ROUND

T = TypeVar("T")


class Round(NamedTuple):
    """The replications to run of each design. All start at the same one, to share their luck."""

    counts: Mapping[int, int]
    phase: Phase
    island: int | None


# By design, [replication, measure]. A design that failed is left out.
Results: TypeAlias = dict[int, Floats]
# It yields a round and is sent the results, or yields courses that are to run side by side.
Course: TypeAlias = Generator["Round | list[Course[None]]", Results, T]


def differences(rows: Floats, others: Floats) -> Floats:
    """Between two designs of one round, in the replications that both have had."""
    return rows[: len(others)] - others[: len(rows)]


class Allowance:
    """Replications that one part of the search may spend, in rounds of `least_round` or more."""

    def __init__(
        self, problem: Problem, amount: float, phase: Phase = "search", least_round: float = 0
    ) -> None:
        self.spent = 0
        self.least_round = min(least_round, LARGEST_ROUND)
        self.island: int | None = None
        self._problem, self._amount, self._phase = problem, int(amount), phase
        self._short = False
        settings = problem.settings
        self.fixed = (settings.replications if phase == "search" else None) if problem.noisy else 1
        self.least = self.fixed or settings.least_replications

    @property
    def left(self) -> int:
        """0 once a round has had to be cut short, or the generations are to end."""
        stopped = self._problem.stopping and self._phase == "search" and self.spent
        return 0 if stopped or self._short else self._amount - self.spent

    def count(self, wanted: float) -> int:
        """The nearest number of replications that a trial may have."""
        return self.fixed or max(self.least, math.floor(wanted + 0.5))

    def run(self, counts: Mapping[int, int]) -> Course[Results]:
        """Runs the designs in order, as far as it can pay. Without noise none runs twice."""
        archive, noisy, asked = self._problem.archive, self._problem.noisy, {}
        for number, count in counts.items():
            if noisy or number not in archive.asked:
                if self.spent + count > self._amount:
                    self._short = True
                    break
                asked[number] = count
                self.spent += count
        archive.asked.update(asked)
        archive.committed += sum(asked.values())
        results = yield Round(asked, self._phase, self.island)
        if noisy:
            return results
        return {n: archive.means([n]) for n in counts if archive.has_rows(n)}


class Queue:
    """The rounds that await results, oldest first. Courses take turns in a fixed order."""

    def __init__(self, main: Course[None]) -> None:
        self._main = main
        self._waiting: deque[tuple[Round, Course[None]]] = deque()
        self._branches = 0
        self._advance(main, None)
        self._pass_over_empty()

    @property
    def rounds(self) -> list[Round]:
        return [each for each, _ in self._waiting if each.counts]

    def answer(self, results: Results) -> None:
        self._advance(self._waiting.popleft()[1], results)
        self._pass_over_empty()

    def _pass_over_empty(self) -> None:
        """An empty round has waited its turn, since an older one may hold the designs it needs."""
        while self._waiting and not self._waiting[0][0].counts:
            self._advance(self._waiting.popleft()[1], {})

    def _advance(self, course: Course[None], results: Any) -> None:
        try:
            asked = course.send(results)
        except StopIteration:
            if course is not self._main:
                self._branches -= 1
                if not self._branches:
                    self._advance(self._main, None)
            return
        if isinstance(asked, Round):
            self._waiting.append((asked, course))
        else:
            self._branches = len(asked)
            for branch in asked:
                self._advance(branch, None)
