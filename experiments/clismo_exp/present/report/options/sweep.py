"""A sweep as curves and heat maps; scenarios as bars."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.causes import is_run_failure
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.report.axes import Axis, categories, finite, numeric
from clismo_exp.present.report.chart import COLOURS, LETTER, MAIN, TARGET, Chart
from clismo_exp.present.report.options.levels import Levels, thinned
from clismo_exp.present.report.parts import MISSED, Figure, Part, left_out
from clismo_exp.present.report.rows import Rows
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.words import Format
from clismo_exp.stats.moments import Estimate

_MOST_MEASURES = 4
_MOST_ATTRIBUTES = 6
_MOST_CURVES = 4
_MOST_POINTS = 300
_MOST_DOTS = 40
_MOST_CELLS_ACROSS = 36
_MOST_ROWS = 30
_LEAST_WIDTH = 200  # pixels, of a heat map on a phone
_FAILS = "misses a target"


class Series(NamedTuple):
    """`figures` is an array [(mean, low, high), design]. `target` is its limit, if it has one."""

    title: str
    format: Format
    figures: Floats
    target: float = np.nan

    def text(self, design: int) -> str:
        mean, low, high = self.figures[:, design]
        return f"design {design}: {self.format.interval(Estimate(0, mean, 0, low, high))}"

    @property
    def legend(self) -> list[tuple[str, str]]:
        if np.isnan(self.target):
            return []
        return [(TARGET, f"target: {self.format.figure(self.target)}")]


def sweep(subject: Subject) -> Iterator[Part]:
    if _can_be_drawn(subject):
        yield from _charts(subject, _series(subject))
        others = subject.main_measures[_MOST_MEASURES:]
        yield from left_out(list(map(subject.words.measure, others)))


def differences(subject: Subject) -> Iterator[Part]:
    """Of the first main measure that has any noise to pair away."""
    if not _can_be_drawn(subject) or is_run_failure(subject.rows.get(0, {}).get("cause")):
        return
    if name := next((m for m in subject.main_measures if subject.estimates[m].sd > 0), None):
        [figures] = subject.without_failures(subject.intervals("comparisons", [name]))
        if not np.isnan(figures).all():
            figures[:, 0] = 0
            yield Line(
                "A paired difference compares two designs on the same random numbers, so it is "
                "usually sharper than their own intervals suggest."
            )
            title = f"{subject.words.measure(name)}: the difference from {subject.baseline_name}"
            format = subject.words.format(name).of_changes
            yield from _charts(subject, [Series(title, format, figures)])


def _can_be_drawn(subject: Subject) -> bool:
    is_listed = subject.design < subject.results.count_designs()
    return subject.compares_options and bool(subject.estimates) and is_listed


def _charts(subject: Subject, series: Sequence[Series]) -> Iterator[Part]:
    designs, words = subject.results.designs[: series[0].figures.shape[1]], subject.words
    fails = list(map(bool, designs["cause"].to_pylist()))
    grid = [
        Levels.of(words.attribute(key), words.attribute_format(key), designs[key].to_pylist())
        for key in subject.manifest.varied
    ]
    grid = sorted((each for each in grid if len(each.values) > 1), key=lambda a: -len(a.values))
    has_no_order = len(grid) < 2 and not any(each.is_numeric for each in grid)
    if subject.manifest.options.scenarios or has_no_order:
        yield from (_rows(subject, each, fails) for each in series)
    elif len(grid) == 2 and len(grid[1].values) <= _MOST_CURVES:
        yield from (_curves(subject, each, fails, grid, *grid) for each in series)
    else:
        if len(grid) > 1:
            yield Line(f"What a chart does not vary is as in {subject.name}.", "aside")
            yield from (_heat_map(subject, each, fails, grid) for each in series)
        for each in series:
            yield from (_curves(subject, each, fails, grid, x) for x in grid[:_MOST_ATTRIBUTES])
        yield from left_out([each.name for each in grid[_MOST_ATTRIBUTES:]])


def _series(subject: Subject) -> list[Series]:
    names, words = subject.main_measures[:_MOST_MEASURES], subject.words
    sides = {each["left"]: each["right"] for each in subject.requirements if each["left"] in names}
    figures = subject.without_failures(subject.intervals("summary", [*names, *sides.values()]))
    limits = (np.unique(finite(each[0])) for each in figures[len(names) :])
    targets = {name: found[0] for name, found in zip(sides, limits, strict=True) if len(found) == 1}
    return [
        Series(words.measure(name), words.format(name), own, targets.get(name, np.nan))
        for name, own in zip(names, figures, strict=False)
    ]


def _slice(subject: Subject, grid: Sequence[Levels], *free: Levels | None) -> Ints:
    """The designs that differ from the subject's only in some attributes."""
    same = np.ones(len(grid[0].codes), bool)
    for levels in grid:
        if not any(levels is each for each in free):
            same &= levels.codes == levels.codes[subject.design]
    return np.flatnonzero(same)


