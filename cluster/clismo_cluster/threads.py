"""The executor that runs tasks on this process's threads."""

from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeAlias

from clismo_cluster.executor import Executor, TaskResult, local_workers, shortfall
from clismo_cluster.work import Call, Setup, Worker

_Order: TypeAlias = tuple[Worker, int, Sequence[Call], float]
_CLOSING_SECONDS = 2.0  # a leaf that never asks `interrupted` is left behind after this


class ThreadExecutor(Executor):
    """One thread for each worker. Leaves run in parallel as far as they release the GIL."""

    task_seconds = 0.1
    least_seconds = 0.001

    def __init__(
        self, workers: int | None = None, notify: Callable[[str], object] | None = None
    ) -> None:
        self.workers = self.idle = local_workers(workers)
        if notify and workers and workers > self.workers:
            notify(shortfall(workers, self.workers, "this machine"))
        self._orders: list[SimpleQueue[_Order | None]] = [SimpleQueue() for _ in range(self.idle)]
        self._task_results: SimpleQueue[TaskResult] = SimpleQueue()
        self._free = list(reversed(range(self.workers)))
        self._busy: dict[int, tuple[int, Worker]] = {}
        self._setup: Setup | None = None
        self._states = [Worker(None) for _ in self._orders]
        self._threads = [
            Thread(target=self._serve, args=(orders,), name=f"thread {index}", daemon=True)
            for index, orders in enumerate(self._orders)
        ]
        for thread in self._threads:
            thread.start()

    def prepare(self, setup: Setup | None) -> None:
        if setup is not self._setup:
            self._setup, self._states = setup, [Worker(setup) for _ in self._orders]

    def submit(self, task: int, calls: Sequence[Call], limit: float) -> None:
        index = self._free.pop()
        self.idle -= 1
        self._busy[task] = index, self._states[index]
        self._orders[index].put((self._states[index], task, calls, limit))

    def cancel(self, task: int) -> None:
        if task in self._busy:
            self._busy[task][1].cancel(task)

    def wait(self, timeout: float) -> list[TaskResult]:
        try:
            task_results = [self._task_results.get(timeout=timeout)]
        except Empty:
            return []
        task_results += [self._task_results.get() for _ in range(self._task_results.qsize())]
        self._free += [self._busy.pop(task_result.task)[0] for task_result in task_results]
        self.idle = len(self._free)
        return task_results

    def close(self) -> None:
        for task in self._busy:
            self.cancel(task)
        for orders in self._orders:
            orders.put(None)
        deadline = self.now() + _CLOSING_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - self.now(), 0.0))

    def _serve(self, orders: SimpleQueue[_Order | None]) -> None:
        name = f"thread {self._orders.index(orders)}"
        for worker, task, calls, limit in iter(orders.get, None):
            self._task_results.put(TaskResult(task, *worker.run(task, calls, limit), name))
