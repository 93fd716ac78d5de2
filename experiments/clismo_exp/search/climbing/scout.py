"""A scout: a second climb, for integers that pay only when several change together.

It starts from the middle of the ranges with long steps, which see the lie of the land and pass
over the hollows in which single moves stall.
"""

import math

import numpy as np

from clismo_exp.search.climbing.climb import Climb
from clismo_exp.search.problem import Problem
from clismo_exp.search.repair import Repair

# Trials for each square of the genes. The shape of a valley has a number for every two genes, so
# with many of them single moves stay the better buy for long.
_PATIENCE = 6


def scouting_from(problem: Problem) -> float:
    """The replications after which a stalled climb sends a scout. That takes two integers."""
    genes = list(zip(problem.space.unordered, problem.space.widths, strict=True))
    integers = sum(width > 1 and not unordered for unordered, width in genes)
    return _PATIENCE * len(genes) ** 2 * problem.least_trial if integers > 1 else math.inf


def send_scout(problem: Problem, repair: Repair, climb: Climb, spent: int) -> Climb | None:
    """It has the leader's categories. If the middle is no design, it starts from the leader."""
    if climb.leader is None:
        return None
    quantiles = problem.space.arrays(problem.genomes[climb.leader])[0]
    middle = repair.mend(problem.build(np.where(problem.space.unordered, quantiles, 0.5)))
    start = problem.admit(middle) if middle.sound else None
    return Climb(problem, repair, climb.leader if start is None else start, spent, wide=True)
