"""A graph that is put together a node at a time."""

from clismo_exp.errors import InputError
from clismo_exp.present.drawing import Edge, Node, draw
from clismo_exp.wording import shortened

MAX_NODES = 2_000
_LONGEST_TEXT = 40


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.edges: list[Edge] = []

    def add(self, node: Node) -> int:
        if len(self.nodes) == MAX_NODES:
            raise InputError(
                f"a picture holds at most {MAX_NODES:,} boxes: "
                "choose one part with --function, or use --format text"
            )
        title, *lines = (shortened(text, _LONGEST_TEXT) for text in (node.title, *node.lines))
        self.nodes.append(node._replace(title=title, lines=lines))
        return len(self.nodes) - 1

    def link(self, source: int, target: int, label: str = "") -> None:
        self.edges.append(Edge(source, target, shortened(label, _LONGEST_TEXT)))

    def svg(self, *, downward: bool = True) -> str:
        return draw(self.nodes or [Node("nothing to draw")], self.edges, downward=downward)
