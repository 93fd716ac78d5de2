"""Marks the steps that may have room for a blocked client, to be looked at after the event."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.records.entities import Pool, Step
from clismo.engine.records.values import List
from clismo.engine.runtime import ranking
from clismo.engine.state import Run


@inline
def at_step(run: Run, step: Step) -> None:
    if uses(run, Feature.BLOCKING) and step.first_blocked:
        ranking.place(run.live.openings, step.opening_slot, 0, step.first_blocked.blocked_order)


@inline
def at_users_of(run: Run, pool: Pool) -> None:
    if uses(run, Feature.BLOCKING) and run.live.blocked:
        at_each(run, pool.users)


@shared
def at_each(run: Run, steps: List) -> None:
    for index in range(steps.length):
        at_step(run, Step(steps.items[index]))
