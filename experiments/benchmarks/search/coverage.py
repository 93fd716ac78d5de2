"""python -m benchmarks.search.coverage [--quick]: how often the winner's interval is right."""

import argparse
import math
import tempfile
from collections.abc import Callable
from pathlib import Path

import clismo_exp
from benchmarks.measure import print_table
from benchmarks.search.catalogue import FOLDER

MODEL = FOLDER / "delay.csm"


def covered(seed: int, keywords: dict, truth: Callable[[float], float]) -> tuple[bool, int]:
    with tempfile.TemporaryDirectory() as scratch:
        results = clismo_exp.optimize(
            MODEL,
            seed=seed,
            out=Path(scratch, "results"),
            workers=1,
            report=False,
            progress=False,
            **keywords,
        )
        estimate = results.estimate("objective")
        return estimate.low <= truth(results.best["Hall.knob"]) <= estimate.high, estimate.n


def row(name: str, slope: float, precision: float | None, runs: int) -> list[object]:
    keywords = {"set": {"Hall.slope": slope}, "precision": precision}
    keywords["budget"] = 1000 if precision else 150  # it also bounds what precision may spend
    outcomes = [
        covered(seed, keywords, lambda knob: 1 + slope * (knob - 0.3) ** 2) for seed in range(runs)
    ]
    share = 100 * sum(hit for hit, _ in outcomes) / runs
    error = 100 * math.sqrt(0.95 * 0.05 / runs)
    return [name, runs, sum(count for _, count in outcomes) // runs, share, error]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search.coverage")
    parser.add_argument("--quick", action="store_true", help="20 runs of each case, not 400")
    runs = 20 if parser.parse_args().quick else 400
    cases = [
        ("designs differ", 2.0, None),
        ("all designs equally good", 0.0, None),
        ("all equally good, --precision 0.01", 0.0, 0.01),
    ]
    header = ["case", "runs", "fresh replications (mean)", "covered, %", "standard error at 95%"]
    print_table("Coverage of the 95% interval", header, (row(*case, runs) for case in cases))


if __name__ == "__main__":
    main()
