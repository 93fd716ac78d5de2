"""Puts designs in order by cost and slack, and compares the best of them with the winner."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.search.archive import Archive
from clismo_exp.search.records import Finalist
from clismo_exp.stats.intervals import t_975

FINALISTS = 8
ASSURED = 2.0  # standard errors of slack, as in a 95% interval


@dataclass(frozen=True, slots=True)
class Standing:
    number: int
    costs: Floats  # by replication; all entries start from the same one
    estimate: Floats  # the cost, then each slack
    errors: Floats | float = 0.0  # of each slack

    @property
    def feasible(self) -> bool:
        return bool((self.estimate[1:] >= 0).all())


def ordered(estimates: Floats, margins: Floats | float = 0.0) -> NDArray[np.intp]:
    """By cost where every slack exceeds its margin, then by shortfall. More slack breaks a tie."""
    if estimates.shape[1] == 1 or not len(estimates):
        return np.argsort(estimates[:, 0], kind="stable")
    slacks = (estimates[:, 1:] - margins) / (np.abs(estimates[:, 1:]).mean(axis=0) + 1e-100)
    return np.lexsort((-slacks.sum(axis=1), estimates[:, 0], -np.minimum(slacks, 0).sum(axis=1)))


def interleaved(orders: Sequence[NDArray[np.intp]]) -> list[int]:
    """The first of each order, then the second of each, and so on, without repeats."""
    return list(dict.fromkeys(np.stack(orders, axis=1).ravel().tolist()))


def best_exact(leaders: list[Standing], numbers: list[int], measures: Floats) -> list[Standing]:
    """The leaders after more designs of a model without randomness have been run."""
    numbers = [standing.number for standing in leaders] + numbers
    measures = np.vstack([*(standing.estimate for standing in leaders), measures])
    best = ordered(measures)[:FINALISTS].tolist()
    return [Standing(numbers[at], measures[at, :1], measures[at]) for at in best]


def finalists(standings: list[Standing], archive: Archive, noisy: bool) -> tuple[Finalist, ...]:
    ranked = sorted(standings, key=lambda standing: not standing.feasible)[:FINALISTS]
    found = []
    for standing in ranked:
        difference, half_width = _paired(standing.costs, ranked[0].costs, noisy)
        found.append(
            Finalist(
                number=standing.number,
                design=archive.designs[standing.number],
                replications=len(standing.costs),
                score=archive.objective(standing.number),
                difference=archive.sign * difference + 0.0,
                half_width=half_width,
                feasible=standing.feasible,
                tied=standing.feasible
                and standing is not ranked[0]
                and not abs(difference) > half_width,
            )
        )
    return tuple(found)


def _paired(costs: Floats, others: Floats, noisy: bool) -> tuple[float, float]:
    """The mean difference over the replications that both have, and its 95% half-width."""
    count = min(len(costs), len(others))
    gaps = costs[:count] - others[:count]
    if count < 2:
        return float(gaps[0]) if count else math.nan, math.nan if noisy else 0.0
    return float(gaps.mean()), t_975(count - 1) * float(gaps.std(ddof=1)) / math.sqrt(count)
