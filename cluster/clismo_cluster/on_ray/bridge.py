"""The bridge process: Ray's driver, working for an executor at the other end of a socket."""

import json
import os
import shutil
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from threading import Thread, Timer
from typing import NoReturn

from clismo_cluster.config import Target
from clismo_cluster.errors import ClusterError, ConfigError
from clismo_cluster.on_ray.messages import Report

_JOINING_SECONDS = 20
_LEAVING_SECONDS = 4


class Bridge:
    """Threads read and write the socket, so that neither end ever waits for the other."""

    def __init__(
        self, connection: Connection, target: Target, paths: list[str], folder: Path
    ) -> None:
        self._connection = connection
        self._target = target
        self._paths = paths
        self._folder = folder
        self._events: SimpleQueue[object] = SimpleQueue()
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self._leave: Callable[[], None] = lambda: None

    def serve(self) -> None:
        reader = Thread(target=self._read)
        reader.start()
        Thread(target=self._write, daemon=True).start()
        try:
            self._work()
        except ClusterError as error:
            self._reports.put(error)
        except BaseException as error:
            traceback.print_exc()
            self._reports.put(ClusterError(f"Ray failed: {type(error).__name__}: {error}"))
        reader.join()

    def _work(self) -> None:
        # Importing Ray takes a while, and the caller may hang up meanwhile.
        from clismo_cluster.on_ray.connection import RayConnection
        from clismo_cluster.on_ray.pool import ActorPool

        address = self._target.address
        connection = RayConnection(self._target)
        self._leave = connection.close
        silence = ConfigError(
            f"no answer from Ray at {address}: it must be the head's port, usually 6379, "
            "and this machine a node of the cluster; from elsewhere use http://HOST:8265"
        )
        patience = Timer(_JOINING_SECONDS, self._reports.put, [silence])
        if address != "local":
            patience.start()
        connection.open(self._folder)
        patience.cancel()
        # Slurm and the Jobs API signal every process; the caller decides when we end.
        signal.signal(signal.SIGTERM, lambda *_: None)
        ActorPool(self._target, self._paths, self._events, self._reports.put).run()

    def _read(self) -> NoReturn:
        with suppress(Exception):  # the end of the stream, or a message cut short by Ctrl-C
            while True:
                self._events.put(self._connection.recv())
        Timer(_LEAVING_SECONDS, self._exit).start()  # a lost head would never let us leave
        try:
            self._leave()
        finally:
            self._exit()

    def _write(self) -> None:
        with suppress(OSError):
            while True:
                self._connection.send(self._reports.get())

    def _exit(self) -> NoReturn:
        shutil.rmtree(self._folder, ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)  # the group that we lead: us and what we started
        os._exit(0)


if __name__ == "__main__":
    descriptor, address, workers, paths, folder = json.loads(sys.argv[1])
    os.set_inheritable(descriptor, False)
    Bridge(Connection(descriptor), Target(address, workers), paths, Path(folder)).serve()
