"""Runs the benchmarks, one after another, each in a process of its own."""

import os
import platform
import subprocess
import sys
import time
from functools import partial
from importlib.metadata import version

import click

from benchmarks.measure import print_table, timed

# At the sizes of the figures in the docs, but for the search's peers, which would take hours.
ALL = (
    "engine",
    "precision",
    "growth",
    "width",
    "results --rows 2000000 --visits 10000000",
    "report",
    "dispatch",
    "scale",
    "intervals",
    "adjusted",
    "handover",
    "validation",
    "periods",
    "animation",
    "studio",
    "search.cost",
    "search.flow_line --quick",
    "search.coverage",
    "search.guarantee",
    "search.fronts",
    "search.edges --quick",
    "search.targets --problems counters machines split spread cover ridge --budgets 2000 20000",
    "search.targets --problems flow20 staff rates desks presses --budgets 0",
    "search --most 1000 --seeds 2",
)
HEADLINES = (
    "engine --peer cimba --peer cimba_events --peer simpy",
    "precision --seeds 1",
    "width commands engine",
    "dispatch --no-peers --seconds 2",
)
LIBRARIES = ("numba", "numpy", "pyarrow", "ray", "cimba", "simpy", "ciw", "pymoo", "optuna", "cma")


def run(part: str) -> tuple[str, float, str]:
    """A part that fails does not stop the rest."""
    print(f"## python -m benchmarks.{part}\n", flush=True)
    command = [sys.executable, "-m", *f"benchmarks.{part}".split()]
    seconds, done = timed(partial(subprocess.run, command), time.perf_counter)
    return part, seconds, "failed" if done.returncode else "done"


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="Only the headline figures.")
def main(quick: bool) -> None:
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(f"{versions}\n")
    outcomes = [run(part) for part in (HEADLINES if quick else ALL)]
    print_table("The parts", ["part", "seconds", "outcome"], outcomes)
    if failed := [part for part, _, outcome in outcomes if outcome == "failed"]:
        raise click.ClickException(f"these failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
