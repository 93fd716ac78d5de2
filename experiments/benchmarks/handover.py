"""python -m benchmarks.handover [--pairs N]: `export`, `compare` and `validate`.

It gives their CPU time on small and large folders, and how often `compare` covers the truth.
"""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

import clismo_exp
from benchmarks import validation
from benchmarks.intervals import CLINIC, clinic_waits
from benchmarks.measure import QUIETLY, print_table, timed

GAPS = 15, 17


def true_differences() -> dict[str, float]:
    """Over the same sessions with both gaps."""
    figures = []
    for gap in GAPS:
        waits = clinic_waits(gap, seed=0)
        figures.append(np.array([waits.mean(), np.percentile(waits, 95)]))
    names = "Desk.mean_wait", "Desk.p95_wait"
    return dict(zip(names, (figures[1] - figures[0]).tolist(), strict=True))


def coverage(pairs: int) -> Iterator[list[object]]:
    truths = true_differences()
    covered: dict[str, list[list[bool]]] = {}
    for seed in range(pairs):
        with tempfile.TemporaryDirectory() as scratch:
            run = partial(clismo_exp.run, CLINIC, **QUIETLY)
            first = run(set={"Study.gap": GAPS[0]}, seed=seed, out=Path(scratch, "first"))
            for title, other_seed, replications in (
                ("one seed, 30 and 30", seed, 30),
                ("one seed, 30 and 100", seed, 100),
                ("two seeds, 30 and 30", pairs + seed, 30),
                ("two seeds, 30 and 100", pairs + seed, 100),
            ):
                options = {"seed": other_seed, "replications": replications}
                second = run(set={"Study.gap": GAPS[1]}, out=Path(scratch, title), **options)
                found = clismo_exp.compare(first, second).measures
                ends = {name: found[name].difference for name in truths}
                hits = [
                    ends[name].low <= truth <= ends[name].high for name, truth in truths.items()
                ]
                covered.setdefault(title, []).append(hits)
    for title, each in covered.items():
        yield [title, *(100 * np.mean(each, axis=0)).tolist()]


def folder_timings(scratch: Path) -> Iterator[list[object]]:
    folders: dict[str, dict[str, Any]] = {
        "30 replications": {},
        "200,000 replications": {"replications": 200_000},
        "1,000 designs": {"sweep": {"Study.gap": "15..24.99:0.01"}, "replications": 5},
    }
    for title, options in folders.items():
        study = clismo_exp.run(CLINIC, out=scratch / title, **options, **QUIETLY).folder
        last = clismo_exp.open_results(study).count_designs() - 1
        seconds, book = timed(partial(clismo_exp.export, study, scratch / f"{title}.xlsx"))
        as_csv = timed(partial(clismo_exp.export, study, scratch / f"{title} as CSV"))[0]
        compared = timed(partial(clismo_exp.compare, study, study, design_b=last))[0]
        yield [title, sum(book.tables.values()), seconds, as_csv, compared]


def log_timings(scratch: Path) -> Iterator[list[object]]:
    study = clismo_exp.run(validation.CENTRE, out=scratch / "centre", **QUIETLY)
    for days, number in zip((1, 1, 20, 1000), count()):
        log = validation.centre_log(np.random.default_rng(0), days)
        table, path = pa.table(log.pop("data")), scratch / "log.parquet"
        parquet.write_table(table, path)
        seconds, _ = timed(partial(clismo_exp.validate, study, path, measure="Desk.wait", **log))
        if number:  # the first compiles the model
            yield [days, len(table), seconds]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.handover")
    parser.add_argument("--pairs", type=int, default=400)
    pairs = parser.parse_args().pairs
    with tempfile.TemporaryDirectory() as scratch:
        header = ["folder", "rows exported", "workbook", "CSV", "compare"]
        print_table("Seconds of CPU", header, folder_timings(Path(scratch)))
        print_table("Seconds to validate", ["days", "rows", "CPU"], log_timings(Path(scratch)))
    header = ["seeds and replications", "mean wait", "95th percentile"]
    print_table(f"Differences covered, % of {pairs} pairs", header, coverage(pairs))


if __name__ == "__main__":
    main()
