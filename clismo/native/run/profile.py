"""What a replication's state is at chosen times, for charts of how it unfolds."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clismo.engine.memory import WORD, Array, Record, fields_of, size_of
from clismo.engine.records.entities import Step
from clismo.engine.state import Run

Figures = NDArray[np.float64]


class Profile(NamedTuple):
    """Each series has a figure for the interval that ends at each of `times`."""

    times: Figures
    queues: dict[str, Figures]  # each step's mean length
    arrived: dict[str, Figures]  # at each step; NaN where the warm-up ends
    # These are at the end of the interval, before the events of that instant.
    in_system: Figures
    on_duty: dict[str, Figures]  # by the owner of the servers
    tracked: dict[str, Figures]


class Readings:
    """Each of the engine's fields takes Python microseconds, so they are read in columns."""

    def __init__(
        self,
        state: Run,
        steps: Mapping[str, int],
        owners: Mapping[str, int],
        tracked: Sequence[str],
        queue_area: Callable[[int, int], float],
    ) -> None:
        self._state, self._steps, self._owners, self._tracked = state, steps, owners, tracked
        self._queue_area = queue_area
        self._columns: list[NDArray[Any]] = []
        self._rows: list[tuple[Any, ...]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def take(self) -> None:
        self._columns = self._columns or self._find_columns()
        areas = [self._queue_area(self._state.address, each) for each in self._steps.values()]
        self._rows.append((areas, self._state.live.present, *(c.copy() for c in self._columns)))

    def profile(self, times: Figures, warmup: float) -> Profile:
        """A replication that ended early stays as it was."""
        rows = self._rows + self._rows[-1:] * (len(times) - len(self._rows))
        areas, present, arrived, on_duty, tracked = (
            np.array(column, np.float64).T for column in zip(*rows, strict=True)
        )
        lengths = np.diff(times, prepend=0)
        queues = np.diff(areas, prepend=0) / np.where(lengths, lengths, 1)
        counts = np.diff(arrived, prepend=0)
        if 0 < warmup <= times[-1]:
            reset = int(np.searchsorted(times, warmup))
            counts[:, reset] = np.nan
        return Profile(
            times,
            dict(zip(self._steps, queues, strict=True)),
            {name: counts[number] for name, number in self._steps.items()},
            present,
            {name: on_duty[number] for name, number in self._owners.items()},
            dict(zip(self._tracked, tracked, strict=True)),
        )

    def _find_columns(self) -> list[NDArray[Any]]:
        """Records stay where they are for as long as their replication runs."""
        live, count = self._state.live, 1 + max([*self._steps.values(), *self._owners.values()])
        first: Step = live.steps[0]
        return [
            _column(live.steps, count, _address(first, "arrived"), np.int64),
            _column(live.steps, count, _address(first.own_pool, "on_duty"), np.int64),
            _column(live.tracks, len(self._tracked), _address(live.tracks[0], "value"), np.float64),
        ]


def _address(record: Record, field: str) -> int:
    return record.address + fields_of(type(record))[field].offset


def _column(records: Array[Any], count: int, first: int, kind: type) -> NDArray[Any]:
    """A view of one field of each record, given its address in the first."""
    if not count:
        return np.empty(0, kind)
    stride = size_of(records.item)
    memory = (ctypes.c_char * (stride * (count - 1) + WORD)).from_address(first)
    return np.frombuffer(memoryview(memory), kind)[:: stride // WORD]
