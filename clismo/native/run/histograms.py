"""The histograms of a range of replications, as `engine.observe.pooling` adds them up."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clismo.engine.observe import pooling
from clismo.engine.records.values import Pooled
from clismo.native.codegen.values import Held

# Replication r counts in group r % GROUPS. With 32, an interval is 4% wider than with no limit.
GROUPS = 32
_FIRST_CAPACITY = 512  # rows; a power of two, and small since each design clears the table


class Histograms(NamedTuple):
    """A row for each bucket in use, in order of histogram and then of value.

    Counts are whole numbers, so sums are the same in whichever order they are taken.
    """

    keys: NDArray[np.int64]
    lowest: NDArray[np.float64]
    highest: NDArray[np.float64]
    counts: NDArray[np.signedinteger[Any]]  # [row, place in `groups`]
    groups: NDArray[np.int64]
    starts: NDArray[np.float64] = np.zeros(0)  # of the periods
    sums: NDArray[np.float64] = np.zeros((0, 0, 2))  # as `engine.observe.series` adds them up

    @property
    def numbers(self) -> NDArray[np.int64]:
        """The histogram that each row belongs to."""
        return self.keys >> pooling.BUCKET_BITS

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self)

    def small(self) -> "Histograms":
        """A copy to send or to keep, whose counts have the narrowest type that holds them."""
        keys, lowest, highest = self.keys.copy(), self.lowest.copy(), self.highest.copy()
        counts = self.counts.astype(_type_for_sum([self]))
        return Histograms(keys, lowest, highest, counts, self.groups, self.starts, self.sums)


def merged(parts: Sequence[Histograms]) -> Histograms:
    if len(parts) == 1:
        return parts[0]
    keys = _union([part.keys for part in parts])
    groups = _union([part.groups for part in parts])
    lowest, highest = np.full(len(keys), np.inf), np.full(len(keys), -np.inf)
    by_group = np.zeros((len(groups), len(keys)), _type_for_sum(parts))
    for part in parts:
        rows = np.searchsorted(keys, part.keys)
        lowest[rows] = np.minimum(lowest[rows], part.lowest)
        highest[rows] = np.maximum(highest[rows], part.highest)
        for place, counts in zip(groups.searchsorted(part.groups), part.counts.T, strict=True):
            by_group[place][rows] += counts
    return Histograms(keys, lowest, highest, by_group.T, groups, parts[0].starts, _added(parts))


@np.errstate(invalid="ignore")
def _added(parts: Sequence[Histograms]) -> NDArray[np.float64]:
    """Each sum has two words, and the second takes the rounding errors of the first."""
    sums = parts[0].sums.copy()
    if not sums.size:
        return sums
    for part in parts[1:]:
        for (total, errors), (term, more) in zip(
            sums.transpose(0, 2, 1), part.sums.transpose(0, 2, 1), strict=True
        ):
            new = total + term
            taken = new - total
            errors += more + ((total - (new - taken)) + (term - taken))
            total[:] = new
    return sums


def end_to_end(parts: Sequence[Histograms], each: int) -> Histograms:
    """Parts with the same groups and `each` histograms, which are numbered on from part to part."""
    keys, lowest, highest, counts = map(np.concatenate, zip(*(p[:4] for p in parts), strict=True))
    firsts = np.arange(len(parts)) * each << pooling.BUCKET_BITS
    keys += np.repeat(firsts, [len(part.keys) for part in parts])
    return Histograms(keys, lowest, highest, counts, parts[0].groups)


def _type_for_sum(parts: Sequence[Histograms]) -> np.dtype[Any]:
    """The narrowest that is sure to hold it: most counts are small, and there are many."""
    return np.min_scalar_type(-1 - sum(int(part.counts.max(initial=0)) for part in parts))


def _union(arrays: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    every = np.sort(np.concatenate(arrays), kind="stable")
    return np.compress(np.diff(every, prepend=-1) != 0, every)


@cache
def _groups(first: int, count: int) -> tuple[NDArray[np.int64], int]:
    """Those of some replications in a row, sorted, and the place of the first one's."""
    groups = np.sort(np.arange(first, first + count, dtype=np.int64) % GROUPS)
    return groups, int(groups.searchsorted(first))


class PooledTable:
    """The memory of the engine's table, which doubles each time that it fills."""

    def __init__(self, pooled: Pooled) -> None:
        self._pooled = pooled
        self._taken: list[Histograms] = []
        self._groups = np.zeros(0, np.int64)
        self.on_growth: Callable[[], None] | None = None
        self._allocate(_FIRST_CAPACITY)

    def start(self, replications: range) -> None:
        """With no replications, the engine pools nothing."""
        pooled = self._pooled
        if pooled.used:
            self._slots.fill(0)
        self._taken = []
        self._groups, pooled.group = _groups(
            replications.start % GROUPS, len(replications[:GROUPS])
        )
        pooled.used, pooled.groups = 0, len(self._groups)

    def make_room(self) -> None:
        self._taken.append(self._read())
        self._allocate(2 * self._pooled.capacity)
        if self.on_growth:
            self.on_growth()

    def histograms(self) -> Histograms:
        return merged([*self._taken, self._read()])

    def _read(self) -> Histograms:
        width = pooling.COUNTS + len(self._groups)
        rows = self._rows[: self._pooled.used * width].reshape(-1, width)
        rows = rows.take(rows[:, pooling.KEY].argsort(), axis=0)
        values = rows.view(np.float64)
        return Histograms(
            rows[:, pooling.KEY],
            values[:, pooling.LOWEST],
            values[:, pooling.HIGHEST],
            rows[:, pooling.COUNTS :],
            self._groups,
        )

    def _allocate(self, capacity: int) -> None:
        self._rows = np.empty(capacity * (pooling.COUNTS + GROUPS), np.int64)
        self._slots = np.zeros(capacity * pooling.SLOTS_PER_ROW, np.int64)
        pooled = self._pooled
        pooled.rows, pooled.slots = Held(self._rows), Held(self._slots)  # type: ignore[assignment]
        pooled.capacity, pooled.used = capacity, 0
