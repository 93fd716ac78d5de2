"""The designs to confirm as the answer: the winner, then ever safer ones."""

import numpy as np

from clismo_exp.search.problem import Problem
from clismo_exp.search.records import Candidate
from clismo_exp.search.repair import Repair
from clismo_exp.search.standings import ASSURED, FINALISTS, Standing

_SHARES = 0.5 ** np.arange(6, -1, -1)  # of the way; each doubles the last, so few are ever tried


def candidates(problem: Problem, standings: list[Standing]) -> tuple[Candidate, ...]:
    archive, standings = problem.archive, standings[:FINALISTS]
    everything = frozenset(range(len(problem.model.requirements)))
    found: list[Candidate] = []
    for standing in standings:
        doubtful = np.compress(standing.estimate[1:] < ASSURED * standing.errors, archive.simulated)
        if not found or standing.feasible:
            assured = everything - set(doubtful.tolist())
            design = archive.designs[standing.number]
            found.append(Candidate(standing.number, design, assured, len(standing.costs)))
    if problem.noisy and found:
        safer = _towards_safety(problem, found[0].number)
        sure = [each for each in found if each.assured == everything]
        found = [found[0], *sure, *(Candidate(n, archive.designs[n]) for n in safer), *found]
    untried = [Candidate(n, archive.designs[n]) for n in problem.untried()]
    distinct: dict[int, Candidate] = {}
    for each in *found, *untried:
        distinct.setdefault(each.number, each)
    return tuple(distinct.values())


def _towards_safety(problem: Problem, start: int) -> list[int]:
    """Designs ever further on the way to the safest one that was tried, and at last that one."""
    safest = problem.archive.safest(list(problem.genomes))
    if safest is None or start not in problem.genomes:
        return []
    space, repair = problem.space, Repair(problem)
    here, there = space.stack([problem.genomes[start], problem.genomes[safest]]).quantiles
    blended = ~np.array(space.unordered, dtype=bool) & ~np.isnan(here + there)
    steps = [np.where(blended, here + share * (there - here), here) for share in _SHARES[:-1]]
    numbers = [problem.admit(repair.mend(problem.build(each))) for each in steps]
    return [number for number in [*numbers, safest] if number is not None]
