"""Every feature through each way in, at its usual size and at ten times that."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from urllib.request import ProxyHandler, build_opener

import psutil

import clismo_exp
from benchmarks.measure import CLISMO_EXP, command_cost, timed
from benchmarks.width_jobs import JOBS, MODEL, STUDIES, Call
from benchmarks.width_systems import SYSTEMS
from clismo_exp.present.report.page import write_report

Rows = Iterator[Sequence[object]]
_SCALES = 1, 10


def _prepared(folder: Path, name: str, scale: int) -> tuple[Path, Call]:
    place = Path(mkdtemp(dir=folder))
    return place, JOBS[name].prepare(place, scale)


def _in_python(place: Path, call: Call) -> float:
    function = write_report if call.function == "report" else getattr(clismo_exp, call.function)
    keywords = {**call.keywords, "progress": False} if call.function == "run" else call.keywords
    arguments = [Path(each) for each in call.arguments]
    if call.function in ("export", "animate"):
        (place / arguments[-1]).unlink()  # an earlier turn has written it
    with chdir(place):
        return timed(lambda: str(function(*arguments, **keywords)))[0]


def features(folder: Path) -> Rows:
    """Each feature, in CPU seconds"""
    yield "feature", "usual size", "command", "ten times", "Python", "ten times"
    for name, job in JOBS.items():
        commands, calls = [], []
        for scale in _SCALES:
            place, call = _prepared(folder, name, scale)
            commands.append(command_cost([*CLISMO_EXP, *call.words()], place).cpu_seconds)
            if scale == 1:
                _in_python(place, call)  # for its imports
            calls.append(_in_python(place, call))
        yield name, job.usual, *commands, *calls


def submitted(folder: Path) -> Rows:
    """Each kind of study through `submit` on local Ray, in seconds"""
    yield "feature", "wall time", "ten times", "the command's own CPU", "ten times"
    for name in STUDIES:
        costs = []
        for scale in _SCALES:
            place, call = _prepared(folder, name, scale)
            words = call._replace(function="submit").words()
            costs.append(command_cost([*CLISMO_EXP, *words], place))
        yield name, *(cost.seconds for cost in costs), *(cost.cpu_seconds for cost in costs)


class _Studio:
    """A studio, asked as its page asks."""

    def __init__(self, server: psutil.Process, address: str) -> None:
        self._server, self._address = server, address
        self._opener = build_opener(ProxyHandler({}))

    def milliseconds(self, task: str, **arguments: Any) -> float:
        """Of CPU time, in the server and its workers."""
        before, url = self._cpu_seconds(), f"{self._address}ask/{task}"
        with self._opener.open(url, json.dumps(arguments).encode()) as answer:
            if error := json.load(answer).get("error"):
                raise RuntimeError(f"{task}: {error}")
        return 1e3 * (self._cpu_seconds() - before)

    def _cpu_seconds(self) -> float:
        return sum(sum(each.cpu_times()[:2]) for each in [self._server, *self._server.children()])


@contextmanager
def _studio_in(folder: Path) -> Iterator[_Studio]:
    command = [*CLISMO_EXP, "studio", folder, "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield _Studio(server, server.stdout.readline().decode().strip())
        finally:
            server.terminate()


def _studio_turns(studio: _Studio, folder: Path, name: str, scale: int) -> list[float]:
    place, _ = _prepared(folder, name, scale)
    text = {"file": f"{place.name}/{MODEL}", "text": (place / MODEL).read_text()}
    model = {**text, "simulation": None}

    def figures(**changes: str) -> float:
        return studio.milliseconds("what_if.figures", **model, changes=changes, glance=True)

    which = {**model, "changes": {}, "replication": 0}
    return [
        studio.milliseconds("editing.problems", **text),
        studio.milliseconds("models.outline", **model),
        figures(),
        min(figures(**{"Front.service": value}) for value in "123"),
        studio.milliseconds("playing.opening", which=which)
        + studio.milliseconds("playing.window", which=which, request={"event": 1}),
    ]


def studio(folder: Path) -> Rows:
    """Each feature in the studio, in CPU milliseconds: at its usual size, and at ten times that"""
    yield "feature", "errors", "diagram", "first figures", "figures for a control", "animation"
    with _studio_in(folder) as asked:
        _studio_turns(asked, folder, "skills", 1)  # starts the workers
        for name in SYSTEMS:
            usual, large = (_studio_turns(asked, folder, name, scale) for scale in _SCALES)
            yield name, *(f"{a:,.0f} / {b:,.0f}" for a, b in zip(usual, large, strict=True))
