"""Climbing by reals, and by integers of many values: an evolution strategy around the leader.

Samples are ranked by cost less the price of their noisy slacks (the Lagrangian). The mean then
returns to the edge of those requirements, along slopes that are fitted to the samples.
"""

import math
from collections.abc import Iterator

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.search.climbing.leader import Leader
from clismo_exp.search.climbing.strategy import Strategy
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.projection import positive_fit, within_bounds
from clismo_exp.search.records import HUGE
from clismo_exp.search.repair import Repair
from clismo_exp.search.rounds import Allowance, Course, differences

_LEAST_SIGMA = 1e-8  # a smooth cost changes by its square, which is a float's rounding
_SAMPLES_A_GENE = 8  # that slopes rest on
_RIDGE = 0.01  # samples: it only keeps slopes finite where no step has gone
_BEND = 0.25  # the error of a forecast along a straight line, beside the change that it forecasts
_MARGINS = (2.0, 1.0, 3.0, 5.0, 0.0, 8.0)  # standard errors of slack, in the designs put forward


class FineClimb:
    def __init__(self, problem: Problem, repair: Repair, leader: Leader, sigma: float) -> None:
        self._first_sigma = sigma
        self.finished = False
        self.genes: Ints = np.empty(0, dtype=np.int64)
        self._problem, self._repair, self._leader = problem, repair, leader
        self._strategy: Strategy | None = None
        self._mean: Floats = np.empty(0)
        self._path: list[tuple[Floats, int]] = []  # each mean, and the replications behind it
        self._products: Floats = np.empty((0, 0))  # the normal equations of the slopes
        self._slopes: Floats = np.empty((0, 0))  # [measure, gene]
        self._doubts: Floats = np.empty(0)  # the variance of each slope, for a step of sigma

    @property
    def spreads(self) -> Floats:
        """The standard deviation of each gene's quantile."""
        if self._strategy is None:
            return np.empty(0)
        return self._strategy.sigma * np.sqrt(self._strategy.covariance.diagonal())

    def take(self, genes: Ints) -> None:
        """These are now its genes. What it has learnt of those that stay is kept."""
        if not np.array_equal(genes, self.genes):
            _, old, new = np.intersect1d(self.genes, genes, return_indices=True)
            covariance, sigma = np.eye(len(genes)), self._first_sigma
            if self._strategy and len(old):
                scale = (self._strategy.sigma / sigma) ** 2
                covariance[np.ix_(new, new)] = scale * self._strategy.covariance[np.ix_(old, old)]
            self._strategy = Strategy(covariance, sigma) if len(genes) else None
            self.genes, self._path, self._mean = genes, [], np.full(len(genes), math.nan)
            self._products = np.zeros((len(genes), len(genes) + 1 + len(self._leader.slacks)))
            self._slopes = np.zeros((1 + len(self._leader.slacks), len(genes)))
            self._doubts = np.zeros(len(self._slopes))
            self._leader.prices = 0 * self._leader.prices
            self.finished = False
        quantiles, sizes = self._problem.space.arrays(self._leader.individual.genome)
        # Within an integer's cell the mean keeps its place, so that small steps add up.
        within = np.abs(self._mean - quantiles[genes]) <= 0.5 / sizes[genes]
        mean = np.where(within, self._mean, quantiles[genes])
        if not within.all():  # a coarse move has made them shift
            self._path = [(place + mean - self._mean, weight) for place, weight in self._path]
        self._mean = mean

    def generation(self, size: float, allowance: Allowance) -> Course[None]:
        problem, leader, strategy = self._problem, self._leader, self._strategy
        assert strategy is not None
        pairs = self._pairs(size, allowance)
        count = allowance.count(size / (2 * pairs))
        samples = []
        drawn = strategy.sample(pairs, problem.rng)
        for step in drawn:
            place, individual = self._at(self._mean + strategy.sigma * step)
            samples.append((place, problem.admit(individual)))
        counts = {number: count for _, number in samples if number is not None}
        if counts.keys() == {leader.number} and all(n is not None for _, n in samples):
            self.finished = True
            return
        results = yield from allowance.run(leader.among(counts, allowance))
        if (own := leader.observe(results)) is None or not allowance.left:
            return
        places = np.array([place for place, _ in samples])
        steps = (places - self._mean) / strategy.sigma
        gaps = np.full((len(samples), own.shape[1]), HUGE)
        for row, (_, number) in enumerate(samples):
            if number is not None and number in results:
                gaps[row] = differences(results[number], own).mean(axis=0)
        usable = np.abs(gaps).max(axis=1) < HUGE**0.5
        if len(leader.slacks) and usable.sum() > 1:
            self._fit_slopes(steps[usable], gaps[usable], strategy)
        merits = np.where(usable, gaps @ np.append(1, -leader.prices), HUGE)
        if usable.mean() >= 0.5:
            # Steps that a bound cut short count in full, or the mean could never come to it.
            wanted = self._mean + strategy.sigma * drawn
            beyond = np.isclose(places, wanted.clip(0, 1), 0, _LEAST_SIGMA) * (wanted - places)
            steps = steps + beyond / strategy.sigma
            ranked = steps[np.lexsort((problem.rng.random(len(steps)), merits))]
            self._advance(ranked, strategy, 2 * pairs * count)
            strategy.follow_curvature(steps, merits)
            self._stay_visible(strategy, len(own))
        else:
            strategy.sigma /= 2
        strategy.sigma /= max(2 * self.spreads.max(), 1)  # none is wider than half of its range
        self.finished = self.spreads.max() < _LEAST_SIGMA

    def make_up(self, individual: Individual, change: Floats) -> Individual:
        """The same with other fine genes, which offset a change in the priced slacks."""
        priced = self._leader.prices > 0
        if self._strategy is None or not priced.any():
            return individual
        axes, quantiles = self._strategy.axes, self._problem.space.arrays(individual.genome)[0]
        step = axes @ np.linalg.lstsq(self._slopes[1:][priced] @ axes, -change[priced])[0]
        quantiles[self.genes] = (quantiles[self.genes] + step).clip(0, 1)
        return self._repair.mend(self._problem.build(quantiles), self.genes)

    def shortlist(self, replications: int) -> Iterator[tuple[Individual, Floats]]:
        """Means of the later part of the path, where the luck of single generations cancels."""
        if not self._path:
            return
        means, weights = (np.array(each) for each in zip(*self._path, strict=True))
        behind = np.cumsum(weights[::-1])[::-1] - weights
        errors = np.sqrt(self._leader.noise / max(replications, 1))
        margins = _MARGINS if errors.any() else _MARGINS[:1]
        for share, some in (2, margins), (8, margins[:1]):
            recent = behind <= weights.sum() / share
            average = np.average(means[recent], axis=0, weights=weights[recent])
            for margin in some:
                place, individual = self._at(average + self._to_edge(average, margin * errors))
                yield individual, self._leader.belief(*self._forecast(place), 0)

    def _pairs(self, size: float, allowance: Allowance) -> int:
        """A pair for each gene shows the whole slope. More would repeat the same luck, so what is
        left buys replications, where their number is free."""
        fewest = 4 + 3 * math.log(len(self.genes))  # the default of CMA-ES
        most = math.inf if allowance.fixed else 2 * len(self.genes) + fewest
        return math.ceil(min(max(size / allowance.least, fewest), most) / 2)

    def _at(self, place: Floats) -> tuple[Floats, Individual]:
        """The leader with these quantiles, and where they lie once it is repaired."""
        assert self._strategy is not None
        space, place = self._problem.space, place.clip(0, 1)
        quantiles = space.arrays(self._leader.individual.genome)[0]
        quantiles[self.genes] = place
        built = self._problem.build(quantiles)
        mended = self._repair.mend(built, self.genes, self._strategy.axes)
        moved = space.arrays(mended.genome)[0][self.genes]
        return place if mended is built else np.where(np.isnan(moved), place, moved), mended

    def _fit_slopes(self, steps: Floats, gaps: Floats, strategy: Strategy) -> None:
        """By least squares on recent generations; then the prices at which they balance."""
        size, leader = len(self.genes), self._leader
        steps, gaps = steps - steps.mean(axis=0), (gaps - gaps.mean(axis=0)) / strategy.sigma
        self._products /= 1 + len(steps) / (_SAMPLES_A_GENE * size)
        self._products += steps.T @ np.hstack([steps, gaps])
        inner, outer = np.hsplit(self._products, [size])
        self._slopes = np.linalg.solve(inner + _RIDGE * strategy.covariance, outer).T.astype(float)
        self._doubts = (gaps - steps @ self._slopes.T).var(axis=0) / _SAMPLES_A_GENE / size
        cost, slacks = self._slopes[0] @ strategy.axes, self._slopes[1:] @ strategy.axes
        reach = 2 * (strategy.sigma * np.linalg.norm(slacks, axis=1) + np.sqrt(leader.variances))
        near = (leader.slacks < reach) & slacks.any(axis=1)
        leader.prices = np.zeros(len(near))
        if near.any():
            leader.prices[near] = positive_fit(slacks[near].T, cost)

    def _to_edge(self, place: Floats, margins: Floats) -> Floats:
        """The step that leaves these margins: at least, and exactly where slack has a price."""
        leader, strategy = self._leader, self._strategy
        if strategy is None or not self._slopes[1:].any():
            return np.zeros(len(place))
        slopes = self._slopes[1:]
        needs = margins - leader.slacks - slopes @ (place - self._mean)
        needs[~slopes.any(axis=1)] = 0
        priced, static = leader.prices > 0, self._repair.slopes(leader.individual)[:, self.genes]
        spare = np.maximum(leader.individual.spare + static @ (place - self._mean), 0)
        for exact in priced, np.zeros_like(priced):
            rows = np.vstack([slopes, -slopes[exact], static])
            wanted = np.concatenate([needs, -needs[exact], -spare])
            if (step := within_bounds(rows, wanted, place.clip(0, 1), strategy.axes)) is not None:
                return step
        # No step meets them all, so it takes the one that misses least.
        short = needs > 0
        return np.asarray(
            strategy.axes @ np.linalg.lstsq(slopes[short] @ strategy.axes, needs[short])[0]
        )

    def _advance(self, ranked: Floats, strategy: Strategy, replications: int) -> None:
        leader, sigma = self._leader, strategy.sigma
        place = self._mean + sigma * strategy.recombine(ranked)
        # The slopes hold only about as far as the samples went.
        place += (
            sigma * strategy.shortened(self._to_edge(place, 0 * leader.slacks)[None] / sigma)[0]
        )
        place, individual = self._at(place)
        change, doubts = self._forecast(place)
        if leader.replace(individual, change[1:], doubts[1:]):
            strategy.update(ranked, (place - self._mean) / sigma)
            self._mean = place
            self._path.append((place, replications))
        else:
            strategy.sigma /= 2

    def _forecast(self, place: Floats) -> tuple[Floats, Floats]:
        """How the measures there differ from the leader's, and the variance of that forecast."""
        assert self._strategy is not None
        step = place - self._mean
        change, length = self._slopes @ step, self._strategy.lengths(step[None])[0]
        return change, self._doubts * length**2 + (_BEND * change) ** 2

    def _stay_visible(self, strategy: Strategy, replications: int) -> None:
        """Steps too short to show through the noise of a priced slack would spoil its slopes."""
        priced = self._leader.prices > 0
        if priced.any():
            reaches = np.linalg.norm(self._slopes[1:][priced] @ strategy.axes, axis=1)
            errors = np.sqrt(self._leader.noise[priced] / replications)
            least = float(np.median(errors / reaches))
            strategy.sigma = max(strategy.sigma, min(least, 2 * strategy.sigma))
