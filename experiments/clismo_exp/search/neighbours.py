"""The last test of a winner: is any design better that differs from it in one gene?"""

import math
from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.search.genes import REAL
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.records import Neighbours
from clismo_exp.search.rounds import Allowance, Course
from clismo_exp.search.settings import LARGEST_ROUND
from clismo_exp.search.standings import Standing, best_exact
from clismo_exp.stats.intervals import t_975

_REAL_CHANGE = 0.01  # of a real's quantile
_FEWEST = 5  # replications, below which only a huge difference could show


def replications_needed(problem: Problem) -> int:
    """The most that it takes to compare a design with its neighbours."""
    genes = zip(problem.space.unordered, problem.space.widths, strict=True)
    changes = sum(int(width) - 1 if unordered else 2 for unordered, width in genes)
    return (changes + 1) * _fewest(problem)


def compare_neighbours(
    problem: Problem, standings: list[Standing], allowance: Allowance
) -> Course[tuple[list[Standing], Neighbours | None]]:
    """The standings, in which a neighbour that is clearly better takes the lead."""
    winner = standings[0].number
    changed = [problem.build(each) for each in single_changes(problem, problem.individual(winner))]
    changed = [each for each in changed if each.sound]
    count = min(allowance.left, LARGEST_ROUND) // (len(changed) + 1)
    if count < _fewest(problem):
        return standings, None
    numbers = dict.fromkeys(map(problem.admit, changed))
    others = [number for number in numbers if number is not None and number != winner]
    if not others:
        return standings, Neighbours(0, 0, False)
    count = allowance.count(count)
    results = yield from allowance.run(dict.fromkeys([winner, *others], count))
    if winner not in results:
        return standings[1:], None
    if problem.noisy:
        ranked = _clearly_better(winner, results)
    else:
        ranked = best_exact(problem.archive, [winner, *others])
    better = bool(ranked) and ranked[0].number != winner
    return ranked if better else standings, Neighbours(len(others), count, better)


def _fewest(problem: Problem) -> int:
    return max(_FEWEST, problem.settings.least_replications) if problem.noisy else 1


def single_changes(problem: Problem, individual: Individual) -> Iterator[Floats]:
    quantiles, sizes = problem.space.arrays(individual.genome)
    for gene in np.flatnonzero(sizes > 1):
        if problem.space.unordered[gene]:
            values = (np.arange(sizes[gene]) + 0.5) / sizes[gene]
        else:
            step = _REAL_CHANGE if sizes[gene] == REAL else 1 / sizes[gene]
            values = quantiles[gene] + np.array([-step, step])
        for value in values[(values >= 0) & (values <= 1) & (values != quantiles[gene])]:
            changed = quantiles.copy()
            changed[gene] = value
            yield changed


def _clearly_better(winner: int, results: dict[int, Floats]) -> list[Standing]:
    """The best such design and the winner, or nothing. Bonferroni's bound allows for many tries."""
    own = results[winner]
    count, normal = len(own), NormalDist()
    bar = t_975(count - 1) * normal.inv_cdf(0.025 / len(results)) / normal.inv_cdf(0.025)

    def standing(number: int) -> Standing:
        rows = results[number]
        errors = rows[:, 1:].std(axis=0, ddof=1) / math.sqrt(count)
        return Standing(number, rows[:, 0], rows.mean(axis=0), errors)

    better = []
    for each in map(standing, results):
        gains = own[:, 0] - each.costs
        feasible = (each.estimate[1:] >= bar * each.errors).all()
        if feasible and gains.mean() > bar * gains.std(ddof=1) / math.sqrt(count):
            better.append(each)
    return [min(better, key=lambda each: each.estimate[0]), standing(winner)] if better else []
