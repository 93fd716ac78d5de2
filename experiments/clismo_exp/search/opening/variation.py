"""Crossover and mutation, on many genomes at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.search.genes import REAL, Genomes

_REDRAW = 0.05  # the chance that a mutation forgets an ordered gene's value
_CATEGORY_RATE = 0.6  # a category has no small steps, so it mutates less often
_DIFFERENTIAL_SHARE = 1 / 8  # of the children: few, as they help only where genes interact
_APPROACH = 0.3  # how much of the way to a bound one step may go


class Strength(NamedTuple):
    """About how many genes mutate, and the scales of their steps, as shares of their ranges."""

    genes: float
    least_step: float
    most_step: float


def offspring(
    rng: np.random.Generator,
    ranked: Genomes,
    count: int,
    unordered: NDArray[np.bool_],
    strength: Strength,
    mut_prob: float | None,
) -> Genomes:
    """Children of parents that stand best first and are picked by binary tournament."""
    picks = rng.integers(len(ranked), size=(2, 2, count)).min(axis=0)
    mothers, fathers = ranked.take(picks[0]), ranked.take(picks[1])
    crossed = rng.random(mothers.sizes.shape) < 0.5 * (rng.random((count, 1)) < 0.5)
    crossed &= fathers.sizes > 0
    quantiles = np.where(crossed, fathers.quantiles, mothers.quantiles)
    sizes = np.where(crossed, fathers.sizes, mothers.sizes)

    free = sizes > 1
    length = np.maximum(free.sum(axis=1, keepdims=True), 1)
    usual = strength.genes / length * np.where(unordered, _CATEGORY_RATE, 1)
    rates = usual if mut_prob is None else mut_prob
    mutating = np.nonzero(free & (rng.random(sizes.shape) < rates))
    quantiles[mutating] = _mutate(
        rng, quantiles[mutating], sizes[mutating], unordered[mutating[1]], strength
    )
    if mut_prob is None:
        # A step along the difference of two designs follows a valley that no one gene does.
        some = int(count * _DIFFERENTIAL_SHARE)
        one, other = ranked.quantiles[rng.integers(len(ranked), size=(2, some))]
        step = np.where(np.isnan(one + other) | unordered, 0, one - other) * rng.random((some, 1))
        sizes[:some] = mothers.sizes[:some]
        quantiles[:some] = snap(_move(mothers.quantiles[:some], step), sizes[:some])
    return Genomes(quantiles, sizes)


def snap(quantiles: Floats, sizes: Floats) -> Floats:
    """Each integer or category at the middle of its share of the range."""
    cells = np.where(sizes == REAL, 1, sizes)
    return np.where(sizes == REAL, quantiles, (np.floor(quantiles * cells) + 0.5) / cells)


def _mutate(
    rng: np.random.Generator,
    quantiles: Floats,
    sizes: Floats,
    unordered: NDArray[np.bool_],
    strength: Strength,
) -> Floats:
    scale, redraw, fresh = rng.random((3, len(sizes)))
    cell = 1 / sizes
    step = rng.standard_normal(len(sizes)) * strength.least_step
    step *= (strength.most_step / strength.least_step) ** scale
    step[np.abs(quantiles - 0.5 + np.copysign(cell, step)) > 0.5] *= -1
    nearest = quantiles + np.copysign(cell, step)
    moved = _move(quantiles, step)
    moved = np.where(np.abs(moved - quantiles) < cell, nearest, moved)
    another = (quantiles + cell / 2 + fresh * (1 - cell)) % 1
    return snap(np.where(unordered | (redraw < _REDRAW), another, moved), sizes)


def _move(quantiles: Floats, step: Floats) -> Floats:
    """Bounds are neared by degrees: a queue's cost often soars just inside them."""
    lowest = (1 - _APPROACH) * quantiles
    return np.minimum(np.maximum(quantiles + step, lowest), lowest + _APPROACH)
