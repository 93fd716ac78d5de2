"""Charts of a front: each objective against each other."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from clismo_exp.array_types import Bools, Floats, Ints
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.answer.several import MOST_SHOWN, evenly, scenarios_of
from clismo_exp.present.report.axes import numeric
from clismo_exp.present.report.chart import COLOURS, FAINT, LETTER, Chart
from clismo_exp.present.report.options.levels import thinned
from clismo_exp.present.report.options.search import search_means
from clismo_exp.present.report.parts import Figure, Part, left_out
from clismo_exp.present.report.subject import STARTING_DESIGN, Subject
from clismo_exp.results.reader import stored_values
from clismo_exp.wording import shortened

_MOST_PAIRS = 6
_MOST_DOTS = 300
_MOST_OTHERS = 2000
_LONGEST_TIP = 200
_HEIGHT = 260
_BETTER = {"minimize": "lower is better", "maximize": "higher is better"}


def front(subject: Subject) -> Iterator[Part]:
    manifest = subject.manifest
    if len(manifest.objectives) < 2 or not manifest.best_designs:
        return
    names = list(manifest.objectives)
    figures = subject.intervals("summary", names)
    others = figures[:, 0]
    if manifest.kind == "search":
        others = np.array([search_means(subject, name)[1] for name in names])
    is_other = np.array(subject.results.designs["feasible"].to_pylist(), bool)
    is_other[manifest.best_designs] = False
    others = others[:, is_other]
    others = others[:, thinned(np.arange(others.shape[1]), _MOST_OTHERS)]
    yield Line("Along the line, one aim gets better only if another gets worse.")
    pairs = list(combinations(range(len(names)), 2))
    for pair in pairs[:_MOST_PAIRS]:
        yield _chart(subject, [names[at] for at in pair], figures[list(pair)], others[list(pair)])
    titles = list(map(subject.words.measure, names))
    yield from left_out([f"{titles[y]} against {titles[x]}" for x, y in pairs[_MOST_PAIRS:]])


def _chart(subject: Subject, names: list[str], figures: Floats, others: Floats) -> Figure:
    """`figures` is an array [(x, y), (mean, low, high), design]."""
    manifest, (xs, ys) = subject.manifest, figures
    shown = evenly(manifest.best_designs, _MOST_DOTS)
    words = subject.words
    across, up = (f"{words.measure(name)}: {_BETTER[manifest.objectives[name]]}" for name in names)
    x = numeric(xs[:, shown], title=across, margin=0.1, format=words.format(names[0]))
    chart = Chart(x, numeric(ys[:, shown], margin=0.1, format=words.format(names[1])), _HEIGHT)
    chart.cloud(others[0], others[1], FAINT)
    rows = subject.rows_of(shown)
    tips = {d: words.assignments(stored_values(row, manifest.varied)) for d, row in rows.items()}
    groups, legend = _groups(subject, shown), []
    for colour, (label, designs) in zip(COLOURS, groups.items(), strict=False):
        if len(manifest.objectives) == 2:
            chart.line(xs[0, designs], ys[0, designs], colour)
        for design in designs.tolist():
            (at, *x_ends), (y, *y_ends) = xs[:, design], ys[:, design]
            chart.whisker(x_ends, [y, y])
            chart.whisker([at, at], y_ends)
            chart.dot(at, y, colour, shortened(f"design {design}: {tips[design]}", _LONGEST_TIP))
        legend.append((colour if len(manifest.objectives) == 2 else f"dot {colour}", label))
    _number(chart, evenly(manifest.best_designs, MOST_SHOWN), xs[0], ys[0])
    legend.append(("whisker", "95% interval"))
    if _are_within(chart, *others).any():
        legend.append((f"dot {FAINT}", "other feasible designs"))
    is_one_search = manifest.kind == "search" and not manifest.options.varies
    if is_one_search and _are_within(chart, xs[0, :1], ys[0, :1]).all():
        chart.dot(xs[0, 0], ys[0, 0], "ring", STARTING_DESIGN)
        legend.append(("dot ring", STARTING_DESIGN))
    note = f"the first {len(COLOURS)} scenarios" if len(groups) > len(COLOURS) else ""
    return Figure(up, chart.svg(), note, legend, wide=len(manifest.objectives) == 2)


def _are_within(chart: Chart, xs: Floats, ys: Floats) -> Bools:
    return np.asarray((abs(chart.x.share(xs) - 0.5) <= 0.5) & (abs(chart.y.share(ys) - 0.5) <= 0.5))


def _number(chart: Chart, designs: list[int], xs: Floats, ys: Floats) -> None:
    """Each design's number in the table, where it has room."""
    placed: list[tuple[float, float]] = []
    room = 6 + LETTER * len(str(max(designs)))
    for style, width in ("", 180), ("extra", 440):  # the least pixels, on a phone and otherwise
        for design in designs:
            x, y = float(chart.x.share(xs[design])), _HEIGHT * float(chart.y.share(ys[design]))
            if all(abs(x - at) * width > room or abs(y - level) > 16 for at, level in placed):
                chart.tag(xs[design], ys[design], str(design), style)
                placed.append((x, y))


def _groups(subject: Subject, designs: list[int]) -> dict[str, Ints]:
    """The front of each scenario, by its label."""
    if subject.manifest.kind != "search" or not subject.manifest.options.varies:
        return {"the designs to choose among, by their numbers": np.array(designs)}
    scenarios = scenarios_of(subject.results, designs)
    return {
        label: np.array([design for design in designs if scenarios[design] == scenario])
        for scenario, label in subject.scenario_labels(set(scenarios.values())).items()
    }
