"""Shifts and hours: the number of servers on duty changes with time."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import apart, inline, shared
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.records.entities import (
    NO_CLIENT,
    NO_SERVER,
    Activity,
    Attendance,
    Pool,
    Server,
    Step,
)
from clismo.engine.records.plans import NOBODY, HoursPlan, Interruption
from clismo.engine.records.states import Phase
from clismo.engine.records.values import NEVER
from clismo.engine.resources import (
    absences,
    granting,
    interrupts,
    lines,
    pools,
    relief,
    timetables,
    victims,
)
from clismo.engine.runtime import callbacks, clock, ranking
from clismo.engine.state import Run
from clismo.ir.faults import Fault

NO_ATTENDANCE = Attendance(0)


@shared
def prepare(run: Run, pool: Pool) -> None:
    """For a pool that has a rota or hours, once its named servers are made."""
    plan = pool.plan
    pool.attendance = absences.new_attendance(run, pool, NO_SERVER)
    pool.attendance.hours = plan.hours
    if plan.rota.length:
        pool.shift, pool.attendance.due = -1, 0
    review(run, pool.attendance)
    for place in range(plan.names.length):
        server = Server(pool.members.items[place])
        server.attendance = absences.new_attendance(run, pool, server)
        server.attendance.hours = HoursPlan(plan.own_hours.items[place])
        review(run, server.attendance)


@shared
def review(run: Run, attendance: Attendance) -> None:
    pool, server = attendance.pool, attendance.server
    attendance.has_changed = attendance.ends_shift = False
    attendance.new_break = 0
    if attendance.hours:
        timetables.consult(run, attendance)
    if attendance.due == run.live.now:
        attendance.due = NEVER
        if not server:
            begin_next_shift(run, pool)
    if not server:
        absences.count_on_duty(run, pool)
        for place in range(pool.plan.names.length):
            member = Server(pool.members.items[place])
            if member.attendance and not member.attendance.is_away:
                note_absence(run, member)
    else:
        note_absence(run, server)
    absences.await_change(run, attendance)


@inline
def note_absence(run: Run, server: Server) -> None:
    """One that is down is not among the idle, whether it is away or not."""
    if not absences.update(run, server) or server.failed:
        return
    if server.attendance.is_away:
        pools.withdraw(server.pool, server)
    else:
        pools.put_back(run, server)


@inline
def begin_next_shift(run: Run, pool: Pool) -> None:
    plan, attendance = pool.plan, pool.attendance
    end = relief.end_of_next_shift(run, pool)
    if end - pool.shift_ends < clock.FINE:
        callbacks.fail(run, Fault.CLOCK_RESOLUTION, callbacks.NO_SITE, pool.owner.address)
    pool.shift = relief.next_shift(pool)
    pool.rostered = max(plan.rota.items[pool.shift], pool.rostered if run.live.draining else 0)
    attendance.due = pool.shift_ends = end
    if run.plan.drain and end >= run.plan.time_limit and pools.has_enough(pool):
        attendance.due = NEVER
    attendance.has_changed = attendance.ends_shift = True


@apart
def change_shifts(run: Run) -> None:
    """All of one instant together, so that no service starts with a server who is going home."""
    first = attendance = review_all(run)
    while attendance:
        pool = attendance.pool
        if attendance.has_changed and not attendance.server:
            tracing.of_client(run, Happening.SHIFT, NO_CLIENT, pool.owner)
        if uses(run, Feature.HOURS) and attendance.new_break > 0:
            begin_break(run, attendance)
        interrupts_at_end = pool.plan.shift_end != Interruption.NONE
        if uses(run, Feature.INTERRUPT) and attendance.ends_shift and interrupts_at_end:
            send_home(run, attendance)
        attendance = attendance.next_changed
    while first:
        granting.come_on_duty(run, first.pool)
        first = first.next_changed
    granting.grant(run)


@shared
def review_all(run: Run) -> Attendance:
    first = last = NO_ATTENDANCE
    while ranking.first_key(run.live.shifts) == run.live.now:
        attendance = Attendance(ranking.first(run.live.shifts))
        review(run, attendance)
        attendance.next_changed = NO_ATTENDANCE
        if last:
            last.next_changed = attendance
        else:
            first = attendance
        last = attendance
    return first


@shared
def begin_break(run: Run, attendance: Attendance) -> None:
    if attendance.server:
        absences.owe_break(run, attendance.server, attendance.new_break)
    elif attendance.pool.rostered != NEVER:
        server = attendance.pool.newest
        while server:
            absences.owe_break(run, server, attendance.new_break)
            server = server.older


@inline
def send_home(run: Run, attendance: Attendance) -> None:
    """A break interrupts nobody, so here it makes no difference."""
    pool, server = attendance.pool, attendance.server
    if uses(run, Feature.HOURS) and server:
        if server.victim_slot and not victims.ends_now(run, server.activity):
            interrupts.interrupt(run, server.activity, pool.plan.shift_end)
        return
    staying, ending = 0 if attendance.is_closed else pool.rostered, ending_now(run, pool)
    while pool.occupied - ending > staying:
        activity = victims.worst_in(run, pool)
        if not activity:
            return
        interrupts.interrupt(run, activity, pool.plan.shift_end)


@shared
def ending_now(run: Run, pool: Pool) -> int:
    timers, count = run.live.activities, 0
    slot = ranking.next_with_key(timers, run.live.now, -1)
    while slot >= 0:
        activity = Activity(timers.items[slot])
        server = activity.lead if activity.phase == Phase.SERVICE else NO_SERVER
        while server:
            count += server.pool == pool
            server = server.next_claimed
        slot = ranking.next_with_key(timers, run.live.now, slot)
    return count


@shared
def is_awaited(run: Run) -> bool:
    """Whether anybody waits for a server that a later shift brings."""
    for number in range(run.outline.steps.count):
        pool = pools.at(run, number)
        if not pool.attendance or pools.most_on_duty(run, pool) <= pool.occupied:
            continue
        is_turning = pool.plan.rota.length > 0 and not run.live.draining
        if (is_turning or pool.on_duty < pools.most_on_duty(run, pool)) and is_wanted(run, pool):
            return True
    return False


@inline
def is_wanted(run: Run, pool: Pool) -> bool:
    if not uses(run, Feature.MATCHING):
        return pool.owner.queue.level > 0 or bool(pool.owner.first_blocked)
    for index in range(pool.users.length):
        step = Step(pool.users.items[index])
        is_fed = bool(step.plan) and step.plan.always_fed != NOBODY
        # While draining, even a batch that is too small will go.
        if step.first_blocked or (step.queue.level > 0 if run.live.draining else is_fed):
            return True
    return lines.is_any_announced(run, pool)
