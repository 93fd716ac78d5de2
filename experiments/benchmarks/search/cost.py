"""python -m benchmarks.search.cost [--quick]: the search's own time, building designs included."""

import argparse
import time

import numpy as np

from benchmarks.measure import print_table, timed
from benchmarks.search.catalogue import HARD, SMALL, problem_for
from benchmarks.search.problem import KnownProblem
from clismo_exp.array_types import Floats
from clismo_exp.search import Search, Settings, Trial

_SIMULATED = 2  # replications of a trial; the rest repeat them, to keep a large budget quick


def rows_for(problem: KnownProblem, trial: Trial) -> Floats:
    rows = problem.simulate(trial.design, 0, trial.replications[:_SIMULATED])
    return np.resize(rows, (len(trial.replications), rows.shape[1]))


def own_cost(name: str, budget: int, replications: int | None = None) -> list[object]:
    problem = problem_for(name, 0)
    seconds, search = timed(lambda: Search(problem.model, Settings(0, budget, replications)))
    sizes, asked = [], 0
    while True:
        asking, trials = timed(search.ask)
        seconds += asking
        if not trials:
            break
        results = [rows_for(problem, trial) for trial in trials]
        start = time.process_time()
        search.tell(results)
        seconds += time.process_time() - start
        asked += len(trials)
        sizes.append(sum(map(len, results)))
    outcome = search.outcome()
    each = [seconds / outcome.designs * 1e6, seconds / asked * 1e6]
    typical = int(np.median(sizes))
    return [name, budget, replications, outcome.designs, typical, seconds, *each]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search.cost")
    parser.add_argument("--quick", action="store_true", help="only the default budget")
    cases: list[tuple] = [(name, 2000) for name in (*SMALL, *HARD)]
    if not parser.parse_args().quick:
        cases += [("rates", budget) for budget in (100_000, 1_000_000)]
        cases += [("rates", budget, 1) for budget in (10_000,)]
    for name, *_ in cases:
        problem_for(name, 0).gap_of_search(0, 20)  # imports and compiles outside the timings
    header = ["problem", "budget", "replications set", "designs", "replications a round (median)"]
    header += ["CPU s", "µs a distinct design", "µs a design asked for"]
    print_table("The search's own cost", header, (own_cost(*case) for case in cases))


if __name__ == "__main__":
    main()
