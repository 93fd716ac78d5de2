"""Looks, every so many events, for a replication that will never end."""

from clismo.engine import limits
from clismo.engine.features import Feature, uses
from clismo.engine.flow import reclaiming
from clismo.engine.linkage import inline, shared
from clismo.engine.records.values import NEVER
from clismo.engine.resources import deadlock
from clismo.engine.runtime import callbacks, clock
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@inline
def is_open_ended(run: Run) -> bool:
    return run.plan.time_limit == NEVER or run.live.draining


@shared
def check(run: Run) -> None:
    live = run.live
    events = limits.EVENTS_BETWEEN_CHECKS - live.countdown
    live.countdown = limits.EVENTS_BETWEEN_CHECKS
    run.effort += events
    live.events += events
    stood_still = live.now == live.checked_time
    live.events_at_one_time = live.events_at_one_time + events if stood_still else 0
    stalled = live.completed == live.checked_completed and is_open_ended(run)
    live.events_without_completion = live.events_without_completion + events if stalled else 0
    live.checked_time, live.checked_completed = live.now, live.completed
    clock.check_rounding(run)
    deadlock.check(run)
    reclaiming.reclaim_if_worthwhile(run)
    if live.events_at_one_time > limits.MAX_EVENTS_AT_ONE_TIME:
        callbacks.fail(run, Fault.CLOCK_STOPPED, callbacks.NO_SITE, 0)
    if live.events_without_completion > limits.MAX_EVENTS_WITHOUT_COMPLETION:
        callbacks.fail(run, Fault.NO_COMPLETIONS, callbacks.NO_SITE, 0)
    if uses(run, Feature.SEND) and live.draining:
        check_draining(run, events)
    if live.events > limits.MAX_EVENTS:
        callbacks.fail(run, Fault.TOO_LARGE, callbacks.NO_SITE, 0)


@inline
def check_draining(run: Run, events: int) -> None:
    """Clients that are sent can complete for ever, while the system never empties."""
    live = run.live
    live.events_without_fewer += events
    if live.fewest_while_draining == 0 or live.present + 1 < live.fewest_while_draining:
        live.fewest_while_draining, live.events_without_fewer = live.present + 1, 0
    if live.events_without_fewer > limits.MAX_EVENTS_WITHOUT_COMPLETION:
        callbacks.fail(run, Fault.KEPT_BUSY, callbacks.NO_SITE, 0)
