"""The course of a search: stages that each end with an answer, until something ends it."""

import math
from collections.abc import Callable

from clismo_exp.search.competition import CLIMB_A_GENE, OPENING, Competition
from clismo_exp.search.neighbours import compare_neighbours, replications_needed
from clismo_exp.search.opening.schedule import designs_needed
from clismo_exp.search.problem import Problem
from clismo_exp.search.records import Ending, Neighbours
from clismo_exp.search.rounds import Allowance, Course
from clismo_exp.search.selection import select
from clismo_exp.search.standings import FINALISTS, Shortlist, Standing, best_exact, has_gained

_FIRST_STAGE = 5 * OPENING  # trials of the fewest replications
_ENUMERATION = 10  # the replications that halving needs for each design, on average
_FAIR_LOOK = 20  # trials, with which a comparison may overrule what an earlier search knew
# Shares of a stage. The selection has twice as much where it must judge noisy requirements.
_SELECTION_SHARE = 0.1
_CHECK_SHARE = 0.02


class Stages:
    """`affordable` gives the replications that the limit on work still allows."""

    def __init__(self, problem: Problem, affordable: Callable[[], float]) -> None:
        settings = problem.settings
        self.budget = settings.budget
        self.planned = 0  # replications, to the end of the stage under way
        self.standings: list[Standing] = []
        self.ending: Ending = "budget"
        self.neighbours: Neighbours | None = None
        self.competition = Competition(problem)
        self._problem, self._affordable = problem, affordable
        self._enumerated = self._has_begun = False
        generations = designs_needed(settings) * problem.least_trial
        self._needed = math.ceil(generations / (1 - 2 * _SELECTION_SHARE * problem.noisy))
        if settings.shapes_generations and self.budget is None:
            self.budget = max(2 * _FIRST_STAGE * settings.least_replications, self._needed)

    @property
    def _spent(self) -> int:
        return self._problem.archive.committed

    def run(self) -> Course[None]:
        """From the start, or on from where it ended, once the budget has been raised."""
        problem, settings = self._problem, self._problem.settings
        if not self._has_begun:
            self._has_begun = True
            problem.explore()
            if settings.closing:
                self.ending = settings.closing
                yield from self._close()
                return
            yield from self._compare_inherited()
        if self.budget and (settings.shapes_generations or not settings.timed):
            yield from self._once(self.budget - self._spent)
        else:
            yield from self._doubling()
        if problem.stopping:
            self.ending = "time"
        if self._enumerated:
            self.ending = "enumerated"

    def _compare_inherited(self) -> Course[None]:
        """The best of them then stands as the winner of an earlier stage does."""
        problem = self._problem
        if problem.inherited:
            size = int(_SELECTION_SHARE * (self.budget or _FIRST_STAGE * problem.least_trial))
            size = max(size, len(problem.inherited) * problem.least_trial)
            rivals, allowance = Shortlist.of(problem.inherited), Allowance(problem, size)
            self.standings = yield from select(problem, rivals, allowance, size)

    def _close(self) -> Course[None]:
        """Compares as many of the inherited as it can pay a fair look at. Else the first stands."""
        problem, size = self._problem, self.budget or 0
        rivals = problem.inherited[: size // (_FAIR_LOOK * problem.least_trial)]
        if problem.noisy and len(rivals) > 1:
            allowance = Allowance(problem, size, "selection")
            self.standings = yield from select(problem, Shortlist.of(rivals), allowance, size)

    def _once(self, size: int) -> Course[None]:
        settings, check = self._problem.settings, self._check_size(size)
        if check > _SELECTION_SHARE * size or settings.shapes_generations:
            check = 0
        ended = yield from self._stage(size - check)
        self.ending = "converged" if ended else "budget"
        if settings.max_iter and not ended and size >= self._needed:
            self.ending = "generations"
        yield from self._check(check)

    def _doubling(self) -> Course[None]:
        """Each stage doubles the spending. Without a budget, the first that gains nothing ends."""
        problem = self._problem
        first = max(_FIRST_STAGE, CLIMB_A_GENE * len(problem.space.unordered)) * problem.least_trial
        while not (problem.stopping and self.planned):
            before = self._spent if self.planned else 0
            left = self.budget - self._spent if self.budget else self._affordable()
            size = int(min(before or first, left))
            if not before and not self.budget:
                size = max(size, OPENING * problem.least_trial)  # however slow the model is
            if size <= _SELECTION_SHARE * before:
                self.ending = "budget" if self.budget else "work"
                if not self.budget and self._check_size(before) <= _SELECTION_SHARE * before:
                    yield from self._check(self._check_size(before))
                return
            former = self._winners()
            ended = yield from self._stage(size)
            held = former and size == before and not self._beats(former[0])
            if ended or (held and not self.budget):
                former = self._winners()
                yield from self._check(0 if self.budget else self._check_size(self._spent))
                if ended or self._winners() == former or not self._beats(former[0]):
                    self.ending = "converged"
                    return

    def _beats(self, former: int) -> bool:
        on_edge = any(island.on_edge for island in self.competition.islands[:1])
        return has_gained(self.standings, former, on_edge=on_edge)

    def _winners(self) -> list[int]:
        return [each.number for each in self.standings[:1]]

    def _stage(self, size: int) -> Course[bool]:
        """Returns whether there is nothing more to find."""
        problem, start, former = self._problem, self._spent, self._winners()
        self.planned, self.neighbours = start + size, None
        if (everything := self._everything(size)) is not None:
            self._enumerated = True
            allowance = Allowance(problem, size, "selection")
            self.standings = yield from select(
                problem, Shortlist.of(everything), allowance, size, former
            )
            return not problem.noisy or allowance.left > _SELECTION_SHARE * size
        reserve = _SELECTION_SHARE * (1 + bool(problem.archive.requirements)) * problem.noisy
        if reserve * size < FINALISTS * problem.least_trial:
            reserve = 0  # it could not run each finalist once
        least = problem.settings.least_population * problem.least_trial
        yield from self.competition.run(max(size - int(reserve * size), min(least, size)), former)
        if problem.noisy:
            left = start + size - self._spent
            yield from self._select(min(left, self._spent // 4) if problem.stopping else left)
        else:
            leaders = best_exact(problem.archive, sorted(problem.archive.asked))
            behind = [number for number in former if all(number != each.number for each in leaders)]
            self.standings = leaders + best_exact(problem.archive, behind)
        return not self.standings or self.competition.exhausted

    def _select(self, size: int) -> Course[None]:
        """Among the best island's designs, the next island's leader and the former winner."""
        problem, former = self._problem, self._winners()
        best, *others = self.competition.islands
        shortlist = best.shortlist(size).joined([*(each.leader for each in others[:1]), *former])
        allowance = Allowance(problem, size, "selection")
        favourite = next(iter(shortlist.numbers), None)
        ranked = yield from select(problem, shortlist, allowance, size, former, favourite=favourite)
        self.standings = ranked or [
            each for each in self.standings if problem.archive.has_rows(each.number)
        ]

    def _everything(self, size: int) -> list[int] | None:
        """The numbers of all the designs, if they are few enough to try."""
        problem, settings = self._problem, self._problem.settings
        most = size
        if problem.noisy:
            most //= max(problem.least_trial, _ENUMERATION * settings.least_replications)
        if settings.max_iter:
            most = min(most, designs_needed(settings))
        designs = problem.space.enumerate(most)
        return None if designs is None else problem.admit_all(designs)

    def _check_size(self, size: int) -> int:
        return max(replications_needed(self._problem), int(_CHECK_SHARE * size))

    def _check(self, size: int) -> Course[None]:
        has_genes = self.standings and self.standings[0].number in self._problem.genomes
        if size and has_genes and not (self._enumerated or self._problem.stopping):
            allowance = Allowance(self._problem, size, "selection")
            self.standings, self.neighbours = yield from compare_neighbours(
                self._problem, self.standings, allowance
            )
