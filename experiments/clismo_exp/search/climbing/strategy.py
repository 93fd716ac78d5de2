"""The sampling distribution of CMA-ES, as in Hansen, The CMA Evolution Strategy: A Tutorial.

The rates are his defaults. Steps are measured in units of `sigma`. The shape also follows the
curvature that mirrored pairs show, after Glasmachers and Krause's Hessian Estimation ES.
"""

import math

import numpy as np

from clismo_exp.array_types import Floats

_FLATTEST = 1e-12  # an eigenvalue, beside the largest: a fixed total leaves one direction unused
_RESHAPING = 0.15  # of a step's length, a generation: at twice that, noise bends the shape


class Strategy:
    """`axes @ axes.T` is the covariance of a step."""

    def __init__(self, covariance: Floats, sigma: float) -> None:
        self.sigma = sigma
        self.covariance = covariance
        self._path = np.zeros(len(covariance))
        self._sigma_path = np.zeros(len(covariance))
        self._decompose()

    def sample(self, pairs: int, rng: np.random.Generator) -> Floats:
        """Steps in mirrored pairs, at right angles as far as there are directions."""
        size = len(self.axes)
        normals = rng.standard_normal((pairs, size))
        for start in range(0, pairs, size):
            block = normals[start : start + size]
            lengths = np.linalg.norm(block, axis=1, keepdims=True)
            block[:] = np.linalg.qr(block.T)[0].T * lengths
        steps = normals @ self.axes.T
        return np.stack([steps, -steps], axis=1).reshape(-1, size)

    def recombine(self, ranked: Floats) -> Floats:
        """The weighted mean of the better half of the steps, which stand best first."""
        return np.asarray(_weights(len(ranked))[0] @ self.shortened(ranked))

    def update(self, ranked: Floats, step: Floats) -> None:
        """Learns from the steps of the samples, and from the one that the mean then took."""
        count, size = ranked.shape
        good, bad = _weights(count)
        mass = 1 / float(good @ good)
        ranked, step = self.shortened(ranked), self.shortened(step[None])[0]
        lengths = self.lengths(ranked) + _FLATTEST

        rate = (mass + 2) / (size + mass + 5)
        damping = 1 + 2 * max(0, math.sqrt((mass - 1) / (size + 1)) - 1) + rate
        # Scaled to the length that it has under blind selection, whatever repair took away.
        blind = math.sqrt((1 / mass - 1 / count) * (lengths @ lengths) / (count - 1) / size)
        self._sigma_path *= 1 - rate
        self._sigma_path += math.sqrt(rate * (2 - rate)) * (self._inverse @ step) / blind
        usual = math.sqrt(size) * (1 - 1 / (4 * size) + 1 / (21 * size**2))
        excess = float(np.linalg.norm(self._sigma_path)) / usual - 1
        self.sigma *= math.exp(min(rate / damping * excess, 1))

        fading = (4 + mass / size) / (size + 4 + 2 * mass / size)
        steady = excess < 0.4 + 2 / (size + 1)
        pull = math.sqrt(fading * (2 - fading) * mass) if steady else 0.0
        self._path = (1 - fading) * self._path + pull * step
        one = 2 / ((size + 1.3) ** 2 + mass)
        many = min(1 - one, 2 * (mass - 1.75 + 1 / mass) / ((size + 2) ** 2 + mass))
        against = min(1 + one / many, (1 - one - many) / (size * many))
        weights = good - against * bad * size / lengths**2
        self.covariance = (
            (1 - one - many * (1 - against)) * self.covariance
            + one * np.outer(self._path, self._path)
            + many * (ranked.T * weights) @ ranked
        )
        self._decompose()

    def follow_curvature(self, steps: Floats, costs: Floats) -> None:
        """Shortens the steps along the pairs that curve most, and lengthens them along the others.

        `costs` are the samples' less the centre's. In a pair's sum the slope cancels, and
        with it most of the generation's luck.
        """
        normals = (steps[::2] - steps[1::2]) / 2 @ self._inverse
        squares = (normals**2).sum(axis=1) + _FLATTEST
        curvatures = (costs[::2] + costs[1::2]) / squares
        scores = np.linspace(-1, 1, len(squares))[curvatures.argsort(kind="stable").argsort()]
        # Where noise hides the curvature, half of the pairs seem to curve the wrong way.
        trust = max(2 * float((curvatures > 0).mean()) - 1, 0)
        repeats = max(len(squares) / len(self.axes), 1)
        values, vectors = np.linalg.eigh((normals.T * (scores / squares)) @ normals / repeats)
        axes = self.axes @ (vectors * np.exp(-_RESHAPING * trust * values))
        self.covariance = axes @ axes.T
        self._decompose()

    def lengths(self, steps: Floats) -> Floats:
        """Those of the standard normal vectors that give these steps."""
        return np.asarray(np.linalg.norm(steps @ self._inverse, axis=1))

    def shortened(self, steps: Floats) -> Floats:
        """A repaired step may be far longer than any that is drawn."""
        return steps / np.maximum(self.lengths(steps) / (math.sqrt(len(self.axes)) + 2), 1)[:, None]

    def _decompose(self) -> None:
        values, vectors = np.linalg.eigh(self.covariance)
        roots = np.sqrt(np.maximum(values, _FLATTEST * values.max()))
        self.axes: Floats = (vectors * roots) @ vectors.T
        self._inverse = (vectors / roots) @ vectors.T
        self.covariance = self.axes @ self.axes


def _weights(count: int) -> tuple[Floats, Floats]:
    """By rank: those of the better half, and those of the worse."""
    raw = math.log((count + 1) / 2) - np.log(np.arange(1, count + 1))
    good, bad = np.maximum(raw, 0), np.maximum(-raw, 0)
    return good / good.sum(), bad / bad.sum()
