"""A leader's mutants, and what is known of each: which to run again, and which to cross."""

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.search.climbing.crossover import Crossover
from clismo_exp.search.climbing.effects import Effects
from clismo_exp.search.climbing.leader import Leader
from clismo_exp.search.climbing.moves import Move, Mutant
from clismo_exp.search.records import HUGE
from clismo_exp.search.repair import shortfall, units_of
from clismo_exp.search.standings import ASSURED

_MOST_PARTNERS = 4  # moves that repair one move; with more, the noise of the rest would hide it
_WILD = 0.25  # the leaps' claim to replications, beside that of as many moves in full doubt


class Neighbourhood:
    """`costs` allow for the slack that the reals would have to make up; `net_costs`, for all."""

    def __init__(
        self, leader: Leader, quantiles: Floats, mutants: list[Mutant], effects: Effects
    ) -> None:
        self.mutants = mutants
        self.moves: list[Move] = [each.move for each in mutants]
        self.quantiles = quantiles
        self._leader, self._spare = leader, leader.individual.spare
        self._static = np.array([each.individual.spare - self._spare for each in mutants])
        self.singles = np.array([each.kind == "single" for each in mutants])
        self.estimates = means, variances, _, measured = effects.fit(
            quantiles, self.moves, self._static, self.singles
        )
        self.weights = np.append(1, -leader.prices)  # of the measures, in a cost
        self.costs = means @ self.weights
        self._usable = np.flatnonzero(measured & self.singles)
        prices = self._crossover(0.0).prices() if len(self._usable) else None
        self._priced = prices is not None
        if prices is None:
            prices = np.zeros(len(self._spare) + len(leader.slacks))
        static_prices, noisy_prices = np.split(prices, [len(self._spare)])
        self.net_costs = self.costs - self._static @ static_prices - means[:, 1:] @ noisy_prices
        self._errors = np.sqrt(variances @ (self.weights - np.append(0, noisy_prices)) ** 2)
        # Among many leaps some look good by luck alone, so one must be clearly good to be crossed.
        proved = self.net_costs + ASSURED * self._errors < 0
        self._usable = np.flatnonzero(measured & (self.singles | proved))

    def is_clear_gain(self, chosen: list[int]) -> bool:
        """Whether these moves are forecast to gain more, on average, than their doubt."""
        return bool(-self.costs[chosen].sum() > self._errors[chosen].sum())

    def loss(self, chosen: list[int], gaps: Floats) -> float:
        """By how many standard errors their child was worse than its parent and its forecast."""
        forecast, _, noise = (each[chosen].sum(axis=0) for each in self.estimates[:3])
        costs = gaps @ self.weights
        # The forecast of the noise counts as one replication beside those that show it.
        error = np.sqrt(costs.var() * len(costs) + noise @ self.weights**2) / len(costs)
        return float((costs.mean() - max(forecast @ self.weights, 0)) / (error + 1 / HUGE))

    def claims(self) -> Floats:
        """Each mutant's share of a generation: 1 / (1 + z²), at z standard errors from a tie."""
        errors = self._errors + 1 / HUGE
        claims = errors**2 / (errors**2 + self.net_costs**2 * self._priced)
        # A move that has changed nothing yet may do so rarely.
        claims[(self._errors == 0) & (self.net_costs == 0)] = _WILD
        wild = np.array([each.kind == "leap" for each in self.mutants])
        untried = np.where(wild, _WILD * min(max((~wild).sum(), 1) / max(wild.sum(), 1), 1), 1.0)
        return np.where(self.estimates.measured, claims, untried)

    def repaired(self, at: int, rng: np.random.Generator) -> list[int] | None:
        """A move, with others that make up for the static requirements that it breaks."""
        chosen, spare = [at], self._spare + self._static[at]
        if not len(spare):
            return chosen
        units = units_of(self._static)
        luck = self.net_costs + (self._errors + 1 / HUGE) * rng.standard_normal(len(self.moves))
        while missing := shortfall(spare, units):
            gains = missing - shortfall(spare + self._static, units)
            taken = {gene for each in chosen for gene in self.moves[each].genes}
            is_free = np.array([taken.isdisjoint(move.genes) for move in self.moves])
            gains[~(self.singles & is_free)] = 0
            if gains.max() <= 0 or len(chosen) > _MOST_PARTNERS:
                return None
            chosen.append(int(np.where(gains >= 0.99 * gains.max(), luck, np.inf).argmin()))
            spare = spare + self._static[chosen[-1]]
        return chosen

    def best(self, reach: int, margin: float = 0.0) -> list[int]:
        """The moves to cross, which leave `margin` standard errors of each noisy slack."""
        if not len(self._usable):
            return []
        return [int(self._usable[at]) for at in self._crossover(margin).best(reach)]

    def _crossover(self, margin: float) -> Crossover:
        leader, usable = self._leader, self._usable
        own = np.sqrt(leader.variances)
        doubts = np.sqrt(leader.variances + self.estimates.variances[usable, 1:]) - own
        binding = leader.prices == 0
        noisy = (self.estimates.means[usable, 1:] - margin * doubts) * binding
        return Crossover(
            [self.moves[at] for at in usable],
            self.costs[usable],
            np.hstack([self._static[usable], noisy]),
            np.append(self._spare, (leader.slacks - margin * own) * binding),
            hard=len(self._spare),
        )
