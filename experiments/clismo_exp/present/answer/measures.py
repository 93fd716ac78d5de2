"""Tables about one design: its own measures, its requirements, its steps and its clients."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from clismo_exp.present.answer.blocks import Block, Line, Listing
from clismo_exp.present.answer.servers import blocked_share
from clismo_exp.stats.moments import Estimate
from clismo_exp.stats.verdicts import verdict
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import NOTHING, interval, number

Estimates: TypeAlias = Mapping[str, Estimate]

_UNDEFINED = Estimate(0, math.nan, math.nan, math.nan, math.nan)
_MOST_STRUCTURES = 25
_OF_STEP = ("mean_wait", "p95_wait", "mean_queue", "utilization")
_OF_STEP_IF_ANY = ("balked", "rejected", "reneged", "preempted", "failures")
_OF_CLIENT = ("completed", "mean_time", "p95_time", "mean_in_system")
_ABOUT_BLOCKED = (
    "`blocked` is the part of `utilization` spent holding a client that cannot move on."
)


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
    """A row for each step, and for each type of client where there are several."""
    yield from _statistics(manifest, estimates, "step", manifest.steps, _OF_STEP, _OF_STEP_IF_ANY)
    types = manifest.client_types if len(manifest.client_types) > 1 else []
    clients = [*types, manifest.simulation]
    yield from _statistics(manifest, estimates, "clients", clients, _OF_CLIENT, ("lost",))


def every_measure(estimates: Estimates) -> Listing:
    rows = [
        (name, interval(each), number(each.sd), f"{each.n:,}") for name, each in estimates.items()
    ]
    return Listing(("measure", "mean", "sd", "n"), rows)


def _statistics(
    manifest: Manifest,
    estimates: Estimates,
    title: str,
    names: Sequence[str],
    always: Sequence[str],
    if_any: Sequence[str],
) -> Iterator[Block]:
    figure = partial(statistic, manifest, estimates)
    names = [name for name in names if not math.isnan(figure(name, "arrived").mean)]
    shown = names if len(names) <= _MOST_STRUCTURES else [*names[:_MOST_STRUCTURES], names[-1]]
    cells = {each: [interval(figure(name, each)) for name in shown] for each in always}
    is_blocked = any(figure(name, "mean_blocked").mean > 0 for name in shown)
    if is_blocked:
        cells["blocked"] = [interval(blocked_share(figure, name)) for name in shown]
    for each in if_any:
        if any(figure(name, each).mean > 0 for name in shown):
            cells[each] = [interval(figure(name, each)) for name in shown]
    if shown:
        yield Listing((title, *cells), list(zip(shown, *cells.values(), strict=True)))
    if is_blocked:
        yield Line(_ABOUT_BLOCKED, "aside")
    if len(shown) < len(names):
        yield Line(f"{len(names) - len(shown):,} more are shown by `show --all`.", "aside")
