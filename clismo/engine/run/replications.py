"""Runs replications from start to end, and returns to Python now and then on the way."""

from clismo.engine import hooks, limits
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD
from clismo.engine.observe import (
    measures,
    periods,
    pooling,
    reporting,
    series,
    tracing,
    unserved,
    visits,
)
from clismo.engine.observe.tracing import Happening
from clismo.engine.random import controls
from clismo.engine.records.states import Status
from clismo.engine.records.values import NEVER, Floats
from clismo.engine.resources import deadlock, relief
from clismo.engine.run import loop, opening, setup, watchdog
from clismo.engine.runtime import callbacks, clock, intrinsics, ranking
from clismo.engine.state import Run
from clismo.ir.faults import Fault

# A few milliseconds of events, and what starting a step or a client type costs in events.
EFFORT_BETWEEN_PAUSES = 1 << 17
EFFORT_OF_A_STRUCTURE = 16


def advance(run: Run) -> int:
    """The entry point. Call it until it is `DONE`."""
    live = run.live
    run.effort = 0
    while run.replications_left > 0:
        if run.effort >= EFFORT_BETWEEN_PAUSES:
            return Status.PAUSED
        if not live.begun:
            begin(run)
        elif live.over:
            finish(run)
        else:
            set_alarm(run)
            next_time = loop.run_events(run)
            if live.countdown <= 0:
                watchdog.check(run)
            elif not live.over and answer_alarm(run, next_time):
                return Status.PROBED
    return Status.DONE


@inline
def begin(run: Run) -> None:
    live = run.live
    setup.prepare(run)
    controls.clear(run, False)
    live.begun = True
    opening.begin(run)
    run.effort += live.present - live.countdown
    live.countdown = limits.EVENTS_BETWEEN_CHECKS


@shared
def set_alarm(run: Run) -> None:
    live, plan = run.live, run.plan
    live.alarm = min(clock.FAR, run.probe)
    if plan.warmup > 0 and not live.warm:
        live.alarm = min(live.alarm, plan.warmup)
    if uses(run, Feature.PERIODS):
        live.alarm = min(live.alarm, live.periods.next)
    if not watchdog.is_open_ended(run):
        live.alarm = min(live.alarm, plan.time_limit + 1)


@inline
def answer_alarm(run: Run, next_time: int) -> bool:
    """Does what the loop stopped for; true if that is Python's probe."""
    live = run.live
    if next_time == NEVER and watchdog.is_open_ended(run):
        run_out(run)
    elif live.alarm == clock.FAR:
        callbacks.fail(run, Fault.CLOCK_RANGE, callbacks.NO_SITE, 0)
    elif uses(run, Feature.PERIODS) and live.alarm == live.periods.next:
        live.now = live.alarm
        periods.turn(run)
    elif live.alarm == run.plan.warmup and not live.warm:
        live.now = live.alarm
        live.warm = True
        reporting.restart(run)
        controls.clear(run, True)
        tracing.of_run(run, Happening.WARMUP)
        hooks.on_warmup(run, live.key)
        opening.settle(run)
    elif live.alarm == run.probe:
        live.now = live.alarm
        return True
    else:
        reach_time_limit(run)
        if not live.over:
            opening.settle(run)
    return False


@shared
def reach_time_limit(run: Run) -> None:
    live = run.live
    live.now = run.plan.time_limit
    periods.close(run)
    live.draining = run.plan.drain
    live.over = not live.draining or live.present == 0
    for slot in range(live.sources.capacity):
        ranking.clear(live.sources, slot)
    if relief.is_possible(run):
        relief.call_for_all(run)


@shared
def run_out(run: Run) -> None:
    """Nothing is left to happen."""
    if run.live.present > 0:
        deadlock.check_at_standstill(run)
        callbacks.fail(run, Fault.NEVER_EMPTIES, callbacks.NO_SITE, 0)
    run.live.over = True


@inline
def finish(run: Run) -> None:
    live = run.live
    clock.check_rounding(run)
    deadlock.check(run)
    if run.plan.warmup > 0 and not live.warm:
        callbacks.fail(run, Fault.ENDED_BEFORE_WARMUP, callbacks.NO_SITE, 0)
    if uses(run, Feature.LOG):
        visits.write_unfinished(run)
    periods.close(run)
    unserved.count_all(run)
    measures.catch_up(run)
    written = hooks.measure(run, live.key, run.output)
    if run.with_statistics:
        written += reporting.report(run, Floats(run.output.address + written * WORD))
    written += controls.report(run, Floats(run.output.address + written * WORD))
    if run.pooled.groups:
        series.pool(run)
        pooling.add_replication(run)
    run.output = Floats(run.output.address + written * WORD)
    structures = run.outline.steps.count + run.outline.clients.count
    run.effort += limits.EVENTS_BETWEEN_CHECKS - live.countdown + structures * EFFORT_OF_A_STRUCTURE
    run.replication = intrinsics.wrapping_add(run.replication, 1)
    run.replications_left -= 1
    run.is_second_try = live.begun = False
