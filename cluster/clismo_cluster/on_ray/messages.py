"""What passes between the executor and its bridge. The bridge never opens a payload."""

from typing import NamedTuple, TypeAlias

from clismo_cluster.errors import ClusterError


class Prepare(NamedTuple):
    payload: bytes
    buffers: list[bytes]  # arrays, apart from the pickle so that a node's workers share them


class Submit(NamedTuple):
    task: int
    payload: bytes
    limit: float


class Withdraw(NamedTuple):
    task: int


class Ended(NamedTuple):
    task: int
    payload: bytes | None  # None: the worker was lost
    worker: str = ""


class Staffed(NamedTuple):
    workers: int
    ready: bool  # start-up is over


class Notice(NamedTuple):
    text: str


Order: TypeAlias = Prepare | Submit | Withdraw
Report: TypeAlias = Ended | Staffed | Notice | ClusterError
