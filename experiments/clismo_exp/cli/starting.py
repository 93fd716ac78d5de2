"""What `run`, `submit` and `resume` do alike: run, print the answer, write the report."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clismo_cluster import Executor, Target
from clismo_exp.cli.exits import leave
from clismo_exp.cli.printing import print_answer
from clismo_exp.endings import FAILED, INTERRUPTED
from clismo_exp.errors import InputError, StudyFailed, StudyInterrupted, command
from clismo_exp.options import Options
from clismo_exp.places import is_address, place_name
from clismo_exp.running import launch
from clismo_exp.running.progress import Watcher
from clismo_exp.study import load_study

if TYPE_CHECKING:
    from clismo_exp.results.reader import ResultFolder


@dataclass(frozen=True)
class ExecutionOptions:
    """The options that have no effect on the results. Without a target, threads do the work."""

    workers: int | None
    report: bool
    as_json: bool
    target: Target | None = None
    detach: bool = False

    def __post_init__(self) -> None:
        if self.detach and not (self.target and self.target.is_jobs_api):
            raise InputError("--detach needs the Jobs API: give --address http://HOST:8265")

    @property
    def flags(self) -> list[str]:
        given = {"--json": self.as_json, "--no-report": not self.report}
        return [flag for flag, is_given in given.items() if is_given]


def start(path: Path, options: dict[str, Any], out: Path | None, how: ExecutionOptions) -> None:
    study, watcher, target = load_study(path, Options(**options)), Watcher(), how.target
    if target and target.is_jobs_api:
        from clismo_exp.running.remote import submit_job

        launch.check_start(study, None, watcher)
        follow(target, *submit_job(target, study, out, how.flags), how)
    else:
        launch.check_start(study, out, watcher)
        conduct(lambda executor: launch.start(study, out, executor, watcher), how, watcher)


def conduct(
    work: Callable[[Executor], "ResultFolder"], how: ExecutionOptions, watcher: Watcher
) -> None:
    """The answer is printed before the report is written and before Ray is stopped."""
    target = how.target
    with launch.open_executor(target, how.workers, watcher) as executor:
        try:
            results = work(executor)
        except StudyInterrupted as interrupt:
            if target and target.address != "local":
                raise StudyInterrupted(interrupt.folder, "--address", target.address) from None
            raise
        except StudyFailed as error:
            if how.as_json:
                from clismo_exp.present.answer.data import to_json

                click.echo(to_json({"status": "failed", "error": str(error)}))
            raise
        print_answer(results, how.as_json)
        watcher.notify(f"Results: {place_name(results.folder)}")
        if how.report:
            from clismo_exp.present.report.page import write_report

            watcher.notify(f"Report: {write_report(results)}")
    if results.manifest.error:
        leave(FAILED, results.manifest.error)


def follow(target: Target, job: str, folder: str, how: ExecutionOptions) -> None:
    """Ray gives a job one log. Under --json its JSON goes to standard output, and the rest not."""
    from clismo_cluster.on_ray.jobs import Jobs
    from clismo_exp.present.answer.data import to_json

    address = "--address", target.address
    on_head = "" if is_address(Path(folder)) else " on the head,"
    where = f"Job {job} keeps its results{on_head} in {folder}"
    stop = f"To stop it: {command('cancel', job, *address)}"
    if how.detach:
        click.echo(to_json({"job": job, "folder": folder}) if how.as_json else job)
        click.echo(f"{where}\n{stop}", err=True)
        return
    click.echo(where, err=True)
    jobs, log = Jobs(target), _JobLog(how.as_json)
    try:
        status = jobs.follow(job, log.write)
    except KeyboardInterrupt:
        jobs.cancel(job)
        status = INTERRUPTED
    if status == INTERRUPTED:
        leave(status, str(StudyInterrupted(Path(folder), *address)))
    raise SystemExit(status)


class _JobLog:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._partial = ""

    def write(self, text: str) -> None:
        *lines, self._partial = (self._partial + text).split("\n")
        for line in lines:
            click.echo(line, err=self._as_json and not line.startswith('{"'))
