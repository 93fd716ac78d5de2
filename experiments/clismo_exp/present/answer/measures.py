"""Tables about one design: its own measures, its requirements, and its structures."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from clismo_exp.present.answer.blocks import Block, Line, Listing
from clismo_exp.present.answer.servers import Statistic, blocked_share
from clismo_exp.stats.moments import Estimate
from clismo_exp.stats.verdicts import verdict
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import NOTHING, interval, number

Estimates: TypeAlias = Mapping[str, Estimate]
Columns: TypeAlias = dict[str, list[Estimate]]

_UNDEFINED = Estimate(0, math.nan, math.nan, math.nan, math.nan)
_MOST_STRUCTURES = 25
_LEAST_GAP = 1e-9  # less is rounding
_OF_STEP = ("mean_wait", "p95_wait", "mean_queue", "utilization")
_OF_STEP_IF_ANY = ("balked", "rejected", "reneged", "preempted", "moved", "failures")
_OF_RESOURCE = ("served", "mean_busy", "p95_busy", "utilization")
_OF_CLIENT = ("completed", "mean_time", "p95_time", "mean_in_system")
_NOTES = {
    "blocked": "`blocked` is the part of `utilization` spent holding a client that cannot move on.",
    "working": "`working` is `utilization` less the time blocked, paused, in turnaround or kept.",
}


def cell(estimates: Estimates | None, name: str, *, signed: bool = False) -> str:
    return interval(estimates[name], signed=signed) if estimates else NOTHING


def statistic(manifest: Manifest, estimates: Estimates, structure: str, name: str) -> Estimate:
    """Undefined where the version that wrote the folder did not have this statistic."""
    return estimates.get(manifest.column(structure, name), _UNDEFINED)


def requirements(manifest: Manifest, estimates: Estimates) -> Iterator[Block]:
    rows = [
        (
            each["name"],
            verdict(estimates[each["slack"]]),
            cell(estimates, each["left"]),
            each["relation"],
            cell(estimates, each["right"]),
        )
        for each in manifest.requirements
    ]
    if rows:
        yield Listing(("require", "verdict", "value", "", "limit"), rows, labels=2)


def structures(manifest: Manifest, estimates: Estimates) -> Iterator[Block]:
    """The steps, the resources, the types of client where there are several, and own statistics."""
    figure = partial(statistic, manifest, estimates)

    def used(names: Sequence[str]) -> list[str]:
        return [name for name in names if not math.isnan(figure(name, "arrived").mean)]

    types = manifest.client_types if len(manifest.client_types) > 1 else []
    yield from _table("step", used(manifest.steps), partial(_of_steps, figure))
    yield from _table("resource", manifest.resources, partial(_of_resources, figure))
    yield from _table("clients", used([*types, manifest.simulation]), partial(_of_clients, figure))
    yield from _table("tracked", manifest.tracked, partial(_of_tracked, figure))
    observed = partial(_of_observed, figure, manifest.simulation)
    yield from _table("observed", manifest.observed, observed)


def every_measure(estimates: Estimates) -> Listing:
    rows = [
        (name, interval(each), number(each.sd), f"{each.n:,}") for name, each in estimates.items()
    ]
    return Listing(("measure", "mean", "sd", "n"), rows)


def _table(
    title: str, names: Sequence[str], columns_of: Callable[[Sequence[str]], Columns]
) -> Iterator[Block]:
    shown = names if len(names) <= _MOST_STRUCTURES else [*names[:_MOST_STRUCTURES], names[-1]]
    if not shown:
        return
    columns = columns_of(shown)
    cells = [map(interval, column) for column in columns.values()]
    yield Listing((title, *columns), list(zip(shown, *cells, strict=True)))
    yield from (Line(_NOTES[name], "aside") for name in columns if name in _NOTES)
    if len(shown) < len(names):
        yield Line(f"{len(names) - len(shown):,} more are shown by `show --all`.", "aside")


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
    for row, name in enumerate(types):
        if figure(name, "merged").mean > 0 and not figure(name, "completed").mean:
            # Parts never complete, so these would be of the few that the end of the run caught.
            columns["mean_time"][row] = columns["p95_time"][row] = _UNDEFINED
    return columns | _if_any(_columns(figure, types, ("lost", "merged")))


def _of_tracked(figure: Statistic, keys: Sequence[str]) -> Columns:
    places = [key.split(".") for key in keys]
    return {
        word: [figure(owner, f"{word}_{name}") for owner, name in places]
        for word in ("mean", "min", "max")
    }


def _of_observed(figure: Statistic, simulation: str, names: Sequence[str]) -> Columns:
    return {
        word: [figure(simulation, f"{word}_{name}") for name in names]
        for word in ("count", "mean", "p95", "min", "max")
    }
