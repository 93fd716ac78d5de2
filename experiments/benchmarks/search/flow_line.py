"""python -m benchmarks.search.flow_line [--quick]: the flow line of 57,624 designs, end to end."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import fmean, median

import clismo_exp
from benchmarks.measure import command_seconds, print_table
from benchmarks.search.catalogue import FLOW50, FOLDER

_WITHIN = 0.1


def run(seed: int, options: list[str]) -> tuple[float, float]:
    """The wall time of the whole command, and how far its answer's true throughput falls short."""
    command = [Path(sys.executable).with_name("clismo-exp"), "run", FOLDER.resolve() / "flow.csm"]
    command += ["--set", "Line.total=50", "--seed", str(seed), "--out", "results", *options]
    with tempfile.TemporaryDirectory() as scratch:
        seconds = command_seconds(command, Path(scratch))
        best = clismo_exp.open_results(Path(scratch, "results")).best
    return seconds, FLOW50.optimum - FLOW50.judge(FLOW50.model.design(best))[0]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search.flow_line")
    parser.add_argument("--quick", action="store_true", help="3 runs, not 20")
    parser.add_argument("--budget", help="instead of the default")
    given = parser.parse_args()
    FLOW50.model.compile()  # the engine's one-time compile is no part of a run
    options = ["--budget", given.budget] if given.budget else []
    runs = [run(seed, options) for seed in range(3 if given.quick else 20)]
    seconds, shortfalls = zip(*runs, strict=True)
    row = [
        given.budget or "default",
        f"{sum(each <= _WITHIN for each in shortfalls)} of {len(runs)}",
    ]
    row += [fmean(shortfalls), max(shortfalls), median(seconds), max(seconds)]
    header = ["budget", f"within {_WITHIN}", "mean shortfall", "worst", "median s", "slowest s"]
    print_table("The flow line of 57,624 designs", header, [row])


if __name__ == "__main__":
    main()
