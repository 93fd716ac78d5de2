"""Reading a result folder, finished or not."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pyarrow as pa

from clismo import Model
from clismo.model import Design, Value
from clismo_exp.array_types import Ints
from clismo_exp.errors import InputError
from clismo_exp.places import place_name
from clismo_exp.results.derived import Derived
from clismo_exp.stats.moments import Estimate
from clismo_exp.store.access import readable
from clismo_exp.store.arrays import from_numpy, table_from_rows, to_numpy
from clismo_exp.store.files import count_rows, parts_of, read_batches
from clismo_exp.store.folder import stored_study
from clismo_exp.store.lock import has_driver
from clismo_exp.store.manifest import Manifest
from clismo_exp.store.schemas import (
    CLIENTS,
    COMPARISONS,
    GENERATIONS,
    HISTOGRAMS,
    PERIODS,
    SENSITIVITY,
    SUMMARY,
    TRACKS,
    designs_schema,
    with_adjustments,
)

if TYPE_CHECKING:
    from clismo.native import CompiledModel

_SCHEMAS = {
    "summary": SUMMARY,
    "comparisons": COMPARISONS,
    "histograms": HISTOGRAMS,
    "periods": PERIODS,
    "sensitivity": SENSITIVITY,
    "generations": GENERATIONS,
    "tracks": TRACKS,
    "clients": CLIENTS,
}
_FIGURES = COMPARISONS.names[2:]
_MOST_KEPT = 2  # an answer and its report ask again and again for the best design and design 0
_ROWS_AT_ONCE = 1024  # become Python's objects, since many readers stop early
_IN_PARTS = ("replications", "search", "clients")
TABLES = tuple(dict.fromkeys([*_IN_PARTS, "designs", *_SCHEMAS]))


def _table_property(name: str, doc: str) -> "cached_property[pa.Table]":
    def read(results: "ResultFolder") -> pa.Table:
        return results.table(name)

    read.__doc__ = doc
    return cached_property(read)


class ResultFolder:
    """A study's tables as Arrow tables, each read when it is first used."""

    summary = _table_property("summary", "Each design's measures, with 95% intervals.")
    comparisons = _table_property("comparisons", "Each design's paired differences from design 0.")
    histograms = _table_property("histograms", "Each design's waits and times, in bins.")
    periods = _table_property(
        "periods", "Each design's statistics by period, with `report_period`."
    )
    sensitivity = _table_property("sensitivity", "The effect of each input, with `sensitivity`.")
    designs = _table_property("designs", "Each design's values, and whether it is feasible.")
    replications = _table_property("replications", "A row for each reported replication.")
    search = _table_property("search", "A row for each replication that the search spent.")
    generations = _table_property("generations", "The progress of the search.")
    tracks = _table_property("tracks", "The track tree.")
    clients = _table_property("clients", "A row for each visit to a step, with `log_clients`.")

    def __init__(self, folder: Path, compiled: "CompiledModel | None" = None) -> None:
        """A driver that has just run the study passes its code on, to spare the report the work."""
        self.folder, self.compiled = readable(folder), compiled
        self.manifest = Manifest.read(self.folder)
        self._model = cast(Model, compiled.model) if compiled else None
        self._estimates: dict[tuple[bool, int], dict[str, Estimate]] = {}

    @property
    def status(self) -> str:
        """The manifest's status, or "stopped" where a driver died without a last word."""
        if self.manifest.status == "running" and not has_driver(self.folder):
            latest = Manifest.read(self.folder).status
            return "stopped" if latest == "running" else latest
        return self.manifest.status

    @property
    def headline(self) -> list[str]:
        """The objective and the metrics, or else the simulation's mean time."""
        return self.manifest.headline

    @property
    def best(self) -> dict[str, Value] | None:
        """The varied attributes of the best feasible design, if there is one."""
        return None if self.manifest.best is None else self.values(self.manifest.best)

    @property
    def best_designs(self) -> dict[int, dict[str, Value]]:
        """By number, every design that is marked best: one, a front, or one for each scenario."""
        chosen, varied = self.manifest.chosen, self.manifest.varied
        found = {row["design"]: stored_values(row, varied) for row in self.rows("designs", chosen)}
        return {design: found[design] for design in chosen}

    def estimate(self, metric: str, design: int | None = None) -> Estimate:
        """A measure's estimate and interval; by default for the best design, or else design 0."""
        design = self.manifest.design_or_best(design)
        found = self.estimates([design]).get(design)
        if found is None:
            raise KeyError(f"design {design} has no replications")
        if metric not in found:
            raise KeyError(f"there is no measure {metric!r}; there are {', '.join(found)}")
        return found[metric]

    def estimates(
        self, designs: Collection[int], paired: bool = False
    ) -> dict[int, dict[str, Estimate]]:
        """Every measure of some designs; with `paired`, their differences from design 0."""
        known, wanted = self._estimates, sorted(set(designs))
        if self.manifest.status != "done" or len(wanted) > _MOST_KEPT:
            known = {}
        unread = [design for design in wanted if (paired, design) not in known]
        for batch in self._batches_of("comparisons" if paired else "summary", unread):
            owners, metrics = (batch.column(name).to_pylist() for name in ("design", "metric"))
            found = map(Estimate, *(to_numpy(batch.column(name)).tolist() for name in _FIGURES))
            for design, metric, estimate in zip(owners, metrics, found, strict=True):
                known.setdefault((paired, design), {})[metric] = estimate
        return {
            design: dict(known[paired, design]) for design in wanted if (paired, design) in known
        }

    def plain_means(self, design: int | None = None) -> dict[str, float]:
        """For each estimate that control variates adjusted, the mean of its replications."""
        design = self.manifest.design_or_best(design)
        rows = self.rows("summary", [design] if self.manifest.controls else [])
        return {row["metric"]: row["plain_mean"] for row in rows if row["adjusted"]}

    def table(self, name: str) -> pa.Table:
        """One of TABLES, read afresh. It is empty where the study has none."""
        if batches := list(self.batches(name)):
            return pa.Table.from_batches(batches)
        return table_from_rows([], self._schema(name))

    def batches(self, name: str, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """A table in pieces, for one that is too large for the memory."""
        return self._batches(name, columns)

    def _batches(
        self, name: str, columns: Sequence[str] | None, designs: Ints | None = None
    ) -> Iterator[pa.RecordBatch]:
        if name not in TABLES:
            raise InputError(f"there is no table {name!r}; there are {', '.join(TABLES)}")
        if self.manifest.is_clearing:
            return
        path = self.folder / f"{name}.parquet"
        if name in _IN_PARTS:
            yield from read_batches(parts_of(self.folder / name), columns, designs)
        elif path.exists():
            yield from read_batches([path], columns, designs)
        elif name in ("summary", "comparisons"):
            measures = self.manifest.measures
            for schema, figures in Derived(self.folder, self.manifest).summarise(measures):
                if schema is _SCHEMAS[name]:
                    table = figures.table(measures, schema)
                    yield from table.select(columns or table.column_names).to_batches()
        elif name in ("histograms", "periods"):
            derived = Derived(self.folder, self.manifest)
            for table in derived.periods() if name == "periods" else derived.histograms():
                yield from table.select(columns or table.column_names).to_batches()

    def rows(self, name: str, designs: Collection[int]) -> Iterator[dict[str, Any]]:
        """The rows of a table that belong to some designs."""
        for batch in self._batches_of(name, designs):
            for start in range(0, len(batch), _ROWS_AT_ONCE):
                yield from batch.slice(start, _ROWS_AT_ONCE).to_pylist()

    def _batches_of(self, name: str, designs: Collection[int]) -> Iterator[pa.RecordBatch]:
        wanted, sorted_by_design = np.array(sorted(designs), np.int64), name not in _IN_PARTS
        if not len(wanted):
            return
        for batch in self._batches(name, None, wanted):
            numbers = to_numpy(batch.column("design"))
            keep = np.isin(numbers, wanted, kind="table")
            if keep.any():
                yield batch if keep.all() else batch.filter(from_numpy(keep))
            if sorted_by_design and numbers[-1] > wanted[-1]:
                return

    def count_designs(self) -> int:
        return self.count_rows("designs")

    def count_rows(self, name: str) -> int:
        """Of one of TABLES, without reading it if it is stored."""
        if self.manifest.is_clearing:
            return 0
        path = self.folder / f"{name}.parquet"
        if name in _IN_PARTS:
            return sum(map(count_rows, parts_of(self.folder / name)))
        if name in TABLES and path.exists():
            return count_rows(path)
        return sum(map(len, self.batches(name)))

    def model(self) -> Model:
        """The model as it was run."""
        self._model = self._model or stored_study(self.folder, self.manifest).model
        return self._model

    def values(self, design: int) -> dict[str, Value]:
        """The varied attributes of a design."""
        if design == 0 and not self.manifest.varied:
            return {}
        # Mid-run, the rows of a design can be on disk before the table of designs has it.
        for name in "designs", "replications", "search":
            for row in self.rows(name, [design]):
                return stored_values(row, self.manifest.varied)
        known = self.count_designs()
        others = f"; it has 0 to {known - 1}" if known else ""
        raise InputError(f"{place_name(self.folder)} has no design {design}{others}")

    def design(self, number: int) -> Design:
        """A design of `model()`, ready to run."""
        as_written = (
            number == 0 and self.manifest.kind != "sweep" and not self.manifest.options.varies
        )
        return self.model().design({} if as_written else self.values(number))

    def _schema(self, name: str) -> pa.Schema:
        manifest = self.manifest
        if manifest.controls and name in ("summary", "comparisons"):
            return with_adjustments(_SCHEMAS[name])
        if name in _SCHEMAS:
            return _SCHEMAS[name]
        names = [*manifest.varied, *manifest.measures]
        # The types come from the folder's other tables, since today's model may have other columns.
        types = dict.fromkeys(names, pa.float64())
        for table in "designs", "replications":
            for batch in islice(self.batches(table), 1):
                types.update(zip(batch.schema.names, batch.schema.types, strict=True))
        varied = [pa.field(key, types[key]) for key in manifest.varied]
        if name == "designs":
            return designs_schema(varied)
        keys, measures = ["design", "replication"], manifest.measures
        if name == "search":
            sides = [each[s] for each in manifest.requirements for s in ("left", "right", "slack")]
            own = {*manifest.objectives, *manifest.metrics, *sides}
            keys, measures = ["generation", *keys], [each for each in measures if each in own]
        fields = [(key, pa.int64()) for key in keys]
        return pa.schema([*fields, *varied, *((each, types[each]) for each in measures)])


def stored_values(row: dict[str, Any], varied: Sequence[str]) -> dict[str, Value]:
    return {key: _value(row[key]) for key in varied}


def _value(cell: Any) -> Any:
    if isinstance(cell, list):
        return tuple(map(_value, cell))
    return math.nan if cell is None else cell
