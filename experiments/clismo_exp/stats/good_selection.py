"""Selects a design whose mean cost is within delta of the best feasible one's, 95 times in 100.

The bound is that of multiple comparisons with the best (Hsu 1984) on common random numbers (Nelson
and Matejcik 1995), and only the designs that spoil it are sampled further, as in LUCB
(Kalyanakrishnan, Tewari, Auer and Stone 2012).
docs/studies/guarantee.md has the equations and the proof.
"""

import math
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from clismo_exp.array_types import Floats, Ints
from clismo_exp.stats.controls import adjusted
from clismo_exp.stats.rare import is_flat, is_rare, unseen_share

RISK = 0.05

LEAST_ADJUSTED = 80  # replications; with fewer, control variates seldom narrow a bound

_HUGE = 1e100  # stands for infinity, and its square is finite
_RARE = 0.01  # a measure that has a value less often than this is taken to have none


class Proof(NamedTuple):
    """With 95% probability no feasible design among `designs` beats `design` by over `within`."""

    design: int
    designs: int
    within: float
    surely_feasible: bool


def doubling_counts(first: int, most: int) -> list[int]:
    """The numbers of replications at which designs are looked at."""
    counts = [first]
    while counts[-1] < most:
        counts.append(min(2 * counts[-1], most))
    return counts


