"""Costs outside the event loop: compiling, model code, draws, data, starting, and each feature."""

import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import numba
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import clismo
from benchmarks import width_models as models
from benchmarks.measure import command_seconds, fastest, print_table, timed
from benchmarks.width_features import Rows, features, studio, submitted
from benchmarks.width_jobs import edit
from clismo_cluster.on_ray.access import private_environment

_BIN = Path(sys.executable).parent
_DRAWS = 2_000_000
_COLUMN = 10_000_000
_BARE_RAY = """
import os, pathlib, ray
from clismo_cluster.on_ray.connection import start_private
start_private(os.cpu_count(), pathlib.Path.cwd())
ray.shutdown()
"""


def _seconds_and_answer(text: str) -> tuple[float, float]:
    """The CPU time of one replication, and its first metric."""
    model = clismo.loads(text)
    run = partial(model.compile().runner().run, model.design(), 0, range(1))
    return fastest(run), float(run()[0, 0])


def compiling(folder: Path) -> Rows:
    """Compiling a model"""
    yield "model", "lines", "CPU seconds", "ms per 100 lines"
    texts = {
        f"{steps} steps, {steps // 4} client types": models.network(steps, steps // 4, edit())
        for steps in (20, 100, 200, 400)
    } | {
        f"functions of {lines:,} lines in all": models.long_functions(lines, edit())
        for lines in (500, 2500, 5000, 10_000)
    }
    texts["one function of 5,000 lines"] = models.one_function(5000, edit(), draws=False)
    texts["one of 5,000 lines, with 2,500 draws"] = models.one_function(5000, edit(), draws=True)
    for title, text in texts.items():
        seconds, _ = timed(lambda text=text: clismo.loads(text).compile().runner())
        yield title, text.count("\n"), seconds, 1e5 * seconds / text.count("\n")


def functions(folder: Path) -> Rows:
    """Functions heavy in loops and lists"""
    yield "function", "Clismo, ms", "numba, ms", "Clismo ÷ numba"
    for title, (body, twin, size) in models.FUNCTIONS.items():
        ours, answer = _seconds_and_answer(models.computing(body, size))
        compiled = numba.njit(twin)
        if not np.isclose(answer, compiled(size), rtol=1e-12):
            raise click.ClickException(f"{title}: Clismo gave {answer}, numba {compiled(size)}")
        theirs = fastest(partial(compiled, size))
        yield title, 1e3 * ours, 1e3 * theirs, ours / theirs


def strings(folder: Path) -> Rows:
    """Attributes compared in a hot function"""
    yield "string, ms", "int, ms", "string ÷ int"
    words, with_words = _seconds_and_answer(models.classes(['"gold"', '"silver"', '"bronze"']))
    numbers, with_numbers = _seconds_and_answer(models.classes(["1", "2", "3"]))
    if with_words != with_numbers:
        raise click.ClickException("strings and ints gave different answers")
    yield 1e3 * words, 1e3 * numbers, words / numbers


def draws(folder: Path) -> Rows:
    """Nanoseconds per draw"""
    yield "draw", "Clismo", "NumPy in bulk", "Clismo ÷ NumPy"
    generator = np.random.default_rng(0)
    for call, bulk in models.DRAWS.items():
        ours, total = _seconds_and_answer(models.drawing(call, _DRAWS))
        sample = bulk(generator, _DRAWS)
        if abs(total / _DRAWS - sample.mean()) > 8 * sample.std() / _DRAWS**0.5:
            raise click.ClickException(f"{call} has mean {total / _DRAWS}, not {sample.mean()}")
        theirs = fastest(partial(bulk, generator, _DRAWS))
        yield f"`{call}`", 1e9 * ours / _DRAWS, 1e9 * theirs / _DRAWS, ours / theirs


def column(folder: Path) -> Rows:
    """A column of ten million values, in seconds"""
    yield "command", "1 design", "200 designs", "ms per further design"
    table = pa.table({"work": np.random.default_rng(0).exponential(size=_COLUMN).round(4)})
    pyarrow.parquet.write_table(table, folder / "work.parquet")
    pyarrow.csv.write_csv(table, folder / "work.csv")
    for name, file in ("run", "work.csv"), ("run", "work.parquet"), ("submit", "work.parquet"):
        (folder / "data.csm").write_text(models.resampling(file))
        clismo.load(folder / "data.csm").compile()
        words = [
            _BIN / "clismo-exp",
            name,
            "data.csm",
            "--no-report",
            "--replications=1",
            "--sweep",
        ]
        one, many = (
            command_seconds([*words, f"Desk.servers=1..{last}"], folder) for last in (1, 200)
        )
        yield f"`{name}`, {file}", one, many, 1e3 * (many - one) / 199


def commands(folder: Path) -> Rows:
    """Starting, for a small model, in seconds"""
    yield "command", "after an edit", "unchanged"
    study, tool = folder / "small.csm", _BIN / "clismo-exp"
    script = "import clismo_exp; clismo_exp.run('small.csm', report=False)"
    cases: dict[str, list[str | Path]] = {
        "`clismo-exp --help`": [tool, "--help"],
        "`clismo-exp check`": [tool, "check", study],
        "`clismo-exp run --no-report`": [tool, "run", study, "--no-report"],
        "`clismo-exp run`, with the report": [tool, "run", study],
        "`clismo FILE`": [_BIN / "clismo", study],
        "`clismo_exp.run` in a new Python": [sys.executable, "-c", script],
    }

    def seconds(words: Sequence[str | Path], edited: bool) -> float:
        if edited:
            study.write_text(models.small(edit()))
        return command_seconds(words, folder)

    for title, words in cases.items():
        yield title, *(min(seconds(words, edited) for _ in range(3)) for edited in (True, False))


def families(folder: Path) -> Rows:
    """A line of stations from a table, from an edit to the report, in seconds"""
    yield "stations", "loading, CPU", "compiling, CPU", "`clismo-exp run`", "with `--no-report`"
    study = folder / "line.csm"

    def seconds(*options: str) -> float:
        study.write_text(models.line("line.csv", edit()))
        return command_seconds([_BIN / "clismo-exp", "run", study, *options], folder)

    for size in (10, 100, 1000):
        times = np.random.default_rng(0).uniform(0.5, 0.9, size).round(3)
        table = pa.table({"name": [f"S{k}" for k in range(size)], "Mean time": times})
        pyarrow.csv.write_csv(table, folder / "line.csv")
        loading, model = timed(
            partial(clismo.loads, models.line("line.csv", edit()), folder=folder)
        )
        runs = (min(seconds(*options) for _ in range(3)) for options in ([], ["--no-report"]))
        yield f"{size:,}", loading, timed(model.compile)[0], *runs


def engine(folder: Path) -> Rows:
    """The engine's one-time compile, in seconds"""
    yield "first run, with an empty cache", "second run"
    (folder / "small.csm").write_text(models.small("1"))
    env = {**os.environ, "CLISMO_CACHE_DIR": str(folder / "cache")}
    yield [command_seconds([_BIN / "clismo", "small.csm"], folder, env) for _ in range(2)]


def ray(folder: Path) -> Rows:
    """A small study on local Ray, in seconds"""
    yield "`submit`", "bare `ray.init` and shutdown", "difference"
    (folder / "small.csm").write_text(models.small("1"))
    both = [_BIN / "clismo-exp", "submit", "small.csm"], [sys.executable, "-c", _BARE_RAY]
    env = private_environment()
    ours, bare = (min(command_seconds(words, folder, env) for _ in range(2)) for words in both)
    yield ours, bare, ours - bare


PARTS: dict[str, Callable[[Path], Rows]] = {
    part.__name__: part
    for part in (
        *(compiling, functions, strings, draws, column, commands, families, engine, ray),
        *(features, studio, submitted),
    )
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    os.environ["RAY_ADDRESS"] = "local"  # never a cluster that the user has set up
    clismo.loads(models.small("1")).compile()
    for name in parts or PARTS:
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # short, for Ray's sockets
            rows = PARTS[name](Path(folder))
            print_table(str(PARTS[name].__doc__), list(map(str, next(rows))), rows)


if __name__ == "__main__":
    main()
