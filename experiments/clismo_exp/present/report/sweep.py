"""A sweep as curves and heat maps, and its paired differences."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.report.axes import Axis, categories, finite, numeric, shortened
from clismo_exp.present.report.chart import COLOURS, FAINT, MAIN, OTHER, Chart
from clismo_exp.present.report.levels import Levels, thinned
from clismo_exp.present.report.parts import Figure, Part, left_out
from clismo_exp.present.report.subject import Subject
from clismo_exp.stats.moments import Estimate
from clismo_exp.wording import interval, number, value_text

_MOST_MEASURES = 4
_MOST_ATTRIBUTES = 6
_MOST_POINTS = 300
_MOST_DOTS = 40
_MOST_CELLS_ACROSS = 36
_MOST_NUMBERS_ACROSS = 8
_MOST_ROWS = 30


class Series(NamedTuple):
    """`figures` is an array [(mean, low, high), design]. `level` is a value to compare with."""

    title: str
    figures: Floats
    level: float = np.nan

    def text(self, design: int) -> str:
        mean, low, high = self.figures[:, design]
        return f"design {design}: {interval(Estimate(0, mean, 0, low, high))}"


def sweep(subject: Subject) -> Iterator[Part]:
    manifest = subject.manifest
    if manifest.kind != "sweep" or manifest.options.sensitivity or not subject.estimates:
        return
    designs = subject.results.designs
    if subject.design >= designs.num_rows:
        return
    series, differences = _series(subject)
    grid = [Levels.of(key, designs[key].to_pylist()) for key in subject.manifest.varied]
    grid = sorted((each for each in grid if len(each.values) > 1), key=lambda a: -len(a.values))
    yield Line(
        "Bands and bars are 95% intervals. A paired difference compares two designs on the same "
        "random numbers, so it is usually sharper than their own intervals suggest."
    )
    yield from left_out(list(subject.main_measures.values())[_MOST_MEASURES:])
    if subject.manifest.options.scenarios or not grid:
        for each in series + differences:
            yield _rows(subject, each, designs["name"].to_pylist())
        return
    yield from left_out([each.key for each in grid[_MOST_ATTRIBUTES:]])
    has_family = len(grid) == 2 and len(grid[1].values) <= len(COLOURS)
    if len(grid) > 1 and not has_family:
        yield Line(f"Attributes that a chart does not show are as in {subject.name}.", "aside")
    feasible = designs["feasible"].to_pylist()
    if len(grid) > 1:
        yield from (_heat_map(subject, each, grid, feasible) for each in series)
    for each in series + differences:
        if has_family:
            yield _curves(subject, each, grid, grid[0], grid[1])
        else:
            yield from (_curves(subject, each, grid, along) for along in grid[:_MOST_ATTRIBUTES])


def _series(subject: Subject) -> tuple[list[Series], list[Series]]:
    names = list(subject.main_measures)[:_MOST_MEASURES]
    limits = {
        each["left"]: subject.estimates[each["right"]].mean
        for each in subject.manifest.requirements
    }
    series = [
        Series(subject.main_measures[name], figures, limits.get(name, np.nan))
        for name, figures in zip(names, subject.intervals("summary", names), strict=True)
    ]
    # An objective such as a head count has no noise to pair away.
    paired = next((name for name in names if subject.estimates[name].sd > 0), names[0])
    differences = subject.intervals("comparisons", [paired])[0]
    if np.isnan(differences).all():
        return series, []
    differences[:, 0] = 0
    title = f"{subject.main_measures[paired]}, paired difference from design 0"
    return series, [Series(title, differences, 0.0)]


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
    grid: Sequence[Levels],
    along: Levels,
    family: Levels | None = None,
) -> Figure:
    designs, places = _slice(subject, grid, along, family), along.places
    designs = designs[np.argsort(places[designs], kind="stable")]
    chart = Chart(along.axis(), numeric(series.figures[:, designs], series.level))
    chart.level(series.level)
    legend = []
    for code, colour in enumerate(COLOURS[: len(family.values) if family else 1]):
        members = designs[family.codes[designs] == code] if family else designs
        members = thinned(members, _MOST_POINTS, subject.design)
        xs, (means, lows, highs) = places[members], series.figures[:, members]
        if along.is_numeric:
            chart.band(xs, lows, highs, colour)
            chart.line(xs, means, colour)
        elif len(members) > _MOST_DOTS:
            chart.cloud(xs, means, colour)
        if len(members) <= _MOST_DOTS:
            for at, design in enumerate(members):
                chart.line([xs[at]] * 2, [lows[at], highs[at]], f"thin {colour}")
                chart.dot(xs[at], means[at], colour, series.text(design))
        if family:
            legend.append((colour, f"{family.key} = {value_text(family.values[code])}"))
    if len(marked := np.intersect1d(designs, subject.manifest.chosen).astype(int)):
        for best in thinned(marked, _MOST_DOTS).tolist():
            chart.dot(places[best], series.figures[0, best], "ring", series.text(best))
        legend.append(("ring", "best"))
    return Figure(series.title, chart.svg(), legend=legend)


def _heat_map(
    subject: Subject, series: Series, grid: Sequence[Levels], feasible: Sequence[bool | None]
) -> Figure:
    across, up = grid[:2]
    (columns, x), (rows, y) = _cells(subject, across), _cells(subject, up, most_names=12)
    designs = _slice(subject, grid, across, up)
    designs = designs[np.isin(across.codes[designs], columns) & np.isin(up.codes[designs], rows)]
    means = finite(series.figures[0, designs])
    # Shading by rank keeps a few overloaded designs from washing out the rest.
    ranks = np.unique(means)
    chart = Chart(x, y, height=min(max(34 * len(rows), 150), 280))
    for design in designs.tolist():
        mean = series.figures[0, design]
        if np.isnan(mean):
            continue
        column = int(np.searchsorted(columns, across.codes[design]))
        row = int(np.searchsorted(rows, up.codes[design]))
        shade = 0.14 + 0.56 * int(np.searchsorted(ranks, mean)) / max(len(ranks), 1)
        style = "cell " + (FAINT if feasible[design] is False else MAIN)
        if design in subject.manifest.chosen:
            style += " chosen"
        sides = (column - 0.49, column + 0.49), (row - 0.48, row + 0.48)
        chart.box(*sides, style, shade, series.text(design))
        if len(columns) <= _MOST_NUMBERS_ACROSS:
            chart.text(column, row, f"{mean:.3g}" if abs(mean) < 100 else number(mean), "ink")
    legend = [(MAIN, f"{number(ranks[0])} (pale) to {number(ranks[-1])}")] if len(ranks) else []
    if any(feasible[design] is False for design in designs):
        legend.append((FAINT, "infeasible"))
    if subject.manifest.chosen:
        legend.append(("ring", "best"))
    note = f"a row for each {up.key}"
    for levels, codes in (across, columns), (up, rows):
        if len(codes) < len(levels.values):
            note += f"; {len(codes)} of the {len(levels.values):,} values of {levels.key}"
    return Figure(series.title, chart.svg(), note, legend)


def _cells(subject: Subject, levels: Levels, most_names: int | None = None) -> tuple[Ints, Axis]:
    every = np.arange(len(levels.values))
    codes = thinned(every, _MOST_CELLS_ACROSS, levels.codes[subject.design])
    names = [value_text(levels.values[code]) for code in codes]
    return codes, categories(names, levels.key, most=most_names)


def _rows(subject: Subject, series: Series, names: Sequence[str | None]) -> Figure:
    """Scenarios have no order to draw a curve in, so each gets a row."""
    designs = thinned(np.arange(len(names)), _MOST_ROWS, subject.design)[::-1]
    labels = [shortened(names[design] or f"design {design}", 20) for design in designs]
    y = Axis(-0.5, len(labels) - 0.5, list(enumerate(labels)))
    chart = Chart(numeric(series.figures[:, designs], series.level), y, 24 * len(labels))
    chart.rule(series.level)
    for row, design in enumerate(designs):
        mean, low, high = series.figures[:, design]
        colour = OTHER if design in subject.manifest.chosen else MAIN
        chart.line([low, high], [row, row], colour)
        chart.dot(mean, row, colour, series.text(design))
    note = f"{len(designs)} of {len(names):,} designs" if len(designs) < len(names) else ""
    legend = [(OTHER, "best")] if subject.manifest.chosen else []
    return Figure(series.title, chart.svg(), note, legend)
