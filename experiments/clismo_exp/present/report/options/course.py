"""A search's progress, with the luck of each round's random numbers taken out."""

from collections.abc import Iterator

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.present.report.axes import numeric
from clismo_exp.present.report.chart import FAINT, MAIN, OTHER, Chart
from clismo_exp.present.report.options.levels import thinned
from clismo_exp.present.report.parts import Figure, Part
from clismo_exp.present.report.subject import Subject
from clismo_exp.store.arrays import to_numpy

_MOST_ROUNDS = 200
_MOST_REPLICATIONS = 20_000
_PULL = 1e-3  # towards a design's own mean, which places one that shares no replication


def course(subject: Subject) -> Iterator[Part]:
    manifest = subject.manifest
    if manifest.kind != "search" or manifest.has_several_answers:
        return
    table = subject.numbers("generations", ["replications", "best_design"])
    table = table[:, ~np.isnan(table[1])]
    spent, leaders = table[:, thinned(np.arange(table.shape[1]), _MOST_ROUNDS)]
    if len(spent) < 2:
        return
    measure, (designs, places) = subject.headline[0], np.unique(leaders, return_inverse=True)
    scores = fair_scores(_objectives(subject, designs.astype(np.int64), measure))[places]
    rows = subject.rows_of(designs.astype(int).tolist())
    fails = np.array([rows.get(int(each), {}).get("feasible") is False for each in leaders])
    start = (subject.baseline if subject.design else subject.estimates).get(measure)
    answer = subject.estimates[measure].mean if manifest.best is not None else np.nan
    y = numeric(
        scores,
        answer,
        start.mean if start else np.nan,
        format=subject.words.format(measure),
        margin=0.08,
    )
    chart = Chart(numeric(0, spent, title="simulated runs spent", margin=0.02), y, height=180)
    legend = [(MAIN, "the leading design")]
    if start:
        chart.line([0, chart.x.high], [start.mean] * 2, OTHER)
        misses = subject.rows.get(0, {}).get("feasible") is False
        remark = ", which misses a target" if misses else ""
        legend.append((OTHER, subject.baseline_name + remark))
    chart.steps(np.append(spent, spent[-1]), scores)
    if fails.any():
        is_new = np.diff(leaders, prepend=-1) != 0
        for at in np.flatnonzero(fails & is_new).tolist():
            chart.dot(spent[at], scores[at], f"hollow {FAINT}", f"design {leaders[at]:.0f}")
        legend.append((f"dot hollow {FAINT}", "a leader that turned out to miss a target"))
    if not np.isnan(answer):
        chart.dot(spent[-1], answer, "ring", subject.words.format(measure).figure(answer))
        legend.append(("dot ring", "the answer, on fresh runs"))
    note = ""
    if manifest.random and measure not in manifest.constant:
        note = "Each leader is scored on all its runs, corrected for their good or bad luck."
    yield Figure(subject.words.measure(measure), chart.svg(), note, legend, wide=True)


def fair_scores(objectives: Floats) -> Floats:
    """Fits objective = design + replication by least squares, to an array with gaps.

    Designs meet the same random numbers in a replication, so its luck is common to them all.
    """
    is_known = np.isfinite(objectives)
    known, values = is_known.astype(np.float64), np.where(is_known, objectives, 0)
    runs, sharers = known.sum(axis=1), np.maximum(known.sum(axis=0), 1)
    means = values.sum(axis=1) / np.maximum(runs, 1)
    normal = np.diag(runs + _PULL) - (known / sharers) @ known.T
    surplus = values.sum(axis=1) - known @ (values.sum(axis=0) / sharers)
    scores = np.linalg.solve(normal, surplus + _PULL * means)
    scores += (values.sum() - scores @ runs) / max(runs.sum(), 1)  # so that luck averages to 0
    return np.where(runs > 0, scores, np.nan)


def _objectives(subject: Subject, designs: Ints, measure: str) -> Floats:
    """An array [design, replication], with NaN where the search did not run one."""
    pieces = [np.empty((3, 0))]
    for batch in subject.results.batches("search", ["design", "replication", measure]):
        rows = np.array([to_numpy(column) for column in batch.columns], np.float64)
        pieces.append(rows[:, np.isin(rows[0].astype(np.int64), designs, kind="table")])
    owners, replications, values = np.concatenate(pieces, axis=1)
    numbers, columns = np.unique(replications, return_inverse=True)
    stride = len(numbers) // _MOST_REPLICATIONS + 1
    found, kept = np.full((len(designs), len(numbers) // stride + 1), np.nan), columns % stride == 0
    found[np.searchsorted(designs, owners[kept]), columns[kept] // stride] = values[kept]
    return found
