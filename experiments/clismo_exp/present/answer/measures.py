"""Tables about one design: its own measures, its requirements, and its structures."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from clismo_exp.present.answer.blocks import Block, Line, Listing
from clismo_exp.present.answer.lists import (
    joint_verdict,
    requirement_groups,
    tightest,
    where_missed,
)
from clismo_exp.present.answer.servers import Statistic, blocked_share
from clismo_exp.present.words import Words
from clismo_exp.stats.moments import Estimate, Estimates
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import NOTHING, interval, number

Columns: TypeAlias = dict[str, list[Estimate]]
_ColumnsOf: TypeAlias = Callable[[Statistic, Sequence[str]], Columns]

_FORMAT_OF = {"blocked": "utilization"}  # for a column that is no statistic
_UNDEFINED = Estimate(0, math.nan, math.nan, math.nan, math.nan)
_MOST_STRUCTURES = 25
_LEAST_GAP = 1e-9  # less is rounding
_OF_STEP = ("mean_wait", "p95_wait", "mean_queue", "utilization")
_OF_STEP_IF_ANY = ("balked", "rejected", "reneged", "preempted", "moved", "failures")
_OF_RESOURCE = ("served", "mean_busy", "p95_busy", "utilization")
_OF_CLIENT = ("completed", "mean_time", "p95_time", "mean_in_system")
_NOTES = {
    "blocked": "Blocked is the part of the utilisation spent holding a client that cannot move on.",
    "working": "Working is the utilisation less the time blocked, paused, in turnaround or kept.",
}


def cell(words: Words, estimates: Estimates | None, name: str, *, signed: bool = False) -> str:
    return words.estimate(name, estimates[name], signed=signed) if estimates else NOTHING


def author_words(manifest: Manifest) -> Words:
    """Who reads the terminal has written the model, and types its names."""
    return Words(manifest, as_written=True)


def statistic(manifest: Manifest, estimates: Estimates, structure: str, name: str) -> Estimate:
    """Undefined where the version that wrote the folder did not have this statistic."""
    return estimates.get(manifest.column(structure, name), _UNDEFINED)


def requirements(manifest: Manifest, estimates: Estimates) -> Iterator[Block]:
    words, rows = author_words(manifest), []
    for name, items in requirement_groups(manifest).items():
        worst, verdict = tightest(items, estimates), joint_verdict(items, estimates)
        value, limit = (cell(words, estimates, worst[side]) for side in ("left", "right"))
        rows.append((words.requirement(name), verdict, value, worst["relation"], limit))
    if rows:
        yield Listing(("require", "verdict", "value", "", "limit"), rows, labels=2)
    yield from where_missed(manifest, words, estimates)


def structures(manifest: Manifest, estimates: Estimates, words: Words) -> Iterator[Block]:
    """The steps, the resources, the types of client where there are several, and own statistics."""
    figure = partial(statistic, manifest, estimates)

    def used(names: Sequence[str]) -> list[str]:
        return [name for name in names if not math.isnan(figure(name, "arrived").mean)]

    def of_structures(title: str, names: Sequence[str], columns_of: _ColumnsOf) -> Iterator[Block]:
        shown = _first_and_last(names)
        if shown:
            columns = columns_of(figure, shown)
            cells = []
            for key, column in columns.items():
                measures = [f"{name}.{_FORMAT_OF.get(key, key)}" for name in shown]
                cells.append(list(map(words.estimate, measures, column)))
            header = (title, *(words.heading(shown[0], key) for key in columns))
            yield Listing(header, list(zip(map(words.structure, shown), *cells, strict=True)))
            yield from (Line(_NOTES[key], "aside") for key in columns if key in _NOTES)
        yield from _left_out(names)

    def of_own(title: str, keys: Mapping[str, str], columns: Sequence[str]) -> Iterator[Block]:
        rows = []
        for name in _first_and_last(list(keys)):
            owner, _, subject = keys[name].rpartition(".")
            own = [f"{word}_{subject}" for word in columns]
            cells = [words.estimate(f"{owner}.{each}", figure(owner, each)) for each in own]
            text = words.attribute(keys[name])
            rows.append((name if text == keys[name] else text, *cells))
        if rows:
            yield Listing((title, *columns), rows)
        yield from _left_out(list(keys))

    types = manifest.client_types if len(manifest.client_types) > 1 else []
    yield from of_structures("step", used(manifest.steps), _of_steps)
    yield from of_structures("resource", manifest.resources, _of_resources)
    yield from of_structures("clients", used([*types, manifest.simulation]), _of_clients)
    yield from of_own("tracked", {key: key for key in manifest.tracked}, ("mean", "min", "max"))
    observed = {name: f"{manifest.simulation}.{name}" for name in manifest.observed}
    yield from of_own("observed", observed, ("count", "mean", "p95", "min", "max"))


def every_measure(estimates: Estimates, plain_means: Mapping[str, float]) -> Listing:
    """By the names and in the units of the tables."""
    rows = [
        (name, interval(each), number(each.sd), f"{each.n:,}") for name, each in estimates.items()
    ]
    listing = Listing(("measure", "mean", "sd", "n"), rows)
    return with_plain_means(listing, estimates, {n: number(x) for n, x in plain_means.items()})


def with_plain_means(listing: Listing, names: Iterable[str], plain: Mapping[str, str]) -> Listing:
    """`names` are the measures of its rows. It is unchanged if none of them was adjusted."""
    cells = [plain.get(name, "") for name in names]
    if not any(cells):
        return listing
    rows = [(*row, cell) for row, cell in zip(listing.rows, cells, strict=True)]
    return listing._replace(header=(*listing.header, "plain mean"), rows=rows)


def adjustment_note(manifest: Manifest, where: str) -> Iterator[Line]:
    if manifest.controls:
        text = "Means are adjusted for the luck of the draws, where that helps."
        yield Line(f"{text} {where} says which, and gives their plain means.", "aside")


def _first_and_last(names: Sequence[str]) -> Sequence[str]:
    return names if len(names) <= _MOST_STRUCTURES else [*names[:_MOST_STRUCTURES], names[-1]]


def _left_out(names: Sequence[str]) -> Iterator[Line]:
    if (count := len(names) - len(_first_and_last(names))) > 0:
        yield Line(f"{count:,} more are shown by `show --all`.", "aside")


def _columns(figure: Statistic, names: Sequence[str], statistics: Sequence[str]) -> Columns:
    return {each: [figure(name, each) for name in names] for each in statistics}


def _if_any(columns: Columns) -> Columns:
    return {name: column for name, column in columns.items() if any(e.mean > 0 for e in column)}


def _of_steps(figure: Statistic, steps: Sequence[str]) -> Columns:
    sometimes = {"blocked": [blocked_share(figure, step) for step in steps]}
    sometimes |= _columns(figure, steps, _OF_STEP_IF_ANY)
    for name in "batches", "mean_batch":
        sometimes[name] = [
            figure(step, name) if figure(step, "mean_batch").mean > 1 else _UNDEFINED
            for step in steps
        ]
    return _columns(figure, steps, _OF_STEP) | _if_any(sometimes)


def _of_resources(figure: Statistic, resources: Sequence[str]) -> Columns:
    gaps = (figure(name, "utilization").mean - figure(name, "working").mean for name in resources)
    always = (*_OF_RESOURCE, "working") if any(gap > _LEAST_GAP for gap in gaps) else _OF_RESOURCE
    failures = _if_any(_columns(figure, resources, ["failures"]))
    return _columns(figure, resources, always) | failures


def _of_clients(figure: Statistic, types: Sequence[str]) -> Columns:
    columns = _columns(figure, types, _OF_CLIENT)
    on_time = _columns(figure, types, ["on_time"])
    columns |= on_time if any(each.n for each in on_time["on_time"]) else {}
    return columns | _if_any(_columns(figure, types, ("lost", "merged")))
