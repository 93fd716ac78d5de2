"""Performance period by period against its target, and other measures that are lists."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.present.answer.lists import Item, requirement_groups
from clismo_exp.present.report.axes import categories, numeric
from clismo_exp.present.report.chart import OTHER, TARGET, Chart
from clismo_exp.present.report.parts import Figure, Part, left_out
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.system.period_table import PeriodTable
from clismo_exp.present.report.system.replay import Replay
from clismo_exp.present.report.timeline import MOST_BARS, shown_periods, time_axis
from clismo_exp.present.words import Format
from clismo_exp.stats.moments import Estimates

_MOST_CHARTS = 8
_USUAL_CHARTS = 3
_MOST_WHISKERS = 60


class _Series(NamedTuple):
    """`figures` is an array [(mean, low, high), item]. `edges` is None for a list of no periods."""

    title: str
    format: Format
    edges: Floats | None
    figures: Floats
    before: Floats | None = None
    limits: Floats | None = None
    relation: str = ""
    is_overall: bool = False  # whether the target is for the whole run, and not for each item


def by_period(subject: Subject, replay: Replay | None, table: PeriodTable) -> Iterator[Part]:
    manifest = subject.manifest
    if not (manifest.lists or manifest.periods) or not subject.estimates:
        return
    earlier = PeriodTable(subject, 0, table.edges[-1]) if subject.baseline else None
    series = list(_lists(subject, table))
    drawn = {each["measure"] for each in manifest.lists.values() if each["by_period"]}
    for requirement in manifest.single_requirements:
        if (measure := manifest.same_as.get(requirement["left"], "")) in table:
            limits = np.full(len(table.edges) - 1, subject.estimates[requirement["right"]].mean)
            title = subject.words.requirement(requirement["name"])
            found = _statistic(subject, measure, table, earlier)._replace(title=title)
            series.append(
                found._replace(limits=limits, relation=requirement["relation"], is_overall=True)
            )
            drawn.add(measure)
    usual = (each for each in _usual(subject, replay) if each in table and each not in drawn)
    for measure in islice(usual, max(_USUAL_CHARTS - len(series), 0)):
        series.append(_statistic(subject, measure, table, earlier))
    series = [each for each in series if np.isfinite(each.figures[0]).any()]
    yield from (_figure(subject, each) for each in series[:_MOST_CHARTS])
    yield from left_out([each.title for each in series[_MOST_CHARTS:]])


def _usual(subject: Subject, replay: Replay | None) -> Iterator[str]:
    simulation = subject.manifest.simulation
    yield f"{simulation}.on_time"
    for step in subject.steps_by_waiting[:2]:
        if replay and replay.wiring.steps[step].wait_target:
            yield f"{step}.service_level"
        yield f"{step}.mean_wait"
    yield f"{simulation}.arrived"


def _statistic(
    subject: Subject, measure: str, table: PeriodTable, earlier: PeriodTable | None
) -> _Series:
    is_alike = earlier and measure in earlier and np.array_equal(earlier.edges, table.edges)
    before = earlier.figures(measure)[0] if earlier and is_alike else None
    title, format = subject.words.measure(measure), subject.words.format(measure)
    return _Series(title, format, table.edges, table.figures(measure), before)


def _lists(subject: Subject, table: PeriodTable) -> Iterator[_Series]:
    """The requirements first. Their figures are those that were judged."""
    manifest, groups = subject.manifest, requirement_groups(subject.manifest)
    for described in sorted(manifest.lists.values(), key=lambda each: each["role"] != "require"):
        name, count = described["name"], described["count"]
        items: Sequence[Item] = groups[name] if described["role"] == "require" else ()
        columns = [each["left"] for each in items] or [f"{name}[{at}]" for at in range(count)]
        if not columns:
            continue
        has_times = described["by_period"] and len(table.edges) > 1
        if has_times:
            columns, items = columns[: len(table.edges) - 1], items[: len(table.edges) - 1]
        is_alike = subject.baseline and not (has_times and (manifest.periods or {})["varies"])
        yield _Series(
            subject.words.requirement(name),
            subject.words.format(
                max(columns, key=lambda c: np.nan_to_num(subject.estimates[c].mean))
            ),
            table.edges[: len(columns) + 1] if has_times else None,
            _figures(subject.estimates, columns),
            _figures(subject.baseline, columns)[0] if is_alike else None,
            _figures(subject.estimates, [each["right"] for each in items])[0] if items else None,
            items[0]["relation"] if items else "",
        )


def _figures(estimates: Estimates, columns: Sequence[str]) -> Floats:
    return np.array([(e.mean, e.low, e.high) for e in map(estimates.__getitem__, columns)]).T


def _figure(subject: Subject, series: _Series) -> Figure:
    shown = shown_periods(series.figures[0])
    means, lows, highs = series.figures[:, shown]
    if series.edges is None:
        names = [str(at + 1) for at in range(shown.start, shown.stop)]
        x, edges = categories(names, "item"), np.arange(len(names) + 1) - 0.5
    else:
        edges = series.edges[shown.start : shown.stop + 1]
        x = time_axis(subject.words, edges[0], edges[-1])
        names = list(map(subject.words.clock(edges[-1]).figure, edges[:-1]))
    blank = np.full(len(means), np.nan)
    before, limits = (
        blank if each is None else each[shown] for each in (series.before, series.limits)
    )
    misses = {"<=": means > limits, ">=": means < limits}.get(
        series.relation, abs(means - limits) > 0
    )
    has_whiskers = len(means) <= _MOST_WHISKERS
    y = numeric(0, means, before, limits, highs if has_whiskers else 0, format=series.format)
    chart = Chart(x, y, height=160)
    for at in np.flatnonzero(np.isfinite(means)).tolist():
        gap = 0.05 * (edges[at + 1] - edges[at])
        style = "bar hatched" if misses[at] else "bar pale"
        tip = f"{names[at]}: {series.format.figure(means[at])}"
        chart.box((edges[at] + gap, edges[at + 1] - gap), (0, means[at]), style, tip=tip)
        if has_whiskers:
            chart.whisker([(edges[at] + edges[at + 1]) / 2] * 2, [lows[at], highs[at]])
    legend = []
    if series.before is not None:
        chart.steps(edges, before, OTHER)
        legend += [("bar pale", subject.name), (OTHER, subject.baseline_name)]
    if series.limits is not None:
        chart.steps(edges, limits, TARGET)
        legend.append((TARGET, _target(series, limits)))
    if misses.any():
        legend.append(("bar hatched", "short of it" if series.is_overall else "missed"))
    if has_whiskers and (highs > lows).any():
        legend.append(("whisker", "95% interval"))
    is_cut = np.isfinite(series.figures[0, shown.stop :]).any()
    note = f"The first {MOST_BARS} of {series.figures.shape[1]:,}." if is_cut else ""
    return Figure(series.title, chart.svg(), note, legend, wide=True)


def _target(series: _Series, limits: Floats) -> str:
    words = "target for the whole run" if series.is_overall else "target"
    known = np.unique(limits[np.isfinite(limits)])
    return f"{words}: {series.format.figure(known[0])}" if len(known) == 1 else words
