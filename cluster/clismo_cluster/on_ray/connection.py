"""Starting a private Ray or joining a running one, and leaving nothing behind."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import ray
from ray._private import services, utils
from ray._private.node import Node
from ray.autoscaler.sdk import request_resources
from ray.exceptions import AuthenticationError

from clismo_cluster.config import Target
from clismo_cluster.errors import ConfigError
from clismo_cluster.executor import local_workers
from clismo_cluster.on_ray.access import TOKEN_ADVICE
from clismo_cluster.on_ray.census import KNOCK_SECONDS

_DYING_SECONDS = 2
_RAYLET_SECONDS = 10
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_HTTP2_SETTINGS = b"\x04"  # the type of the frame that answers it

# The API server probes cloud metadata addresses even with the dashboard and usage statistics
# off, and no setting stops it. The autoscaler and the log forwarder only cost time here.
_UNWANTED_SERVICES = "start_api_server", "start_monitor", "start_log_monitor"


class RayConnection:
    """This process's one connection to Ray."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._requested = False

    def open(self, folder: Path) -> None:
        if self._target.address == "local":
            _hasten_start()
            start_private(local_workers(self._target.workers), folder)
            return
        _join(self._target.address)
        if self._target.workers:
            self._requested = True
            request_resources(num_cpus=self._target.workers)

    def close(self) -> None:
        """May be called from another thread, also while `open` is still at work."""
        if self._target.address == "local":
            _kill_descendants()  # nothing of a private Ray needs saving, and this takes no time
        elif self._requested:
            request_resources(num_cpus=0)  # it would outlive us


def start_private(cpus: int, folder: Path) -> None:
    """Start a Ray of our own. The process must have begun in `access.private_environment`."""
    for service in _UNWANTED_SERVICES:
        if not hasattr(Node, service):
            raise ConfigError(f"Ray {ray.__version__} is not a version that can be kept private")
        setattr(Node, service, lambda *_, **__: None)
    ray.init(
        address="local",
        num_cpus=cpus,
        num_gpus=0,
        resources={"TPU": 0},  # else Ray asks the cloud's metadata server
        include_dashboard=False,
        log_to_driver=False,
        _temp_dir=str(folder / "r"),  # Ray opens its folder to all; the one above stays shut
    )


def _hasten_start() -> None:
    """Ray looks for its raylet only once a second, and loads an agent that we do not use."""
    start_processes = Node.start_ray_processes

    def start_and_watch(node: Any) -> None:
        start_processes(node)  # type: ignore[no-untyped-call]
        deadline = monotonic() + _RAYLET_SECONDS
        while not node.get_gcs_client().get_all_node_info() and monotonic() < deadline:
            sleep(0.01)

    Node.start_ray_processes = start_and_watch  # type: ignore[method-assign]
    utils.get_dashboard_dependency_error = ImportError  # the agent then starts in its minimal form


def _join(address: str) -> None:
    if address == "auto":
        try:
            address = services.get_ray_address_from_environment("auto", None)
        except ConnectionError:
            raise ConfigError("the address is auto, but no Ray runs on this machine") from None
    _require_grpc(address)
    try:
        ray.init(address=address, log_to_driver=False)
    except AuthenticationError:
        raise ConfigError(f"Ray at {address} refused the token: {TOKEN_ADVICE}") from None
    except (ConnectionError, RuntimeError) as error:
        reason = " ".join(str(error.__cause__ or error).split("Last connection error")[0].split())
        if reason.startswith("No node info"):
            reason = "this machine is not one of its nodes; from here use http://HOST:8265"
        raise ConfigError(f"cannot join Ray at {address}: {reason}") from None


def _require_grpc(address: str) -> None:
    """Ray would spend many seconds on a closed port, or on a web server's."""
    host, _, port = address.rpartition(":")
    try:
        with socket.create_connection((host.strip("[]"), int(port)), KNOCK_SECONDS) as peer:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            peer.sendall(_HTTP2_GREETING)
            answer = peer.recv(9)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ConfigError(f"cannot reach Ray at {address}: {reason}") from None
    if answer[3:4] != _HTTP2_SETTINGS:
        raise ConfigError(
            f"{address} is not a Ray head, whose port is usually 6379; "
            f"for the Jobs API write http://{address}"
        )


def _kill_descendants() -> None:
    import psutil  # Ray brings its own copy, importable once Ray is

    def living(processes: list[Any]) -> list[Any]:
        alive = []
        for process in processes:
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    doomed = psutil.Process().children(recursive=True)
    deadline = monotonic() + _DYING_SECONDS
    while (doomed := living(doomed)) and monotonic() < deadline:
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
        sleep(0.005)
