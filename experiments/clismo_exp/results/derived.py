"""The tables that follow from a folder's replications and pools, also while its study runs."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from clismo_exp.array_types import Floats
from clismo_exp.results.summary import Figures, Rows, estimator_of, stored_rows, summarise
from clismo_exp.stats.limits import Limits
from clismo_exp.stats.percentiles import digest_of
from clismo_exp.store.arrays import from_numpy, names_at
from clismo_exp.store.digests import Digests, pooled_folder, saved_pools
from clismo_exp.store.files import parts_of
from clismo_exp.store.manifest import Manifest
from clismo_exp.store.schemas import HISTOGRAMS, PERIODS

_DESIGNS_AT_ONCE = 2048
_PERIOD_ROWS_AT_ONCE = 200_000


class Derived:
    def __init__(self, folder: Path, manifest: Manifest, rows: Rows | None = None) -> None:
        """`rows` spares reading the replications, where they are at hand."""
        self._manifest = manifest
        self._rows = rows or stored_rows(parts_of(folder / "replications"))
        folder, widths = pooled_folder(folder, "replications"), np.array(manifest.buckets_per_bin)
        # The open pools are read first: one that is finished meanwhile then has its digest.
        self._unfinished = {
            pool.design: (sum(map(len, pool.held)), digest_of(pool.histograms, widths))
            for pool in saved_pools(folder)
        }
        self._digests = Digests(folder, len(widths))

    def summarise(
        self, measures: Sequence[str], baseline: int = 0
    ) -> Iterator[tuple[pa.Schema, Figures]]:
        """Pieces of SUMMARY and of COMPARISONS, for these measures."""
        estimator = estimator_of(self._manifest, measures)
        limits = Limits(measures, self._manifest.bounds)
        return summarise(
            self._rows, estimator, limits, self.percentiles, baseline, self._manifest.controls
        )

    def histograms(self) -> Iterator[pa.Table]:
        """Pieces of HISTOGRAMS, in the order of the designs."""
        return map(self._histograms, self._designs(_DESIGNS_AT_ONCE))

    def periods(self) -> Iterator[pa.Table]:
        """Pieces of PERIODS, in the order of the designs."""
        if not (described := self._manifest.periods):
            return
        # It needs the engine's modules, which most readers of a folder do without.
        from clismo_exp.stats.periods import PeriodEstimator

        estimator = PeriodEstimator(described, random=self._manifest.random)
        rows = described["most"] * len(estimator.measures)
        for designs in self._designs(max(1, _PERIOD_ROWS_AT_ONCE // rows)):
            pairs = zip(designs, self._of(designs, "periods"), strict=True)
            for size, alike in groupby(pairs, lambda pair: len(pair[1])):
                some, sums = zip(*alike, strict=True)
                if size:  # a design that failed has none
                    stacked = np.reshape(sums, (len(some), 1 + estimator.sums, -1))
                    pooled = self.percentiles(some) if estimator.percentiles else np.empty(0)
                    figures = estimator.estimate(stacked[:, 1:], pooled)
                    yield _table_of_periods(some, stacked[:, 0], estimator.measures, figures)

    def _designs(self, at_once: int) -> Iterator[list[int]]:
        designs = sorted({*self._digests.designs, *self._unfinished})
        return (designs[at : at + at_once] for at in range(0, len(designs), at_once))

    def percentiles(self, designs: Sequence[int]) -> Floats:
        """[design, histogram, percentile, figure]"""
        return np.array(self._of(designs, "percentiles"))

    def _histograms(self, designs: list[int]) -> pa.Table:
        every = self._of(designs, "bins")
        bins, owners = np.concatenate(every), np.repeat(designs, list(map(len, every)))
        # Two distributions can be one histogram, as with a lone client type and its simulation.
        distributions = self._manifest.distributions
        by_number, numbers = bins[:, 0].argsort(kind="stable"), np.array([*distributions.values()])
        ends = bins[by_number, 0].searchsorted([numbers, numbers + 1])
        found = [by_number[start:stop] for start, stop in ends.T.tolist()]
        rows, names = np.concatenate(found), np.repeat(range(len(found)), list(map(len, found)))
        order = owners[rows].argsort(kind="stable")
        rows, names = rows[order], names[order]
        labels = names_at(list(distributions), names)
        figures = map(from_numpy, bins[rows, 1:].T)
        return pa.Table.from_arrays([from_numpy(owners[rows]), labels, *figures], schema=HISTOGRAMS)

    def _of(self, designs: Sequence[int], field: str) -> list[Floats]:
        """That field of each design's digest, or of its open pool if that holds more."""
        found = []
        for design, (count, done) in zip(
            designs, self._digests.latest(designs, field), strict=True
        ):
            held, digest = self._unfinished.get(design, (0, None))
            found.append(getattr(digest, field) if held > count else done)
        return found


def _table_of_periods(
    designs: Sequence[int], starts: Floats, measures: list[str], figures: dict[str, Any]
) -> pa.Table:
    design, measure, period = np.indices(figures["n"].shape).reshape(3, -1)
    keys = map(from_numpy, (np.array(designs)[design], period, starts[design, period]))
    values = (from_numpy(figures[name].ravel()) for name in PERIODS.names[4:])
    return pa.Table.from_arrays([*keys, names_at(measures, measure), *values], schema=PERIODS)
