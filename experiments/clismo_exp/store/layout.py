"""The columns of the two tables of replications, and how the engine's rows become them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clismo.ir.faults import RunError
from clismo.model import Model
from clismo.model.controls import Controls, sources_of_chance
from clismo.model.distributions import distributions_of
from clismo.model.measures import measures_of, pooled_percentiles
from clismo.semantics.types import BOOL, FLOAT, INT, ListOf, Type
from clismo_exp.array_types import Floats
from clismo_exp.slacks import slacks
from clismo_exp.stats.percentiles import Digest
from clismo_exp.store.arrays import from_numpy, from_rows, repeated

_ONE_BIN = 1 << 32  # for the histograms of periods and types, of which only percentiles are kept


@dataclass(slots=True)
class ReplicationRequest:
    """Replications wanted of one design. They have the journal's slots from `slot` on."""

    design: int
    values: tuple[Any, ...]  # of the varied attributes
    replications: range
    generation: int = 0
    take: Callable[[Floats], object] | None = None  # gets the rows, in order
    take_digest: Callable[[Digest], object] = lambda _: None
    may_grow: bool = False  # whether a request for the design's next replications may follow
    slot: int = 0
    failure: RunError | None = None

    @property
    def stop(self) -> int:
        return self.slot + len(self.replications)


class RowBlock(NamedTuple):
    """Consecutive rows of a request, and the error of the replication after them, if it failed."""

    request: ReplicationRequest
    slot: int
    rows: Floats
    failure: RunError | None = None


def arrow_type(kind: Type) -> pa.DataType:
    """Structures go by their names."""
    if isinstance(kind, ListOf):
        return pa.list_(arrow_type(kind.item))
    return {INT: pa.int64(), FLOAT: pa.float64(), BOOL: pa.bool_()}.get(kind, pa.string())


