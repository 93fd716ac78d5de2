"""The few sentences that a reader may stop at."""

import math

import numpy as np

from clismo_exp.causes import is_run_failure
from clismo_exp.goal import cost_sign
from clismo_exp.present.answer.sensitivity import rankings
from clismo_exp.present.answer.several import count_scenarios, ranges_over_best
from clismo_exp.present.report.decision.changes import changed_values, name_of
from clismo_exp.present.report.decision.gains import is_clear
from clismo_exp.present.report.decision.targets import targets_sentence
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.system.replay import Replay
from clismo_exp.present.words import in_sentence
from clismo_exp.wording import counted, joined

_MOST_CHANGES = 3
_LONGEST_CLAUSE = 110


def headline(subject: Subject, replay: Replay | None) -> str:
    return " ".join(filter(None, _sentences(subject, replay)))


def _sentences(subject: Subject, replay: Replay | None) -> list[str]:
    manifest = subject.manifest
    has_failed = manifest.status == "done" and not manifest.chosen
    if manifest.kind == "search" and has_failed:
        missed = targets_sentence(subject, "The nearest miss") if manifest.finalists else ""
        if manifest.has_several_answers or not missed:
            return ["No design that was tried is feasible."]
        return ["No design that was tried meets every target.", missed]
    if not subject.estimates:
        return ["There is no answer." if manifest.error else "The study has no answer yet."]
    if manifest.options.sensitivity:
        return [_level(subject), _most_sensitive(subject)]
    if manifest.best_designs:
        return [_of_scenarios(subject) if manifest.goal else _of_front(subject)]
    if subject.is_recommended:
        if _is_dearer(subject) and (reason := targets_sentence(subject, "That")):
            return [_action(subject, replay), reason, _gain(subject, "It")]
        return [_action(subject, replay), _gain(subject, "That"), targets_sentence(subject)]
    if subject.compares_options:
        return [_range(subject), _feasible_options(subject)]
    given = subject.words.assignments(manifest.options.set).replace('"', "")
    level = _level(subject)
    if 0 < len(given) <= _LONGEST_CLAUSE:
        level = f"With {given}, {in_sentence(level)}"
    return [level, targets_sentence(subject) or _needed(subject) or _longest_wait(subject)]


def _what(subject: Subject, measure: str | None = None) -> str:
    return subject.noun(measure or subject.headline[0])


def _level(subject: Subject) -> str:
    """A label may be singular or plural, so it is never the subject of a verb."""
    measure = subject.headline[0]
    mean = subject.estimates[measure].mean
    if math.isnan(mean):
        return f"There is no figure for {_what(subject)}."
    return f"The model puts {_what(subject)} at {subject.words.format(measure).figure(mean)}."


def _needed(subject: Subject) -> str:
    counts = [
        f"{subject.figure(name, 'p95_busy')} for {subject.words.structure(name)}"
        for name in subject.unlimited_resources[:_MOST_CHANGES]
    ]
    return f"The number that is enough for 95% of the time is {joined(counts)}." if counts else ""


def _longest_wait(subject: Subject) -> str:
    step, source = subject.slowest_step, subject.manifest.same_as.get(subject.headline[0])
    if step is None or source == f"{step}.mean_wait":
        return ""
    where, wait = subject.words.structure(step), subject.figure(step, "mean_wait")
    if len(subject.steps) == 1:
        return f"The mean wait is {wait}."
    return f"The longest mean wait is {wait}, at {where}."


def _action(subject: Subject, replay: Replay | None) -> str:
    if subject.compares_options:
        name = subject.option_names([subject.design])[subject.design]
        return f"Choose “{name}”." if subject.rows[subject.design]["name"] else f"Choose {name}."
    changed, words = changed_values(subject), subject.words
    if not changed:
        return "Keep the starting design: the search found none better."
    clauses = [
        f"{name_of(subject, replay, key)} as shown below"
        if isinstance(after, tuple)
        else f"{words.attribute(key)} from {words.value(key, before)} to {words.value(key, after)}"
        for key, (before, after) in changed.items()
    ]
    if len(clauses) > _MOST_CHANGES or len(joined(clauses)) > _LONGEST_CLAUSE:
        return f"Make the {counted(len(clauses), 'change')} below."
    return f"Change {joined(clauses)}."


