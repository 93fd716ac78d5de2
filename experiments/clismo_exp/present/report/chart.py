"""Charts as SVG. Places are in percent, so a chart takes any width and its text keeps its size."""

from collections.abc import Sequence
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from clismo_exp.present.report.axes import Axis

COLOURS = tuple(f"c{number}" for number in range(8))
MAIN, OTHER, FAINT = "c0", "c1", "faint"
_LETTER = 6.6  # pixels


class Chart:
    """Each method adds marks, of a colour that page.css defines. NaN is left out."""

    def __init__(self, x: Axis, y: Axis, height: int = 170) -> None:
        self.x, self.y, self._height = x, y, height
        self._shapes: list[str] = []  # stretched with the chart, and clipped to it
        self._marks: list[str] = []

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str = MAIN) -> None:
        self._shape("L".join(self._points(xs, ys)), f"line {colour}")

    def band(self, xs: ArrayLike, lows: ArrayLike, highs: ArrayLike, colour: str = MAIN) -> None:
        outline = self._points(xs, lows) + self._points(xs, highs)[::-1]
        self._shape("L".join(outline), f"band {colour}")

    def cloud(self, xs: ArrayLike, ys: ArrayLike, colour: str = MAIN) -> None:
        """Many small dots, in one element."""
        dots = dict.fromkeys(self._points(xs, ys))
        self._shape("M".join(f"{dot}h.01" for dot in dots), f"cloud {colour}")

    def dot(self, x: float, y: float, colour: str = MAIN, tip: str = "") -> None:
        across, down = self._place(x, y)
        if -1 <= across <= 101 and -1 <= down <= 101:
            place = f'cx="{across:.2f}%" cy="{down:.2f}%"'
            self._marks.append(f'<circle class="{colour}" {place} r="4">{_tip(tip)}</circle>')

    def box(
        self, xs: Sequence[float], ys: Sequence[float], style: str, shade: float, tip: str = ""
    ) -> None:
        (left, bottom), (right, top) = self._place(xs[0], ys[0]), self._place(xs[1], ys[1])
        if np.isfinite([left, bottom, right, top]).all():
            self._marks.append(
                f'<rect class="{style}" x="{left:.2f}%" y="{top:.2f}%" width="{right - left:.2f}%" '
                f'height="{bottom - top:.2f}%" fill-opacity="{shade:.2f}">{_tip(tip)}</rect>'
            )

    def text(self, x: float, y: float, words: str, style: str = "") -> None:
        across, down = self._place(x, y)
        self._marks.append(_text(across, down, words, f"middle {style}", dy=4))

    def rule(self, x: float, words: str = "", colour: str = FAINT, row: int = 0) -> None:
        """An upright dashed line, with words beside its top."""
        across, _ = self._place(x, 0)
        if 0 <= across <= 100:
            self.line([x, x], [self.y.low, self.y.high], f"dashed {colour}")
            side, shift = ("end", -5) if across > 60 else ("start", 5)
            self._marks.append(_text(across, 0, words, f"{side} halo", shift, 12 + 15 * row))

    def level(self, y: float, colour: str = FAINT) -> None:
        self.line([self.x.low, self.x.high], [y, y], f"dashed {colour}")

    def svg(self) -> str:
        indent = 12 + _LETTER * max((len(words) for _, words in self.y.ticks), default=0)
        below = 42 if self.x.title else 26
        return (
            f'<div style="padding:6px 14px {below}px {indent:.0f}px">'
            f'<svg class="chart" role="img" height="{self._height}">{self._frame()}'
            f'<svg viewBox="0 0 100 100" preserveAspectRatio="none">{"".join(self._shapes)}</svg>'
            f"{''.join(self._marks)}</svg></div>"
        )

    def _frame(self) -> str:
        frame = ['<line class="axis" x2="100%" y1="100%" y2="100%"/>']
        for value, words in self.y.ticks:
            _, down = self._place(0, value)
            frame.append(f'<line x2="100%" y1="{down:.2f}%" y2="{down:.2f}%"/>')
            frame.append(_text(0, down, words, "end", -8, 4))
        for value, words in self.x.ticks:
            frame.append(_text(self._place(value, 0)[0], 100, words, "middle", dy=17))
        return "".join(frame) + _text(50, 100, self.x.title, "middle", dy=35)

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return 100 * float(self.x.share(x)), 100 - 100 * float(self.y.share(y))

    def _points(self, xs: ArrayLike, ys: ArrayLike) -> list[str]:
        points = np.column_stack([100 * self.x.share(xs), 100 - 100 * self.y.share(ys)])
        points = points[np.isfinite(points).all(axis=1)].clip(-1e4, 1e4)
        return [f"{across:.1f} {down:.1f}" for across, down in points.tolist()]

    def _shape(self, path: str, style: str) -> None:
        if path:
            self._shapes.append(f'<path class="{style}" d="M{path}"/>')


def _text(across: float, down: float, words: str, style: str, dx: int = 0, dy: int = 0) -> str:
    place = f'x="{across:.2f}%" y="{down:.2f}%" dx="{dx}" dy="{dy}"'
    return f'<text class="{style}" {place}>{escape(words)}</text>' if words else ""


def _tip(words: str) -> str:
    return f"<title>{escape(words)}</title>" if words else ""