def _curves(
    subject: Subject,
    series: Series,
    fails: Sequence[bool],
    grid: Sequence[Levels],
    along: Levels,
    family: Levels | None = None,
) -> Figure:
    designs, places = _slice(subject, grid, along, family), along.places
    designs = designs[np.argsort(places[designs], kind="stable")]
    y = numeric(series.figures[:, designs], series.target, margin=0.06, format=series.format)
    chart, legend = Chart(along.axis(), y), []
    chart.level(series.target, TARGET)
    for code, colour in enumerate(COLOURS[: len(family.values) if family else 1]):
        members = designs[family.codes[designs] == code] if family else designs
        members = thinned(members, _MOST_POINTS, subject.design)
        xs, (means, lows, highs) = places[members], series.figures[:, members]
        if along.is_numeric:
            chart.band(xs, lows, highs, colour)
        if along.is_numeric or family or len(members) > _MOST_DOTS:
            chart.line(xs, means, colour)
        for at, design in enumerate(members if len(members) <= _MOST_DOTS else ()):
            chart.whisker([xs[at]] * 2, [lows[at], highs[at]])
            style = f"{colour} hollow" if fails[design] else colour
            chart.dot(xs[at], means[at], style, series.text(design))
        if family:
            legend.append((colour, f"{family.name} = {family.format.exact(family.values[code])}"))
    if len(along.values) <= _MOST_DOTS and any(fails[design] for design in designs):
        legend.append((f"dot hollow {MAIN}", _FAILS))
    if marked := sorted(set(subject.manifest.chosen).intersection(designs.tolist())):
        for best in thinned(np.array(marked), _MOST_DOTS).tolist():
            chart.dot(places[best], series.figures[0, best], "ring", series.text(best))
        legend.append(("dot ring", _chosen(subject)))
    legend += [*series.legend, ("whisker", "95% interval")]
    return Figure(series.title, chart.svg(), legend=legend)


def _chosen(subject: Subject) -> str:
    return "worth considering" if subject.manifest.best is None else "recommended"


def _heat_map(
    subject: Subject, series: Series, fails: Sequence[bool], grid: Sequence[Levels]
) -> Figure:
    across, up = grid[:2]
    (columns, x), (rows, y) = _cells(subject, across), _cells(subject, up)
    designs = _slice(subject, grid, across, up)
    designs = designs[np.isin(across.codes[designs], columns) & np.isin(up.codes[designs], rows)]
    means = {d: mean for d in designs.tolist() if not np.isnan(mean := series.figures[0, d])}
    # Shading by rank keeps a few overloaded designs from washing out the rest.
    ranks = np.unique(finite(list(means.values())))
    height = min(max(34 * len(rows), 150), 280)
    chart, bare = Chart(x, y, height), series.format._replace(prefix="", suffix="")
    letters = max((len(bare.figure(mean)) for mean in means.values()), default=0)
    has_numbers = len(columns) * letters * LETTER <= _LEAST_WIDTH and len(rows) * 18 <= height
    for design, mean in means.items():
        column = int(np.searchsorted(columns, across.codes[design]))
        row = int(np.searchsorted(rows, up.codes[design]))
        shade = 0.1 + 0.55 * int(np.searchsorted(ranks, mean)) / max(len(ranks), 1)
        style = "cell hatched" if fails[design] else f"cell {MAIN}"
        if design in subject.manifest.chosen:
            style += " chosen"
        sides = (column - 0.49, column + 0.49), (row - 0.48, row + 0.48)
        chart.box(*sides, style, 0.45 if fails[design] else shade, series.text(design))
        if has_numbers:
            chart.text(column, row, bare.figure(mean), "ink")
    legend = [("bar hatched", _FAILS)] if any(fails[design] for design in means) else []
    if not means.keys().isdisjoint(subject.manifest.chosen):
        legend.append(("bar empty chosen", _chosen(subject)))
    ends = list(map(series.format.figure, ranks[[0, -1]])) if len(ranks) else []
    note = f"From {ends[0]} (pale) to {ends[1]} (dark)." if ends else ""
    for levels, codes in (across, columns), (up, rows):
        if len(codes) < len(levels.values):
            note += f" {len(codes)} of the {len(levels.values):,} values of {levels.name}."
    return Figure(series.title, chart.svg(), note, legend)


def _cells(subject: Subject, levels: Levels) -> tuple[Ints, Axis]:
    every = np.arange(len(levels.values))
    codes = thinned(every, _MOST_CELLS_ACROSS, levels.codes[subject.design])
    return codes, categories([levels.format.exact(levels.values[c]) for c in codes], levels.name)


def _rows(subject: Subject, series: Series, fails: Sequence[bool]) -> Figure:
    """Scenarios have no order to draw a curve in, so each gets a bar."""
    designs = thinned(np.arange(len(fails)), _MOST_ROWS, subject.design).tolist()
    x = numeric(0, series.figures[:, designs], series.target, format=series.format)
    rows = Rows(x)
    for design, name in subject.option_names(designs).items():
        mean, *ends = series.figures[:, design]
        figure = series.format.figure(mean)
        told = f"{MISSED} {figure}" if fails[design] else figure
        chart = rows.add(name, told, is_marked=design in subject.manifest.chosen)
        style = "bar hatched" if fails[design] else "bar pale"
        chart.box((0, mean), (0.18, 0.82), style, tip=series.text(design))
        chart.whisker(ends, [0.5, 0.5])
        chart.rule(series.target, colour=TARGET)
    note = f"{len(designs)} of {len(fails):,} designs." if len(designs) < len(fails) else ""
    legend = [("bar hatched", _FAILS)] if any(fails[design] for design in designs) else []
    legend += [*series.legend, ("whisker", "95% interval")]
    return Figure(series.title, rows.html(), note, legend, wide=True)
