"""Making a result folder, and storing and reading its inputs."""

import hashlib
import shutil
import time
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from clismo.model.controls import in_order_of_use
from clismo.model.data import name_of_copy
from clismo.syntax.source import read_source
from clismo_exp.errors import InputError
from clismo_exp.store.atomic import UNFINISHED, make_folder, replacing, sync_name
from clismo_exp.store.captions import caption_fields
from clismo_exp.store.layout import TableLayout
from clismo_exp.store.manifest import MANIFEST, Manifest
from clismo_exp.store.period_fields import list_fields, period_fields, requirement_fields
from clismo_exp.study import Study, prepare
from clismo_exp.systems import NOT_IN_NAMES
from clismo_exp.version import __version__

_TABLE_SUFFIXES = (".csv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet")
_OURS = {
    *(f"scenarios{suffix}" for suffix in _TABLE_SUFFIXES),
    *("study.csm", "study.json", "best.csm", "report.html", MANIFEST, "inputs"),
    *("replications", "search", "clients", "pooled"),
    *(f"{name}.parquet" for name in ("summary", "comparisons", "designs", "generations", "tracks")),
    *("histograms.parquet", "sensitivity.parquet", "periods.parquet"),
}


def folder_name(study: Study) -> str:
    stem = Path(study.model.source.name).stem
    return dated(study.model.name if stem.startswith("<") else stem)


def dated(name: str) -> str:
    return f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"


def new_folder(out: Path | None, name: str) -> Path:
    """`out`, or else a new folder under results/."""
    if out is not None:
        make_folder(out)
        return out
    make_folder(Path("results"))
    for attempt in count(1):
        folder = Path("results", name if attempt == 1 else f"{name}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    sync_name(folder)
    return folder


def sweep_up(folder: Path) -> None:
    """Remove the half-written files of a driver that was killed."""
    for path in folder.rglob(f".*{UNFINISHED}"):
        path.unlink(missing_ok=True)


def describe(study: Study) -> Manifest:
    """All of a new folder's manifest that `store_inputs` does not add."""
    model = study.model
    layout = TableLayout(model, study.varied, controls=study.uses_controls)
    return Manifest(
        version=__version__,
        study=Path(model.source.name).name,
        simulation=model.name,
        kind=study.kind,
        seed=study.seed,
        options=study.options,
        source="study.json" if model.source.is_tree else "study.csm",
        data={name: _stored_name(name) for name in model.data_files},
        inputs={},
        goal=model.goal,
        objectives=dict(zip(layout.names("objective"), model.objectives.values(), strict=True)),
        random=model.random,
        varied=study.varied,
        metrics=layout.names("metric"),
        requirements=requirement_fields(layout),
        lists=list_fields(model),
        periods=period_fields(model),
        measures=layout.measures,
        controls=in_order_of_use(layout.controls),
        steps=list(model.steps),
        client_types=list(model.client_types),
        resources=list(model.resources),
        families=list(model.program.families),
        tracked=list(model.program.tracked),
        observed=list(model.program.observed),
        time_unit=model.time_unit,
        start_at=model.start_at,
        **layout.pooling(),
        **caption_fields(model, layout.outputs),
    )


def store_inputs(study: Study, folder: Path, manifest: Manifest) -> None:
    """Copy in all that the study reads, then write the manifest that makes it a result folder."""
    model = study.model
    with replacing(folder / manifest.source) as temporary:
        temporary.write_bytes(model.source.text.encode())
    copies = {manifest.data[name]: path for name, path in model.data_files.items()}
    if study.options.scenarios is not None:
        scenarios = Path(study.options.scenarios)
        suffix = scenarios.suffix.lower()
        stored = f"scenarios{suffix if suffix in _TABLE_SUFFIXES else '.csv'}"
        copies[stored] = scenarios
        manifest.options = replace(study.options, scenarios=stored)
    for name, path in copies.items():
        make_folder((folder / name).parent)
        with replacing(folder / name) as temporary:
            shutil.copyfile(path, temporary)
    manifest.inputs = {name: _digest(folder / name) for name in (manifest.source, *copies)}
    manifest.write(folder)


def stored_study(folder: Path, manifest: Manifest) -> Study:
    """The study as it was run, provided that its inputs are still the same."""
    for name, digest in manifest.inputs.items():
        path = folder / name
        if not path.is_file() or _digest(path) != digest:
            raise InputError(
                f"{path} {'has changed' if path.exists() else 'has gone'} since the study began, "
                "so the stored results are not its own. Put it back, or run a new study"
            )
    options = replace(manifest.options, seed=manifest.seed)
    if options.scenarios is not None:
        options = replace(options, scenarios=str(folder / options.scenarios))
    data = {written: folder / name for written, name in manifest.data.items()}
    return prepare(read_source(folder / manifest.source), options, folder, data)


def _stored_name(written: str) -> str:
    """Where the model names it if possible, and else where the model also looks."""
    path = PurePosixPath(written)
    top = path.parts[0]
    leaves = path.is_absolute() or ".." in path.parts or NOT_IN_NAMES.search(written)
    if leaves or top.lower().startswith((".", "handover-")) or top.lower() in _OURS:
        return name_of_copy(written)
    return str(path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
