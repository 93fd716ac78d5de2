"""Puts designs in order by cost and slack, and compares the best of them with the winner."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.search.archive import Archive
from clismo_exp.search.records import HUGE, Finalist
from clismo_exp.stats.intervals import t_975

FINALISTS = 8
ASSURED = 2.0  # standard errors, as in a 95% interval
BELIEF = 3  # generations: the search's beliefs rest on more, but are flattered by its choices
# A gain is negligible below this share of the objective, or of its spread between replications:
# the latter is a tenth of the half-width with which the answer is reported.
_NEGLIGIBLE, _NEGLIGIBLE_SPREAD = 0.0025, 0.02
# Where reals stand on a noisy edge, every doubling shaves a little off the margin of safety.
_NEGLIGIBLE_ON_EDGE = 0.01


class Shortlist(NamedTuple):
    """Designs for a selection. `beliefs` is what the search made of them, and `weights` how many
    replications that is worth. Both are [design, measure]."""

    numbers: list[int]
    beliefs: Floats
    weights: Floats

    @classmethod
    def of(cls, numbers: list[int]) -> "Shortlist":
        return cls(numbers, np.zeros((len(numbers), 1)), np.zeros((len(numbers), 1)))

    def joined(self, numbers: Iterable[int | None]) -> "Shortlist":
        new = [n for n in dict.fromkeys(numbers) if n is not None and n not in self.numbers]
        beliefs, weights = (np.pad(each, ((0, len(new)), (0, 0))) for each in self[1:])
        return Shortlist(self.numbers + new, beliefs, weights)


@dataclass(frozen=True, slots=True)
class Standing:
    number: int
    costs: Floats  # by replication; all standings start from the same one
    estimate: Floats  # the cost, then each slack
    errors: Floats | float = 0.0  # of each slack

    @property
    def feasible(self) -> bool:
        return bool((self.estimate[1:] >= 0).all())


def ordered(estimates: Floats, margins: Floats | float = 0.0) -> NDArray[np.intp]:
    """By cost where every slack exceeds its margin, then by shortfall. More slack breaks a tie."""
    if estimates.shape[1] == 1 or not len(estimates):
        return np.argsort(estimates[:, 0], kind="stable")
    slacks = (estimates[:, 1:] - margins) / (np.abs(estimates[:, 1:]).mean(axis=0) + 1 / HUGE)
    return np.lexsort((-slacks.sum(axis=1), estimates[:, 0], -np.minimum(slacks, 0).sum(axis=1)))


def interleaved(orders: Sequence[NDArray[np.intp]]) -> list[int]:
    """The first of each order, then the second of each, and so on, without repeats."""
    return list(dict.fromkeys(np.stack(orders, axis=1).ravel().tolist()))


def best_exact(archive: Archive, numbers: list[int]) -> list[Standing]:
    """The best of those designs that have been run, of a model without randomness."""
    numbers = [number for number in numbers if archive.has_rows(number)]
    measures = archive.means(numbers)
    best = ordered(measures)[: 2 * FINALISTS].tolist()
    return [Standing(numbers[at], measures[at, :1], measures[at]) for at in best]


def favouring(standings: list[Standing], number: int | None, margin: float) -> list[Standing]:
    """With this design first, if it has `margin` standard errors of each slack and is less than
    one behind. The search has seen far more of it than a selection can."""
    own = next((each for each in standings if each.number == number), None)
    if own is None or (own.estimate[1:] < margin * own.errors).any():
        return standings
    if own.estimate[0] - standings[0].estimate[0] > _paired(own.costs, standings[0].costs)[1]:
        return standings
    return [own, *(each for each in standings if each is not own)]


def has_gained(standings: list[Standing], former: int, *, on_edge: bool) -> bool:
    """Whether the best other design may beat a former winner by more than a negligible amount."""
    rival = next((each for each in standings if each.number == former), None)
    if rival is None or (rival.estimate[1:] < -ASSURED * rival.errors).any():
        if standings[0].feasible or rival is None:
            return True
        missing = [np.minimum(each.estimate[1:], 0).sum() for each in (standings[0], rival)]
        return bool(missing[0] - missing[1] > _NEGLIGIBLE * -missing[1] + np.sum(rival.errors))
    # Behind the former winner, a cheaper design is one that is in doubt on a requirement.
    others = [each for each in standings[:2] if each is not rival and len(each.costs)]
    if not others or (rival is standings[0] and others[0].estimate[0] < rival.estimate[0]):
        return False
    gain, error = _paired(rival.costs, others[0].costs)
    share = _NEGLIGIBLE_ON_EDGE if on_edge else _NEGLIGIBLE
    negligible = max(share * abs(rival.estimate[0]), _NEGLIGIBLE_SPREAD * others[0].costs.std())
    return not gain + np.nan_to_num(error) <= negligible


def finalists(standings: list[Standing], archive: Archive, noisy: bool) -> tuple[Finalist, ...]:
    found = []
    for standing in standings[:FINALISTS]:
        winner = standings[0]
        difference, error = _paired(standing.costs, winner.costs)
        count = min(len(standing.costs), len(winner.costs))
        half_width = t_975(count - 1) * error if count > 1 else math.nan if noisy else 0.0
        close = standing is not winner and not abs(difference) > half_width
        found.append(
            Finalist(
                number=standing.number,
                design=archive.designs[standing.number],
                replications=len(standing.costs),
                score=archive.objective(standing.number),
                difference=archive.sign * difference + 0.0,
                half_width=half_width,
                feasible=standing.feasible,
                tied=standing.feasible and close,
            )
        )
    return tuple(found)


def _paired(costs: Floats, others: Floats) -> tuple[float, float]:
    """The mean difference over the replications that both have, and its standard error."""
    count = min(len(costs), len(others))
    gaps = costs[:count] - others[:count]
    if count < 2:
        return float(gaps[0]) if count else math.nan, math.nan
    return float(gaps.mean()), float(gaps.std(ddof=1)) / math.sqrt(count)
