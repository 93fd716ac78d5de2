"""Genomes: the draws of a model's `possible` functions, as a vector that can be replayed.

A gene is one draw, known by its attribute, its place in the source and how often that place
has drawn before. Its value is a quantile, so it stays valid when earlier draws change its range.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clismo.model import Design, DesignError, Draw, Model
from clismo_exp.array_types import Floats

REAL = math.inf


class Genome(NamedTuple):
    """`sizes` counts each gene's values, or is REAL. A gene that was not drawn is NaN in both."""

    quantiles: Sequence[float]
    sizes: Sequence[float]


@dataclass(frozen=True, slots=True)
class Genomes:
    """Many genomes, a row each."""

    quantiles: Floats
    sizes: Floats

    def __len__(self) -> int:
        return len(self.quantiles)

    def take(self, rows: ArrayLike) -> "Genomes":
        chosen = np.asarray(rows, dtype=np.intp)
        return Genomes(self.quantiles[chosen], self.sizes[chosen])

    def __add__(self, other: "Genomes") -> "Genomes":
        return Genomes(
            np.concatenate([self.quantiles, other.quantiles]),
            np.concatenate([self.sizes, other.sizes]),
        )


class Space:
    """The designs that a model's `possible` functions can return."""

    def __init__(self, model: Model, uniform: Callable[[], float]) -> None:
        self._model = model
        self._uniform = uniform
        self._columns: dict[tuple[str, int, int], list[int]] = {}
        self._places: list[tuple[int, int]] = []  # by gene: its line, and the pass of its loop
        self.widths: list[float] = []  # by gene: the most values that it has had
        self._lengths: set[int] = set()
        self.sites: list[int] = []  # by gene: the first gene that its place in the source drew
        self.unordered: list[bool] = []  # by gene; it grows as new draws are met

    def build(self, quantiles: Sequence[float] = ()) -> tuple[Design | None, Genome]:
        """The design, or None if it is invalid. Genes that are missing or NaN are drawn afresh."""
        given = len(quantiles)
        genome = [math.nan] * len(self.unordered)
        sizes = genome.copy()
        visits: dict[tuple[str, int, int], int] = {}

        def choose(draw: Draw) -> int | float:
            place = (draw.key, draw.at.line, draw.at.column)
            visits[place] = visit = visits.get(place, -1) + 1
            columns = self._columns.setdefault(place, [])
            if visit == len(columns):
                columns.append(len(genome))
                self.unordered.append(draw.kind == "category")
                self._places.append((draw.at.line, visit))
                self.widths.append(0)
                self.sites.append(columns[0])
                genome.append(math.nan)
                sizes.append(math.nan)
            column = columns[visit]
            quantile = quantiles[column] if column < given else math.nan
            if quantile != quantile:
                quantile = self._fresh(draw)
            if draw.kind == "real":
                genome[column], sizes[column] = min(max(quantile, 0.0), 1.0), REAL
                return genome[column]
            size = _count(draw)
            self.widths[column] = max(self.widths[column], size)
            index = min(int(quantile * size), size - 1)
            genome[column], sizes[column] = (index + 0.5) / size, size
            return int(draw.low) + index

        design = self._draw(choose)
        self._lengths.add(sum(visit + 1 for visit in visits.values()))
        return design, Genome(genome, sizes)

    @property
    def varies_in_length(self) -> bool:
        """Whether the genomes built so far differ in their number of draws."""
        return len(self._lengths) > 1

    def stack(self, genomes: Collection[Genome]) -> Genomes:
        width = len(self.unordered)
        table = np.full((2, len(genomes), width), math.nan)
        for row, (quantiles, sizes) in enumerate(genomes):
            table[0, row, : len(sizes)] = quantiles
            table[1, row, : len(sizes)] = sizes
        return Genomes(table[0], table[1])

    def arrays(self, genome: Genome) -> tuple[Floats, Floats]:
        """Its quantiles and its sizes, with a place for every gene that has been met."""
        blank = [math.nan] * (len(self.unordered) - len(genome.sizes))
        return np.array([*genome.quantiles, *blank]), np.array([*genome.sizes, *blank])

    def distance(self, gene: int, other: int) -> tuple[int, int]:
        """How far apart two genes stand: in the passes of their loops, then in the source."""
        (line, visit), (other_line, other_visit) = self._places[gene], self._places[other]
        return abs(visit - other_visit), abs(line - other_line)

    def widen(self, genomes: Genomes) -> Genomes:
        """The same genomes, with a column for each gene met since they were stacked."""
        missing = len(self.unordered) - genomes.sizes.shape[1]
        if not missing:
            return genomes
        blank = np.full((len(genomes), missing), math.nan)
        return Genomes(np.hstack([genomes.quantiles, blank]), np.hstack([genomes.sizes, blank]))

    def enumerate(self, limit: int) -> list[Design | None] | None:
        """The design of every sequence of draws, or None if there seem to be more than `limit`."""
        # Knuth's estimate of a tree's size saves walking a tree that is far too large.
        samples = [self.build()[1].sizes for _ in range(5)]
        if min(math.prod(size for size in sizes if size == size) for sizes in samples) > limit:
            return None
        designs: list[Design | None] = []
        odometer = _Odometer()
        while len(designs) < limit and odometer.countable:
            designs.append(self._draw(odometer.choose))
            if not odometer.advance():
                return designs if odometer.countable else None
        return None

    def _draw(self, choose: Callable[[Draw], int | float]) -> Design | None:
        try:
            return self._model.draw_design(choose)
        except DesignError:
            return None

    def _fresh(self, draw: Draw) -> float:
        if draw.weights is None:
            return self._uniform()
        totals = list(accumulate(draw.weights))
        return (bisect_right(totals, self._uniform() * totals[-1]) + 0.5) / len(totals)


def _count(draw: Draw) -> int:
    """How many values an integer or a category can take."""
    return int(draw.high) - int(draw.low) + 1


class _Odometer:
    """Answers draws with each sequence of values in turn."""

    def __init__(self) -> None:
        self._wheels: list[list[int]] = []  # the index and the size of each draw
        self._depth = 0
        self.countable = True

    def choose(self, draw: Draw) -> int | float:
        if draw.kind == "real":
            self.countable = False
            return 0.5
        if self._depth == len(self._wheels):
            self._wheels.append([0, _count(draw)])
        self._depth += 1
        return int(draw.low) + self._wheels[self._depth - 1][0]

    def advance(self) -> bool:
        self._depth = 0
        while self._wheels:
            wheel = self._wheels[-1]
            wheel[0] += 1
            if wheel[0] < wheel[1]:
                return True
            self._wheels.pop()
        return False
