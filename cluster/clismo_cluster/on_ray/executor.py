"""The executor that runs tasks on Ray, by way of the bridge process."""

import pickle
from collections.abc import Callable, Sequence

from clismo_cluster.config import Target
from clismo_cluster.errors import ClusterError
from clismo_cluster.executor import Executor, TaskResult
from clismo_cluster.on_ray.link import Link
from clismo_cluster.on_ray.messages import Ended, Notice, Prepare, Staffed, Submit, Withdraw
from clismo_cluster.on_ray.packing import pack
from clismo_cluster.work import Call, Setup

_TASK_SECONDS = 0.5
_TASKS_A_SECOND = 500  # what Ray's driver sends with ease; larger clusters get longer tasks


class RayExecutor(Executor):
    """A private Ray on this machine, or a running cluster that this machine is a node of.

    It returns at once, and Ray starts in the background. `notify` gets messages for the user.
    """

    task_seconds = _TASK_SECONDS
    least_seconds = 0.01
    send_seconds = 0.0005
    may_straggle = True

    def __init__(
        self, target: Target | None = None, notify: Callable[[str], object] | None = None
    ) -> None:
        self.workers = self.idle = 0
        self._notify = notify
        self._link = Link(target or Target())
        self._ready = False
        self._setup: Setup | None = None
        self._running = 0
        self._ended: list[TaskResult] = []

    def ready(self) -> None:
        """Wait until Ray is reached and its first workers have started, or raise."""
        while not self._ready:
            self._listen(1.0)

    def prepare(self, setup: Setup | None) -> None:
        self.ready()
        if setup is not self._setup:
            buffers: list[pickle.PickleBuffer] = []
            payload = pack(setup, buffers.append)
            self._link.send(Prepare(payload, [bytes(buffer.raw()) for buffer in buffers]))
            self._setup = setup

    def submit(self, task: int, calls: Sequence[Call], limit: float) -> None:
        self._link.send(Submit(task, pack(calls), limit))
        self._running += 1
        self.idle -= 1

    def cancel(self, task: int) -> None:
        self._link.send(Withdraw(task))

    def wait(self, timeout: float) -> list[TaskResult]:
        self._listen(0.0 if self._ended else timeout)
        ended, self._ended = self._ended, []
        return ended

    def close(self) -> None:
        self._link.close()

    def _listen(self, timeout: float) -> None:
        for report in self._link.receive(timeout):
            match report:
                case Ended():
                    self._running -= 1
                    self._ended.append(_task_result(report))
                case Staffed():
                    self.workers, self._ready = report
                    self.task_seconds = max(_TASK_SECONDS, self.workers / _TASKS_A_SECOND)
                case Notice(text) if self._notify:
                    self._notify(text)
        self.idle = max(self.workers - self._running, 0)


def _task_result(report: Ended) -> TaskResult:
    if report.payload is None:
        return TaskResult(report.task, None)
    try:
        echoes, seconds = pickle.loads(report.payload)
    except Exception as error:
        raise ClusterError(f"cannot read what a leaf returned or raised: {error}") from error
    return TaskResult(report.task, echoes, seconds, report.worker)
