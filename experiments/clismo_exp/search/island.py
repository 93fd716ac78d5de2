"""An island: one line of descent, which opens widely and then climbs."""

import math

from clismo_exp.search.climbing.climb import Climb
from clismo_exp.search.climbing.scout import scouting_from, send_scout
from clismo_exp.search.opening.opening import Opening
from clismo_exp.search.opening.schedule import schedule
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.repair import Repair
from clismo_exp.search.rounds import Allowance, Course
from clismo_exp.search.selection import LENIENT, select
from clismo_exp.search.standings import Shortlist


class Island:
    """`opening` is in replications. The `founders` join its first, otherwise random, generation."""

    def __init__(
        self, problem: Problem, number: int, opening: int, founders: list[Individual]
    ) -> None:
        self.number = number
        self.opening_size = opening
        self._problem, self._founders = problem, founders
        self._repair = Repair(problem)
        self._opening: Opening | None = None
        self._climb: Climb | None = None
        self._scout: Climb | None = None
        self._scouted = False

    @property
    def leader(self) -> int | None:
        if self._climb:
            return self._climb.leader
        return self._opening.leader if self._opening else None

    @property
    def on_edge(self) -> bool:
        return bool(self._climb and self._climb.on_edge)

    @property
    def exhausted(self) -> bool:
        """Whether even a population finds no new design."""
        return bool(self._opening and (self._opening.exhausted or self._opening.leader is None))

    @property
    def finished(self) -> bool:
        return self.exhausted or bool(self._climb and self._climb.finished and not self._scout)

    def run(self, allowance: Allowance) -> Course[None]:
        """Until the allowance is spent, or the island has finished."""
        problem, allowance.island = self._problem, self.number
        if self._opening is None:
            # A climb with less than the opening had would not get past its first generations.
            size = self.opening_size if allowance.left >= 2 * self.opening_size else allowance.left
            plan = schedule(problem.settings, problem.noisy, size, allowance.least_round)
            self._opening = Opening(problem, self._repair, plan, self._founders)
            yield from self._opening.run(allowance)
            if size > self.opening_size or not allowance.left >= self.opening_size:
                return
        if self._climb is None and not self.exhausted:
            start = yield from self._start(self._opening, allowance)
            if start is None:
                self._opening.exhausted = True
            else:
                self._climb = Climb(problem, self._repair, start, self.opening_size)
        if self._climb:
            yield from self._go_on(self._climb, allowance)

    def shortlist(self, replications: int) -> Shortlist:
        """Its likeliest winners, for a selection that can spend so many replications."""
        if self._climb and self._climb.leader is not None:
            scouts = [self._scout.leader] if self._scout else []
            return self._climb.shortlist(replications).joined(scouts)
        return self._opening.shortlist() if self._opening else Shortlist.of([])

    def _go_on(self, climb: Climb, allowance: Allowance) -> Course[None]:
        """Once, a climb waits for a scout, and gives way to it if that has found better."""
        if not self._scouted:
            # A scout needs many turns, and where rounds must fill a cluster there are few.
            due = math.inf if allowance.least_round else scouting_from(self._problem)
            yield from climb.run(allowance, lambda: climb.stalled and climb.spent >= due)
            spent = self._problem.archive.committed if climb.finished else climb.spent
            if not (climb.stalled and spent >= due):
                return
            self._scouted = True
            self._scout = send_scout(self._problem, self._repair, climb, self.opening_size)
        if scout := self._scout:
            yield from scout.run(allowance, lambda: scout.stalled)
            size = scout.spent // 10
            if not scout.stalled or allowance.left < size:
                return
            best = yield from self._best_of([climb.leader, scout.leader], size, allowance)
            self._scout = None
            self._climb = climb = climb if best in (None, climb.leader) else scout
        yield from climb.run(allowance, lambda: False)

    def _start(self, opening: Opening, allowance: Allowance) -> Course[int | None]:
        """The surrogate smooths over narrow valleys, so a founder may be better than it seemed."""
        founders = [self._problem.admit(each) for each in self._founders]
        return self._best_of([opening.leader, *founders], self.opening_size // 10, allowance)

    def _best_of(
        self, designs: list[int | None], size: int, allowance: Allowance
    ) -> Course[int | None]:
        numbers = [each for each in dict.fromkeys(designs) if each is not None]
        if len(numbers) > 1:
            rivals = Shortlist.of(numbers)
            ranked = yield from select(self._problem, rivals, allowance, size, margin=LENIENT)
            numbers = [each.number for each in ranked] or numbers
        return next((each for each in numbers if not self._problem.archive.failed(each)), None)
