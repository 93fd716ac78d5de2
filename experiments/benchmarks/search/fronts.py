"""python -m benchmarks.search.fronts [--quick] [PROBLEM...]: fronts beside pymoo's NSGA-II.

A front is judged by the hypervolume of its designs' exact values. Ours is that of a whole study.
NSGA-II runs on our engine and common random numbers, and pays nothing for a design that comes
again. It answers with its population, or with the front of all that it has run, thinned to 100
designs as ours is. Each figure is that of its best settings and its better answer.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

import clismo_exp
from benchmarks.measure import print_table
from benchmarks.search.peers import Box
from benchmarks.search.trade_offs import TRADE_OFFS, TradeOff
from clismo.model import Design
from clismo_exp.array_types import Floats
from clismo_exp.goal import cost_sign
from clismo_exp.search.front.search import MOST_ON_FRONT
from clismo_exp.stats.pareto import spread_over, undominated

_BUDGETS = (2000, 5000)
_SETTINGS = ((100, 1), (40, 4), (100, 4), (40, 16))  # population, and replications
_IDLE_GENERATIONS = 20


class History(NamedTuple):
    """The mean costs of the designs run, in order, and the population by how many had been."""

    seen: dict[Design, Floats]
    populations: dict[int, list[Design]]

    def population_after(self, designs: int) -> list[Design]:
        return self.populations[max(each for each in self.populations if each <= designs)]

    def front_after(self, designs: int) -> list[Design]:
        run, costs = list(self.seen)[:designs], np.array(list(self.seen.values())[:designs])
        front = undominated(costs)
        return [run[row] for row in front[spread_over(costs[front], MOST_ON_FRONT)]]


def hypervolume(problem: TradeOff, designs: Sequence[Design]) -> float:
    """In percent of the box from the problem's ideal point to its reference point."""
    from pymoo.indicators.hv import HV

    ideal, reference = np.array(problem.ideal), np.array(problem.reference)
    scaled = (np.array([problem.costs(each) for each in designs]) - ideal) / (reference - ideal)
    return 100 * float(HV(ref_point=np.ones(len(ideal)))(scaled))


def ours(problem: TradeOff, seed: int, budget: int) -> tuple[float, int]:
    """The hypervolume, and the replications of the search and the confirmation together."""
    with tempfile.TemporaryDirectory() as scratch:
        quietly = {"workers": 1, "report": False, "progress": False, "out": Path(scratch, "out")}
        results = clismo_exp.optimize(problem.known.model, seed=seed, budget=budget, **quietly)
        designs = [problem.known.model.design(each) for each in results.best_designs.values()]
        return hypervolume(problem, designs), results.manifest.done


def nsga(problem: TradeOff, seed: int, size: int, count: int, most: int) -> History:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.termination import NoTermination

    known, box = problem.known, Box(problem.known)
    signs = np.array([cost_sign(goal) for goal in known.model.objectives.values()])
    algorithm = NSGA2(size, **box.operators(seed, size))
    algorithm.setup(box.bounds(len(signs), 0), termination=NoTermination(), seed=seed)
    seen: dict[Design, Floats] = {}
    numbers: dict[Design, int] = {}
    populations, idle = {}, 0
    while count * len(seen) < most and idle < _IDLE_GENERATIONS:
        if (population := algorithm.ask()) is None:
            break
        designs, before = [box.individual(point).design for point in population.get("X")], len(seen)
        for design in designs:
            if design not in seen:
                rows = known.simulate(design, seed, range(count))
                seen[design] = signs * rows[:, : len(signs)].mean(axis=0)
        idle = 0 if len(seen) > before else idle + 1
        population.set("F", np.array([seen[design] for design in designs]))
        population.set("number", [numbers.setdefault(design, len(numbers)) for design in designs])
        algorithm.tell(infills=population)
        run = list(numbers)
        populations[len(seen)] = [run[number] for number in algorithm.pop.get("number")]
    return History(seen, populations)


def rows(name: str, seeds: int) -> Iterator[list[object]]:
    problem = TRADE_OFFS[name]
    own = {b: np.mean([ours(problem, seed, b) for seed in range(seeds)], axis=0) for b in _BUDGETS}
    most = int(2 * max(spent for _, spent in own.values()))
    runs = {each: [nsga(problem, seed, *each, most) for seed in range(seeds)] for each in _SETTINGS}

    def peer(spent: float) -> str:
        volumes = (
            fmean(hypervolume(problem, answer(each, int(spent / count))) for each in attempts)
            for (_, count), attempts in runs.items()
            for answer in (History.population_after, History.front_after)
        )
        return f"{max(volumes):.2f}"

    for budget, (volume, spent) in own.items():
        yield [name, budget, int(spent), f"{volume:.2f}", peer(2 * budget), peer(2 * spent)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search.fronts")
    parser.add_argument("problems", nargs="*", metavar="PROBLEM", default=list(TRADE_OFFS))
    parser.add_argument("--quick", action="store_true", help="1 seed, not 3")
    given = parser.parse_args()
    header = ["problem", "budget", "with confirmation", "ours"]
    header += ["NSGA-II, twice the budget", "NSGA-II, twice the total"]
    found = (row for name in given.problems for row in rows(name, 1 if given.quick else 3))
    print_table("True hypervolume, % of the box", header, found)


if __name__ == "__main__":
    main()
