"""Finds the integer that belongs with each category, such as the count of a kind of machine.

Two genes interact by |f(both changed) - f(one) - f(the other) + f(neither)|, which common random
numbers show in one replication.
"""

import numpy as np

from clismo_exp.array_types import Ints
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.repair import units_of
from clismo_exp.search.rounds import Allowance, Course

_PARTNERS = 8  # integers tried for each category, so that the cost grows only with their number
_STANDS_OUT = 2.0  # times the median of the others
_ROUNDING = 1e-9


def find_links(
    problem: Problem, leader: Individual, coarse: Ints, allowance: Allowance
) -> Course[dict[int, int]]:
    space = problem.space
    categories = [gene for gene in coarse.tolist() if space.unordered[gene]]
    integers = [gene for gene in coarse.tolist() if not space.unordered[gene]]
    partners = {
        category: sorted(integers, key=lambda gene: space.distance(category, gene))[:_PARTNERS]
        for category in categories
    }
    pairs = [(category, gene) for category in categories for gene in partners[category]]
    probes = [(), *dict.fromkeys((gene,) for pair in pairs for gene in pair), *pairs]
    if not pairs or len(probes) * allowance.least > allowance.left / 2:
        return {}
    quantiles, sizes = space.arrays(leader.genome)
    # The next value, or else the one before: one more is less often unstable than one fewer.
    others = np.where(quantiles + 1 / sizes < 1, quantiles + 1 / sizes, quantiles - 1 / sizes)
    numbers = {}
    for probe in probes:
        changed = problem.build(np.where(np.isin(np.arange(len(sizes)), probe), others, quantiles))
        if changed.sound and (number := problem.admit(changed)) is not None:
            numbers[probe] = number
    results = yield from allowance.run(dict.fromkeys(numbers.values(), allowance.least))
    means = {probe: results[n].mean(axis=0) for probe, n in numbers.items() if n in results}
    if () not in means:
        return {}
    units = units_of(np.array(list(means.values())) - means[()])
    links = {}
    for category in categories:
        strengths = {
            gene: float(np.abs((both - means[category,] - means[gene,] + means[()]) / units).sum())
            for gene in partners[category]
            if (both := means.get((category, gene))) is not None
            and {(category,), (gene,)} <= means.keys()
        }
        if strengths:
            best = max(strengths, key=strengths.__getitem__)
            rest = [each for gene, each in strengths.items() if gene != best] or [0.0]
            if strengths[best] > _STANDS_OUT * np.median(rest) + _ROUNDING:
                links[category] = best
    return links
