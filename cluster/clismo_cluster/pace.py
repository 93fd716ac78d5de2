"""Sizing leaves and tasks by the measured cost of a unit of work."""

from collections.abc import Iterator
from math import ceil, sqrt

from clismo_cluster.executor import Executor

MOST_UNITS = 16_384  # in a leaf or a task: bounds the payload that comes back at once
_GROWTH = 8  # a task is at most this many times the work that its estimate rests on
_LEAVES_A_WORKER = 4  # and a task: enough for packing to even out the end of a batch


class Pace:
    """A moving estimate of the seconds that a unit takes, and the sizes that follow from it."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._seconds = 0.0
        self._units = 0.0
        self.unit_seconds = 0.0  # until something has been measured
        self.task_units = 1
        self.least_units = 1

    def measure(self, units: int, seconds: float) -> None:
        """Take in a finished task. Older ones fade as work is done, since costs drift."""
        executor = self._executor
        memory = executor.task_seconds * max(executor.workers, 4)
        kept = max(0.5, memory / (memory + seconds))
        self._seconds = self._seconds * kept + seconds
        self._units = self._units * kept + units
        self.unit_seconds = max(self._seconds / self._units, 1e-9)
        most = min(MOST_UNITS, _GROWTH * self._units)
        self.task_units = ceil(min(most, executor.task_seconds / self.unit_seconds))
        self.least_units = ceil(min(most, executor.least_seconds / self.unit_seconds))

    def split(self, span: range, among: int = 1) -> Iterator[range]:
        """Cut a span into leaves, each sized by what is known when it is taken.

        `among` is the number of such spans that run side by side. Where they are too few
        to fill the workers, leaves shrink towards the end so that all finish together.
        """
        others = len(span) * (among - 1)
        while span:
            even = (len(span) + others) / (_LEAVES_A_WORKER * max(self._executor.workers, 1))
            size = max(self.least_units, ceil(min(even, self.task_units / _LEAVES_A_WORKER)))
            yield span[:size]
            span = span[size:]

    def share(self, ready_units: int, among: int) -> float:
        """The units that the next task should take, when these are ready for so many workers.

        Tasks are sent one after another, so the first get more and all end together.
        """
        head_start, executor = 0.0, self._executor
        takers = float(max(among, 1))
        if executor.send_seconds and self.unit_seconds:
            send_units = executor.send_seconds / self.unit_seconds
            takers = max(1.0, min(takers, sqrt(2 * ready_units / send_units)))
            head_start = send_units * (takers - 1) / 2
        return min(self.task_units, max(self.least_units, ready_units / takers + head_start))
