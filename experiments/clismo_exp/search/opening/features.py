"""Genomes as points, on the scale of the region that the search is in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.search.genes import Genomes, Space

_LEAST_SCALE = 0.22  # of a gene's range; finer scales let the surrogate mistake noise for shape
_KNOTS = 0.365 * np.arange(-2.0, 3.0)[:, None]  # five, across the middle of the region
_ROUNDING = 0.06  # of each kink, so that neighbouring ones blend into a curve
_WALL_WIDTH, _WALL_HEIGHT = 0.06, 9.0  # a queue's cost soars as 1 / distance near a bound
_CATEGORY_SIZE = 0.7  # the root of a half, so that any two categories lie 1 apart


class Points(NamedTuple):
    place: Floats  # the region lies within about 1 of its centre
    bends: Floats  # curves in one gene at a time: kinks near the centre, walls at the bounds


class Coordinates:
    """Fitted to the `core` rows of some genomes. A gene that was not drawn sits at the centre."""

    def __init__(self, genomes: Genomes, core: NDArray[np.bool_], space: Space) -> None:
        unordered = np.array(space.unordered, dtype=bool)
        self._root = np.sqrt(max(len(unordered), 1))
        self._ordered = np.flatnonzero(~unordered)
        quantiles = genomes.quantiles[core][:, self._ordered]
        drawn = ~np.isnan(quantiles)
        counts = np.maximum(drawn.sum(axis=0), 1)
        self._centre = np.where(drawn, quantiles, 0).sum(axis=0) / counts
        variance = (np.where(drawn, quantiles - self._centre, 0) ** 2).sum(axis=0) / counts
        cell = 1 / np.fmax.reduce(genomes.sizes[:, self._ordered], axis=0, initial=1)
        typical = variance.sum() / max(len(variance), 1)
        self._scale = np.sqrt(variance + 0.3 * typical + 0.5 * cell**2 + _LEAST_SCALE**2)
        self._categories = _Categories(genomes, core, space) if unordered.any() else None

    def place(self, genomes: Genomes) -> Floats:
        place: Floats = (genomes.quantiles[:, self._ordered] - self._centre) / self._scale
        place[np.isnan(place)] = 0
        if self._categories:
            place = np.hstack([place, self._categories.place(genomes)])
        place /= self._root
        return place

    def points(self, genomes: Genomes) -> Points:
        place = self.place(genomes)
        ordered = place[:, None, : len(self._ordered)] * self._root
        level = np.sqrt(_ROUNDING + _KNOTS**2)
        kinks = np.sqrt(_ROUNDING + (ordered - _KNOTS) ** 2) - level + ordered * (_KNOTS / level)
        quantiles = ordered * self._scale + self._centre
        gaps = np.concatenate([quantiles, 1 - quantiles], axis=1)
        walls = _WALL_HEIGHT * _WALL_WIDTH / (gaps + _WALL_WIDTH)
        bends = np.concatenate([kinks / _KNOTS[3], walls], axis=1)
        return Points(place, bends.reshape(len(place), -1) / self._root)


class _Categories:
    """A coordinate for each value of each category, and for how often a list holds each value."""

    def __init__(self, genomes: Genomes, core: NDArray[np.bool_], space: Space) -> None:
        width, sites = len(space.sites), np.array(space.sites)
        genes = np.flatnonzero(space.unordered)
        codes = np.floor(genomes.quantiles[:, genes] * genomes.sizes[:, genes])
        pairs = np.unique((codes * width + genes)[~np.isnan(codes)]).astype(np.intp)
        self._codes, self._genes = np.divmod(pairs, width)
        kinds = self._codes * width + sites[self._genes]
        listed = np.bincount(sites)[sites[self._genes]] > 1
        self._tally = 1.0 * (kinds[:, None] == np.unique(kinds[listed]))
        self._centre = self._counts(genomes)[core].mean(axis=0)

    def place(self, genomes: Genomes) -> Floats:
        place: Floats = self._counts(genomes) - self._centre
        return place

    def _counts(self, genomes: Genomes) -> Floats:
        codes = np.floor(genomes.quantiles[:, self._genes] * genomes.sizes[:, self._genes])
        held = 1.0 * (codes == self._codes)
        return np.hstack([_CATEGORY_SIZE * held, held @ self._tally])


def squared_distances(one: Floats, other: Floats, products: Floats) -> Floats:
    """Between the rows of two matrices, given `one @ other.T`."""
    distances: Floats = products * -2
    distances += (one * one).sum(axis=1)[:, None]
    distances += (other * other).sum(axis=1)
    return distances
