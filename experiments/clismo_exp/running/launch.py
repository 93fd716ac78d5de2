"""Starting and resuming a study on an executor."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from clismo_cluster import Executor, Target, ThreadExecutor, find_target
from clismo_exp.errors import InputError, OtherCourse, StudyInterrupted, command
from clismo_exp.options import MAX_REPLICATIONS, MAX_WORKERS, check_count
from clismo_exp.places import is_address, place_name
from clismo_exp.plans.checking import check_study, new_search
from clismo_exp.running.progress import Watcher
from clismo_exp.store.access import Driven, driven, names_in, readable
from clismo_exp.store.manifest import FORMAT, LOCK, MANIFEST, Manifest
from clismo_exp.study import Study

if TYPE_CHECKING:
    from clismo.native import CompiledModel
    from clismo_exp.present.results import Results

_HEAVY_MODULES = (
    "clismo_exp.store.folder",
    "clismo_exp.running.execution",
    "clismo_exp.results.recheck",
    "clismo_exp.present.answer.text",
    "clismo_exp.present.results",
    "clismo_exp.present.report.page",
)


def open_executor(target: Target | None, workers: int | None, watcher: Watcher) -> Executor:
    """Ray for a target, which starts in the background; otherwise this machine's threads."""
    check_count("--workers", workers, 1, MAX_WORKERS)
    if target is None:
        return ThreadExecutor(workers, watcher.notify)
    from clismo_cluster import RayExecutor

    return RayExecutor(target, watcher.notify)


def resume_target(
    folder: Path, address: str | None, config: Path | None, workers: int | None
) -> Target | None:
    """A cluster if one is named, or is configured for a study that was submitted; else threads."""
    if address is None and config is None and Manifest.read(readable(folder)).executor == "threads":
        return None
    target = find_target(address, config, workers)
    return None if address is None and target.address == "local" else target


def check_start(study: Study, out: Path | None, watcher: Watcher) -> None:
    """All that can be refused before any work is done. Passes on the model's warnings."""
    if out is not None:
        require_empty(out)
    check_study(study)
    for warning in study.warnings:
        watcher.notify(warning.render(study.model.source))


