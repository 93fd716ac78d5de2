"""The cost of a study around the engine: rows, the driver's memory, sweeps and the client log."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.measure import CLISMO_EXP, print_table

MODEL = """\
step Desk:
    servers = 1
    speed = 1.0
    attend_client():
        return exponential(rate=speed)

simulation Shop:
    steps = [Desk]
    client_limit = 50
    arrive(DefaultClient):
        return exponential(rate=0.9)
"""

# The tables are counted in a process of their own: a child's peak memory starts from its parent's.
COUNT = """
import pathlib, sys, pyarrow.parquet as pq
print(sum(pq.read_metadata(p).num_rows for p in pathlib.Path(sys.argv[1]).glob("*.parquet")))
"""


class Cost(NamedTuple):
    rows: int
    seconds: float
    cpu_seconds: float
    megabytes: float
    files: int


def study(folder: Path, table: str, *options: object) -> Cost:
    """A whole `clismo-exp run`, by default on one worker, from start to exit, summary included."""
    with TemporaryDirectory(dir=folder) as out:
        command = [*CLISMO_EXP, "run", "shop.csm", "--out", out]
        command += ["--workers", "1", "--no-report", *map(str, options)]
        began = time.perf_counter()
        with (folder / "log").open("w") as log:
            child = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            raise RuntimeError((folder / "log").read_text())
        rows = int(subprocess.check_output([sys.executable, "-c", COUNT, Path(out, table)]))
        files = len(list(Path(out, table).iterdir()))
    return Cost(rows, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, files)


@click.command()
@click.option("--rows", default=10_000_000, help="Replications of the largest study.")
@click.option("--designs", default=100_000, help="The size of the sweep.")
@click.option("--visits", default=30_000_000, help="Rows of the client log.")
def main(rows: int, designs: int, visits: int) -> None:
    logged = "--log-clients", "--set", "Shop.client_limit=100000", "--replications"
    sweep = "--sweep", f"Desk.speed=1..{designs}", "--replications", 5
    logs = max(visits // 100_000, 1)
    cases = {
        "50 clients a replication, a tenth": ("replications", "--replications", rows // 10),
        "50 clients a replication": ("replications", "--replications", rows),
        f"a sweep of {designs:,} designs": ("replications", *sweep),
        "the client log, a tenth": ("clients", *logged, max(logs // 10, 1)),
        "the client log": ("clients", *logged, logs),
        "the client log, on every core": ("clients", *logged, logs, "--workers", os.cpu_count()),
    }
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "shop.csm").write_text(MODEL)
        study(folder, "clients", *logged, 1)  # so that nothing below compiles
        costs = ((name, study(folder, *case)) for name, case in cases.items())
        print_table(
            "Results, for a whole command",
            ("study", "rows", "seconds", "CPU seconds", "rows a second", "peak MB", "files"),
            ((name, *c[:3], c.rows / c.seconds, *c[3:]) for name, c in costs),
        )


if __name__ == "__main__":
    main()
