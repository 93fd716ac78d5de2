"""The leaves that wait for a worker, and what becomes of those whose worker was lost."""

from collections import deque
from collections.abc import Container

from clismo_cluster.errors import WorkerCrash
from clismo_cluster.tracks import Leaf
from clismo_cluster.work import Call

_MOST_LEAVES = 1024  # in a task
_LOSSES = 3  # in a row, before the work is blamed and not the machine
_INQUIRIES = 2  # that find no guilty unit, before the whole leaf is blamed


class Attempt:
    """A leaf on its way to an echo.

    One that keeps losing its worker is bisected: halves of its span run as probes, whose
    results are thrown away, until one unit is left. If no half crashes it runs whole again.
    """

    __slots__ = ("inquiries", "leaf", "losses", "probes", "track")

    def __init__(self, track: int, leaf: Leaf) -> None:
        self.track = track
        self.leaf = leaf
        self.losses = 0
        self.inquiries = 0
        self.probes: tuple[range, ...] = ()

    @property
    def span(self) -> range | None:
        return self.probes[0] if self.probes else self.leaf.span

    def call(self) -> Call:
        leaf, span = self.leaf, self.span
        return leaf.function, leaf.args if span is None else (*leaf.args, span)

    def lose(self) -> None:
        """Count a lost worker; raise `WorkerCrash` once the cause is as narrow as it gets."""
        self.losses += 1
        span = self.span
        if self.losses < _LOSSES and not (self.probes and len(self.probes[0]) > 1):
            return
        if not self.probes:
            self.inquiries += 1
        if span is None or len(span) <= 1 or self.inquiries > _INQUIRIES:
            raise WorkerCrash(self.leaf, span)
        middle = len(span) // 2
        self.probes, self.losses = (span[:middle], span[middle:]), 1

    def clear_probe(self) -> None:
        """The probe ran to its end, so the cause is not in its half."""
        self.probes, self.losses = self.probes[1:], 1


class Backlog:
    """Attempts in the order in which they should run. `wanted` holds the tracks still owed."""

    def __init__(self, wanted: Container[int]) -> None:
        self._wanted = wanted
        self._queue: deque[Attempt] = deque()
        self.units = 0

    def __len__(self) -> int:
        return len(self._queue)

    def add(self, attempt: Attempt) -> None:
        self._queue.append(attempt)
        self.units += attempt.leaf.size

    def put_back(self, attempts: list[Attempt]) -> None:
        self._queue.extendleft(reversed(attempts))
        self.units += sum(attempt.leaf.size for attempt in attempts)

    def take(self, units: float) -> list[Attempt]:
        """The next task, of about this size. A leaf that has lost two workers runs alone."""
        task: list[Attempt] = []
        queue = self._queue
        while queue and len(task) < _MOST_LEAVES:
            attempt = queue[0]
            size, suspect = attempt.leaf.size, attempt.losses > 1 or attempt.inquiries
            if task and (suspect or size > 2 * units):
                break
            queue.popleft()
            self.units -= size
            if attempt.track in self._wanted:
                task.append(attempt)
                units -= size
                if suspect:
                    break
        return task
