"""The search beside its peers, on every core. Nothing here is timed."""

import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from threadpoolctl import threadpool_limits

from benchmarks.measure import figure, print_table
from benchmarks.search.catalogue import GROUPS, SMALL, THIRTEEN
from benchmarks.search.curves import (
    LADDER,
    TARGET,
    USUAL_BUDGET,
    Point,
    budget_to_target,
    our_curve,
    peer_curve,
    rises,
)
from benchmarks.search.peers import PEERS

METHODS = ("ours", *PEERS)
PROBLEMS = [name for group in GROUPS.values() for name in group]
MOST_ADVANTAGE = 10  # so that no one problem carries the mean
MOST_IF_NOT_SEPARABLE = 2000
TPE_SEEDS_IF_LARGE = 2  # a trial takes it time for each gene
Curves = dict[str, dict[str, list[Point]]]  # by problem, then by method


def curve_of(options: argparse.Namespace, job: tuple[str, str]) -> list[Point]:
    name, method = job
    print(f"{name}: {method}", file=sys.stderr, flush=True)
    most, seeds = options.most, 10 if name in SMALL else 5
    if name not in THIRTEEN:
        most = min(most, MOST_IF_NOT_SEPARABLE)
    elif method == "ours":  # one step further: a ratio of two lower bounds would say nothing
        most *= 2
    elif method == "tpe" and (name == "rota" or name not in SMALL):
        seeds = TPE_SEEDS_IF_LARGE
    ladder = [budget for budget in LADDER if budget <= most]
    with threadpool_limits(1):
        if method == "ours":
            return our_curve(name, range(options.seeds or seeds), ladder)
        return peer_curve(PEERS[method], name, range(options.seeds or seeds), ladder)


def measure(options: argparse.Namespace) -> Curves:
    """Runs the chosen methods. With a store, the curves of the others are kept from before."""
    curves: Curves = {}
    if options.store and options.store.exists():
        for name, methods in json.loads(options.store.read_text()).items():
            curves[name] = {key: [Point(*each) for each in curve] for key, curve in methods.items()}
    jobs = [
        (name, method)
        for method in options.methods
        for name in options.problems
        if method != "tpe" or name in THIRTEEN
    ]
    with ProcessPoolExecutor() as pool:
        found = pool.map(partial(curve_of, options), jobs)
        for (name, method), curve in zip(jobs, found, strict=True):
            curves.setdefault(name, {})[method] = curve
            if options.store:
                options.store.write_text(json.dumps(curves))
    return curves


def needed(curve: list[Point]) -> tuple[float, bool]:
    """The budget with which it reached the target, and whether it did."""
    reached = budget_to_target(curve)
    return reached or curve[-1].budget, reached is not None


def advantage(problems: list[dict[str, list[Point]]]) -> str:
    """The geometric mean of the best peer's budget over ours; a bound where one missed."""
    if not all("ours" in curves and len(curves) > 1 for curves in problems):
        return ""
    ratios, too_low, too_high = [], False, False
    for curves in problems:
        ours, we_did = needed(curves["ours"])
        theirs, they_did = min(needed(curves[peer]) for peer in PEERS if peer in curves)
        ratios.append(min(theirs / ours, MOST_ADVANTAGE))
        too_low |= not they_did and ratios[-1] < MOST_ADVANTAGE
        too_high |= not we_did
    if too_low and too_high:
        return "unknown"
    return ("> " if too_low else "< " if too_high else "") + figure(geometric_mean(ratios))


def print_budgets(curves: Curves) -> None:
    def cell(methods: dict[str, list[Point]], method: str) -> str:
        if method not in methods:
            return ""
        budget, reached = needed(methods[method])
        return f"{budget:,.0f}" if reached else f"> {budget:,.0f}"

    rows = []
    for group, names in GROUPS.items():
        if found := {name: curves[name] for name in names if name in curves}:
            for name, methods in found.items():
                rows.append([name, *(cell(methods, m) for m in METHODS), advantage([methods])])
            blank = [""] * len(METHODS)
            rows.append([f"geometric mean, {group}", *blank, advantage(list(found.values()))])
    header = ["problem", *METHODS, f"best peer / ours, at most {MOST_ADVANTAGE}"]
    print_table(f"Replications to a mean true gap of {TARGET:g}%", header, rows)


def print_gaps(curves: Curves) -> None:
    everything = [curve for methods in curves.values() for curve in methods.values()]
    budget = min(USUAL_BUDGET, *(curve[-1].budget for curve in everything))

    def cell(curve: list[Point]) -> str:
        point = next(point for point in curve if point.budget == budget)
        each = f" ({point.replications})" if point.replications else ""
        return f"{point.gap:.2f}{each}"

    rows = [
        [name, *(cell(curves[name][each]) if each in curves[name] else "" for each in METHODS)]
        for name in PROBLEMS
        if name in curves
    ]
    title = f"Mean true gap in percent after {budget:,} replications (a peer's for each design)"
    print_table(title, ["problem", *METHODS], rows)


def print_rises(curves: Curves) -> None:
    rows = [
        [name, before.budget, f"{before.gap:.2f}", after.budget, f"{after.gap:.2f}", f"{error:.2f}"]
        for name, methods in curves.items()
        for before, after, error in rises(methods.get("ours", []))
    ]
    header = [
        "problem",
        "budget",
        "gap, %",
        "larger budget",
        "gap, %",
        "standard error of the rise",
    ]
    print_table("Where a larger budget did worse", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=METHODS)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=PROBLEMS)
    parser.add_argument("--seeds", type=int, help="10 of a small problem, and 5 of another")
    parser.add_argument("--most", type=int, choices=LADDER, default=8000, help="the peers' most")
    parser.add_argument("--store", type=Path, help="a JSON file that keeps curves between runs")
    curves = measure(parser.parse_args())
    print_budgets(curves)
    print_gaps(curves)
    print_rises(curves)


if __name__ == "__main__":
    main()
