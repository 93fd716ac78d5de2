"""The bridge's workers: one actor for each CPU, replaced when lost and added as nodes join.

Actors, not Ray tasks, because the pool then chooses the worker: one that has fallen silent
behind a cut link is simply never given more.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import Any, NoReturn

import numpy as np
import ray

from clismo_cluster.config import Target
from clismo_cluster.errors import ClusterError, ConfigError
from clismo_cluster.on_ray.actor import ClismoWorker, Identity, installed_version
from clismo_cluster.on_ray.census import count_nodes
from clismo_cluster.on_ray.messages import (
    Ended,
    Notice,
    Prepare,
    Report,
    Staffed,
    Submit,
    Withdraw,
)
from clismo_cluster.on_ray.staffing import Census, Hire, Staffing

_CHECK_SECONDS = 0.5
_HEAD_SILENCE_SECONDS = 30.0
_STARTING_SECONDS = 10.0  # to wait for the first workers, before going on with those that came
_GRACE_SECONDS = 3.0  # for a cancelled task, before its worker is killed
_FAILED_STARTS = 3  # for each worker wanted, in a row


@dataclass(eq=False)
class _Member:
    actor: Any
    asked_at: float
    identity: Identity | None = None  # until it has started
    present: bool = False  # it has answered `identify`
    setup: Any = None
    task: int | None = None
    kill_at: float | None = None


class ActorPool:
    """Handles the executor's orders and Ray's answers, all from one queue and on one thread."""

    def __init__(
        self,
        target: Target,
        paths: list[str],
        events: SimpleQueue[object],
        report: Callable[[Report], None],
    ) -> None:
        self._target = target
        self._events = events
        self._report = report
        self._paths = paths
        self._actors = ray.remote(ClismoWorker)
        self._silent: list[str] = []
        self._version = installed_version()
        self._members: set[_Member] = set()
        self._free: list[_Member] = []  # a stack: the last to answer is the surest to be alive
        self._busy: dict[int, _Member] = {}
        self._waiting: deque[Submit] = deque()
        self._setup: Any = None
        self._staffing = Staffing(target, lambda text: report(Notice(text)))
        self._failed_starts = 0
        self._staffed = Staffed(0, False)
        self._began = self._heard = self._checked = monotonic()

    def run(self) -> NoReturn:
        Thread(target=count_nodes, args=[self._events.put], daemon=True).start()
        while True:
            with suppress(Empty):
                self._handle(self._events.get(timeout=_CHECK_SECONDS))
            if monotonic() - self._checked > _CHECK_SECONDS:
                self._check_deadlines()
            while self._waiting and self._free:
                self._assign(self._waiting.popleft(), self._free.pop())

    def _handle(self, event: object) -> None:
        match event:
            case Submit():
                self._waiting.append(event)
            case Withdraw(task):
                self._withdraw(task)
            case Prepare(payload, buffers):
                self._setup = ray.put((payload, [np.frombuffer(b, np.uint8) for b in buffers]))
            case Census():
                self._heard = monotonic()
                self._avoid(event.silent)
                self._resize(event)
            case (_Member() as member, Future() as answer) if member in self._members:
                if member.present:
                    self._collect(member, answer)
                else:
                    self._welcome(member, answer)

    def _await(self, member: _Member, reference: Any) -> None:
        reference.future().add_done_callback(lambda answer: self._events.put((member, answer)))

    def _assign(self, order: Submit, member: _Member) -> None:
        setup = None if member.setup is self._setup else self._setup
        member.task, member.setup, self._busy[order.task] = order.task, self._setup, member
        self._await(member, member.actor.run.remote(*order, setup))

    def _collect(self, member: _Member, answer: Future[bytes]) -> None:
        assert member.task is not None and member.identity is not None
        if answer.exception():
            self._drop(member)
            return
        del self._busy[member.task]
        self._report(Ended(member.task, answer.result(), member.identity.name))
        member.task = member.kill_at = None
        self._free.append(member)

    def _withdraw(self, task: int) -> None:
        if member := self._busy.get(task):
            member.actor.cancel.remote(task)
            member.kill_at = monotonic() + _GRACE_SECONDS
        for order in [order for order in self._waiting if order.task == task]:
            self._waiting.remove(order)
            self._report(Ended(task, None))

    def _welcome(self, member: _Member, answer: Future[Identity]) -> None:
        if error := answer.exception():
            self._members.remove(member)
            if member.identity is None:
                self._failed_starts += 1
            lines = str(error).strip().splitlines()
            missing = [line for line in lines if line.startswith("ModuleNotFoundError")]
            if missing:
                raise ConfigError(f"clismo-exp must be installed on every node: {missing[-1]}")
            if self._failed_starts > _FAILED_STARTS * max(self._staffing.expected, 1):
                raise ClusterError(f"Ray cannot start a worker: {lines[-1]}")
            return
        member.identity, member.present, self._failed_starts = answer.result(), True, 0
        if member.identity.version != self._version:
            raise ConfigError(
                f"worker {member.identity.name} has clismo-exp {member.identity.version}, "
                f"and this machine {self._version}: install the same version on every node"
            )
        self._free.insert(0, member)
        self._announce()

    def _drop(self, member: _Member) -> None:
        """Give up on a worker that had started. On a cluster, the next census replaces it."""
        assert member.identity is not None
        self._dismiss(member)
        if member in self._free:
            self._free.remove(member)
        if member.kill_at is None:
            self._report(Notice(f"Lost worker {member.identity.name}; its work will run again."))
        # Idle workers may have died with it, and a task that went to them would get the blame.
        while self._free:
            self._call_in(self._free.pop())
        if member.task is not None:
            del self._busy[member.task]
        self._announce()
        if member.task is not None:
            self._report(Ended(member.task, None))
        if self._target.address == "local":
            self._fill(self._staffing.wanted)  # nobody else can have taken its CPU

    def _avoid(self, silent: list[str]) -> None:
        """A worker that has not started may be waiting for a node that has fallen silent."""
        if set(silent) - set(self._silent):
            for member in [member for member in self._members if member.identity is None]:
                self._dismiss(member)
        self._silent = silent

    def _dismiss(self, member: _Member) -> None:
        self._members.remove(member)
        Thread(target=ray.kill, args=[member.actor], daemon=True).start()  # it may block

    def _resize(self, census: Census) -> None:
        for member in list(self._members):
            if member.identity and member.identity.node not in census.cpus:
                self._drop(member)
        hires = [Hire(member.asked_at, member.identity is not None) for member in self._members]
        self._staffing.review(census, hires)
        waiting = [member for member in self._members if member.identity is None]
        surplus = max(len(self._members) - self._staffing.wanted, 0)
        for member in sorted(waiting, key=lambda member: member.asked_at)[:surplus]:
            self._dismiss(member)
        self._fill(self._staffing.wanted)

    def _fill(self, wanted: int) -> None:
        elsewhere = {"ray.io/node-id": f"!in({','.join(self._silent)})"} if self._silent else {}
        for _ in range(wanted - len(self._members)):
            actors = self._actors.options(num_cpus=1, max_concurrency=2, label_selector=elsewhere)
            member = _Member(actors.remote(self._paths), monotonic())
            self._members.add(member)
            self._call_in(member)

    def _call_in(self, member: _Member) -> None:
        member.present = False
        self._await(member, member.actor.identify.remote())

    def _check_deadlines(self) -> None:
        now = monotonic()
        if now - self._checked > _HEAD_SILENCE_SECONDS / 2:
            self._heard = now  # it was this process that slept
        self._checked = now
        if now - self._heard > _HEAD_SILENCE_SECONDS:
            raise ClusterError(f"the head of the cluster at {self._target.address} was lost")
        for member in list(self._busy.values()):
            if member.kill_at is not None and now > member.kill_at:
                self._drop(member)
        self._announce()

    def _announce(self) -> None:
        workers = len(self._free) + len(self._busy)
        complete = 0 < self._staffing.expected <= workers
        may_go_on = workers > 0 or self._target.address != "local"  # ours would have failed
        is_late = may_go_on and monotonic() - self._began > _STARTING_SECONDS
        ready = self._staffed.ready or complete or is_late
        if ready and not self._staffed.ready and workers < self._staffing.expected:
            self._report(Notice(f"Waiting for free CPUs: {workers} in use so far."))
        if (workers, ready) != self._staffed:
            self._staffed = Staffed(workers, ready)
            self._report(self._staffed)
