"""The requirements, as targets that are met or missed."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from clismo_exp.present.answer.blocks import Line, Listing
from clismo_exp.present.answer.lists import Item, joint_verdict, requirement_groups, where_missed
from clismo_exp.present.report.parts import MET, MISSED
from clismo_exp.present.report.subject import Subject
from clismo_exp.stats.moments import Estimates
from clismo_exp.stats.verdicts import verdict
from clismo_exp.wording import NOTHING, counted, joined

_RELATIONS = {"<=": "at most", ">=": "at least", "==": "exactly"}
_VERDICTS = {
    "met": f"{MET} Met",
    "probably met": f"{MET} Probably met",
    "probably broken": f"{MISSED} Probably missed",
    "broken": f"{MISSED} Missed",
    "undefined": f"{MISSED} No figure",
}
_MOST_NAMED = 2
_MOST_ROWS = 40
_MOST_LINES = 8


class Target(NamedTuple):
    """One requirement, as one design meets it."""

    name: str
    aim: str
    result: str
    verdict: str
    shortfall: str  # to follow its name where it is missed

    @property
    def is_met(self) -> bool:
        return self.verdict.endswith("met")

    @property
    def marked_result(self) -> str:
        return f"{MET if self.is_met else MISSED} {self.result}"


def targets(subject: Subject, estimates: Estimates) -> list[Target]:
    return [
        _of_list(subject, name, items, estimates)
        if "list" in items[0]
        else _target(subject, items[0], estimates)
        for name, items in requirement_groups(subject.manifest).items()
    ]


def targets_sentence(subject: Subject, who: str = "It") -> str:
    found = targets(subject, subject.estimates) if subject.estimates else []
    if missed := [each for each in found if not each.is_met]:
        hedge = " probably" if all(each.verdict == "probably broken" for each in missed) else ""
        if len(missed) > _MOST_NAMED:
            return f"{who}{hedge} misses {len(missed):,} of the {len(found):,} targets."
        names = joined([f"“{each.name}” {each.shortfall}" for each in missed])
        return f"{who}{hedge} misses the target{'s' if len(missed) > 1 else ''} {names}."
    if not found:
        return ""
    which = {1: "the target", 2: "both targets"}.get(len(found), f"all {len(found):,} targets")
    hedge = " probably" if any(each.verdict != "met" for each in found) else ""
    before = targets(subject, subject.baseline) if subject.baseline else []
    is_unnamed = subject.compares_options and before and not subject.rows[0]["name"]
    other = "the first option" if is_unnamed else subject.baseline_name
    mends = "" if all(each.is_met for each in before) else f", which {other} does not"
    return f"{who}{hedge} meets {which}{mends}."


def targets_listing(subject: Subject) -> Iterator[Line | Listing]:
    found = targets(subject, subject.estimates)
    before = targets(subject, subject.baseline) if subject.baseline else []
    places = range(len(found))
    shown = sorted(sorted(places, key=lambda at: found[at].is_met)[:_MOST_ROWS])
    rows = []
    for at in shown:
        name, aim, result, word, _ = found[at]
        earlier = [before[at].marked_result] if before else []
        rows.append((f"{name}\n{aim}", *earlier, result, _VERDICTS[word]))
    if rows:
        yield Listing(("", *(["Before", "After"] if before else ["Result"]), "Verdict"), rows)
    details = where_missed(subject.manifest, subject.words, subject.estimates)
    yield from (Line(line.text, "aside") for line in islice(details, _MOST_LINES))
    if len(shown) < len(found):
        yield Line(f"{len(found) - len(shown):,} more are under “All the figures”.", "aside")
    if any(found[at].verdict.startswith("probably") for at in shown):
        yield Line("“Probably” means that the result is too near its limit to be sure.", "aside")


def _of_list(subject: Subject, name: str, items: Sequence[Item], estimates: Estimates) -> Target:
    """An item without a value, such as a closed hour, is passed over."""
    judged = [each for each in items if not math.isnan(estimates[each["slack"]].mean)]
    met = sum(estimates[each["slack"]].mean >= 0 for each in judged)
    aims = {_target(subject, each, estimates).aim for each in judged}
    noun = "period" if subject.manifest.lists[name]["by_period"] else "item"
    return Target(
        subject.words.requirement(name),
        f"{noun}s with {aims.pop()}" if len(aims) == 1 else f"{noun}s within their limits",
        f"{met:,} of {len(judged):,}",
        joint_verdict(items, estimates),
        f"in {len(judged) - met:,} of {counted(len(judged), noun)}",
    )


def _target(subject: Subject, requirement: Item, estimates: Estimates) -> Target:
    format = subject.words.format(requirement["left"])
    value, limit = (estimates[requirement[side]].mean for side in ("left", "right"))
    result, aim = format.figure(value), format.figure(limit)
    if result == aim and value != limit:  # rounding must not hide a miss
        result = format.with_unit(f"{value * format.scale:,.6g}")
    return Target(
        subject.words.requirement(requirement["name"]),
        f"{_RELATIONS[requirement['relation']]} {aim}",
        result,
        verdict(estimates[requirement["slack"]]),
        f"({result}, against {aim})" if result != NOTHING else "(it has no figure)",
    )
