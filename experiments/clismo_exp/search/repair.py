"""Moves a genome that breaks static requirements to the nearest one that meets them."""

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.search.genes import REAL
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.projection import within_bounds
from clismo_exp.search.records import HUGE

_ATTEMPTS = 12  # a linear requirement needs one or two, and a curved one about eight
_NUDGE = 1e-4  # of a real's quantile, to measure a slope
_ROUNDING = 1e-9


def shortfall(spare: Floats, units: Floats) -> Floats:
    """The sum of what is missing, along the last axis."""
    return np.asarray(np.maximum(-spare / units - _ROUNDING, 0).sum(axis=-1))


def units_of(changes: Floats) -> Floats:
    """For each requirement, the mean size of the changes [change, requirement] that reach it."""
    sizes = np.abs(changes)
    totals, counts = sizes.sum(axis=0), np.count_nonzero(sizes, axis=0)
    return np.asarray(np.where(totals > 0, totals, 1) / np.maximum(counts, 1))


class Repair:
    """It keeps the slopes of the static slacks, which cost a design for each gene to measure."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._slopes: Floats | None = None
        self._failures = 0

    def mend(
        self, individual: Individual, genes: Ints | None = None, axes: Floats | None = None
    ) -> Individual:
        """Changes only `genes`, or any that are ordered. Columns of `axes` count as unit steps.

        Where it fails, it returns the individual as it was.
        """
        if individual.sound or individual.design is None:
            return individual
        mended = self._approach(individual, genes, axes)
        if mended is None:
            # Slopes that have grown stale may be the cause, but measuring must not cost the most.
            self._failures += 1
            if self._failures * _ATTEMPTS >= len(individual.genome.sizes):
                self._slopes, self._failures = None, 0
        return mended or individual

    def slopes(self, near: Individual) -> Floats:
        """[static slack, gene], for each unit of a quantile. A category has none."""
        quantiles, sizes = self._problem.space.arrays(near.genome)
        if self._slopes is None or self._slopes.shape[1] != len(sizes):
            self._slopes = np.zeros((len(near.spare), len(sizes)))
            for gene in self._ordered(sizes) if len(near.spare) else ():
                nudge = _NUDGE if sizes[gene] == REAL else 1 / sizes[gene]
                nudged = quantiles.copy()
                nudged[gene] += nudge if quantiles[gene] < 0.5 else -nudge
                change = self._problem.build(nudged).spare - near.spare
                slope = change / (nudged[gene] - quantiles[gene])
                self._slopes[:, gene] = np.where(np.abs(change) < HUGE / 2, slope, 0)
        return self._slopes

    def _ordered(self, sizes: Floats) -> Ints:
        unordered = np.array(self._problem.space.unordered[: len(sizes)], dtype=bool)
        return np.flatnonzero((sizes > 1) & ~unordered)

    def _approach(
        self, individual: Individual, genes: Ints | None, axes: Floats | None
    ) -> Individual | None:
        """Newton's method, with Broyden's update of the slopes."""
        space = self._problem.space
        slopes = self.slopes(individual)
        quantiles, sizes = (each[: slopes.shape[1]] for each in space.arrays(individual.genome))
        genes = self._ordered(sizes) if genes is None else genes
        slopes, axes = slopes[:, genes], np.eye(len(genes)) if axes is None else axes
        for _ in range(_ATTEMPTS):
            step = self._step(individual.spare, slopes, quantiles[genes], sizes[genes], axes)
            if step is None or not step.any():
                return None
            quantiles[genes] += step
            before, individual = individual, self._problem.build(quantiles)
            if individual.sound:
                return individual
            if individual.spare.min() <= -HUGE:
                return None
            surprise = individual.spare - before.spare - slopes @ step
            slopes = slopes + np.outer(surprise, step) / (step @ step)
        return None

    def _step(
        self, spare: Floats, slopes: Floats, start: Floats, sizes: Floats, axes: Floats
    ) -> Floats | None:
        """Reals take up the change if they can, since they meet a total exactly."""
        real = sizes == REAL
        if real.any():
            step = within_bounds(slopes, -spare, start, axes * real[:, None])
            if step is not None or real.all():
                return step
        # An integer's quantile stands in the middle of its cell, and so stops short of the bounds.
        cells = 1 / sizes
        span = 1 - cells
        step = within_bounds(slopes * span, -spare, (start - cells / 2) / span, axes)
        if step is None:
            return None
        step *= span
        whole = ~real
        luck = self._problem.rng.random(whole.sum())
        step[whole] = np.floor(step[whole] * sizes[whole] + luck) * cells[whole]
        return _settle(step, spare, slopes, start, cells)


def _settle(step: Floats, spare: Floats, slopes: Floats, start: Floats, cells: Floats) -> Floats:
    """Takes back what rounding has broken, by one step of an integer at a time."""
    genes, signs = np.tile(np.arange(len(step)), 2), np.repeat([1, -1], len(step))
    moves = signs * cells[genes]
    changes = (slopes[:, genes] * moves).T
    units = units_of(changes)
    while missing := shortfall(spare + slopes @ step, units):
        after = shortfall(spare + slopes @ step + changes, units)
        after[np.abs((start + step)[genes] + moves - 0.5) > 0.5] = np.inf
        best = after.argmin()
        if after[best] >= missing - _ROUNDING:
            break
        step[genes[best]] += moves[best]
    return step
