"""The commands as functions."""

import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from clismo.model import Model
from clismo.model.data import Data
from clismo.syntax.source import Source
from clismo_cluster import Target, find_target
from clismo_exp.collecting import collecting_seldom
from clismo_exp.errors import InputError
from clismo_exp.frames import TableLike, as_file
from clismo_exp.options import Options, read_share
from clismo_exp.places import is_address
from clismo_exp.present.results import Results
from clismo_exp.running import launch
from clismo_exp.running.progress import Watcher
from clismo_exp.study import Study, load_study, prepare

PathLike: TypeAlias = str | os.PathLike[str]
ModelLike: TypeAlias = Model | PathLike
Sweeps: TypeAlias = Mapping[str, str | Iterable[object]]


class Common(TypedDict, total=False):
    """The keywords that every study takes. All but `data` are command-line options too."""

    set: Mapping[str, object]
    data: Mapping[str, TableLike]
    simulation: str | None
    seed: int | None
    replications: int | None
    precision: float | None
    budget: int | None
    time_budget: float | None
    scenarios: TableLike | None
    sheet: str | None
    first: bool
    guarantee: float | None
    sensitivity: float | str | None
    log_clients: bool
    out: PathLike | None
    workers: int | None
    report: bool
    progress: bool


class Keywords(Common, total=False):
    mode: Literal["run", "optimize"] | None
    sweep: Sweeps


def run(model: ModelLike, **keywords: Unpack[Keywords]) -> Results:
    """Run a study on this machine's threads, as `clismo-exp run` does.

    `model` is a path, a model's text, or what `clismo.load` gave. `set` maps "Name.attribute" to
    a number, a bool, a list, or a string that is a Clismo expression. `data` replaces data files,
    as in `clismo.load`.

    Raises ModelError or InputError before anything is run, and StudyFailed for a run error.
    A search that finds nothing feasible raises nothing: its `best` is None.
    """
    return _start(model, None, keywords)


def submit(
    model: ModelLike,
    *,
    address: str | None = None,
    config: PathLike | None = None,
    **keywords: Unpack[Keywords],
) -> Results:
    """Run a study on Ray, with the same results as `run`.

    Ray is driven from a process of its own, so a Ray session of the caller's is left alone.
    """
    target = find_target(address, Path(config) if config else None, keywords.get("workers"))
    return _start(model, target, keywords)


def sweep(model: ModelLike, values: Sweeps, **keywords: Unpack[Common]) -> Results:
    """Run every combination of some attributes' values: each an iterable, or text like "3..8"."""
    return run(model, sweep=values, **keywords)


def optimize(model: ModelLike, **keywords: Unpack[Common]) -> Results:
    """Search the attributes that have a `possible`, whatever the model's `mode`."""
    return run(model, mode="optimize", **keywords)


@collecting_seldom()
def resume(
    folder: PathLike,
    *,
    budget: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
) -> Results:
    """As `clismo-exp resume`: finish an interrupted study, or carry a search on to a `budget`."""
    path, watcher = Path(folder), Watcher(progress)
    target = launch.resume_target(path, address, Path(config) if config else None, workers)
    with launch.open_executor(_direct(target), workers, watcher) as executor:
        return _finish(launch.resume(path, executor, watcher, budget), report, watcher)


def animate(
    model: ModelLike | Results,
    path: PathLike,
    *,
    design: int = 0,
    replication: int = 0,
    start: float = 0,
    set: Mapping[str, object] | None = None,
    simulation: str | None = None,
    seed: int | None = None,
) -> Path:
    """Write one replication as a page that plays it, as `clismo-exp trace --animate` does.

    `model` may also be a study's results, or their folder. The page starts at the time `start`.
    A run error raises nothing: the page opens at it.
    """
    from clismo_exp.running import single

    keywords, watcher = {"set": set, "simulation": simulation, "seed": seed}, Watcher()
    source = model.folder if isinstance(model, Results) else model
    if isinstance(source, Model) or not (os.path.isdir(source) or is_address(Path(source))):
        one = single.written(study_of(source, keywords), design, replication)
    elif any(value is not None for value in keywords.values()):
        raise InputError("results are animated as they were run: give no set, simulation or seed")
    else:
        one = single.stored(Path(source), design, replication, watcher)
    one.animate(Path(path), start, watcher)
    return Path(path)


@collecting_seldom()
def _start(model: ModelLike, target: Target | None, keywords: Keywords) -> Results:
    if unknown := keywords.keys() - Keywords.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if (scenarios := keywords.get("scenarios")) is None:
        return _launch(model, target, keywords)
    with as_file(scenarios, "scenarios.parquet") as path:
        return _launch(model, target, {**keywords, "scenarios": path})


def _launch(model: ModelLike, target: Target | None, keywords: Keywords) -> Results:
    study, watcher = study_of(model, keywords), Watcher(keywords.get("progress", True))
    out = Path(given) if (given := keywords.get("out")) is not None else None
    launch.check_start(study, out, watcher)
    with launch.open_executor(_direct(target), keywords.get("workers"), watcher) as executor:
        results = launch.start(study, out, executor, watcher)
        return _finish(results, keywords.get("report", True), watcher)


def _direct(target: Target | None) -> Target | None:
    if target and target.is_jobs_api:
        raise InputError(
            f"through {target.address} the results stay on the cluster's head, so there are no "
            "tables to return; use the `clismo-exp` command, or address='auto' on a node"
        )
    return target


def _finish(results: Results, report: bool, watcher: Watcher) -> Results:
    for warning in results.manifest.warnings:
        watcher.notify(f"warning: {warning}")
    if report:
        from clismo_exp.present.report.page import write_report

        write_report(results)
    return results


def study_of(model: ModelLike, keywords: Mapping[str, Any]) -> Study:
    given = {f.name: _plain(keywords[f.name]) for f in fields(Options) if f.name in keywords}
    given["set"] = {key: _text(value) for key, value in (given.get("set") or {}).items()}
    given["sweep"] = {key: _list_text(values) for key, values in (given.get("sweep") or {}).items()}
    if isinstance(given.get("sensitivity"), str):
        given["sensitivity"] = read_share(given["sensitivity"])
    try:
        data = Data(Path(), keywords.get("data")).places
    except ValueError as error:
        raise InputError(str(error)) from None
    if isinstance(model, Model):
        kept = {key: text for key, text in model.settings.items() if key not in given["sweep"]}
        given["set"] = kept | given["set"]
        given["simulation"] = given.get("simulation") or model.name
        study = prepare(model.source, Options(**given), model.folder, {**model.data_places, **data})
    elif isinstance(model, str) and "\n" in model:
        study = prepare(Source("<model>", model), Options(**given), Path(), data)
    else:
        study = load_study(Path(model), Options(**given), data)
    if unread := data.keys() - study.model.data_files.keys():
        read = ", ".join(map(repr, study.model.data_files)) or "none"
        raise InputError(
            f"`data` has {min(unread)!r}, a file that the model does not read; it reads {read}"
        )
    return study


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, and paths, as what a manifest can hold."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _list_text(values: str | Iterable[object]) -> str:
    if not isinstance(values, Iterable):
        raise InputError(f"a sweep takes several values, not {values!r}; for one, use `set`")
    return values if isinstance(values, str) else ",".join(map(_text, values))


def _text(value: object) -> str:
    """A Python value as a Clismo expression."""
    value = _plain(value)
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(map(_text, value))}]"
    if not isinstance(value, str | numbers.Real) or value != value:
        raise InputError(f"{value!r} is not a number, a bool, a list or a Clismo expression")
    return str(value) if isinstance(value, str) else str(value).replace("inf", "never")
