"""The summary and the paired comparisons, streamed from the stored replications.

Rows are taken in chunks of a fixed size, so that the sums round alike however the table was
cut into parts.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clismo_exp.array_types import Floats, Ints
from clismo_exp.results.scratch import ScratchRows
from clismo_exp.stats.estimator import Estimator
from clismo_exp.stats.limits import Limits
from clismo_exp.stats.moments import Moments, run_starts
from clismo_exp.store.arrays import from_numpy, from_values, to_matrix
from clismo_exp.store.files import read_batches
from clismo_exp.store.manifest import Manifest
from clismo_exp.store.schemas import COMPARISONS, SUMMARY, with_adjustments

if TYPE_CHECKING:
    from clismo_exp.results.adjusted import AdjustedMoments

_CHUNK_VALUES = 1_500_000
_CHUNK_DESIGN_VALUES = 100_000  # designs times measures in one piece of the summary


# Gives some columns of the replications in chunks of so many rows, each an array [column, row].
Rows: TypeAlias = Callable[[Sequence[str], int], Iterator[Floats]]


class Figures(NamedTuple):
    """The columns of a table for some designs, each as an array [design, measure]."""

    designs: Ints
    columns: dict[str, Any]

    def table(self, measures: Sequence[str], schema: pa.Schema) -> pa.Table:
        names = from_values(measures, pa.string())
        keys = [
            from_numpy(np.repeat(self.designs, len(measures))),
            pa.concat_arrays([names] * len(self.designs)),
        ]
        schema = with_adjustments(schema) if "adjusted" in self.columns else schema
        figures = [from_numpy(self.columns[name].ravel()) for name in schema.names[2:]]
        return pa.Table.from_arrays(keys + figures, schema=schema)


def estimator_of(manifest: Manifest, measures: Sequence[str]) -> Estimator:
    return Estimator(
        measures,
        random=manifest.random,
        # Format 1 made no allowance for rare events, and its figures stay what they were.
        constant=manifest.constant if manifest.format > 1 else measures,
        percentiles=manifest.percentiles,
        requirements=manifest.requirements,
    )


def summarise(
    rows: Rows,
    estimator: Estimator,
    limits: Limits,
    percentiles: Callable[[Sequence[int]], Floats],
    baseline: int = 0,
    controls: Sequence[str] = (),
) -> Iterator[tuple[pa.Schema, Figures]]:
    """Pieces of SUMMARY and of COMPARISONS with `baseline`, each in the order of the designs."""
    measures = estimator.measures
    size = max(1, _CHUNK_VALUES // (len(measures) + len(controls)))
    bounds = [(int(chunk.min()), int(chunk.max())) for chunk in rows(["design"], size)]
    lowest = [low for low, _ in bounds]
    # Rounds can bring a design back, so it is finished only when no later chunk has one as low.
    to_come = np.minimum.accumulate([np.inf, *lowest[::-1]])[::-1][1:]
    holding = [at for at, (low, high) in enumerate(bounds) if low <= baseline <= high]
    compared = holding and any(each != (baseline, baseline) for each in bounds)
    own, paired = _Pending(), _Pending()
    limiting: dict[int, Floats] = {}  # the attributes that bound each pending design's measures

    @lru_cache(3)  # a piece's comparisons want those of its summary, and the baseline's
    def pooled(*designs: int) -> Floats:
        return estimator.figures(percentiles(designs)) if estimator.pooled else np.empty(0)

    def baseline_rows(columns: Sequence[str]) -> Iterator[Floats]:
        """They are its replications 0, 1, 2, and so on."""
        for chunk in islice(rows(["design", *columns], size), holding[-1] + 1):
            yield chunk[1:, chunk[0] == baseline]

    adjusting = _adjusted_moments(len(measures), len(controls)) if controls else nullcontext()
    with ScratchRows(len(measures)) as of_baseline, adjusting as adjusted:
        if compared:
            for piece in baseline_rows(measures):
                of_baseline.append(piece)
            if adjusted:
                adjusted.pair_with(baseline, baseline_rows([*measures, *controls]))
        chunks = rows(["design", "replication", *limits.attributes, *measures, *controls], size)
        # Mid-run the last part may have grown meanwhile; the rows of further chunks are left out.
        for chunk, limit in zip(chunks, to_come, strict=False):
            designs, replications = chunk[:2].astype(np.int64)
            values = chunk[2 + len(limits.attributes) :]
            if adjusted:
                adjusted.add(designs, values)
                values = values[: len(measures)]
            own.add(designs, values)
            firsts = run_starts(designs)
            attributes = chunk[2 : 2 + len(limits.attributes)].T[firsts]
            limiting.update(zip(designs[firsts].tolist(), attributes, strict=True))
            if compared and (designs != baseline).any():
                with np.errstate(invalid="ignore"):
                    values -= of_baseline.take(replications)
                paired.add(designs, values)
                paired.moments.pop(baseline, None)
            for some, moments in own.finished(limit, len(measures)):
                closer = adjusted.own(some) if adjusted else None
                columns = estimator.summary(moments, pooled(*some), closer)
                columns = limits.cut(columns, np.array([limiting.pop(each) for each in some]))
                yield SUMMARY, Figures(np.array(some), columns)
            for some, moments in paired.finished(limit, len(measures)):
                closer = adjusted.paired(some) if adjusted else None
                columns = estimator.comparison(moments, pooled(*some), pooled(baseline), closer)
                yield COMPARISONS, Figures(np.array(some), columns)


def _adjusted_moments(measures: int, controls: int) -> "AdjustedMoments":
    from clismo_exp.results.adjusted import AdjustedMoments

    return AdjustedMoments(measures, controls)


class _Pending:
    def __init__(self) -> None:
        self.moments: dict[int, Floats] = {}  # the data of each design's

    def add(self, designs: Ints, values: Floats) -> None:
        starts = run_starts(designs)
        runs = Moments.of_runs(values, starts).data.swapaxes(0, 1)
        for design, run in zip(designs[starts].tolist(), runs, strict=True):
            earlier = self.moments.get(design)
            self.moments[design] = (
                run if earlier is None else (Moments(earlier) + Moments(run)).data
            )

    def finished(self, limit: float, width: int) -> Iterator[tuple[list[int], Moments]]:
        designs = sorted(design for design in self.moments if design < limit)
        step = max(1, _CHUNK_DESIGN_VALUES // width)
        for at in range(0, len(designs), step):
            some = designs[at : at + step]
            yield (
                some,
                Moments(np.array([self.moments.pop(design) for design in some]).swapaxes(0, 1)),
            )


def stored_rows(parts: Sequence[Path]) -> Rows:
    def chunks(columns: Sequence[str], size: int) -> Iterator[Floats]:
        chunk, filled = np.empty((len(columns), size)), 0
        for batch in read_batches(parts, columns):
            # Converted whole, since a wide table's chunks have only a few rows.
            left = to_matrix(pa.Table.from_batches([batch]), columns)
            while taken := min(size - filled, left.shape[1]):
                chunk[:, filled : filled + taken], left = left[:, :taken], left[:, taken:]
                if (filled := filled + taken) == size:
                    yield chunk
                    chunk, filled = np.empty_like(chunk), 0
        if filled:
            yield chunk[:, :filled]

    return chunks


def held_rows(held: Mapping[str, NDArray[Any]]) -> Rows:
    """The same numbers as `stored_rows`, which takes long over thousands of columns."""

    def chunks(columns: Sequence[str], size: int) -> Iterator[Floats]:
        for at in range(0, len(held["design"]), size):
            yield np.array([held[name][at : at + size] for name in columns], np.float64)

    return chunks
