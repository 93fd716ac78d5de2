"""What the report adds to a run, after an edit and again unchanged, and how large it gets."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.measure import CLISMO_EXP, command_seconds, print_table
from benchmarks.results import MODEL

EXPERIMENTS = Path(__file__).parents[1]
SMALL = {
    "the starter": EXPERIMENTS / "clismo_exp/cli/starter.csm",
    "treatment_centre, with routes": EXPERIMENTS / "studies/treatment_centre.csm",
    "harbour, which keeps servers": EXPERIMENTS / "studies/harbour.csm",
}
LINE = """\
step Station[i from 0 to 200]:
    servers = 1 + i % 2
    queue_limit = 3
    attend_client():
        return exponential(mean=0.5 + (i % 7) / 20)

simulation Line:
    steps = Station
    time_unit = "minute"
    time_limit = 1000
    report_period = 60
    arrive(DefaultClient):
        return exponential(mean=1.2)
"""
_RUNS = itertools.count()


def run(folder: Path, text: str, *options: str) -> tuple[float, Path]:
    """The seconds of a whole command on one worker, and its result folder."""
    (folder / "model.csm").write_text(text, encoding="utf-8")
    out = folder / f"out-{next(_RUNS)}"
    command = [*CLISMO_EXP, "run", "model.csm", "--workers", "1"]
    return command_seconds([*command, "--out", str(out), *options], folder), out


def edited(text: str, folder: Path) -> str:
    """With a metric that no cache has seen, so that all its code must be compiled."""
    constant = hash((str(folder), next(_RUNS))) % 10**9
    metric = f"\\g<0>    metric(edit):\n        return {constant}\n"
    return re.sub(r"(?m)^simulation .*\n", metric, text)


def added_seconds(folder: Path, repeats: int) -> Iterator[tuple[str, float, float, float, float]]:
    for name, path in SMALL.items():
        text = path.read_text(encoding="utf-8")
        run(folder, text)
        again, afresh = (
            [
                min(run(folder, make(text, folder), *options)[0] for _ in range(repeats))
                for options in (["--no-report"], [])
            ]
            for make in (lambda text, _: text, edited)
        )
        yield name, again[0], again[1] - again[0], afresh[0], afresh[1] - afresh[0]


def sizes(folder: Path, replications: int) -> Iterator[tuple[str, float, float]]:
    studies = {f"{replications:,} replications": (MODEL, replications), "200 steps": (LINE, 30)}
    for name, (text, count) in studies.items():
        _, out = run(folder, text, "--no-report", "--replications", str(count))
        command = [*CLISMO_EXP, "report", str(out)]
        yield name, command_seconds(command, folder), (out / "report.html").stat().st_size / 1e6


@click.command()
@click.option("--repeats", default=7, help="Each time is the least of this many.")
@click.option("--replications", default=1_000_000, help="Of the largest study.")
def main(repeats: int, replications: int) -> None:
    with TemporaryDirectory() as scratch:
        print_table(
            "Seconds of a small run, and what its report adds; the target is at most 0.3",
            ("study", "unchanged", "its report", "after an edit", "its report"),
            added_seconds(Path(scratch), repeats),
        )
        print_table(
            "Reports of large studies; the target is under 2 MB",
            ("study", "seconds of `clismo-exp report`", "MB"),
            sizes(Path(scratch), replications),
        )


if __name__ == "__main__":
    main()