class GoodSelection:
    """Ask and tell, about designs numbered from 0. A measure is a cost, and then each slack.

    `exact` says which measures chance cannot touch. `most_freedom` is for values that come from
    fewer independent groups than they are many. A measure that is `optional` is passed over
    where it has no values.

    Values are arrays [version, measure, replication]. The first version is plain. Where there are
    control variates, a second is adjusted by them, and the tighter of the two bounds counts.
    """

    def __init__(
        self,
        designs: int,
        delta: float,
        counts: Sequence[int],
        exact: Sequence[bool],
        most_freedom: float = math.inf,
        optional: Sequence[bool] | bool = False,
    ) -> None:
        self._optional = np.array(optional, dtype=bool)
        self._delta, self._counts, self._most_freedom = delta, counts, most_freedom
        self._exact = np.array(exact, dtype=bool)
        noisy = int((~self._exact[1:]).sum())
        risk = RISK / 3 if noisy else RISK
        self._risk_of_gap = risk / max(designs - 1, 1)
        self._risk_of_accepting = risk / max(designs, 1)
        self._risk_of_rejecting = risk / max(noisy, 1)
        self._costs: list[list[Floats]] = [[] for _ in range(designs)]  # by design and look
        self._looks = np.full(designs, -1)
        self._means = np.full((designs, 2), math.nan)  # plain and adjusted
        self._seems_feasible, self._surely_feasible, self._out = np.zeros((3, designs), bool)

    def count(self, design: int) -> int:
        """The replications that it has been told of."""
        return self._counts[self._looks[design]] if self._costs[design] else 0

    def ask(self) -> dict[int, range]:
        """The replications to add to each design. There are none once it is over."""
        looks, leader = self._looks, self.leader
        wanted = ~self._out & (looks < 0)
        if not wanted.any():
            wanted = ~self._out if leader is None else self._unsettled(leader)
        wanted &= looks + 1 < len(self._counts)
        return {
            design: range(self.count(design), self._counts[looks[design] + 1])
            for design in np.flatnonzero(wanted).tolist()
        }

    def drop(self, design: int) -> None:
        """One of its replications has failed."""
        self._out[design] = True

    def tell(self, design: int, measures: Floats, controls: Floats | None = None) -> None:
        """Takes all its replications so far, as [replication, measure or control]."""
        values = self._versions(measures, controls)
        judged = ~(self._optional & np.isnan(values[0, :, 0]))
        values = values[:, judged]
        self._looks[design] += 1
        self._costs[design].append(values[:, 0].copy())
        self._means[design] = values[:, 0].mean(axis=1)
        undefined = np.isnan(values[0].mean(axis=1)).any()
        self._seems_feasible[design] = self._surely_feasible[design] = not undefined
        if undefined:
            self._out[design] = unseen_share(len(measures)) < _RARE
        elif values.shape[1] > 1:
            self._judge(design, values[:, 1:], self._exact[judged][1:])

    def _versions(self, measures: Floats, controls: Floats | None) -> Floats:
        plain = _without_nulls(measures.clip(-_HUGE, _HUGE)).T
        is_grouped = self._most_freedom < math.inf
        if controls is None or not controls.size or len(controls) < LEAST_ADJUSTED or is_grouped:
            return plain[None]
        pieces = adjusted([np.hstack([measures, controls]).T], len(plain))
        return np.array([plain, np.hstack(list(pieces))])

    def _judge(self, design: int, slacks: Floats, exact: Any) -> None:
        look = self._looks[design]
        means, rises = self._bounds(slacks, look, self._risk_of_rejecting, exact)
        self._out[design] = (means + rises < 0).any()
        means, falls = self._bounds(slacks, look, self._risk_of_accepting, exact)
        self._seems_feasible[design] = (means >= 0).all()
        self._surely_feasible[design] = (means - falls >= 0).all()

    @property
    def leader(self) -> int | None:
        return next(iter(self.ranking(1)), None)

    def ranking(self, most: int) -> list[int]:
        """Those that seem feasible. Only equal counts share their luck, so the count goes first."""
        designs = np.flatnonzero(self._seems_feasible & ~self._out)
        means = self._means[designs, self._ranking_version(designs)]
        order = np.lexsort([means, -self._looks[designs]])
        return [int(design) for design in designs[order[:most]]]

    def proof(self, barred: Container[int] = ()) -> Proof | None:
        """What has been shown so far; None if no design seems feasible but those `barred`."""
        leader = next((each for each in self.ranking(len(self._looks)) if each not in barred), None)
        if leader is None:
            return None
        within = max(float(self._gaps(leader).max()), 0.0)
        return Proof(leader, len(self._looks), within, bool(self._surely_feasible[leader]))

    @np.errstate(all="ignore")
    def _ranking_version(self, designs: Ints) -> int:
        """The one in which the designs that have had the most replications differ least by luck."""
        look = self._looks[designs].max(initial=-1)
        if look < 0 or self._counts[look] < LEAST_ADJUSTED:
            return 0
        ahead = designs[self._looks[designs] == look].tolist()
        first = self._costs[ahead[0]][look]
        spreads = sum((self._costs[design][look] - first).var(axis=1) for design in ahead)
        return int(np.nan_to_num(spreads, nan=math.inf).argmin())

    def _unsettled(self, leader: int) -> Any:
        """Of the leader and a rival that could be too much better, whichever has had less."""
        rivals, look = self._gaps(leader) > self._delta, self._looks[leader]
        wanted = rivals & (self._looks <= look)
        # A leader that ran ahead for the sake of its requirements could never be overtaken.
        may_test_limits = not (self._surely_feasible[leader] or wanted.any())
        wanted[leader] = may_test_limits or (self._looks[rivals] >= look).any()
        return wanted

    def _gaps(self, leader: int) -> Floats:
        """The most by which each design could be better than the leader."""
        gaps = np.full(len(self._looks), -math.inf)
        shared: Ints = np.where(self._out, -1, np.minimum(self._looks, self._looks[leader]))
        shared[leader] = -1
        for look in np.unique(shared[shared >= 0]).tolist():
            rivals = np.flatnonzero(shared == look)
            theirs = np.stack([self._costs[design][look] for design in rivals.tolist()], axis=1)
            with np.errstate(invalid="ignore"):
                differences = self._costs[leader][look][:, None] - theirs
            means, widths = self._bounds(differences, look, self._risk_of_gap, self._exact[0])
            gaps[rivals] = means + widths
        return np.where(np.isnan(gaps), math.inf, gaps)

    @np.errstate(all="ignore")
    def _bounds(self, values: Floats, look: int, risk: float, exact: Any) -> tuple[Floats, Floats]:
        """Each measure's mean and how far off it may be, by the version in which that is least.

        The shares of the risk that the looks and the versions have add up to less than 1.
        """
        risk /= (look + 1) * (look + 2) * len(values)
        count, means = values.shape[2], values.mean(axis=2)
        if count == 1:
            return means[0], np.zeros_like(means[0])  # the model has no randomness
        t, sd = -stdtrit(min(count - 1, self._most_freedom), risk), values.std(axis=2, ddof=1)
        lowest, highest = values.min(axis=2), values.max(axis=2)
        # Student's t alone trusts a sample that has missed the bad days. The second term, like that
        # of Bernstein's inequality, allows for a few more values as far out as those seen.
        reach = highest - lowest
        flat = is_flat(means[0], reach[0])
        reach[0] = np.where(flat, 2 * np.maximum(np.abs(means[0]), 1), reach[0])
        # However closely controls fit, they may explain nothing of a replication that is unseen.
        reach[1:] = np.maximum(reach[1:], reach[0])
        widths = t * sd / math.sqrt(count) + reach * math.log(1 / risk) / (2 * count)
        plain = {"mean": means[0], "sd": sd[0], "min": lowest[0], "max": highest[0]}
        is_adjusted = (widths[-1] < widths[0]) & ~(flat | is_rare(plain) | exact)
        width = np.where(is_adjusted, widths[-1], widths[0])
        return np.where(is_adjusted, means[-1], means[0]), np.where(exact, 0, width)


@np.errstate(all="ignore")
def _without_nulls(values: Floats) -> Floats:
    """Columns with the mean of the values that are not null, and with that mean's error."""
    known = ~np.isnan(values)
    if known.all():
        return values
    share = known.mean(axis=0)
    means = np.where(known, values, 0).mean(axis=0) / share
    return np.asarray(means + np.where(known, (values - means) / share, 0))
