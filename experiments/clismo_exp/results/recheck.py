"""Whether another build of the engine still gives the numbers that a folder holds."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clismo.ir.faults import RunError
from clismo.model.controls import in_order_of_use
from clismo.native import CompiledModel
from clismo_exp.errors import InputError
from clismo_exp.results.reader import stored_values
from clismo_exp.store.files import parts_of, read_batches
from clismo_exp.store.layout import TableLayout
from clismo_exp.store.manifest import Manifest
from clismo_exp.version import __version__


def fingerprint(compiled: CompiledModel) -> str:
    parts = __version__.encode(), compiled.engine_version.encode(), *compiled.objects
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def require_same_numbers(folder: Path, manifest: Manifest, compiled: CompiledModel) -> None:
    """Run a few stored replications again, unless the engine is the very one that ran them."""
    if manifest.engine in ("", fingerprint(compiled)):
        return
    if change := changed_numbers(folder, manifest, compiled):
        raise InputError(
            f"cannot resume {folder}: the engine's numbers have changed. {change}. The study began "
            f"with version {manifest.version} (engine {manifest.engine}), and this is "
            f"{__version__} (engine {fingerprint(compiled)}). Go back to that, or run it anew"
        )


def changed_numbers(folder: Path, manifest: Manifest, compiled: CompiledModel) -> str | None:
    model, runner = compiled.model, compiled.runner()
    layout = TableLayout(model, manifest.varied, controls=bool(manifest.controls))
    pools_others = manifest.distributions not in ({}, layout.pooling()["distributions"])
    if layout.measures != manifest.measures or pools_others:
        return "It reports other statistics"
    if in_order_of_use(layout.controls) != manifest.controls:
        return "It has other control variates"
    for search, controls in (True, manifest.search_has_controls), (False, bool(manifest.controls)):
        layout = TableLayout(model, manifest.varied, search=search, controls=controls)
        run = partial(runner.run, statistics=not search, controls=controls)
        for row in _probes(folder / layout.name):
            replication = row["replication"]
            which = f"Replication {replication} of design {row['design']}"
            design = model.design(stored_values(row, manifest.varied))
            try:
                [found] = run(design, manifest.seed, range(replication, replication + 1))
            except RunError as error:
                return f"{which} now fails: {error.message}"
            for name, now in zip(layout.row, found.tolist(), strict=True):
                if not np.array_equal(now, np.array(row[name], float), equal_nan=True):
                    return f"{which} had {name} = {row[name]!r}, and now has {now!r}"
    return None


def _probes(folder: Path) -> Iterator[dict[str, Any]]:
    """Rows from the two ends of a table."""
    parts = parts_of(folder)
    for path in dict.fromkeys(parts[:1] + parts[-1:]):
        try:
            rows = [batch.slice(0, 1) for batch in read_batches([path])]
            rows += [batch.slice(batch.num_rows - 1) for batch in read_batches([path])]
        except InputError:
            continue  # the journal will notice the damage
        for row in rows[:1] + rows[-1:]:
            yield from row.to_pylist()
