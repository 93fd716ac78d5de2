"""Trees, DAGs and networks as SVG, without a system program."""

from clismo_exp.present.drawing.graph import Edge, Node
from clismo_exp.present.drawing.svg import draw

__all__ = ["Edge", "Node", "draw"]
