"""python -m benchmarks.search.edges [--quick]: optima on the edge of a noisy requirement.

Each study runs from end to end, and its answer is judged by the exact steady state.
"""

import argparse
import math
from collections.abc import Callable
from statistics import fmean

from scipy.optimize import brentq

from benchmarks.measure import print_table
from benchmarks.search.catalogue import FOLDER
from benchmarks.search.exact import Values, erlang_b
from benchmarks.search.problem import KnownProblem

PRICES = (1, 2, 4)


def pace(design: Values) -> tuple[float, bool]:
    service = design["Desk.service"]
    return service, service * service / (1 - service) <= 3.2


def speeds(design: Values) -> tuple[float, bool]:
    rates = [design[f"Machine{number}.speed"] for number in (1, 2, 3)]
    cost = sum(price * rate for price, rate in zip(PRICES, rates, strict=True))
    return cost, sum(1 / (rate - 1) for rate in rates) <= 3


def lines(design: Values) -> tuple[float, bool]:
    servers, speed = design["Lines.servers"], design["Lines.speed"]
    return servers + 4 * speed * speed, erlang_b(servers, 10 / speed) <= 0.05


def least_cost_of_lines(servers: int) -> float:
    speed = brentq(lambda speed: erlang_b(servers, 10 / speed) - 0.05, 0.1, 100)
    return servers + 4 * speed * speed


def edge(name: str, judge: Callable[[Values], tuple[float, bool]], optimum: float) -> KnownProblem:
    return KnownProblem((FOLDER / f"{name}.csm").read_text(), judge, optimum)


EDGES = {
    "pace": edge("pace", pace, 0.8),
    # By a Lagrange multiplier, each machine's spare speed is inverse to the root of its price.
    "speeds": edge("speeds", speeds, sum(PRICES) + sum(map(math.sqrt, PRICES)) ** 2 / 3),
    "lines": edge("lines", lines, min(map(least_cost_of_lines, range(2, 23)))),
}


def row(name: str, seeds: int, budget: int | None) -> list[object]:
    problem = EDGES[name]
    answers, spent = zip(*(problem.answer(seed, budget) for seed in range(seeds)), strict=True)
    verdicts = [problem.judge(each) for each in answers if each is not None]
    gaps = [100 * abs(value / problem.optimum - 1) for value, feasible in verdicts if feasible]
    return [name, seeds, len(verdicts), len(gaps), fmean(gaps), max(gaps), fmean(spent)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search.edges")
    parser.add_argument("--quick", action="store_true", help="10 seeds, not 100")
    parser.add_argument("--budget", type=int, help="instead of running until converged")
    given = parser.parse_args()
    header = ["problem", "seeds", "with a design", "truly feasible", "mean gap, %", "worst gap, %"]
    rows = (row(name, 10 if given.quick else 100, given.budget) for name in EDGES)
    print_table("Optima on the edge of a noisy requirement", [*header, "replications"], rows)


if __name__ == "__main__":
    main()
