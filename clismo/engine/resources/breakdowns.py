"""Servers fail, wait for a repairer if they need one, and are repaired."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import apart, shared
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.records.entities import (
    ACTIVITY_SIZE,
    CLIENT_SIZE,
    NO_WEAR,
    Activity,
    Client,
    Server,
    Wear,
)
from clismo.engine.records.plans import NOBODY
from clismo.engine.records.states import Duty, Phase, Purpose
from clismo.engine.records.values import NEVER
from clismo.engine.resources import (
    absences,
    activities,
    demands,
    granting,
    keeping,
    lines,
    openings,
    ordering,
    pools,
    usage,
    waiting,
    wear,
)
from clismo.engine.runtime import answers, arena, lists, ranking, signals
from clismo.engine.state import Run


@shared
def upkeep_of(run: Run, server: Server) -> Activity:
    if not server.upkeep:
        server.upkeep = Activity(arena.allocate(run, ACTIVITY_SIZE))
        server.upkeep.lead = server
        pools.give_slot(run, server.upkeep)
    return server.upkeep


def start_clocks(run: Run, server: Server) -> None:
    """For a server that fails by the clock, at time 0 and after each repair."""
    least, clock_of = NEVER, server.wear
    while clock_of:
        if clock_of.by_clock:
            if clock_of.life < 0:
                wear.renew(run, server, clock_of)
            least = min(least, clock_of.life)
        clock_of = clock_of.next
    server.up_since = run.live.now
    upkeep_of(run, server).phase = Phase.UP_TIME
    activities.set_timer(run, server.upkeep, least)


@shared
def stop_clocks(run: Run, server: Server) -> None:
    clock_of = server.wear
    while clock_of:
        if clock_of.by_clock and clock_of.life != NEVER:
            clock_of.life -= run.live.now - server.up_since
        clock_of = clock_of.next
    server.up_since = run.live.now
    activities.clear_timer(run, server.upkeep)


@apart
def wear_out(run: Run, activity: Activity) -> None:
    """A stretch of service ends in the failure of one or more of its servers."""
    activities.halt(run, activity)
    activities.pause(run, activity)
    server = activity.lead
    while server:
        failed = wear.worn_out(server, False)
        if failed:
            break_down(run, server, failed)
        server = server.next_claimed
    granting.grant(run)


@apart
def fail_by_clock(run: Run, server: Server) -> None:
    activity = server.activity
    if activity and activity.phase == Phase.SERVICE and activity.due == run.live.now:
        activities.set_timer(run, server.upkeep, 0)  # a service that is due ends first
        return
    if activity and activity.phase != Phase.ENDED:
        activities.halt(run, activity)
        activities.pause(run, activity)
    stop_clocks(run, server)
    break_down(run, server, wear.worn_out(server, True))
    granting.grant(run)


@apart
def break_down(run: Run, server: Server, failed: Wear) -> None:
    pool = server.pool
    if uses(run, Feature.CLOCK_FAILURES) and pool.plan.fails_by_clock:
        stop_clocks(run, server)
    step = server.step if server.duty != Duty.IDLE and server.step else pool.owner
    step.usage.failures += 1
    pool.usage.failures += 1
    signals.note_count(run, step.signal)
    signals.note_count(run, pool.owner.signal)
    if server.duty == Duty.IDLE:
        if not absences.is_away(run, server):
            pools.withdraw(pool, server)
        server.failed = failed
        usage.count_idle_down(run, pool, 1)
    else:
        usage.set_failed(run, server, failed)
    tracing.of_server(run, Happening.FAIL, server)
    if uses(run, Feature.REPAIRERS) and pool.plan.repaired_by != NOBODY:
        repair = request_repair(run, server)
        waiting.enter(run, repair)
        lines.mark(run, repair.request.line)
    else:
        upkeep_of(run, server).phase = Phase.REPAIR
        length = hooks.repair_time(run, failed.key, failed.repair, server)
        activities.set_timer(run, server.upkeep, length)


@shared
def request_repair(run: Run, server: Server) -> Client:
    plan, needs = server.pool.plan, run.live.granting.needs
    if not server.repair:
        server.repair = Client(arena.allocate(run, CLIENT_SIZE))
        ordering.give_places(server.repair)
        server.repair.mends = server
        server.repair.request.priority = answers.sortable(plan.repair_priority)
        needs.length = 0
        lists.add(run, needs, run.live.steps[plan.repaired_by].source.address)
        server.repair.request.demand = demands.find(run, server.pool.owner, Purpose.REPAIR, False)
    request = server.repair.request
    request.joined = request.joined_step = run.live.now
    request.order = ranking.next_order(run)
    return server.repair


def end_repair(run: Run, activity: Activity) -> None:
    """A repairer has done. It needs no turnaround."""
    broken = activity.client.mends
    keeping.abandon(run, activity)
    come_up(run, broken)


@apart
def come_up(run: Run, server: Server) -> None:
    pool, failed, activity = server.pool, server.failed, server.activity
    if not uses(run, Feature.MATCHING):
        activity = pools.own_activity(server)
    if server.upkeep:
        activities.clear_timer(run, server.upkeep)
    if server.duty == Duty.IDLE:
        server.failed = NO_WEAR
        usage.count_idle_down(run, pool, -1)
        if not absences.is_away(run, server):
            pools.offer(run, pool, server)
        pools.mark(run, pool)
        openings.at_users_of(run, pool)
    else:
        usage.set_failed(run, server, NO_WEAR)
    tracing.of_server(run, Happening.REPAIR, server)
    wear.renew(run, server, failed)
    if uses(run, Feature.CLOCK_FAILURES) and pool.plan.fails_by_clock:
        start_clocks(run, server)
    if (
        activity
        and activity.phase == Phase.PAUSED
        and not activities.has_server_down(run, activity)
    ):
        activities.set_duties(run, activity, Duty.WORKING)
        activities.work_on(run, activity, activity.remaining)
    granting.grant(run)
