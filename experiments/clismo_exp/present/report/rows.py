"""A chart with a row for each named thing. The names are ordinary text, so long ones wrap."""

from html import escape

from clismo_exp.present.report.axes import Axis
from clismo_exp.present.report.chart import NARROW, Chart, overhang, tick_labels, title_of

_UPRIGHT = Axis(0, 1, ())


class Rows:
    def __init__(self, x: Axis, height: int = 30) -> None:
        self._x, self._height = x, height
        self._rows: list[tuple[str, Chart, str, bool]] = []

    def add(self, name: str, figures: str = "", *, is_marked: bool = False) -> Chart:
        """The row's own chart, which goes from 0 to 1 upwards. `figures` may be several lines."""
        chart = Chart(self._x, _UPRIGHT, self._height)
        self._rows.append((name, chart, figures, is_marked))
        return chart

    def html(self) -> str:
        places = (100 * float(self._x.share(value)) for value, _ in self._x.ticks)
        grid = "".join(f'<line x1="{at:.1f}%" x2="{at:.1f}%" y2="100%"/>' for at in places)
        margin = max(overhang(self._x, 0), overhang(self._x, -1))
        rows = [
            f'<div class="row{" marked" if is_marked else ""}"><span>{escape(name)}</span>'
            f'<div>{chart.plot(grid)}</div><span class="value">{escape(figures)}</span></div>'
            for name, chart, figures, is_marked in self._rows
        ]
        labels = "".join(tick_labels(self._x, 2 * margin, wide=NARROW))
        ruler = f'<svg class="chart ruler" height="1">{labels}</svg>{title_of(self._x, "across")}'
        rows.append(f'<div class="row"><span></span><div>{ruler}</div></div>')
        return f'<div class="rows" style="--margin:{margin:.0f}px">{"".join(rows)}</div>'
