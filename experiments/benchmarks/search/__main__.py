"""python -m benchmarks.search [--quick] [--methods ours pymoo tpe cma] [--store FILE]"""

import argparse
import json
import sys
from pathlib import Path
from statistics import geometric_mean

from threadpoolctl import threadpool_limits

from benchmarks.measure import figure, print_table
from benchmarks.search.catalogue import PROBLEMS
from benchmarks.search.curves import (
    LADDER,
    TARGET,
    USUAL_BUDGET,
    Point,
    budget_to_target,
    our_curve,
    peer_curve,
)
from benchmarks.search.peers import PEERS

METHODS = ("ours", *PEERS)
RIVALS = {"better of pymoo and tpe": ("pymoo", "tpe"), "cma": ("cma",)}
Curves = dict[str, dict[str, list[Point]]]  # by problem, then by method


def measure(options: argparse.Namespace) -> Curves:
    """Runs the chosen methods. With a store, the curves of the others are kept from before."""
    curves: Curves = {}
    if options.store and options.store.exists():
        for name, methods in json.loads(options.store.read_text()).items():
            curves[name] = {key: [Point(*each) for each in curve] for key, curve in methods.items()}
    seeds = range(options.seeds or (2 if options.quick else 20))
    most = 250 if options.quick else options.most
    ladder = [budget for budget in LADDER if budget <= most]
    # Ours goes one step further: a ratio of two lower bounds would say nothing.
    our_ladder = [budget for budget in LADDER if budget <= 2 * most]
    for name in options.problems:
        for method in options.methods:
            print(f"{name}: {method}", file=sys.stderr, flush=True)
            curves.setdefault(name, {})[method] = (
                our_curve(PROBLEMS[name], seeds, our_ladder)
                if method == "ours"
                else peer_curve(PEERS[method], PROBLEMS[name], seeds, ladder)
            )
            if options.store:
                options.store.write_text(json.dumps(curves))
    return curves


def needed(curves: dict[str, list[Point]], methods: tuple[str, ...]) -> tuple[float, bool]:
    """The least budget with which one of the methods reached the target, and whether any did."""
    reached = [budget for each in methods if (budget := budget_to_target(curves[each]))]
    return min(reached or [curves[each][-1].budget for each in methods]), bool(reached)


def advantage(problems: list[dict[str, list[Point]]], rivals: tuple[str, ...]) -> str:
    """The geometric mean of a rival's budget over ours; a bound where one missed the target."""
    if not all(method in curves for curves in problems for method in ("ours", *rivals)):
        return ""
    ours = [needed(curves, ("ours",)) for curves in problems]
    theirs = [needed(curves, rivals) for curves in problems]
    signs = {(True, True): "", (True, False): "> ", (False, True): "< "}
    sign = signs.get((all(hit for _, hit in ours), all(hit for _, hit in theirs)))
    ratio = geometric_mean(b / a for (a, _), (b, _) in zip(ours, theirs, strict=True))
    return "unknown" if sign is None else sign + figure(ratio)


def label(name: str) -> str:
    return name + " (held out)" * PROBLEMS[name].held_out


def print_budgets(curves: Curves) -> None:
    def cell(methods: dict[str, list[Point]], method: str) -> str:
        if method not in methods:
            return ""
        budget, reached = needed(methods, (method,))
        return "> " * (not reached) + f"{budget:,.0f}"

    rows = [
        [label(name), *(cell(methods, method) for method in METHODS)]
        + [advantage([methods], rivals) for rivals in RIVALS.values()]
        for name, methods in curves.items()
    ]
    for group, kinds in {"tuned on": [False], "held out": [True], "all": [False, True]}.items():
        if chosen := [each for name, each in curves.items() if PROBLEMS[name].held_out in kinds]:
            ratios = [advantage(chosen, rivals) for rivals in RIVALS.values()]
            rows.append([f"geometric mean, {group}", *[""] * len(METHODS), *ratios])
    header = ["problem", *METHODS, *(f"{rival} / ours" for rival in RIVALS)]
    print_table(f"Replications to a mean true gap of {TARGET:g}%", header, rows)


def print_gaps(curves: Curves) -> None:
    everything = [curve for methods in curves.values() for curve in methods.values()]
    budget = min(USUAL_BUDGET, *(curve[-1].budget for curve in everything))

    def cell(curve: list[Point]) -> str:
        point = next(point for point in curve if point.budget == budget)
        each = f"; {point.replications} a design" if point.replications else ""
        return f"{point.gap:.2f} ({point.optimal}{each})"

    rows = [
        [label(name), *(cell(methods[each]) if each in methods else "" for each in METHODS)]
        for name, methods in curves.items()
    ]
    title = f"Mean true gap in percent after {budget:,} replications (runs that found an optimum)"
    print_table(title, ["problem", *METHODS], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search")
    parser.add_argument("--quick", action="store_true", help="2 seeds, up to 250 replications")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=METHODS)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--seeds", type=int, help="20 by default")
    parser.add_argument("--most", type=int, choices=LADDER, default=4000, help="the peers' most")
    parser.add_argument("--store", type=Path, help="a JSON file that keeps curves between runs")
    with threadpool_limits(1):
        curves = measure(parser.parse_args())
    print_budgets(curves)
    print_gaps(curves)


if __name__ == "__main__":
    main()
