"""What a picture shows. All its words are plain text."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Node(NamedTuple):
    """`gauge` is a share from 0 to 1, drawn as a bar."""

    title: str
    lines: Sequence[str] = ()
    style: Literal["plain", "marked", "terminal"] = "plain"
    gauge: float | None = None


class Edge(NamedTuple):
    """Between two nodes, by their places in the list of nodes."""

    source: int
    target: int
    label: str = ""
    width: float = 1.3
