"""`designs.parquet`, `generations.parquet` and `best.csm`."""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from clismo.frontend import rewrite
from clismo.model import Design
from clismo.syntax.source import Source
from clismo_exp.store import twins
from clismo_exp.store.arrays import table_from_rows
from clismo_exp.store.atomic import remove, replacing
from clismo_exp.store.files import BATCH_ROWS, table_writer, write_table
from clismo_exp.store.schemas import GENERATIONS, designs_schema
from clismo_exp.study import Study


def write_designs(
    folder: Path,
    varied: list[pa.Field],
    design_rows: Iterable[tuple[Any, ...]],
    best: Container[int],
) -> None:
    plain = designs_schema(varied)
    schema = pa.schema(zip(twins.numbered(plain.names), plain.types, strict=True))
    rows = (
        (design, name, *values, feasible, design in best, cause)
        for design, (name, values, feasible, cause) in enumerate(design_rows)
    )
    with table_writer(folder / "designs.parquet", schema, repetitive=schema.names[1:]) as writer:
        while some := list(islice(rows, BATCH_ROWS)):
            writer.write_table(table_from_rows(some, schema))


def write_generations(folder: Path, rows: Sequence[Sequence[Any]]) -> None:
    write_table(folder / "generations.parquet", table_from_rows(rows, GENERATIONS))


def write_best(folder: Path, study: Study, design: Design, name: str = "best.csm") -> None:
    with replacing(folder / name) as temporary:
        temporary.write_bytes(with_design(study.model.source, study, design).encode())


def write_each_best(folder: Path, study: Study, designs: Mapping[int, Design]) -> None:
    """Beside `study.csm`, so that each finds the data files. A resume may have changed the set."""
    for path in folder.glob("best-[0-9]*.csm"):
        remove(path)
    for number, design in designs.items():
        write_best(folder, study, design, f"best-{number}.csm")


def with_design(source: Source, study: Study, design: Design) -> str:
    """The model's text in run mode, with the study's settings and a design's values."""
    model = study.model
    # On the command line a string needs no quotes.
    words = {key: text for key, text in study.options.set.items() if design[key] == text}
    chosen = {key: model.literal(key, value) for key, value in (words | design.chosen).items()}
    values = study.options.set | chosen
    if model.program.attributes[mode := f"{model.name}.mode"].declared:
        values[mode] = '"run"'
    return rewrite(source, values, families=model.program.families)
