"""How long single clients wait and stay, as shares of all the clients of all replications."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.report.axes import Axis, numeric
from clismo_exp.present.report.chart import OTHER, TARGET, Chart
from clismo_exp.present.report.parts import Figure, Part
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.system.replay import Replay
from clismo_exp.present.words import PERCENT, Format
from clismo_exp.wording import listed, round_step

_MOST_STEPS, _MOST_TYPES, _MOST_OBSERVED = 6, 4, 2
_MOST_BARS = 12
_COVERED = 0.95  # of the clients; the others share the last bar


class _Quantity(NamedTuple):
    title: str
    structure: str
    name: str  # as in "wait"
    target: float = 0


def waits(subject: Subject, replay: Replay | None) -> Iterator[Part]:
    manifest, words = subject.manifest, subject.words
    targets = {n: step.wait_target for n, step in replay.wiring.steps.items()} if replay else {}
    longest, others = subject.steps_by_waiting[:_MOST_STEPS], subject.steps_by_waiting[_MOST_STEPS:]
    steps = [
        _Quantity(f"Wait at {words.structure(step)}", step, "wait", targets.get(step, 0))
        for step in (*sorted(longest, key=subject.steps.index), *others)
    ]
    types = [n for n in manifest.client_types if subject.statistic(n, "completed") > 0]
    totals = [_Quantity(f"Total time of {words.structure(n)}", n, "time") for n in types]
    if len(types) == 1 or len(types) > _MOST_TYPES:
        totals = [_Quantity("Total time, from arrival to the end", manifest.simulation, "time")]
    observed = [
        _Quantity(words.attribute(f"{manifest.simulation}.{name}"), manifest.simulation, name)
        for name in manifest.observed
        if words.attribute_format(f"{manifest.simulation}.{name}").kind == "duration"
    ]
    shown = [*steps[:_MOST_STEPS], *totals, *(observed if len(observed) <= _MOST_OBSERVED else ())]
    if figures := [figure for each in shown for figure in _figure(subject, each)]:
        yield from figures
        if others:
            yield Line(f"These are the longest of {len(steps):,} queues.", "aside")
        prompt = [s for s in subject.steps if subject.statistic(s, "max_wait") == 0]
        if prompt:
            yield Line(f"Nobody waits at {listed(list(map(words.structure, prompt)))}.", "aside")


def share_within(bins: Floats, limits: Floats) -> Floats:
    """The share of the values that are at most each limit, from [(lowest, highest, share), bin].

    Inside a bin it is a monotone cubic, whose slope at each end lies between the density of that
    bin and of its neighbour (Fritsch and Butland, 1984). So a flat or a falling density stays so.
    """
    lowest, highest, shares = bins
    widths = highest - lowest
    density = shares / np.where(widths > 0, widths, np.nan)
    earlier, later = np.append(np.nan, density[:-1]), np.append(density[1:], np.nan)
    starts, ends = (np.nan_to_num(2 * each / (each + density), nan=1) for each in (earlier, later))
    at = np.maximum(np.searchsorted(lowest, limits, side="right") - 1, 0)
    t = np.where(widths[at] > 0, (limits - lowest[at]) / np.maximum(widths[at], 1e-300), 1)
    t = t.clip(0, 1)
    part = t * t * (3 - 2 * t) + t * (1 - t) * (starts[at] * (1 - t) - ends[at] * t)
    return np.where(limits < lowest[0], 0, np.cumsum(shares)[at] - shares[at] * (1 - part))


def _figure(subject: Subject, quantity: _Quantity) -> Iterator[Figure]:
    name = f"{quantity.structure}.{quantity.name}"
    own = subject.histograms.get((subject.design, name))
    if own is None or not 0 <= own[0, 0] < own[1, -1] < math.inf:
        return
    before = subject.histograms.get((0, name)) if subject.baseline else None
    format = subject.words.format(f"{quantity.structure}.mean_{quantity.name}")
    edges = _edges(own, quantity.target, format.scale)
    width, has_none = edges[1], any(b[1, 0] == 0 for b in (own, before) if b is not None)
    sides = np.concatenate([[-width], edges, [edges[-1] + width]])
    heights = _heights(own, edges)
    earlier = _heights(before, edges) if before is not None else 0 * heights
    x = _axis(edges, has_none, heights[-1] + earlier[-1] > 1e-9, format)
    chart = Chart(x, numeric(0, heights, earlier, format=PERCENT), height=130)
    bands = ["none", *(f"up to {format.figure(edge)}" for edge in edges[1:]), "longer"]
    for at in np.flatnonzero(heights > 1e-9).tolist():
        style = "bar pale" if at else "bar c0"
        ends = sides[at] + 0.04 * width, sides[at + 1] - 0.04 * width
        chart.box(ends, (0, heights[at]), style, tip=f"{bands[at]}: {PERCENT.figure(heights[at])}")
    legend = []
    if before is not None:
        first = 0 if has_none else 1
        chart.steps(sides[first:], earlier[first:], OTHER)
        legend = [("bar pale", subject.name), (OTHER, subject.baseline_name)]
    if 0 < quantity.target <= edges[-1]:
        chart.rule(quantity.target, "target", TARGET)
    yield Figure(quantity.title, chart.svg(), _note(subject, quantity, heights[0]), legend)


def _edges(bins: Floats, target: float, scale: int) -> Floats:
    """From 0, by a round width. A target is an edge, if some such width is near."""
    positive = bins[:, bins[1] > 0]
    covered = np.cumsum(bins[2])[bins[1] > 0] >= max(_COVERED, 1 - positive[2].sum() / 10)
    reach = float(positive[1, min(int(np.count_nonzero(~covered)), len(covered) - 1)])
    width = round_step(max(scale * reach / _MOST_BARS, 1e-300)) / scale
    if reach / (2 * _MOST_BARS) <= target <= reach:
        width = target / max(math.floor(target / width), 1)
    return np.asarray(width * np.arange(min(math.ceil(reach / width), _MOST_BARS) + 1))


def _heights(bins: Floats, edges: Floats) -> Floats:
    """The shares of none at all, of each band, and of all that is longer."""
    return np.diff(share_within(bins, edges), prepend=0, append=1).clip(0)


def _axis(edges: Floats, has_none: bool, has_more: bool, format: Format) -> Axis:
    width, stride, figure = edges[1], 2 if len(edges) > 7 else 1, format.short.figure
    ticks = [(edge, figure(edge)) for edge in edges[::stride].tolist()]
    unit = f"{format.time_unit}s" if format.time_unit else format.unit or "time"
    title = f"{unit}; the last bar is all beyond {figure(edges[-1])}" if has_more else unit
    return Axis(-width if has_none else 0, edges[-1] + (width if has_more else 0), ticks, title)


def _note(subject: Subject, quantity: _Quantity, none: float) -> str:
    _, structure, name, target = quantity
    figure = subject.words.format(f"{structure}.mean_{name}").figure
    mean, high = (figure(subject.statistic(structure, f"{w}_{name}")) for w in ("mean", "p95"))
    text = f"The mean is {mean}, and 1 in 20 is over {high}."
    if none >= 0.005:
        share = f"{none:.0%}" if none < 0.99 else PERCENT.figure(none)
        text += f" {share} {'do not wait' if name == 'wait' else 'are at 0'} (the dark bar)."
    if target:
        level, limit = subject.figure(structure, "service_level"), subject.words.duration
        text += f" {level} start within the target of {limit.suiting(target).figure(target)}."
    return text