def _is_dearer(subject: Subject) -> bool:
    """Whether the objective gets worse, so that the targets are the reason for the change."""
    change = subject.changes.get(subject.headline[0])
    return bool(change and is_clear(change) and cost_sign(subject.manifest.goal) * change.mean > 0)


def _gain(subject: Subject, who: str) -> str:
    measure = subject.headline[0]
    change, format = subject.changes.get(measure), subject.words.format(measure)
    if change is None or math.isnan(change.mean):
        cause = subject.rows.get(0, {}).get("cause")
        fails = (
            f" With {subject.baseline_name}, runs fail: {cause}." if is_run_failure(cause) else ""
        )
        return _level(subject) + fails
    what, after = _what(subject), format.figure(subject.estimates[measure].mean)
    start = f"Against {subject.baseline_name}, {who.lower()}" if subject.compares_options else who
    if not is_clear(change):
        verb = "makes no clear difference to" if change.half_width else "does not change"
        return f"{start} {verb} {what}, at {after}."
    size = format.of_changes.figure(abs(change.mean))
    return f"{start} {'cuts' if change.mean < 0 else 'raises'} {what} by {size}, to {after}."


def _range(subject: Subject) -> str:
    measure, what = subject.headline[0], _what(subject)
    means, _, _ = subject.without_failures(subject.intervals("summary", [measure]))[0]
    if np.isnan(means).all():
        return f"No option has a figure for {what}."
    ends = int(np.nanargmin(means)), int(np.nanargmax(means))
    names, figure = subject.option_names(ends), subject.words.format(measure).figure
    options = counted(int(np.count_nonzero(~np.isnan(means))), "option")
    if figure(means[ends[0]]) == figure(means[ends[1]]):
        return f"Over {options}, {what} stays at {figure(means[ends[0]])}."
    lowest, highest = (f"{figure(means[end])} ({names[end]})" for end in ends)
    return f"Over {options}, the model puts {what} between {lowest} and {highest}."


def _feasible_options(subject: Subject) -> str:
    if not subject.manifest.requirements or subject.manifest.status != "done":
        return ""
    count = subject.results.designs["feasible"].to_pylist().count(True)
    who = {0: "None of them meets", 1: "One of them meets"}.get(count, f"{count:,} of them meet")
    return f"{who} every target."


def _most_sensitive(subject: Subject) -> str:
    found = rankings(subject.results, subject.words)
    first = next((each for each in found if each.effects), None)
    if first is None:
        return "No input changes the main measures." if found else ""
    name, written, down, up = first.effects[0]
    format = subject.words.format(first.measure)
    changes = {side.value: side.change.mean for side in (down, up) if side.change.n}
    moves = [
        f"{format.of_changes.figure(abs(change))} {'lower' if change < 0 else 'higher'} at {value}"
        for value, change in changes.items()
    ]
    what = _what(subject, first.measure)
    return f"{name}, now {written}, matters most: it makes {what} {joined(moves)}."


def _of_scenarios(subject: Subject) -> str:
    total = count_scenarios(subject.results)
    found = len(subject.manifest.best_designs)
    which = "each" if found == total else f"{found:,}"
    rest = "" if found == total else " The others have no feasible design."
    start = f"The table gives the best design for {which} of {counted(total, 'scenario')}"
    return f"{start}, with {_reach(subject, subject.headline[0])}.{rest}"


def _of_front(subject: Subject) -> str:
    manifest = subject.manifest
    ranges = joined([_reach(subject, name) for name in manifest.objectives])
    if len(manifest.best_designs) == 1:
        return f"One design is best on every count, with {ranges}."
    designs = counted(len(manifest.best_designs), "design")
    return f"No design is best on every count. The choice lies among {designs}, with {ranges}."


def _reach(subject: Subject, measure: str) -> str:
    format = subject.words.format(measure)
    low, high = ranges_over_best(subject.results, [measure])[measure]
    if format.figure(low) == format.figure(high):
        return f"{_what(subject, measure)} at {format.figure(low)}"
    return f"{_what(subject, measure)} from {format.short.figure(low)} to {format.figure(high)}"
