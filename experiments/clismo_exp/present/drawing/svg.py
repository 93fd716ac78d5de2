"""Draws a graph as SVG that stands alone or inside a page."""

from collections.abc import Iterator, Sequence
from html import escape
from unicodedata import east_asian_width

from clismo.syntax.printing import printable
from clismo_exp.present.drawing.curves import curve
from clismo_exp.present.drawing.graph import Edge, Node
from clismo_exp.present.drawing.layout import Box, lay_out

_LETTER, _LINE, _MARGIN, _GAUGE = 7.0, 17, 4, 9
_INK, _SOFT = "#1c2430", "#8f99a8"
_COLOURS = {
    "plain": ("#f3f6fb", "#2563b8"),
    "marked": ("#fff6ea", "#e07b1a"),
    "terminal": ("#ffffff", _SOFT),
}


def draw(nodes: Sequence[Node], edges: Sequence[Edge], *, downward: bool = True) -> str:
    """At least one node. Without `downward`, the edges lead from left to right."""
    pen = _Pen(downward)
    labels = [pen.turned(_label_width(e.label), _LINE) if e.label else (0, 0) for e in edges]
    boxes, routes = lay_out(
        [pen.turned(*_size(node)) for node in nodes],
        [(edge.source, edge.target, size) for edge, size in zip(edges, labels, strict=True)],
    )
    every = [*boxes, *(box for route in routes for box in route)]
    width, height = pen.turned(
        max(box.along + box.length / 2 for box in every) + 4 * _MARGIN,
        max(box.across + box.breadth / 2 for box in every) + 2 * _MARGIN,
    )
    shapes = [*map(pen.edge, edges, routes)]
    shapes += [pen.label(e.label, route[1]) for e, route in zip(edges, routes, strict=True)]
    shapes += ["".join(pen.node(node, box)) for node, box in zip(nodes, boxes, strict=True)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="{-_MARGIN} {-_MARGIN} {width:.0f} {height:.0f}" font-size="12" fill="{_INK}" '
        'font-family="system-ui, Helvetica, Arial, sans-serif" text-anchor="middle" '
        'style="background:#fff">\n' + "\n".join(filter(None, shapes)) + "\n</svg>\n"
    )


def text_width(text: str) -> float:
    return _LETTER * sum(2 if east_asian_width(letter) == "W" else 1 for letter in text)


def _label_width(text: str) -> float:
    return text_width(text) + 12


def _size(node: Node) -> tuple[float, float]:
    width = max([1.2 * text_width(node.title), *map(text_width, node.lines)])
    gauge = 0 if node.gauge is None else _GAUGE
    return width + 16, _LINE * (1 + len(node.lines)) + 12 + gauge


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}"{style}>{escape(printable(words))}</text>'


def _rectangle(x: float, y: float, width: float, height: float, style: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" {style}/>'


class _Pen:
    def __init__(self, downward: bool) -> None:
        self._downward = downward

    def turned(self, first: float, second: float) -> tuple[float, float]:
        """From (x, y) to (along, across), or back."""
        return (second, first) if self._downward else (first, second)

    def node(self, node: Node, box: Box) -> Iterator[str]:
        (x, y), (width, height) = self.turned(box.along, box.across), _size(node)
        left, top, (fill, line) = x - width / 2, y - height / 2, _COLOURS[node.style]
        corner = 14 if node.style == "terminal" else 6
        yield _rectangle(left, top, width, height, f'rx="{corner}" fill="{fill}" stroke="{line}"')
        for row, words in enumerate([node.title, *node.lines]):
            weight = ' font-weight="600"' if row == 0 and node.style != "terminal" else ""
            yield _text(x, top + 6 + _LINE * (row + 0.5), words, weight)
        if node.gauge is not None:
            for share, colour in (1.0, "#d9dfe8"), (node.gauge, line):
                style = f'rx="2" fill="{colour}"'
                yield _rectangle(left + 10, top + height - 13, (width - 20) * share, 5, style)

    def label(self, words: str, box: Box) -> str:
        if not words:
            return ""
        x, y = self.turned(box.along, box.across)
        width = _label_width(words)
        plate = _rectangle(x - width / 2, y - 7, width, 14, 'rx="4" fill="#fff"')
        return plate + _text(x, y, words)

    def edge(self, edge: Edge, route: Sequence[Box]) -> str:
        line, head = curve(route, edge.width, self._downward)
        return (
            f'<path d="{line}" fill="none" stroke="{_SOFT}" '
            f'stroke-width="{edge.width:.1f}"/><path d="{head}" fill="{_SOFT}"/>'
        )
