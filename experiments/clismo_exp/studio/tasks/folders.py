"""Result folders as the page shows them. `runs` tells of those that this studio is writing."""

from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from clismo_exp import api_results
from clismo_exp.errors import InputError
from clismo_exp.present.answer.compose import compose
from clismo_exp.present.answer.headline import headline
from clismo_exp.present.answer.html import blocks_html
from clismo_exp.present.report.page import write_report
from clismo_exp.present.results import Results
from clismo_exp.running.status import latest_tracks, progress_of, track_tree
from clismo_exp.store.folder import dated
from clismo_exp.store.manifest import MANIFEST
from clismo_exp.studio.pages import render
from clismo_exp.studio.tasks.failures import failure_in
from clismo_exp.studio.tasks.studies import ON_HEAD, cluster_of
from clismo_exp.studio.workspace import Workspace

_MOST_LISTED = 200
_LIVE = ("starting", "running", "stopping")
Runs = dict[str, dict[str, Any]]


class ListedStudy(NamedTuple):
    folder: str
    status: str
    kind: str = ""
    started: str = ""
    replications: int = 0


def listing(workspace: Workspace, runs: Runs) -> dict[str, Any]:
    """The latest first."""
    found = workspace.result_folders()
    found.sort(key=lambda name: -(workspace.root / name / MANIFEST).lstat().st_mtime)
    entries = []
    for name in found[:_MOST_LISTED]:
        with suppress(OSError, ValueError):  # other programs write a manifest.json too
            entries.append(_listed(name, _open(workspace, name), runs.get(name)))
    entries.sort(key=lambda entry: entry.started, reverse=True)
    unwritten = [
        ListedStudy(name, _status(None, run)) for name, run in runs.items() if name not in found
    ]
    entries = [*reversed(unwritten), *entries]
    page = render("listing", entries=entries, left_out=len(found) - _MOST_LISTED)
    return {"html": page, "live": any(each.status in _LIVE for each in entries)}


def study(workspace: Workspace, folder: str, runs: Runs) -> dict[str, Any]:
    run = runs.get(folder)
    is_unwritten = run is not None and not (workspace.path(folder) / MANIFEST).exists()
    results = None if is_unwritten else _open(workspace, folder)
    status = _status(results, run)
    errors = [results.manifest.error] if results else []
    values: dict[str, Any] = {"manifest": None, "is_job": run and ON_HEAD in run["output"]}
    if results:
        values = {
            "manifest": results.manifest,
            "progress": progress_of(results),
            "tracks": track_tree(latest_tracks(results)),
            "answer": _answer(results, status),
            "design": next(iter(results.manifest.chosen), 0),
        }
    if run and not run["active"]:
        errors.append(run["error"])
    failures = [failure_in(each, "error") for each in dict.fromkeys(errors) if each]
    if results:
        failures += [failure_in(each, "warning") for each in results.manifest.warnings]
    page = render("study", folder=folder, status=status, run=run, failures=failures, **values)
    return {"html": page, "live": status in _LIVE}


def report(workspace: Workspace, folder: str) -> dict[str, Any]:
    """One that is missing, or older than the study's last step, is written first."""
    results = _open(workspace, folder)
    path = results.folder / "report.html"
    if not path.is_file() or path.stat().st_mtime < (results.folder / MANIFEST).stat().st_mtime:
        write_report(results.folder)
    return {"html": render("report", folder=folder, file=path.as_posix()), "live": False}


def compare(workspace: Workspace, folders: list[str]) -> dict[str, Any]:
    """The later study against the earlier."""
    if len(folders) != 2:
        raise InputError(f"tick two studies to compare, and not {len(folders)}")
    later, earlier = (_open(workspace, each) for each in folders)
    answer = blocks_html(api_results.compare(earlier, later).blocks())
    return {"html": render("comparison", answer=answer), "live": False}


def export(workspace: Workspace, folder: str, format: str) -> str:
    """As a workbook, or else as a folder of CSV files."""
    results = _open(workspace, folder)
    name = dated(f"exports/{results.folder.name}-at") + (".xlsx" if format == "xlsx" else "")
    exported = api_results.export(results, workspace.path(name))
    return render("exported", file=name, left_out=exported.left_out.values())


def cluster(workspace: Workspace) -> str:
    address = cluster_of(workspace).address
    return "a private Ray" if address == "local" else f"the cluster at {address}"


def _open(workspace: Workspace, folder: str) -> Results:
    """By its name below the worker's current folder, which is how messages should give it."""
    return Results(workspace.result_folder(folder).relative_to(workspace.root))


def _listed(name: str, results: Results, run: dict[str, Any] | None) -> ListedStudy:
    manifest = results.manifest
    started = datetime.fromisoformat(manifest.started).astimezone()
    status = _status(results, run)
    return ListedStudy(name, status, manifest.kind, f"{started:%Y-%m-%d %H:%M:%S}", manifest.done)


def _status(results: Results | None, run: dict[str, Any] | None) -> str:
    """A run begins before it has a folder, and writes its report after the folder says "done"."""
    if run and run["active"]:
        if run["cancelled"]:
            return "stopping"
        return "running" if results or run["output"] else "starting"
    if results:
        return results.status
    if run and run["cancelled"]:
        return "interrupted"
    return "failed" if run and run["error"] else "done"


def _answer(results: Results, status: str) -> str:
    """While a study runs, its figures would have to be worked out from all its rows each time."""
    if status not in _LIVE:
        return blocks_html(compose(results))
    leading = headline(results) if results.manifest.kind == "search" else None
    return blocks_html([leading] if leading else [])
