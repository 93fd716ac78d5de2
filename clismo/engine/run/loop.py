"""The event loop."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.flow import blocking, clients, joining, moving
from clismo.engine.linkage import inline
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.resources import breakdowns, rota, service
from clismo.engine.run import invariants
from clismo.engine.runtime import ranking
from clismo.engine.state import NEVER, ClientType, Duty, Run, Server


def run_events(run: Run) -> int:
    """Runs until the alarm or the end of the countdown; gives the time of the next event.

    Each kind of event has its own ranking, and the order of the branches is the order of ties.
    """
    live = run.live
    while True:
        timer, arrival = ranking.first_key(live.timers), ranking.first_key(live.sources)
        patience = ranking.first_key(live.patience) if uses(run, Feature.PATIENCE) else NEVER
        when = min(timer, patience, arrival)
        shift = next_shift(run, when)
        when = min(when, shift)
        if when >= live.alarm or live.countdown <= 0:
            return when
        live.now = when
        live.countdown -= 1
        if uses(run, Feature.ROTA) and shift == when:
            rota.change_shift(run)
        elif timer == when:
            ring_timer(run, Server(ranking.first(live.timers)))
        elif uses(run, Feature.PATIENCE) and patience == when:
            joining.renege(run)
        else:
            arrive(run, ClientType(ranking.first(live.sources)))
        blocking.admit_all(run)
        tracing.of_run(run, Happening.SETTLED)
        if uses(run, Feature.CHECKED):
            invariants.check(run)


@inline
def next_shift(run: Run, next_other: int) -> int:
    if not uses(run, Feature.ROTA):
        return NEVER
    is_open_ended = run.plan.time_limit == NEVER or run.live.draining
    if next_other == NEVER and is_open_ended and not rota.is_awaited(run):
        return NEVER
    return ranking.first_key(run.live.shifts)


@inline
def ring_timer(run: Run, server: Server) -> None:
    if uses(run, Feature.TURNAROUND) and server.duty == Duty.TURNAROUND:
        tracing.of_server(run, Happening.READY, server)
        service.free(run, server)
    elif uses(run, Feature.FAILURES) and server.duty == Duty.FAILING:
        breakdowns.break_down(run, server)
    elif uses(run, Feature.FAILURES) and server.duty == Duty.DOWN:
        breakdowns.repair(run, server)
    else:
        moving.end_service(run, server)


@inline
def arrive(run: Run, kind: ClientType) -> None:
    count = hooks.batch(run, clients.source_key(kind), kind.number)
    run.live.countdown -= max(count - 1, 0)
    for _ in range(count):
        clients.create(run, kind)
    clients.await_arrival(run, kind)
