"""Which of a cluster's nodes are there.

Ray takes over a minute to give up on a node behind a cut link, so we knock on each ourselves.
"""

import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import sleep
from typing import Any, NamedTuple, NoReturn

import ray

_PAUSE_SECONDS = 2.0
KNOCK_SECONDS = 3.0
_MISSED_KNOCKS = 4


class Census(NamedTuple):
    cpus: dict[str, int]  # of each node that can be used
    silent: list[str]  # nodes that Ray still counts on, and we do not


def count_nodes(tell: Callable[[Census], None]) -> NoReturn:
    """Needs a thread of its own, since it blocks when the head is lost."""
    missed: dict[str, int] = {}  # only nodes that have answered once: a firewall is no fault
    knockers = ThreadPoolExecutor(64)
    while True:
        nodes = {n["NodeID"]: n for n in ray.nodes() if n["Alive"]}  # type: ignore[no-untyped-call]
        silent = [name for name in nodes if missed.get(name, 0) >= _MISSED_KNOCKS]
        cpus = {name: int(node["Resources"].get("CPU", 0)) for name, node in nodes.items()}
        tell(Census({name: count for name, count in cpus.items() if name not in silent}, silent))
        for name, answered in zip(nodes, knockers.map(_answers, nodes.values()), strict=True):
            if answered or name in missed:
                missed[name] = 0 if answered else missed[name] + 1
        sleep(_PAUSE_SECONDS)


def _answers(node: dict[str, Any]) -> bool:
    address = node["NodeManagerAddress"], node["NodeManagerPort"]
    try:
        socket.create_connection(address, KNOCK_SECONDS).close()
    except OSError:
        return False
    return True
