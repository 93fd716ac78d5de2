"""Foresees which genes a child will draw, where another gene sets the length of a list."""

import numpy as np

from clismo_exp.search.genes import Genomes
from clismo_exp.search.opening.variation import snap


class Lengths:
    """A gene that only some genomes draw follows any gene that is larger in exactly those."""

    def __init__(self, genomes: Genomes) -> None:
        self._rules: list[tuple[int, int, float, float]] = []
        drawn = genomes.sizes > 0
        always = np.flatnonzero(drawn.all(axis=0))
        values = genomes.quantiles[:, always]
        for gene in np.flatnonzero(drawn.any(axis=0) & ~drawn.all(axis=0)).tolist():
            least = values[drawn[:, gene]].min(axis=0)
            leaders = np.flatnonzero(least > values[~drawn[:, gene]].max(axis=0))
            if len(leaders):
                size = np.nanmax(genomes.sizes[:, gene])
                self._rules.append((gene, always[leaders[0]], least[leaders[0]], size))

    def apply(self, rng: np.random.Generator, children: Genomes) -> Genomes:
        """Drops the genes that will not be drawn, and gives values to those that will."""
        if not self._rules:
            return children
        genes, leaders, thresholds, sizes = map(np.array, zip(*self._rules, strict=True))
        drawn = children.quantiles[:, leaders] >= thresholds
        fresh = snap(rng.random(drawn.shape), sizes)
        for table, filler in ((children.quantiles, fresh), (children.sizes, sizes)):
            filled = np.where(np.isnan(table[:, genes]), filler, table[:, genes])
            table[:, genes] = np.where(drawn, filled, np.nan)
        return children
