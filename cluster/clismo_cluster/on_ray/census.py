"""Which of a cluster's nodes are there.

Ray takes over a minute to give up on a node behind a cut link, so we knock on each ourselves.
"""

import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import sleep
from typing import Any, NamedTuple, NoReturn

import ray

_PAUSE_SECONDS = 1.0
KNOCK_SECONDS = 3.0
_CHANCES = 3


class Census(NamedTuple):
    cpus: dict[str, int]  # of each node that can be used
    silent: list[str]  # nodes that Ray still counts on, and we do not


def count_nodes(tell: Callable[[Census], None]) -> NoReturn:
    """Needs a thread of its own, since it blocks when the head is lost."""
    chances: dict[str, int] = {}  # knocks that a node may still miss; a new one has to answer
    knockers = ThreadPoolExecutor(64)
    while True:
        nodes = {n["NodeID"]: n for n in ray.nodes() if n["Alive"]}  # type: ignore[no-untyped-call]
        answers = zip(nodes, knockers.map(_answers, nodes.values()), strict=True)
        chances = {name: _CHANCES if heard else chances.get(name, 0) - 1 for name, heard in answers}
        usable = [name for name in nodes if chances[name] > 0]
        cpus = {name: int(nodes[name]["Resources"].get("CPU", 0)) for name in usable}
        tell(Census(cpus, sorted(nodes.keys() - usable)))
        sleep(_PAUSE_SECONDS)


def _answers(node: dict[str, Any]) -> bool:
    address = node["NodeManagerAddress"], node["NodeManagerPort"]
    try:
        socket.create_connection(address, KNOCK_SECONDS).close()
    except OSError:
        return False
    return True