class TableLayout:
    """`replications/`, or `search/`, which has generations and no statistics.

    The engine's `row` has the `outputs`, and then any `controls`.
    """

    def __init__(
        self, model: Model, varied: Sequence[str], *, search: bool = False, controls: bool = False
    ) -> None:
        self.model = model
        self.search = search
        self.name = "search" if search else "replications"
        self.varied = [pa.field(key, arrow_type(model.keys.attribute(key).type)) for key in varied]
        self._taken = {"generation", "design", "replication", *varied}

        columns = [each for each in model.columns if not (search and each.role == "statistic")]
        self.outputs = [self._free_name(each.name, each.role) for each in columns]
        self.slacks = [self._free_name(f"{r.name}.slack", "require") for r in model.requirements]
        names = Controls(sources_of_chance(model.program)).columns if controls else []
        self.controls = [self._free_name(f"control.{name}", "control") for name in names]
        self.row = self.outputs + self.controls
        self._counts = {
            name
            for name, column in zip(self.outputs, columns, strict=True)
            if column.role == "statistic" and column.type == INT
        }
        own = sum(column.role != "statistic" for column in columns)
        self.measures = [*self.outputs[:own], *self.slacks, *self.outputs[own:]]
        keys = ["generation", "design", "replication"] if search else ["design", "replication"]
        self._key_names = keys
        self.names_in_order = [*keys, *varied, *self.measures, *self.controls]

    @cached_property
    def schema(self) -> pa.Schema:
        whole, real = pa.int64(), pa.float64()
        return pa.schema(
            [(key, whole) for key in self._key_names]
            + self.varied
            + [(name, whole if name in self._counts else real) for name in self.measures]
            + [(name, real) for name in self.controls]
        )

    def names(self, role: str) -> list[str]:
        """The names in the tables of the model's columns that have a role."""
        pairs = zip(self.outputs, self.model.columns, strict=False)
        return [name for name, column in pairs if column.role == role]

    def pooling(self) -> dict[str, Any]:
        """The manifest's fields that say what is pooled, and which are constant or bounded."""
        model = self.model
        distributions = distributions_of(model)
        sources = {name: list(source) for name, source in pooled_percentiles(model).items()}
        measures = dict(zip(self.outputs, measures_of(model), strict=True))
        sides = [measures[name].constant for name in self.names("require")]
        fixed_slacks = compress(self.slacks, map(min, sides[::2], sides[1::2]))
        widths = {each.histogram: each.buckets_per_bin for each in distributions}
        histograms = 1 + max(histogram for histogram, _ in sources.values())
        numbers = {each.name for each in self.varied if each.type in (pa.int64(), pa.float64())}
        return {
            "bounds": {
                name: [low, None if isinstance(high, str) and high not in numbers else high]
                for name, (_, _, (low, high)) in measures.items()
                if low is not None
            },
            "constant": [*(name for name in measures if measures[name].constant), *fixed_slacks],
            "percentiles": {n: sources[m.percentile] for n, m in measures.items() if m.percentile},
            "distributions": {each.name: each.histogram for each in distributions},
            "buckets_per_bin": [widths.get(number, _ONE_BIN) for number in range(histograms)],
        }

    def table(self, blocks: Sequence[RowBlock]) -> pa.Table:
        requests = [block.request for block in blocks]
        counts = np.array([len(block.rows) for block in blocks])
        arrays = {name: from_numpy(keys) for name, keys in self._keys(blocks).items()}
        for index, field in enumerate(self.varied):
            arrays[field.name] = repeated([r.values[index] for r in requests], counts, field.type)
        names, columns = self.row + self.slacks, self._measured(blocks)
        is_count = np.array([name in self._counts for name in names], bool)
        whole = columns[is_count]
        with np.errstate(invalid="ignore"):
            as_ints = from_rows(whole.astype(np.int64), np.isnan(whole))
        arrays.update(zip(names, from_rows(columns, np.isnan(columns)), strict=True))
        arrays.update(zip(compress(names, is_count), as_ints, strict=True))
        return pa.Table.from_arrays(
            [arrays[name] for name in self.names_in_order], schema=self.schema
        )

    def numbers(self, blocks: Sequence[RowBlock]) -> dict[str, NDArray[Any]]:
        """The numeric columns of `table`, with NaN for null."""
        counts = [len(block.rows) for block in blocks]
        varied = {
            field.name: np.array([b.request.values[index] for b in blocks], float).repeat(counts)
            for index, field in enumerate(self.varied)
            if field.type in (pa.int64(), pa.float64())
        }
        measured = zip(self.row + self.slacks, self._measured(blocks), strict=True)
        return self._keys(blocks) | varied | dict(measured)

    def _keys(self, blocks: Sequence[RowBlock]) -> dict[str, NDArray[Any]]:
        counts = np.array([len(block.rows) for block in blocks])
        firsts = np.array([b.request.replications[b.slot - b.request.slot] for b in blocks])
        offsets = np.repeat(firsts - (np.cumsum(counts) - counts), counts)
        return {
            "generation": np.repeat([block.request.generation for block in blocks], counts),
            "design": np.repeat([block.request.design for block in blocks], counts),
            "replication": offsets + np.arange(counts.sum()),
        }

    def _measured(self, blocks: Sequence[RowBlock]) -> Floats:
        """The engine's row and then the slacks, as an array [column, row]."""
        rows = np.concatenate([block.rows for block in blocks])
        columns = np.empty((len(self.row) + len(self.slacks), len(rows)))
        for at in range(0, len(rows), 512):  # in pieces that fit the cache
            columns[: len(self.row), at : at + 512] = rows[at : at + 512].T
        columns[len(self.row) :] = slacks(self.model, rows).T
        return columns

    def _free_name(self, name: str, role: str) -> str:
        """A name that is taken gets its role in front, so that no column hides another."""
        while name in self._taken:
            name = f"{role}.{name}"
        self._taken.add(name)
        return name
