"""The main figures of the model as written and as changed: a study of two scenarios."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from clismo import Model
from clismo_exp.errors import StudyFailed
from clismo_exp.grid import Cell, Grid
from clismo_exp.options import Options
from clismo_exp.present.results import Results
from clismo_exp.running import launch
from clismo_exp.running.progress import Watcher
from clismo_exp.studio.tasks.failures import failure_in
from clismo_exp.studio.tasks.figures import rows_of, shown
from clismo_exp.studio.tasks.loading import load
from clismo_exp.studio.workspace import Workspace
from clismo_exp.study import prepare
from clismo_exp.wording import counted

# A glance is simulated for as long as its other work leaves, so that the page has it within 0.3 s.
_GLANCE_SECONDS = 0.16
_LEAST_SIMULATING, _MOST_SIMULATING = 0.02, 0.08
_LEAST_AT_A_GLANCE = 4
_FIRST_GLANCE = 10
_TINY = """
step Desk:
    servers = 1
    attend_client():
        return exponential(mean=1)
simulation Tiny:
    steps = [Desk]
    time_limit = 10
    arrive(DefaultClient):
        return 2
"""

_load = lru_cache(1)(load)  # the study reads the data files afresh
_at_a_glance: dict[str, int] = {}  # by file, the replications for which there was time


def warm_up(workspace: Workspace) -> None:
    """Compiles the engine if need be, and loads what a study needs."""
    figures(workspace, "tiny.csm", _TINY, None, {"Desk.servers": "2"}, glance=True)


def figures(
    workspace: Workspace,
    file: str,
    text: str,
    simulation: str | None,
    changes: dict[str, str],
    glance: bool,
) -> dict[str, Any]:
    """At a `glance` there are only as many replications as can follow a moving control."""
    model = _load(workspace, file, text, simulation)
    full = int(model.design()[f"{model.name}.replications"]) if model.random else 1
    count = min(full, _at_a_glance.get(file, _FIRST_GLANCE)) if glance else full
    began = perf_counter()
    with TemporaryDirectory(dir=workspace.private("scratch")) as scratch:
        try:
            results = _study(model, changes, count, Path(scratch))
        except StudyFailed as error:
            return shown([], [failure_in(str(error), "error")], "", is_final=True)
        rows = list(rows_of(results, 2 if changes else 1))
        simulating = _seconds_simulating(results)
    left = _GLANCE_SECONDS - (perf_counter() - began - simulating)
    allowed = min(max(left, _LEAST_SIMULATING), _MOST_SIMULATING)
    _at_a_glance[file] = max(int(count * allowed / simulating), _LEAST_AT_A_GLANCE)
    if not model.random:
        basis = "The model has no randomness, so these are exact."
    elif count < full:
        basis = f"A first look, on {count} of {full:,} replications, with 95% intervals."
    else:
        basis = f"{counted(count, 'replication')}, with 95% intervals."
    warnings = [failure_in(each, "warning") for each in results.manifest.warnings]
    return shown(rows, warnings, basis, is_final=count == full)


def _study(model: Model, changes: dict[str, str], replications: int, out: Path) -> Results:
    grid = Grid()
    if changes:
        cells: dict[str, list[Cell]] = {key: [value] for key, value in changes.items()}
        changed = dict.fromkeys(changes, 0)
        grid = Grid(cells, [(None, {}), (None, changed)], places=["as written", "what if"])
    options = Options(model.name, "run", replications=replications, precision=0)
    study, watcher = prepare(model.source, options, model.folder, grid=grid), Watcher(False)
    launch.check_start(study, out, watcher)
    with launch.open_executor(None, None, watcher) as executor:
        return launch.start(study, out, executor, watcher)


def _seconds_simulating(results: Results) -> float:
    leaves = [row for row in results.tracks.to_pylist() if row["worker"] and row["finish"]]
    busy = sum(row["finish"] - row["start"] for row in leaves)
    return float(max(busy / results.manifest.workers, 1e-3))
