"""The main measures of one design or two, as a table and as tiles."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from clismo_exp.present.answer.designs import drop_survivors
from clismo_exp.present.answer.lists import (
    Item,
    joint_verdict,
    requirement_groups,
    shown_headline,
    tightest,
)
from clismo_exp.present.answer.measures import cell, statistic
from clismo_exp.present.results import Results
from clismo_exp.present.words import Words
from clismo_exp.stats.moments import Estimate, Estimates
from clismo_exp.store.manifest import Manifest
from clismo_exp.studio.pages import render
from clismo_exp.studio.tasks.failures import Failure
from clismo_exp.wording import NO_SPREAD, NO_SPREAD_NOTE

_MOST_STRUCTURES = 12
_MOST_OWN = 24


class Bar(NamedTuple):
    """An estimate and its interval, in percent of a row's width."""

    low: float
    mean: float
    high: float


class Row(NamedTuple):
    """`texts`, `bars` and `verdicts` have one item for each design."""

    label: str
    measure: str
    texts: list[str]
    bars: list[Bar | None]
    verdicts: list[str]
    change: str
    is_clear: bool  # whether the interval of the change leaves 0 out


def shown(rows: list[Row], failures: list[Failure], basis: str, is_final: bool) -> dict[str, Any]:
    failures = [each._replace(message=_in_our_words(each.message)) for each in failures]
    is_marked = any(NO_SPREAD in text for row in rows for text in (*row.texts, row.change))
    footnote = NO_SPREAD_NOTE if is_marked else ""
    values = {"rows": rows, "failures": failures, "basis": basis, "footnote": footnote}
    return {
        "table": render("figures", **values),
        "tiles": render("tiles", **values),
        "final": is_final,
    }


def _in_our_words(message: str) -> str:
    """The page does not number its two designs."""
    message = message.replace(" of design 0", " of the model as written")
    return message.replace(" of design 1", " of the what-if")


def rows_of(results: Results, designs: int) -> Iterator[Row]:
    manifest, words = results.manifest, Words(results.manifest)
    found, paired = results.estimates(range(designs)), results.estimates([1], paired=True)
    drop_survivors(results.rows("designs", range(designs)), found, paired)
    sides = [found.get(design, {}) for design in range(designs)]
    repeated: set[str | None] = set()  # a metric may be just another name for a statistic
    for measure, items in _main_measures(manifest, sides):
        estimates = [side.get(measure) for side in sides]
        if measure in repeated or all(not each or math.isnan(each.mean) for each in estimates):
            continue
        repeated |= {measure, manifest.same_as.get(measure)}
        change = paired.get(1, {}).get(measure)
        is_list = bool(items) and "list" in items[0]
        yield Row(
            words.measure(measure) + (", the tightest" if is_list else ""),
            measure,
            [cell(words, side, measure) for side in sides],
            _bars(estimates),
            [joint_verdict(items, side) if items and side else "" for side in sides],
            cell(words, paired.get(1), measure, signed=True),
            change is not None and (change.low > 0 or change.high < 0),
        )


def _main_measures(
    manifest: Manifest, sides: Sequence[Estimates]
) -> Iterator[tuple[str, Sequence[Item]]]:
    """Each with the items of the requirement that limits it, if one does."""
    written, latest = sides[0] or sides[-1], sides[-1] or sides[0]
    if not latest:
        return

    def largest(names: Sequence[str], measure: str) -> list[str]:
        means = {name: statistic(manifest, written, name, measure).mean for name in names}
        known = [name for name in names if means[name] >= 0]
        kept = set(sorted(known, key=means.__getitem__)[-_MOST_STRUCTURES:])
        return [name for name in names if name in kept or len(names) <= _MOST_STRUCTURES]

    if manifest.objectives or manifest.metrics:
        yield from ((name, ()) for name in shown_headline(manifest)[:_MOST_OWN])
    for items in list(requirement_groups(manifest).values())[:_MOST_OWN]:
        yield tightest(items, latest)["left"], items
    statistics = [(manifest.simulation, "mean_time"), (manifest.simulation, "completed")]
    statistics += [(step, "mean_wait") for step in largest(manifest.steps, "mean_wait")]
    busiest = largest([*manifest.steps, *manifest.resources], "utilization")
    statistics += [(name, "utilization") for name in busiest]
    yield from ((manifest.column(*each), ()) for each in statistics)


def _bars(estimates: list[Estimate | None]) -> list[Bar | None]:
    """On one scale that includes 0, so that a small change looks small."""
    triples = [_ends(each) for each in estimates]
    values = [0.0, *(value for triple in triples for value in triple or ())]
    least, span = min(values), (max(values) - min(values)) or 1
    return [Bar(*(100 * (x - least) / span for x in each)) if each else None for each in triples]


def _ends(estimate: Estimate | None) -> tuple[float, float, float] | None:
    if estimate is None or not math.isfinite(estimate.mean):
        return None
    if not math.isfinite(estimate.half_width):
        return estimate.mean, estimate.mean, estimate.mean
    return estimate.low, estimate.mean, estimate.high
