"""Metrics and requirements that are lists, each told in a row and a line, however long it is."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.words import Words
from clismo_exp.stats.moments import Estimates
from clismo_exp.stats.verdicts import verdict
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import counted, listed

Item = Mapping[str, Any]  # one of a manifest's requirements

_SHORT = 8  # a metric of no more items is shown whole
_MOST_SPANS = 6
_FROM_THE_WORST = ("broken", "probably broken", "probably met", "met")


def shown_headline(manifest: Manifest) -> list[str]:
    """The main measures, without the items of long lists."""
    long = {each["name"] for each in _long_metrics(manifest)}
    shown = [name for name in manifest.headline if manifest.metric_items.get(name) not in long]
    return shown or manifest.single_headline


def requirement_groups(manifest: Manifest) -> dict[str, list[Item]]:
    """The items of each `require`; one that compares numbers has itself."""
    groups: dict[str, list[Item]] = {}
    for each in manifest.requirements:
        groups.setdefault(each.get("list", each["name"]), []).append(each)
    return groups


def tightest(items: Sequence[Item], estimates: Estimates) -> Item:
    """The item with the least slack. Those without a value are passed over."""
    slacks = (estimates[each["slack"]].mean for each in items)
    ranks = [math.inf if math.isnan(slack) else slack for slack in slacks]
    return items[ranks.index(min(ranks))]


def joint_verdict(items: Sequence[Item], estimates: Estimates) -> str:
    """A list is met as surely as its least sure item."""
    verdicts = {verdict(estimates[each["slack"]]) for each in items}
    if "list" not in items[0]:
        return verdicts.pop()
    return next((each for each in _FROM_THE_WORST if each in verdicts), "met")


def where_missed(manifest: Manifest, words: Words, estimates: Estimates) -> Iterator[Line]:
    for name, items in requirement_groups(manifest).items():
        if "list" not in items[0]:
            continue
        places, title = _Places(manifest, words, manifest.lists[name]), words.requirement(name)
        slacks = [estimates[each["slack"]] for each in items]
        judged = [index for index, slack in enumerate(slacks) if not math.isnan(slack.mean)]
        missed = [index for index in judged if slacks[index].mean < 0]
        close = [index for index in judged if slacks[index].low < 0 <= slacks[index].mean]
        every, worst = counted(len(judged), places.noun), tightest(items, estimates)["item"]
        if not judged:
            yield Line(
                f"{title} has no value in any {places.noun}, so nothing tests it.", "trouble"
            )
        elif missed:
            text = f"{title} is missed in {len(missed):,} of {every}: {places.spans(missed)}."
            worst_is = f" The worst is {places.spans([worst])}." if len(missed) > 1 else ""
            yield Line(text + worst_is, "trouble")
        else:
            others = " that have a value" if len(judged) < len(items) else ""
            tight = places.spans([worst])
            yield Line(f"{title} is met in all {every}{others}. The tightest is {tight}.")
        if close:
            yield Line(f"It is too close to be sure of {places.spans(close)}.", "aside")


def long_metrics(manifest: Manifest, words: Words, estimates: Estimates) -> Iterator[Line]:
    for each in _long_metrics(manifest):
        places, name = _Places(manifest, words, each), each["name"]
        columns = [f"{name}[{index}]" for index in range(each["count"])]
        known = [(index, column) for index, column in enumerate(columns) if estimates[column].n]
        known.sort(key=lambda pair: estimates[pair[1]].mean)
        ends = [
            f"{words.estimate(column, estimates[column])} at {places.spans([index])}"
            for index, column in known[:1] + known[-1:]
        ]
        title = f"{words.requirement(name)}, over {counted(len(columns), places.noun)}"
        yield Line(
            f"{title}: lowest {ends[0]}; highest {ends[1]}." if ends else f"{title}: no values."
        )


def _long_metrics(manifest: Manifest) -> list[dict[str, Any]]:
    lists = manifest.lists.values()
    return [each for each in lists if each["role"] == "metric" and each["count"] > _SHORT]


class _Places:
    """Says which items of a list are meant: by their times, where they stand for periods."""

    def __init__(self, manifest: Manifest, words: Words, described: Mapping[str, Any]) -> None:
        periods = manifest.periods if described["by_period"] else None
        self.noun = "period" if periods else "item"
        self._length = periods["length"] if periods and not periods["varies"] else None
        self._clock = words.clock(described["count"] * (self._length or 0))

    def spans(self, indices: Sequence[int]) -> str:
        runs = groupby(enumerate(indices), lambda pair: pair[1] - pair[0])
        spans = [[index for _, index in run] for _, run in runs]
        return listed([self._span(span[0], span[-1]) for span in spans], _MOST_SPANS)

    def _span(self, first: int, last: int) -> str:
        if self._length is None:
            return f"[{first}]" if first == last else f"[{first}] to [{last}]"
        start, end = (self._clock.exact(each * self._length) for each in (first, last + 1))
        day, _, _ = start.rpartition(" ")
        is_clock = self._clock.calendar is not None
        return f"{start}-{end.removeprefix(f'{day} ')}" if is_clock else f"{start} to {end}"
