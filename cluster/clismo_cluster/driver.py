"""The loop that runs a tree of tracks on an executor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from clismo_cluster.backlog import Attempt, Backlog
from clismo_cluster.echoes import Echo, State
from clismo_cluster.executor import Executor, TaskResult
from clismo_cluster.live import Instruction, Record, Start
from clismo_cluster.pace import Pace
from clismo_cluster.tracks import Leaf, Node
from clismo_cluster.tree import Tree
from clismo_cluster.work import Setup

_TICK_SECONDS = 0.2
_PATIENCE_SECONDS = 5.0  # beyond `_SLOW` times a task's estimate, before it gets a copy
_SLOW = 3
_LEAST_HELD = 50_000  # units whose echoes may wait behind a slow sibling
_LEAVES_READY = 1024  # for each worker

_task_numbers = count()  # shared, as several drivers may use one executor in turn


@dataclass(slots=True)
class _Task:
    attempts: list[Attempt]
    units: int
    sent: float
    copied: bool = False


class Driver:
    """Runs trees on an executor. Callbacks, tails and generators all run on the calling thread.

    `setup` goes to each node once and is called once by each worker; see `worker_state`.
    `on_leaf` gets each leaf's echo as it arrives, `on_record` each track as it ends, and
    `on_tick` is called a few times a second.
    """

    def __init__(
        self,
        executor: Executor,
        setup: Setup | None = None,
        *,
        on_leaf: Callable[[Leaf, Echo], object] | None = None,
        on_record: Callable[[Record], object] | None = None,
        on_tick: Callable[[], object] | None = None,
    ) -> None:
        self._executor = executor
        self._setup = setup
        self._on_leaf = on_leaf
        self._on_record = on_record
        self._on_tick = on_tick
        self._pace = Pace(executor)
        self._epoch = executor.now()
        self._tree = Tree(Echo())
        self._backlog = Backlog(self._tree.leaves)
        self._tasks: dict[int, _Task] = {}
        self._cancelled = False  # whether a running task may have become useless

    def split(self, span: range, among: int = 1) -> Iterator[range]:
        """Lazily cut a span into leaves by measured cost; `among` such spans run side by side."""
        return self._pace.split(span, among)

    def snapshot(self, limit: int = 200) -> list[Record]:
        """The running tracks, parents first. Times count from when the driver was made."""
        return self._tree.snapshot(limit)

    def run(self, root: Node) -> Echo:
        """Run a tree to its echo. An exception, here or in a leaf, cancels it and is raised."""
        self._executor.prepare(self._setup)
        self._tree = Tree(root, _LEAST_HELD, self._tree.next_number)
        self._backlog = Backlog(self._tree.leaves)
        try:
            result = self._loop()
        finally:
            while self._tasks:
                self._executor.cancel(self._tasks.popitem()[0])
        if result.state is State.ABORT and isinstance(result.value, BaseException):
            raise result.value
        return result

    def _now(self) -> float:
        return self._executor.now() - self._epoch

    def _loop(self) -> Echo:
        tree, tick = self._tree, self._now() + _TICK_SECONDS
        while True:
            self._grow()
            if tree.result is not None:
                return tree.result
            self._dispatch()
            busy = tree.can_grow and self._room() > 0
            task_results = self._executor.wait(0.0 if busy else max(tick - self._now(), 0.0))
            ended = [(self._tasks.pop(r.task), r) for r in task_results if r.task in self._tasks]
            arrived = self._now()
            for task, task_result in ended:
                self._review(task, task_result)
            if not tree.can_grow or self._room() < self._backlog.units:
                self._dispatch()  # before the echoes, so that no worker waits for callbacks
            for task, task_result in ended:
                self._deliver(task, task_result, arrived)
            self._cancel_useless()
            if self._now() >= tick:
                self._copy_stragglers()
                if self._on_tick:
                    self._on_tick()
                tick = self._now() + _TICK_SECONDS

    def _room(self) -> int:
        """The units still to make ready: a task for each idle worker, and the next for all."""
        tasks = self._executor.workers + self._executor.idle
        if len(self._backlog) >= tasks * _LEAVES_READY:
            return 0
        return max(tasks, 1) * self._pace.task_units - self._backlog.units

    def _grow(self) -> None:
        """Make leaves ready. Packing evenly needs all of a small batch, or a task for everyone."""
        tree, executor, deadline = self._tree, self._executor, self._now() + _TICK_SECONDS
        in_flight = executor.workers * self._pace.task_units
        tree.hold_limit = max(_LEAST_HELD, 4 * in_flight)
        while tree.can_grow and (room := self._room()) > 0 and (now := self._now()) < deadline:
            self._obey(tree.demand(min(room, 16 * self._pace.task_units), now))
            if self._backlog.units >= in_flight or not executor.idle:
                break

    def _dispatch(self) -> None:
        executor, backlog = self._executor, self._backlog
        among = executor.workers
        while executor.idle and (attempts := backlog.take(self._pace.share(backlog.units, among))):
            number, units = next(_task_numbers), sum(a.leaf.size for a in attempts)
            among -= 1
            self._tasks[number] = _Task(attempts, units, self._now())
            executor.submit(number, [a.call() for a in attempts], 2 * executor.task_seconds)

    def _review(self, task: _Task, task_result: TaskResult) -> None:
        """Measure a task, and put back the leaves that it did not answer."""
        if task_result.echoes is None:
            unanswered = [a for a in task.attempts if a.track in self._tree.leaves]
            for attempt in unanswered:
                attempt.lose()
        elif task.attempts[0].probes:
            unanswered, task.attempts = task.attempts, []
            unanswered[0].clear_probe()
        else:
            unanswered = task.attempts[len(task_result.echoes) :]
            # A leaf that fails may have stopped at its first unit.
            units = sum(
                attempt.leaf.size if echo.state else 1
                for attempt, echo in zip(task.attempts, task_result.echoes, strict=False)
            )
            if units:
                self._pace.measure(units, task_result.seconds)
        if unanswered:
            self._backlog.put_back(unanswered)

    def _deliver(self, task: _Task, task_result: TaskResult, arrived: float) -> None:
        """Give the tree a task's echoes. Its time is shared among its leaves by their sizes."""
        tree, echoes = self._tree, task_result.echoes or ()
        answered = list(zip(task.attempts, echoes, strict=False))
        unit_seconds = task_result.seconds / max(sum(a.leaf.size for a, _ in answered), 1)
        end = max(arrived - task_result.seconds, task.sent)
        for attempt, echo in answered:
            start, end = end, end + attempt.leaf.size * unit_seconds
            if attempt.track in tree.leaves:
                if self._on_leaf and not isinstance(echo.value, BaseException):
                    self._on_leaf(attempt.leaf, echo)
                self._obey(tree.echo(attempt.track, echo, end, task_result.worker, start))

    def _obey(self, instructions: list[Instruction]) -> None:
        for instruction in instructions:
            if isinstance(instruction, Record):
                if self._on_record:
                    self._on_record(instruction)
            elif isinstance(instruction, Start):
                self._backlog.add(Attempt(*instruction))
            else:
                self._cancelled = True

    def _cancel_useless(self) -> None:
        if self._cancelled:
            self._cancelled, wanted = False, self._tree.leaves
            for number, task in list(self._tasks.items()):
                if not any(attempt.track in wanted for attempt in task.attempts):
                    del self._tasks[number]
                    self._executor.cancel(number)

    def _copy_stragglers(self) -> None:
        """Give workers that have nothing else to do a copy of what is overdue.

        This is also the way round a cut link, which looks like a task that never ends.
        """
        if not self._executor.may_straggle or self._backlog:
            return
        now, spare = self._now(), self._executor.idle
        for task in self._tasks.values():
            allowed = _PATIENCE_SECONDS + _SLOW * task.units * self._pace.unit_seconds
            if spare and not task.copied and now - task.sent > allowed:
                task.copied, spare = True, spare - 1
                for attempt in task.attempts:
                    self._obey(self._tree.overdue(attempt.track, now))
