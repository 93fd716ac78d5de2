"""Charts of a front: each objective against each other."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.answer.several import evenly, scenarios_of
from clismo_exp.present.report.axes import numeric, shortened
from clismo_exp.present.report.chart import COLOURS, FAINT, Chart
from clismo_exp.present.report.levels import thinned
from clismo_exp.present.report.parts import Figure, Part, left_out
from clismo_exp.present.report.search import search_means
from clismo_exp.present.report.subject import Subject
from clismo_exp.results.reader import stored_values
from clismo_exp.wording import assignments

_MOST_PAIRS = 6
_MOST_DOTS = 300
_MOST_OTHERS = 2000
_LONGEST_TIP = 200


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
    yield Line(
        "Along the front, one objective gets better only if another gets worse. Bars are 95% "
        "intervals; point at a dot for its values."
    )
    pairs = list(combinations(range(len(names)), 2))
    for pair in pairs[:_MOST_PAIRS]:
        yield _chart(subject, [names[at] for at in pair], figures[list(pair)], others[list(pair)])
    yield from left_out([f"{names[y]} against {names[x]}" for x, y in pairs[_MOST_PAIRS:]])


def _chart(subject: Subject, names: list[str], figures: Floats, others: Floats) -> Figure:
    """`figures` is an array [(x, y), (mean, low, high), design]."""
    manifest, (xs, ys) = subject.manifest, figures
    shown = evenly(manifest.best_designs, _MOST_DOTS)
    across, up = (f"{name} ({manifest.objectives[name]})" for name in names)
    chart = Chart(numeric(xs[:, shown], title=across), numeric(ys[:, shown]), height=280)
    chart.cloud(others[0], others[1], FAINT)
    rows = subject.results.rows("designs", shown)
    tips = {row["design"]: assignments(stored_values(row, manifest.varied)) for row in rows}
    source = ", as the search saw them" if manifest.kind == "search" else ""
    legend = [(FAINT, f"other feasible designs{source}")]
    for colour, (label, designs) in zip(COLOURS, _groups(subject, shown).items(), strict=False):
        if len(manifest.objectives) == 2:
            chart.line(xs[0, designs], ys[0, designs], f"thin {colour}")
        for design in designs.tolist():
            (x, *x_ends), (y, *y_ends) = xs[:, design], ys[:, design]
            chart.line(x_ends, [y, y], f"thin {colour}")
            chart.line([x, x], y_ends, f"thin {colour}")
            chart.dot(x, y, colour, shortened(f"design {design}: {tips[design]}", _LONGEST_TIP))
        legend.append((colour, label))
    if manifest.kind == "search" and not manifest.options.varies:
        chart.dot(xs[0, 0], ys[0, 0], "ring", "the model as written")
        legend.append(("ring", "as written, if within the chart"))
    note = (
        f"the first {len(COLOURS)} scenarios" if len(_groups(subject, shown)) > len(COLOURS) else ""
    )
    return Figure(up, chart.svg(), note, legend, wide=len(manifest.objectives) == 2)


def _groups(subject: Subject, designs: list[int]) -> dict[str, Ints]:
    """The front of each scenario, by its label."""
    if subject.manifest.kind != "search" or not subject.manifest.options.varies:
        return {"the front": np.array(designs)}
    scenarios = scenarios_of(subject.results, designs)
    return {
        label: np.array([design for design in designs if scenarios[design] == scenario])
        for scenario, label in subject.scenario_labels(set(scenarios.values())).items()
    }
