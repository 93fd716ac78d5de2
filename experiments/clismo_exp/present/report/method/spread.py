"""Each measure's interval, and its spread over replications."""

from collections.abc import Iterator, Sequence

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.answer.measures import adjustment_note
from clismo_exp.present.report.axes import finite, numeric
from clismo_exp.present.report.chart import MAIN, OTHER, Chart
from clismo_exp.present.report.parts import Figure, Part, left_out
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.words import PERCENT
from clismo_exp.store.arrays import to_numpy
from clismo_exp.wording import counted

_MOST_CHARTS = 12
_FEWEST_REPLICATIONS = 8
_MOST_REPLICATIONS = 200_000


def spread(subject: Subject) -> Iterator[Part]:
    if max((each.n for each in subject.estimates.values()), default=0) < _FEWEST_REPLICATIONS:
        return
    manifest = subject.manifest
    usual = [manifest.column(manifest.simulation, "mean_time")]
    usual += [manifest.column(manifest.simulation, f"mean_{name}") for name in manifest.observed]
    places = [key.rpartition(".") for key in manifest.tracked]
    usual += [manifest.column(owner, f"mean_{name}") for owner, _, name in places]
    usual += [manifest.column(step, "mean_wait") for step in subject.steps_by_waiting[:4]]
    every = dict.fromkeys([*subject.main_measures, *usual])
    varying = [name for name in every if subject.estimates[name].sd > 0]
    if names := varying[:_MOST_CHARTS]:
        own = _sample(subject, subject.design, names)
        baseline = _sample(subject, 0, names) if subject.baseline else own[:, :0]
        is_pooled = not manifest.percentiles.keys().isdisjoint(names)
        centre = "mean, or the percentile of all clients," if is_pooled else "mean"
        yield Line(
            f"Each of {counted(own.shape[1], 'replication')} of {subject.name} gives one figure. "
            f"These are their shares, and above them the {centre} with its 95% interval."
        )
        yield from adjustment_note(manifest, f"“Every measure of design {subject.design}”")
        for name, *samples in zip(names, own, baseline, strict=True):
            yield _histogram(subject, name, *map(finite, samples))
        yield from left_out(list(map(subject.words.measure, varying[_MOST_CHARTS:])))


def _sample(subject: Subject, design: int, names: Sequence[str]) -> Floats:
    """The design's first replications, as an array [measure, replication]."""
    estimates = subject.estimates if design == subject.design else subject.baseline
    wanted = min(max(each.n for each in estimates.values()), _MOST_REPLICATIONS)
    pieces, found = [np.empty((len(names), 0))], 0
    for batch in subject.results.batches("replications", ["design", *names]):
        rows = np.flatnonzero(to_numpy(batch.column("design")) == design)[: wanted - found]
        pieces.append(np.array([to_numpy(batch.column(name))[rows] for name in names]))
        found += len(rows)
        if found == wanted:
            break
    return np.concatenate(pieces, axis=1)


def _histogram(subject: Subject, name: str, own: Floats, baseline: Floats) -> Figure:
    title, format = subject.words.measure(name), subject.words.format(name)
    interval = format.interval
    series = [(own, subject.estimates[name], MAIN, subject.name)]
    if baseline.size:
        series.append((baseline, subject.baseline[name], OTHER, subject.baseline_name))
    edges = _edges(finite(own, baseline))
    shares = [np.histogram(each[0], edges)[0] / max(len(each[0]), 1) for each in series]
    top = max(each.max() for each in shares)
    ends = [(estimate.low, estimate.high) for _, estimate, _, _ in series]
    chart = Chart(numeric(edges, ends, format=format), numeric(0, 1.25 * top, format=PERCENT), 130)
    for row, (heights, (_, estimate, colour, _)) in enumerate(zip(shares, series, strict=True)):
        outline = np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)
        chart.band(outline[0], np.zeros(2 * len(edges)), outline[1], colour)
        chart.line(*outline, f"thin {colour}")
        above = (1.21 - 0.11 * row) * top
        chart.line([estimate.low, estimate.high], [above, above], colour)
        chart.dot(estimate.mean, above, colour, interval(estimate))
    if len(series) == 1:
        return Figure(title, chart.svg(), interval(subject.estimates[name]))
    legend = [(colour, f"{who}: {interval(estimate)}") for _, estimate, colour, who in series]
    return Figure(title, chart.svg(), legend=legend)


def _edges(values: Floats) -> Floats:
    """Whole values get bins of a whole width, or some bins would hold more values than others."""
    span = numeric(values, margin=0)
    count = int(np.clip(1.5 * np.sqrt(len(values)), 6, 48))
    if (values == values.round()).all() and max(-span.low, span.high) < 2**50:
        width = np.ceil((span.high - span.low + 1) / count)
        return np.arange(span.low - 0.5, span.high + width, width)
    return np.linspace(span.low, span.high, count + 1)
