"""`handover-N/`: what a search had stored when another machine had to take it over.

A driver may be killed at any point, and a bucket may then hold any part of a step. So the results
are copied, then disowned by the manifest, then removed, and only then may new ones be written.
`settle` returns once all that was done to the folder is where the next driver will look.
"""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from clismo_exp.store.atomic import make_folder, remove, replacing, sync_name
from clismo_exp.store.manifest import FORMAT, MANIFEST, Handover, Manifest

_RESULTS = (
    *("search", "replications", ".search-ahead", ".replications-ahead", "pooled", "clients"),
    *("*.parquet", "best.csm", "best-[0-9]*.csm", "report.html"),
)


def folder_of(folder: Path, number: int) -> Path:
    return folder / f"handover-{number}"


def record(
    folder: Path, earlier: Manifest, handover: Handover, settle: Callable[[], object]
) -> Manifest:
    """Sets the results aside, as a result folder of their own, and gives the new manifest."""
    manifest = replace(
        earlier,
        handovers=[*earlier.handovers, handover],
        is_clearing=True,
        status="interrupted",
        done=0,
        leader="",
        out_of_time_after=None,
        later_budgets=[],
        best=None,
        best_designs=[],
        guarantees=[],
        finalists=[],
        ties=[],
    )
    aside = folder_of(folder, len(manifest.handovers))
    names = [file.relative_to(folder) for each in _results(folder, earlier) for file in _in(each)]
    for name in [*names, *map(Path, earlier.inputs), Path(MANIFEST)]:
        make_folder((aside / name).parent)
        with replacing(aside / name) as temporary:
            shutil.copyfile(folder / name, temporary)
    settle()
    manifest.write(folder)
    finish(folder, manifest, settle)
    return manifest


def finish(folder: Path, manifest: Manifest, settle: Callable[[], object]) -> None:
    """Completes a handover that the manifest has recorded, and undoes one that it has not."""
    if manifest.is_clearing:
        for path in _results(folder, manifest):
            _remove(path)
        settle()
        manifest.is_clearing = False
        manifest.write(folder)
    elif manifest.kind == "search" and manifest.format == FORMAT:
        _remove(folder_of(folder, len(manifest.handovers) + 1))


def _results(folder: Path, manifest: Manifest) -> list[Path]:
    found = (path for pattern in _RESULTS for path in folder.glob(pattern))
    return [path for path in found if path.name not in manifest.inputs]


def _in(path: Path) -> list[Path]:
    """The files of a folder, or the one file."""
    return [each for each in (path, *path.rglob("*")) if each.is_file()]


def _remove(path: Path) -> None:
    for file in _in(path):
        remove(file)
    if path.is_dir():
        shutil.rmtree(path)
    sync_name(path)
