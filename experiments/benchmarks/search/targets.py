"""python -m benchmarks.search.targets [--quick]: the true gap of the answer, at several budgets.

Each study runs from end to end, with its confirmation. A budget of 0 stands for none.
"""

import argparse
from statistics import fmean

from benchmarks.measure import print_table
from benchmarks.search.catalogue import GROUPS, problem_for

PROBLEMS = [name for group in GROUPS.values() for name in group]


def cell(name: str, budget: int, seeds: range) -> str:
    gaps, spent, infeasible = [], [], 0
    for seed in seeds:
        problem = problem_for(name, seed)
        design, replications = problem.answer(seed, budget or None)
        infeasible += design is None or not problem.judge(design)[1]
        gaps.append(problem.gap(design))
        spent.append(replications)
    text = f"{fmean(gaps):.2f}"
    if not budget:
        text += f" after {fmean(spent):,.0f}"
    return f"{text} ({infeasible} infeasible)" if infeasible else text


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search.targets")
    parser.add_argument("--quick", action="store_true", help="one seed at 500, not five")
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=PROBLEMS)
    parser.add_argument("--budgets", nargs="+", type=int, default=[2000, 20_000, 0])
    given = parser.parse_args()
    seeds, budgets = (range(1), [500]) if given.quick else (range(5), given.budgets)
    header = ["problem", *(f"{budget:,}" if budget else "no budget" for budget in budgets)]
    rows = ([name, *(cell(name, budget, seeds) for budget in budgets)] for name in given.problems)
    print_table("Mean true gap in percent, by budget", header, rows)


if __name__ == "__main__":
    main()
