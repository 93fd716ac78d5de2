"""How far the answer can be trusted: its interval, its rivals, and how the search ended."""

from collections.abc import Iterator

from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.answer.guarantee import guarantees
from clismo_exp.present.report.decision.gains import between, is_clear
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.system.queues import Settling
from clismo_exp.results.reader import stored_values
from clismo_exp.wording import counted

_MOST_RIVALS = 3
_LONGEST_RIVALS = 240
_CUT_SHORT = "The search was stopped by {}, so a better design may exist."
_ENDINGS = {
    "enumerated": "The search tried every allowed design.",
    "converged": "The search went on until it stopped finding better designs.",
    "budget": _CUT_SHORT.format("its budget"),
    "work": _CUT_SHORT.format("its limit on work"),
    "time": _CUT_SHORT.format("its time limit"),
    "generations": _CUT_SHORT.format("its limit on rounds"),
}


def certainty(subject: Subject, settling: Settling | None) -> Iterator[Line]:
    manifest = subject.manifest
    yield Line(" ".join(filter(None, [_of_change(subject), _of_runs(subject)])))
    yield from _rivals(subject)
    if manifest.ended_by and manifest.status == "done":
        tried = counted(subject.results.count_designs(), "design")
        yield Line(f"{_ENDINGS[manifest.ended_by]} It compared {tried}.")
    if manifest.written_is_better:
        yield Line(
            "The starting design does better, but lies outside the allowed range.", "trouble"
        )
    yield from guarantees(manifest)
    if settling and settling.is_too_short:
        yield Line(
            "The runs may be too short for the system to settle, which would bias the figures. "
            "See “The warm-up” at the end.",
            "trouble",
        )


def _of_change(subject: Subject) -> str:
    measure = subject.headline[0]
    change, format = subject.changes.get(measure), subject.words.format(measure).of_changes
    if change is None or not subject.manifest.random or subject.manifest.best is None:
        return ""
    what = subject.noun(measure)
    if measure in subject.manifest.constant:
        return f"The figure for {what} does not depend on chance."
    kind = "rise" if is_clear(change) else "change"
    if is_clear(change) and change.mean < 0:
        kind, change = "fall", change._replace(low=-change.high, high=-change.low)
    if not (ends := between(format, change)):
        return ""
    return f"With 95% confidence, the {kind} in {what} is {ends}."


def _of_runs(subject: Subject) -> str:
    manifest = subject.manifest
    if not manifest.random:
        return "The model has no randomness, so its figures are exact."
    count = max(each.n for each in subject.estimates.values())
    if count == 1:
        return "The figures come from one simulated run, so another run could differ widely."
    text = f"The figures come from {count:,} simulated runs"
    text += ", made afresh after the search." if manifest.kind == "search" else "."
    if subject.results.count_designs() > 1:
        text += " All designs met the same random events."
    if not subject.baseline:
        text += " Each range is a 95% confidence interval."
    return text + " This allows for chance, but not for errors in the model's inputs."


def _rivals(subject: Subject) -> Iterator[Line]:
    manifest = subject.manifest
    if not manifest.ties:
        return
    if subject.compares_options:
        names = list(subject.option_names(manifest.ties[:_MOST_RIVALS]).values())
    else:
        best = stored_values(subject.rows[subject.design], manifest.varied)
        rows = subject.rows_of(manifest.ties[:_MOST_RIVALS]).values()
        values = (stored_values(row, manifest.varied) for row in rows)
        differing = ({key: v for key, v in each.items() if v != best[key]} for each in values)
        names = list(map(subject.words.assignments, differing))
    count = len(manifest.ties)
    text = f"{counted(count, 'other design')} {'does' if count == 1 else 'do'} about as well"
    has_lists = any(isinstance(subject.rows[subject.design][key], list) for key in manifest.varied)
    is_plain = not has_lists or subject.rows[subject.design]["name"]
    if is_plain and len(examples := "; ".join(names)) <= _LONGEST_RIVALS:
        text += f"{', such as' if count > len(names) else ''}: {examples}"
    yield Line(f"{text}.")
