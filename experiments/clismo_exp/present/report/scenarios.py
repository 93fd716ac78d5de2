"""What the search gained in each scenario."""

from collections.abc import Iterator

from clismo_exp.present.answer.several import MOST_SHOWN, evenly, scenarios_of
from clismo_exp.present.report.axes import Axis, numeric, shortened
from clismo_exp.present.report.chart import FAINT, MAIN, Chart
from clismo_exp.present.report.parts import Figure, Part
from clismo_exp.present.report.subject import Subject


def scenarios(subject: Subject) -> Iterator[Part]:
    manifest = subject.manifest
    if not (manifest.goal and manifest.best_designs):
        return
    found = scenarios_of(subject.results, evenly(manifest.best_designs, MOST_SHOWN))
    pairs = sorted(found.items(), key=lambda pair: -pair[1])
    labels = subject.scenario_labels(found.values())
    sound = {row["design"] for row in subject.results.rows("designs", labels) if row["feasible"]}
    [figures] = subject.intervals("summary", manifest.headline[:1])
    ticks = [(row, shortened(labels[scenario], 28)) for row, (_, scenario) in enumerate(pairs)]
    x = numeric(figures[:, [*found, *sound]])
    chart = Chart(x, Axis(-0.5, len(pairs) - 0.5, ticks), 26 * len(pairs))
    for row, (best, written) in enumerate(pairs):
        for design in [written, best] if written in sound else [best]:
            (mean, *ends), colour = figures[:, design], MAIN if design == best else FAINT
            chart.line(ends, [row, row], colour)
            chart.dot(mean, row, colour, f"design {design}")
    legend = [(MAIN, "the best design"), (FAINT, "the model as written, where it is feasible")]
    yield Figure(manifest.headline[0], chart.svg(), "Bars are 95% intervals.", legend, wide=True)
