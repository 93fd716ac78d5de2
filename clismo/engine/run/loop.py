"""The event loop."""

from clismo.engine.features import Feature, uses
from clismo.engine.flow import arrivals, joining, moving, settling, timers
from clismo.engine.linkage import apart, inline
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.records.entities import Activity, Line, Timer
from clismo.engine.records.origins import ClientType
from clismo.engine.records.states import Phase
from clismo.engine.records.values import NEVER
from clismo.engine.resources import activities, breakdowns, granting, lines, requests, rota, waiting
from clismo.engine.run import invariants, watchdog
from clismo.engine.runtime import ranking
from clismo.engine.state import Run


@apart
def run_events(run: Run) -> int:
    """Runs until the alarm or the end of the countdown; gives the time of the next event.

    Each kind of event has its own ranking, and the order of the branches is the order of ties.
    """
    live = run.live
    while True:
        activity, arrival = ranking.first_key(live.activities), ranking.first_key(live.sources)
        timer = ranking.first_key(live.timers) if uses(run, Feature.TIMERS) else NEVER
        patience = ranking.first_key(live.patience) if uses(run, Feature.PATIENCE) else NEVER
        deadline = requests.next_deadline(run)
        when = min(timer, activity, deadline, patience, arrival)
        shift = next_shift(run, when)
        when = min(when, shift)
        if when >= live.alarm or live.countdown <= 0:
            return when
        # Stored before the branches, so that they are loaded while a wrong guess is being undone.
        ending = live.next_ending = Activity(ranking.first(live.activities))
        source = live.next_source = next_source(run)
        live.now = when
        live.countdown -= 1
        if uses(run, Feature.ROTA) and shift == when:
            rota.change_shifts(run)
        elif uses(run, Feature.TIMERS) and timer == when:
            timers.ring(run, Timer(ranking.first(live.timers)))
        elif activity == when:
            end_phase(run, ending)
        elif uses(run, Feature.DEADLINES) and deadline == when:
            reach_deadline(run)
        elif uses(run, Feature.PATIENCE) and patience == when:
            joining.renege(run)
        else:
            arrivals.arrive(run, source)
        settling.settle(run)
        if uses(run, Feature.CHECKED):
            invariants.check(run)
            if uses(run, Feature.MATCHING):
                invariants.check_nobody_could_start(run)


@inline
def next_source(run: Run) -> ClientType:
    sources = run.live.sources
    is_one_of_several = uses(run, Feature.SEVERAL_SOURCES)
    return ClientType(ranking.first(sources) if is_one_of_several else sources.items[0])


@inline
def next_shift(run: Run, next_other: int) -> int:
    if not uses(run, Feature.ROTA):
        return NEVER
    if next_other == NEVER and watchdog.is_open_ended(run) and not rota.is_awaited(run):
        return NEVER
    return ranking.first_key(run.live.shifts)


@inline
def end_phase(run: Run, activity: Activity) -> None:
    if uses(run, Feature.TURNAROUND) and activity.phase == Phase.TURNAROUND:
        tracing.of_server(run, Happening.READY, activity.lead)
        if uses(run, Feature.MATCHING):
            activities.clear_timer(run, activity)
        granting.come_free(run, activity.lead, True)
        granting.grant(run)
    elif uses(run, Feature.FAILURES) and activity.phase == Phase.FAILURE:
        breakdowns.wear_out(run, activity)
    elif uses(run, Feature.FAILURES) and activity.phase == Phase.REPAIR:
        breakdowns.come_up(run, activity.lead)
    elif uses(run, Feature.CLOCK_FAILURES) and activity.phase == Phase.UP_TIME:
        breakdowns.fail_by_clock(run, activity.lead)
    elif activities.is_repair(run, activity.client):
        breakdowns.end_repair(run, activity)
    else:
        moving.end_service(run, activity)


@apart
def reach_deadline(run: Run) -> None:
    """Clients have waited long enough to overflow, or to go in a smaller batch."""
    deadlines = run.live.deadlines
    waiting.advance_due(run)
    while ranking.first_key(deadlines) != NEVER:
        lines.mark(run, Line(ranking.first(deadlines)))
        ranking.remove(deadlines, ranking.first_slot(deadlines))
    granting.grant(run)
