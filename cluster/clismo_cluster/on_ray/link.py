"""The caller's end of the bridge process: starting it, talking to it and ending it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from clismo_cluster.config import Target
from clismo_cluster.errors import ClusterError, ConfigError
from clismo_cluster.on_ray.access import joining_environment, private_environment, without_token
from clismo_cluster.on_ray.messages import Order, Report

_LONGEST_PARENT = 24  # bytes: beyond this, the paths of Ray's sockets would be too long
_CLOSING_SECONDS = 10
_REPORTS_AT_ONCE = 64


class Link:
    """A bridge process, which ends, with all that it started, once this link is closed or lost."""

    def __init__(self, target: Target) -> None:
        if target.is_jobs_api:
            raise ConfigError(f"{target.address} takes whole jobs; tasks need auto or HOST:PORT")
        private = target.address == "local"
        environment = private_environment() if private else joining_environment(target.address)
        self._token = environment.get("RAY_AUTH_TOKEN")
        self._socket, theirs = socket.socketpair()
        self._connection = Connection(os.dup(self._socket.fileno()))
        short = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_PARENT
        self._folder = Path(tempfile.mkdtemp(prefix="csm", dir=None if short else "/tmp"))
        paths = [os.path.abspath(path) for path in sys.path]
        settings = [theirs.fileno(), target.address, target.workers, paths, str(self._folder)]
        # In an empty folder no file shadows a module; in its own session it gets no Ctrl-C.
        with theirs, (self._folder / "bridge.log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "clismo_cluster.on_ray.bridge", json.dumps(settings)],
                cwd=self._folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def send(self, order: Order) -> None:
        with suppress(OSError):  # the next `receive` tells why the bridge has gone
            self._connection.send(order)

    def receive(self, timeout: float) -> Iterator[Report]:
        """The reports that have come, after waiting for the first. A failure is raised."""
        for _ in range(_REPORTS_AT_ONCE):
            try:
                if not self._connection.poll(timeout):
                    return
                report = self._connection.recv()
            except (EOFError, OSError):
                report = ClusterError(f"the connection to Ray was lost{self._last_words()}")
            if isinstance(report, ClusterError):
                raise type(report)(without_token(str(report), self._token))
            yield report
            timeout = 0.0

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # reaches the bridge even if we have forked
        self._socket.close()
        self._connection.close()
        try:
            self._process.wait(_CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()  # Ray's processes share its fate
            self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _last_words(self) -> str:
        with suppress(OSError, IndexError):
            log = (self._folder / "bridge.log").read_text(errors="replace")
            return f": {log.strip().splitlines()[-1]}"
        return ""
