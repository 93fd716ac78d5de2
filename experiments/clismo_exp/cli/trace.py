"""`clismo-exp trace`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clismo.ir.faults import RunError
from clismo.syntax.printing import printable
from clismo_exp.cli.options import PATH, design_options, json_option
from clismo_exp.cli.pipes import print_while_read
from clismo_exp.errors import InputError, StudyFailed
from clismo_exp.options import MAX_SEED, Options
from clismo_exp.running.progress import Watcher
from clismo_exp.version import __version__
from clismo_exp.wording import assignments

if TYPE_CHECKING:
    from clismo import Model
    from clismo.model import Design
    from clismo.native import Event

_NUMBER = click.IntRange(0, MAX_SEED - 1)


@click.command()
@click.argument("path", metavar="STUDY|DIR", type=PATH)
@click.option("--design", type=_NUMBER, default=0, metavar="N", help="[default: 0]")
@click.option("--replication", type=_NUMBER, default=0, metavar="N", help="[default: 0]")
@design_options
@json_option
def trace(path: Path, design: int, replication: int, as_json: bool, **options: Any) -> None:
    """Show one replication event by event, with what the model prints.

    For a result folder, it is exactly that replication of that design, also one that failed.
    """
    find = _stored if path.is_dir() else _written
    model, chosen, seed = find(path, design, Options(**options))
    watcher = Watcher()
    values = f" ({assignments(chosen.chosen)})" if chosen.chosen else ""
    which = f"replication {replication} of design {design}{values}"
    watcher.notify(f"{model.name}, seed {seed}: {which}")
    runner = model.compile(trace=True, notify=watcher.notify).runner()
    try:
        row = runner.trace(chosen, seed, replication, _print_json if as_json else print_event)
    except RunError as error:
        raise failed_replication(model, error, which) from None
    sys.stdout.flush()
    ends = {column.name: value for column, value in zip(model.columns, row.tolist(), strict=True)}
    own = [column.name for column in model.columns if column.role != "statistic"]
    shown = [f"{model.name}.end_time", f"{model.name}.completed", *own]
    watcher.notify(assignments({name: ends[name] for name in shown}))


def failed_replication(model: "Model", error: "RunError", which: str) -> StudyFailed:
    sys.stdout.flush()  # the events come before the error
    when = "" if error.time is None else f"at time {error.time:.10g} "
    return StudyFailed(f"{model.source.render(error.at, error.message)}\n  {when}in {which}")


def print_event(event: "Event | str") -> None:
    line = str(event)
    print_while_read(line if line.isprintable() else printable(line))


def _print_json(event: "Event") -> None:
    names = "time", "kind", "client", "step", "server", "text"
    print_while_read(json.dumps({name: getattr(event, name) for name in names}))


def _stored(folder: Path, number: int, options: Options) -> tuple["Model", "Design", int]:
    from clismo_exp.results.reader import ResultFolder

    if options != Options():
        raise InputError(
            "a result folder is traced as it was run: give only --design and --replication"
        )
    results = ResultFolder(folder)
    if (version := results.manifest.version) != __version__:
        Watcher().notify(
            f"Version {version} wrote this folder, and {__version__} traces it. "
            "Where the changelog has changed a rule, the trace differs from the stored row."
        )
    return results.model(), results.design(number), results.manifest.seed


def _written(path: Path, number: int, options: Options) -> tuple["Model", "Design", int]:
    from clismo_exp.study import load_study

    study = load_study(path, options)
    if number >= study.grid.size:
        raise InputError(
            f"there is no design {number}: the last is {study.grid.size - 1}. "
            "For a design of a search, trace its result folder"
        )
    return study.model, study.design(number), study.seed
