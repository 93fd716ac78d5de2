"""Safer designs, for an answer that fresh replications do not confirm."""

import numpy as np

from clismo_exp.search.genes import Genome, Space

_SHARES = 0.5 ** np.arange(6, 0, -1)  # of the way; each doubles the last, so few are ever tried


def towards(space: Space, start: Genome, safe: Genome) -> list[list[float]]:
    """Quantiles ever further from `start`, and at last those of `safe`."""
    here, there = space.stack([start, safe]).quantiles
    blended = ~np.array(space.unordered, dtype=bool) & ~np.isnan(here + there)
    steps = [np.where(blended, here + share * (there - here), here) for share in _SHARES]
    return [each.tolist() for each in [*steps, there]]
