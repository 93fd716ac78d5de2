"""`clismo FILE`, the command that Clismo 0.1's users know."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from clismo_exp.cli.exits import reporting_errors
from clismo_exp.cli.optimized import require_replaceable, write_optimized
from clismo_exp.cli.options import PATH
from clismo_exp.cli.pipes import ReaderLeft
from clismo_exp.cli.startup import put_off_garbage_collection
from clismo_exp.errors import InputError, StudyFailed, StudyInterrupted, command
from clismo_exp.options import Options
from clismo_exp.version import __version__

if TYPE_CHECKING:
    from clismo.model import Design, Model
    from clismo.native import Event
    from clismo_exp.study import Study


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("file", type=PATH)
@click.option("-d", "--dump", is_flag=True, help="First print the syntax tree.")
@click.option("-v", "--verbose", is_flag=True, help="Show every event, and a search in full.")
@click.version_option(__version__, prog_name="clismo")
def main(file: Path, dump: bool, verbose: bool) -> None:
    """Run each simulation in FILE once; in optimize mode, search and write opt_FILE beside it.

    For replications, intervals, sweeps and clusters, see `clismo-exp`.
    """
    put_off_garbage_collection()
    with reporting_errors():
        _run_file(file, dump, verbose)


def _run_file(file: Path, dump: bool, verbose: bool) -> None:
    from clismo.frontend import simulation_names
    from clismo.syntax.parser import parse
    from clismo.syntax.source import Source, read_source
    from clismo_exp.study import prepare

    source = read_source(file)
    if dump:
        from clismo_exp.present.explain.syntax import show_tree

        click.echo(show_tree(parse(source), None, "text"))
    names: list[str | None] = [*simulation_names(source)] or [None]
    studies = [prepare(source, Options(simulation=name), file.parent) for name in names]
    for warning in dict.fromkeys(each for study in studies for each in study.model.warnings):
        click.echo(warning.render(source), err=True)
    optimized = file.with_name(f"opt_{file.stem}.csm" if source.is_tree else f"opt_{file.name}")
    if any(study.kind == "search" for study in studies):
        require_replaceable(optimized)
    for study in studies:
        click.echo(f"Simulation {study.model.name}")
        if study.kind == "search":
            from clismo_exp.store.designs import with_design

            source = Source(str(optimized), with_design(source, study, _optimize(study, verbose)))
            write_optimized(optimized, source.text)
            click.echo(f"Written to {optimized}")
        else:
            with suppress(ReaderLeft):  # a later search still has its file to write
                _run_once(study, verbose)


def _run_once(study: "Study", verbose: bool) -> None:
    from clismo.ir.faults import RunError
    from clismo_exp.cli.trace import failed_replication, print_event

    model, design = study.model, study.model.design()
    logs = verbose or design[f"{model.name}.logs"]

    def show(event: "Event") -> None:
        if logs:
            print_event(event)
        elif event.kind == "print":
            print_event(event.text)

    try:
        if logs or _prints(model):
            row = model.compile(trace=True).runner().trace(design, study.seed, 0, show)
        else:
            [row] = model.compile().runner().run(design, study.seed, range(1))
    except RunError as error:
        raise failed_replication(model, error, "replication 0 of design 0") from None
    ends = dict(zip((column.name for column in model.columns), row.tolist(), strict=True))
    print(f"Total time: {ends[f'{model.name}.end_time']}")
    print(f"Clients attended: {ends[f'{model.name}.completed']:.0f}")


def _prints(model: "Model") -> bool:
    from clismo.model.analysis import calls, run_functions

    program = model.program
    return any(call.callee == "print" for call in calls(program, run_functions(program)))


def _optimize(study: "Study", verbose: bool) -> "Design":
    from clismo_exp.cli.printing import print_answer
    from clismo_exp.plans.checking import check_study
    from clismo_exp.present.answer.headline import WRITTEN_IS_BETTER
    from clismo_exp.running import launch
    from clismo_exp.running.progress import Watcher
    from clismo_exp.wording import NO_SPREAD_NOTE, assignments, interval

    watcher = Watcher()
    if study.model.goal is None:
        again = command("run", study.model.source.name)
        raise InputError(f"several objectives have a front, and no one best design; use: {again}")
    check_study(study)
    with TemporaryDirectory() as scratch, launch.open_executor(None, None, watcher) as executor:
        try:
            results = launch.start(study, Path(scratch), executor, watcher)
        except StudyInterrupted:
            raise KeyboardInterrupt from None  # no folder is kept to resume
        except StudyFailed as error:
            again = command("run", study.model.source.name, "--simulation", study.model.name)
            lines = [line for line in str(error).splitlines() if scratch not in line]
            raise StudyFailed("\n".join([*lines, f"  For a folder to trace: {again}"])) from None
        best = results.best
        if verbose or best is None:
            print_answer(results, as_json=False)
        if best is None:
            raise StudyFailed(results.manifest.error)
        click.echo(f"Best design: {assignments(best) or 'the model as written'}")
        objective = results.estimate(results.headline[0])
        click.echo(f"Objective: {interval(objective)}")
        if objective.showed_no_spread:
            click.echo(NO_SPREAD_NOTE)
        if results.manifest.written_is_better:
            click.echo(WRITTEN_IS_BETTER)
        return study.model.design(best if results.manifest.best else {})
