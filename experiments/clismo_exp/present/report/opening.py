"""The answer in a sentence, and the tables behind it."""

import math
from collections.abc import Iterator

import numpy as np

from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.answer.compose import compose
from clismo_exp.present.answer.measures import structures
from clismo_exp.present.report.parts import Part
from clismo_exp.present.report.subject import Subject
from clismo_exp.stats.moments import Estimate
from clismo_exp.stats.verdicts import verdict
from clismo_exp.wording import assignments, counted, interval

_LONGEST_DESIGN = 110


def opening(subject: Subject) -> Iterator[Part]:
    manifest, status = subject.manifest, subject.results.status
    yield Line(_sentence(subject), "answer")
    if status != "done":
        yield Line(f"The study is not finished ({status}), so the figures are partial.", "trouble")
    for trouble in filter(None, [manifest.error, *manifest.warnings]):
        yield Line(trouble[0].upper() + trouble[1:], "trouble")
    under_diagram = list(structures(manifest, subject.estimates)) if subject.estimates else []
    for block in compose(subject.results)[1:]:
        if block in under_diagram:
            continue
        # Without figures yet, the terminal's answer line names the design that leads.
        if not (isinstance(block, Line) and block.tone == "answer"):
            yield block
        elif not subject.estimates:
            yield Line(block.text)


def _sentence(subject: Subject) -> str:
    manifest, measure = subject.manifest, subject.manifest.headline[0]
    if not subject.estimates:
        return "The study has no answer yet." if manifest.error is None else "There is no answer."
    is_default = not (manifest.goal or manifest.metrics)
    what = "the mean time in the system" if is_default else measure
    what = "the objective" if manifest.goal else what
    figure = f"{what} is {_with_interval(subject.estimates[measure])}"
    if manifest.kind == "run":
        changed = assignments(manifest.options.set).replace('"', "")
        start = f"With {changed}" if 0 < len(changed) <= _LONGEST_DESIGN else "In this model"
        return f"{start}, {figure}.{_broken(subject)}"
    if manifest.best is None and manifest.kind == "sweep":
        return _range(subject, measure, what)
    values = _design(subject, subject.design)
    if manifest.best is None and manifest.status != "done":
        return f"So far, with {values}, {figure}."
    if manifest.best is None:
        return f"No design is feasible. The nearest miss is {values}, where {figure}."
    which = "first feasible" if manifest.options.first else "best"
    if subject.design == 0:
        return f"The {which} design is {subject.baseline_name} ({values}), where {figure}."
    return f"The {which} design is {values}, where {figure}{_against_baseline(subject, measure)}"


def _design(subject: Subject, design: int) -> str:
    name = next((row["name"] for row in subject.results.rows("designs", [design])), None)
    values = assignments(subject.results.values(design))
    if name and subject.manifest.kind == "sweep":
        return f"“{name}”"
    return values if 0 < len(values) <= _LONGEST_DESIGN else f"design {design}"


def _with_interval(estimate: Estimate) -> str:
    if math.isnan(estimate.mean):
        return "undefined"
    text = interval(estimate)
    return f"{text} (95% interval)" if "±" in text else text


def _against_baseline(subject: Subject, measure: str) -> str:
    paired = subject.results.estimates([subject.design], paired=True).get(subject.design)
    name = subject.baseline_name
    if not paired or math.isnan(paired[measure].mean):
        return f"; {name} has no figure to compare it with."
    change = paired[measure]
    rows = subject.results.rows("designs", [0])
    name += ", which is infeasible" * any(row["feasible"] is False for row in rows)
    if change.low <= 0 <= change.high:
        return f": no clear difference ({interval(change, signed=True)}) from {name}."
    size = interval(change._replace(mean=abs(change.mean)))
    return f": {size} {'lower' if change.mean < 0 else 'higher'} than in {name}."


def _range(subject: Subject, measure: str, what: str) -> str:
    means, lows, highs = subject.intervals("summary", [measure])[0]
    if np.isnan(means).all():
        return f"No design has a figure for {what}."
    lowest, highest = (
        f"{interval(Estimate(0, means[d], 0, lows[d], highs[d]))} for {_design(subject, int(d))}"
        for d in (np.nanargmin(means), np.nanargmax(means))
    )
    designs = counted(int(np.count_nonzero(~np.isnan(means))), "design")
    if lowest == highest:
        return f"Over {designs}, {what} is always {_with_interval(subject.estimates[measure])}."
    return f"Over {designs}, {what} runs from {lowest} to {highest}."


def _broken(subject: Subject) -> str:
    verdicts = {
        r["name"]: verdict(subject.estimates[r["slack"]]) for r in subject.manifest.requirements
    }
    return "".join(
        f" The requirement “{name}” is {word}."
        for name, word in verdicts.items()
        if "met" not in word
    )