def require_empty(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file; name a new or empty folder")
    if names := [name for name in names_in(folder) if not name.startswith(LOCK)]:
        hint = f", or finish its study with: {command('resume', folder)}"
        raise InputError(
            f"--out {place_name(folder)} is not empty, and results are never overwritten; "
            f"name another folder{hint if MANIFEST in names else ''}"
        )


def start(study: Study, out: Path | None, executor: Executor, watcher: Watcher) -> "Results":
    """Run a study that `check_start` has passed, in a new result folder."""
    with _loading() as loader:
        described = loader.submit(_describe, study)
        compiled = _compile(study, executor, watcher)
    manifest = described.result()
    from clismo_exp.store import folder as folders

    name = folders.folder_name(study)
    try:
        place = out if out and is_address(out) else folders.new_folder(out, name)
    except OSError as error:
        raise InputError(
            f"cannot make the result folder {error.filename}: {error.strerror}"
        ) from None
    with driven(place, watcher.notify, is_new=True) as (folder, _):
        require_empty(folder)  # another driver may have come meanwhile
        folders.store_inputs(study, folder, manifest)
        return _conduct(study, folder, manifest, compiled, executor, watcher)


def begin_with(inputs: Path, out: Path, watcher: Watcher) -> None:
    """Make a result folder of the inputs that a job has brought."""
    require_empty(out)
    if not is_address(out):
        out.mkdir(parents=True, exist_ok=True)
    with driven(out, watcher.notify, is_new=True) as (folder, _):
        shutil.copytree(inputs, folder, dirs_exist_ok=True)


def resume(
    place: Path, executor: Executor, watcher: Watcher, budget: int | None = None
) -> "Results":
    """Replay a study, taking from its folder all that is there and sound."""
    from clismo_exp.results.recheck import changed_numbers, require_same_numbers
    from clismo_exp.store import folder as folders
    from clismo_exp.store import handovers

    Manifest.read(readable(place))  # before a lock is left in a folder that is not ours
    with driven(place, watcher.notify) as held:
        folder = held.folder
        manifest = Manifest.read(folder)
        study = folders.stored_study(folder, manifest)
        with _resumable(folder):
            handovers.finish(folder, manifest, held.settle)
        if budget is not None:
            _raise_budget(folder, manifest, study, budget)
        with _resumable(folder):
            with _loading():
                compiled = _compile(study, executor, watcher)
            require_same_numbers(folder, manifest, compiled)
        folders.sweep_up(folder)
        try:
            return _conduct(study, folder, manifest, compiled, executor, watcher)
        except OtherCourse:
            is_ours = manifest.kind == "search" and manifest.format == FORMAT
            if not is_ours or changed_numbers(folder, manifest, compiled):
                raise
        return _take_over(study, held, budget, compiled, executor, watcher)


def _take_over(
    study: Study,
    held: Driven,
    budget: int | None,
    compiled: "CompiledModel",
    executor: Executor,
    watcher: Watcher,
) -> "Results":
    from clismo_exp.present.results import Results
    from clismo_exp.running.taking_over import is_whole, take_over

    folder = held.folder
    if budget in (None, Manifest.read(folder).raised_budget) and is_whole(folder):
        return Results(folder, compiled)
    watcher.notify("The search takes another course here, so it goes on from its best designs.")
    with _resumable(folder):
        manifest = take_over(held, study, budget)
    return _conduct(study, folder, manifest, compiled, executor, watcher)


def _raise_budget(folder: Path, manifest: Manifest, study: Study, budget: int) -> None:
    """A replay goes through every earlier budget, so each is kept."""
    from clismo_exp.results.reader import ResultFolder

    check_count("--budget", budget, 1, MAX_REPLICATIONS)
    if manifest.kind != "search":
        name = place_name(folder)
        raise InputError(f"--budget carries a search on, and {name} holds a {manifest.kind}")
    if manifest.raised_budget == budget:
        return  # the same command again, after an interruption
    spent = ResultFolder(folder).generations["replications"].to_pylist()[-1:]
    spent = [total // study.grid.size for total in spent]  # the budget is for each scenario
    first = 0 if manifest.status == "done" else new_search(study, 0, manifest).budget or 0
    reached = manifest.spent_earlier + max(first, *spent, *manifest.later_budgets, 0)
    if budget <= reached:
        raise InputError(
            f"--budget counts all of a search's replications, so it must be above {reached:,}"
        )
    manifest.later_budgets.append(budget - manifest.spent_earlier)


@contextmanager
def _loading() -> Iterator[ThreadPoolExecutor]:
    """LLVM releases the GIL, so Arrow and the rest can load while a model compiles."""
    import_module("clismo.native.run.compiled")  # what both sides import comes first
    with ThreadPoolExecutor(1) as loader:
        loaded = loader.map(import_module, _HEAVY_MODULES)
        yield loader
        list(loaded)


def _compile(study: Study, executor: Executor, watcher: Watcher) -> "CompiledModel":
    compiled = study.model.compile(controls=study.uses_controls, notify=watcher.notify)
    if ready := getattr(executor, "ready", None):
        ready()  # a wrong address leaves no folder behind
    return compiled


def _describe(study: Study) -> Manifest:
    from clismo_exp.store.folder import describe

    return describe(study)


def _conduct(
    study: Study,
    folder: Path,
    manifest: Manifest,
    compiled: "CompiledModel",
    executor: Executor,
    watcher: Watcher,
) -> "Results":
    from clismo_exp.present.results import Results
    from clismo_exp.results.recheck import fingerprint
    from clismo_exp.running.execution import Execution

    manifest.engine = fingerprint(compiled)
    manifest.executor = "threads" if isinstance(executor, ThreadExecutor) else "ray"
    with _resumable(folder):
        Execution(study, folder, manifest, compiled, executor, watcher).run()
    return Results(folder, compiled)


@contextmanager
def _resumable(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise StudyInterrupted(folder) from None
