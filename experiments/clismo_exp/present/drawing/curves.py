"""The line and the arrowhead of an edge, as SVG paths."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from clismo_exp.present.drawing.layout import Box

WIDEST_TURN = 48
_ARROW, _LOOP = 7, 16


class Curve(NamedTuple):
    line: str
    head: str


class _Point(NamedTuple):
    along: float
    across: float
    heading: int


def curve(route: Sequence[Box], width: float, downward: bool) -> Curve:
    def written(*points: tuple[float, float]) -> str:
        return " ".join(f"{b:.1f},{a:.1f}" if downward else f"{a:.1f},{b:.1f}" for a, b in points)

    source, target = route[0], route[-1]
    leaving = 1 if route[1].layer > source.layer else -1
    entering = -1 if source is target else leaving
    # Edges that lead back meet a node off its middle, so as not to hide those that lead on.
    aside = min(source.breadth, target.breadth) / 4 if entering < 0 else 0
    aside *= 1 if route[-2].across >= target.across else -1
    outward, inward = leaving * source.heading, entering * target.heading
    start = source.along + outward * source.length / 2
    first = _Point(start, source.across + (-aside if source is target else aside), outward)
    tip, side = target.along - inward * target.length / 2, target.across + aside
    base = tip - inward * _ARROW
    if source is target:
        far = route[1].along + outward * (route[1].length / 2 + _LOOP)
        pieces = [((far, first.across), (far, side), (base, side))]
    elif len(route) == 3 and not route[1].breadth and outward == inward:  # no label is in the way
        pieces = [((route[1].along, first.across), (route[1].along, side), (base, side))]
    else:
        passing = (_Point(box.along, box.across, leaving * box.heading) for box in route[1:-1])
        pieces = [_piece(*ends) for ends in pairwise([first, *passing, _Point(base, side, inward)])]
    half = 3 + width / 2
    return Curve(
        f"M{written(first[:2])}" + "".join(f"C{written(*piece)}" for piece in pieces),
        f"M{written((tip, side), (base, side - half), (base, side + half))}",
    )


def _piece(
    start: _Point, end: _Point
) -> tuple[tuple[float, float], tuple[float, float], tuple[float, float]]:
    """The two control points and the end of a cubic curve."""
    bend = (start.along + end.along) / 2
    if start.heading != end.heading:  # from one row of a folded layout to the next
        outermost = max(start.along * start.heading, end.along * start.heading)
        bend = start.heading * (outermost + min(abs(end.across - start.across) / 4, WIDEST_TURN))
    return (bend, start.across), (bend, end.across), (end.along, end.across)
