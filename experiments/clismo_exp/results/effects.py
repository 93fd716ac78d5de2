"""`sensitivity.parquet`: what each input's two moves do to each main measure, largest first."""

import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from clismo_exp.moves import DIRECTIONS, Move
from clismo_exp.results.reader import ResultFolder
from clismo_exp.stats.moments import Estimate
from clismo_exp.store.arrays import table_from_rows
from clismo_exp.store.files import write_table
from clismo_exp.store.schemas import SENSITIVITY

_UNKNOWN = Estimate(0, math.nan, math.nan, math.nan, math.nan)


def write_effects(folder: Path, names: Sequence[str | None], failed: Collection[int]) -> None:
    """`names` are those of the designs. One that failed has only its lucky replications."""
    results = ResultFolder(folder)
    manifest, designs = results.manifest, {name: design for design, name in enumerate(names)}
    changes = results.estimates(set(designs.values()).difference(failed), paired=True)

    def rows(measure: str) -> Iterator[tuple[Any, ...]]:
        for key in manifest.varied:
            sides, means = [], [0.0]
            for direction in DIRECTIONS:
                design = designs.get(Move(key, direction).name)
                change = changes[design][measure] if design in changes else _UNKNOWN
                sides += [design, change.mean, change.low, change.high]
                means += [] if math.isnan(change.mean) else [change.mean]
            yield max(means) - min(means), key, *sides

    measures = [*manifest.headline, *(each["left"] for each in manifest.requirements)]
    table = [
        (measure, rank, key, swing, *sides)
        for measure in measures
        for rank, (swing, key, *sides) in enumerate(sorted(rows(measure), key=lambda r: -r[0]), 1)
    ]
    write_table(folder / "sensitivity.parquet", table_from_rows(table, SENSITIVITY))
