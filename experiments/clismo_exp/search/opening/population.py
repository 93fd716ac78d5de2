"""The designs of recent generations, and what they show about any design near them."""

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.search.opening.features import Coordinates, Points
from clismo_exp.search.opening.surrogate import Covariances, Fit, Surrogate
from clismo_exp.search.problem import Problem
from clismo_exp.search.standings import FINALISTS, interleaved, ordered

_NUMBER, _GENERATION, _COUNT, _MEASURES = range(4)
_LEAST_PENALTY = 2.0  # above 1, or breaking a requirement by the usual amount would pay
_TAME = 5.0  # usual spreads, beyond which a measure grows only as its logarithm
_SPARE = 0.1  # what a unit of slack is worth, in units of cost
_SMALL_WINDOW, _LARGE_WINDOW = 160, 256  # observations; the cost of a fit is their cube
_MARGINS = (0.0, 0.3, -0.3)  # usual spreads of slack: finalists on the edge, and on each side


class Population:
    """Scores are estimates of the measures (cost, then slacks), in units of their usual spread."""

    def __init__(self, problem: Problem, size: int) -> None:
        self._problem, self._size = problem, size
        self._space, self._noisy = problem.space, problem.noisy
        measures = 1 + len(problem.archive.requirements)
        self._surrogates = [Surrogate(), Surrogate()]
        self._observed: Floats = np.empty((0, _MEASURES + measures))
        self._genomes = problem.space.stack([])
        self._penalty = _LEAST_PENALTY
        self._fits: list[Fit] = []
        self._origin: Floats = np.zeros(measures)
        self._unit: Floats = np.ones(measures)
        self.coordinates: Coordinates
        # The distinct designs, best first.
        self.numbers: list[int] = []
        self.genomes = self._genomes
        self.scores: Floats = np.empty((0, measures))

    def observe(self, generation: int, brood: list[int], means: Floats, replications: int) -> None:
        if not brood:
            return
        wanted = max(4 * self._size, 10 * len(self._space.unordered))
        capacity = min(max(wanted, _SMALL_WINDOW), _LARGE_WINDOW)
        labels = [(number, generation, replications) for number in brood]
        rows = np.hstack([np.reshape(labels, (-1, _MEASURES)), means])
        genomes = [self._problem.genomes[number] for number in brood]
        if len(rows) > capacity // 2:
            best = ordered(means)[: capacity // 2]
            rows, genomes = rows[best], [genomes[at] for at in best]
        self._observed = np.concatenate([self._observed, rows])[-capacity:]
        everyone = self._space.widen(self._genomes) + self._space.stack(genomes)
        self._genomes = everyone.take(np.arange(len(everyone))[-capacity:])

    def forget(self, numbers: list[int]) -> None:
        kept = np.flatnonzero(~np.isin(self._observed[:, _NUMBER], numbers))
        self._observed, self._genomes = self._observed[kept], self._genomes.take(kept)

    def rank(self) -> None:
        """Learns from the observations, and puts the distinct designs in order."""
        if not len(self._observed):
            self.numbers, self.scores = [], self.scores[:0]
            return
        self._genomes = self._space.widen(self._genomes)
        scores = self._fit()
        numbers, rows = np.unique(self._observed[:, _NUMBER], return_index=True)
        order = np.argsort(self.merit(scores[rows]), kind="stable")
        self.numbers = numbers[order].astype(int).tolist()
        self.genomes, self.scores = self._genomes.take(rows[order]), scores[rows[order]]
        # The leader is kept swinging about the edge of feasibility, where the answer lies.
        self._penalty *= 2 if (self.scores[0, 1:] < 0).any() else 0.7
        self._penalty = min(max(self._penalty, _LEAST_PENALTY), 1e6)

    def merit(self, scores: Floats) -> Floats:
        """Lower is better. Of two designs that cost the same, the one with more slack leads."""
        if scores.shape[1] == 1:
            return scores[:, 0]
        slacks = scores[:, 1:]
        spare = np.minimum(slacks, 1).mean(axis=1)
        shortfall = -np.minimum(slacks, 0).sum(axis=1)
        return np.asarray(scores[:, 0] + self._penalty * shortfall - _SPARE * spare)

    def predict(self, points: Points) -> Floats:
        return np.hstack([fit.predict(points) for fit in self._fits])

    def shortlist(self) -> tuple[list[int], Floats]:
        """The likeliest winners, bold and safe, with their scores in the model's own units."""
        nudged = self.scores.copy()
        nudged[:, 0] -= _SPARE * np.minimum(nudged[:, 1:], 1).sum(axis=1)
        rows = interleaved([ordered(nudged, margin) for margin in _MARGINS])[:FINALISTS]
        return [self.numbers[row] for row in rows], self.scores[rows] * self._unit + self._origin

    def _fit(self) -> Floats:
        numbers, generations, counts = self._observed.T[:_MEASURES]
        values, remoteness = self._normalise(generations)
        distance = remoteness.sum(axis=1)
        core = distance <= np.sort(distance)[len(distance) * 3 // 4]
        self.coordinates = Coordinates(self._genomes, core, self._space)
        shared = Covariances(self.coordinates.points(self._genomes), numbers, generations, counts)
        groups = [slice(0, 1), slice(1, None)][: values.shape[1]]
        self._fits = [
            surrogate.fit(shared, values[:, group], remoteness[:, group].mean(axis=1))
            for surrogate, group in zip(self._surrogates, groups, strict=False)
        ]
        return np.hstack([fit.scores for fit in self._fits]) if self._noisy else values

    def _normalise(self, generations: Floats) -> tuple[Floats, Floats]:
        """The measures with their outliers drawn in, and how far each is from what matters:
        the best cost of its generation, or no slack."""
        measures = self._observed[:, _MEASURES:]
        starts = np.flatnonzero(np.diff(generations, prepend=-1))
        best = np.minimum.reduceat(measures[:, 0], starts)
        origins = np.zeros_like(measures)
        origins[:, 0] = np.repeat(best, np.diff(starts, append=len(generations)))
        self._origin = origins[origins[:, 0].argmin()]
        self._unit = _usual(np.abs(measures - origins))
        excess = _tamed((measures - origins) / self._unit)
        return excess + _tamed((origins - self._origin) / self._unit), excess**2


def _usual(sizes: Floats) -> Floats:
    """The median of each column's positive values, or 1."""
    zeros: NDArray[np.intp] = (sizes == 0).sum(axis=0)
    middle = np.minimum((zeros + len(sizes)) // 2, len(sizes) - 1)
    medians = np.sort(sizes, axis=0)[middle, np.arange(len(zeros))]
    return np.where(medians > 0, medians, 1.0)


def _tamed(values: Floats) -> Floats:
    sizes = np.abs(values)
    beyond = _TAME * (1 + np.log(np.maximum(sizes / _TAME, 1)))
    return np.asarray(np.copysign(np.minimum(sizes, beyond), values))
