"""The mean true gap of each method's answer, at each budget of a ladder."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, stdev
from typing import NamedTuple

from benchmarks.search.catalogue import problem_for
from benchmarks.search.peers import Attempt, Variant

LADDER = (31, 62, 125, 250, 500, 1000, 2000, 4000, 8000, 16000, 32000)
USUAL_BUDGET = 1000
_SETTLED = 500  # the budget from which a variant that trails is given up
TARGET = 1.0  # percent
_ROUNDING = 1e-4  # a gap below it is an optimum


class Point(NamedTuple):
    budget: int
    gap: float
    replications: int | None  # a peer's best number per design
    gaps: Sequence[float] = ()  # by seed


def _point(budget: int, gaps: list[float], replications: int | None = None) -> Point:
    return Point(budget, fmean(gaps), replications, gaps)


def _is_complete(curve: list[Point]) -> bool:
    return curve[-1].budget >= USUAL_BUDGET and any(point.gap <= TARGET for point in curve)


def our_curve(name: str, seeds: range, ladder: Sequence[int]) -> list[Point]:
    """Our search plans for its budget, so every rung is a new search."""
    curve = []
    for budget in ladder:
        gaps = [problem_for(name, seed).gap_of_search(seed, budget) for seed in seeds]
        curve.append(_point(budget, gaps))
        if _is_complete(curve):
            break
    return curve


class _Runs:
    """Every seed of a peer at one number of replications per design, carried on rung by rung."""

    def __init__(self, variant: Variant, name: str, seeds: range) -> None:
        peer, replications = variant
        self.replications = replications
        self._attempts = [Attempt(problem_for(name, seed), seed, replications) for seed in seeds]
        self._steps = [peer(attempt) for attempt in self._attempts]

    def reach(self, budget: int) -> Point:
        for attempt, steps in zip(self._attempts, self._steps, strict=True):
            while attempt.spent + attempt.replications <= budget and next(steps, True) is None:
                pass
        gaps = [attempt.problem.gap(attempt.answer) for attempt in self._attempts]
        return _point(budget, gaps, self.replications)


def peer_curve(
    variants: list[Variant], name: str, seeds: range, ladder: Sequence[int]
) -> list[Point]:
    """At each rung, the best variant in hindsight.

    Two run at a time. When the later one leads, the earlier gives way to the next.
    """
    runs = (_Runs(variant, name, seeds) for variant in variants)
    earlier, later = next(runs), next(runs)
    curve = []
    for budget in ladder:
        best, rival = earlier.reach(budget), later.reach(budget)
        while budget >= _SETTLED and rival.gap < best.gap and (following := next(runs, None)):
            earlier, later = later, following
            best, rival = rival, later.reach(budget)
        curve.append(rival if rival.gap < best.gap else best)
        if _is_complete(curve):
            break
    return curve


def rises(curve: list[Point]) -> Iterator[tuple[Point, Point, float]]:
    """Each two rungs between which the mean gap rose, and the standard error of that rise."""
    for before, after in pairwise(curve):
        if after.gap > before.gap + _ROUNDING:
            changes = [late - early for early, late in zip(before.gaps, after.gaps, strict=True)]
            error = stdev(changes) / math.sqrt(len(changes)) if len(changes) > 1 else math.nan
            yield before, after, error


def budget_to_target(curve: list[Point]) -> float | None:
    """Where the mean gap first reaches the target, between rungs on logarithmic scales."""
    if curve[0].gap <= TARGET:
        return curve[0].budget
    for before, after in pairwise(curve):
        if after.gap <= TARGET:
            # The floor keeps a gap of exactly 0 from putting the crossing at the earlier rung.
            share = math.log(before.gap / TARGET) / math.log(
                before.gap / max(after.gap, TARGET / 4)
            )
            return before.budget * (after.budget / before.budget) ** share
    return None
