"""A Ray worker: an actor that holds one CPU and runs one task at a time."""

import os
import pickle
import socket
import sys
import traceback
from importlib import metadata
from typing import Any, NamedTuple

import ray

from clismo_cluster.echoes import Echo, State
from clismo_cluster.errors import ClusterError
from clismo_cluster.on_ray.packing import pack
from clismo_cluster.work import Worker


class Identity(NamedTuple):
    name: str
    node: str
    version: str


def installed_version() -> str:
    return metadata.version("clismo-exp")


class ClismoWorker:
    """It has two threads, so that `cancel` is heard while `run` is busy."""

    def __init__(self, paths: list[str]) -> None:
        # Last, so that the user's own modules are found but shadow nothing.
        sys.path += [path for path in paths if path not in sys.path]
        self._worker = Worker(None)

    def identify(self) -> Identity:
        name = f"{socket.gethostname()} pid {os.getpid()}"
        return Identity(name, ray.get_runtime_context().get_node_id(), installed_version())

    def run(self, task: int, calls: bytes, limit: float, setup: tuple[bytes, Any] | None) -> bytes:
        """`setup` comes only with the first task after it has changed."""
        try:
            if setup is not None:
                self._worker = Worker(pickle.loads(setup[0], buffers=setup[1]))
            echoes, seconds = self._worker.run(task, pickle.loads(calls), limit)
            if echoes and isinstance(error := echoes[-1].value, BaseException):
                error.add_note(
                    "On the worker:\n" + "".join(traceback.format_tb(error.__traceback__))
                )
            return pack((echoes, seconds))
        except Exception as error:
            failure = ClusterError(f"worker {self.identify().name} cannot run a task: {error}")
            return pack(([Echo(State.ABORT, None, failure)], 0.0))

    def cancel(self, task: int) -> None:
        self._worker.cancel(task)
