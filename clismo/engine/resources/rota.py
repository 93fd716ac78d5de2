"""Shifts: the number of servers on duty changes with time."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.observe import measures, tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.records.entities import NO_CLIENT, NO_POOL, NO_SERVER, Activity, Pool, Step
from clismo.engine.records.plans import NOBODY, Interruption
from clismo.engine.records.states import Phase
from clismo.engine.records.values import NEVER
from clismo.engine.resources import granting, interrupts, lines, pools, victims
from clismo.engine.runtime import callbacks, clock, intrinsics, ranking, signals
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@shared
def begin_shift(run: Run, pool: Pool, shift: int) -> None:
    pool.shift = shift
    pool.on_duty = pool.plan.rota.items[shift]
    if pool.plan.count != NEVER:
        level = max(pool.on_duty, pool.occupied)
        measures.change(pool.capacity, run.live.now, level - pool.capacity.level)
    signals.note_count(run, pool.owner.signal)
    length = clock.ticks_of(run, intrinsics.float_of(pool.plan.shift_lengths.items[shift]))
    if length < clock.FINE:
        callbacks.fail(run, Fault.CLOCK_RESOLUTION, callbacks.NO_SITE, pool.owner.address)
    end = clock.after(run, length)
    if run.plan.drain and end >= run.plan.time_limit and pool.on_duty > 0:
        end = NEVER
    ranking.place(run.live.shifts, pool.shift_slot, end, ranking.next_order(run))


def change_shifts(run: Run) -> None:
    """All of one instant together, so that no service starts with a server who is going home."""
    first = pool = begin_shifts(run)
    while pool:
        tracing.of_client(run, Happening.SHIFT, NO_CLIENT, pool.owner)
        if uses(run, Feature.INTERRUPT) and pool.plan.shift_end != Interruption.NONE:
            send_home(run, pool)
        pool = pool.next_changed
    while first:
        granting.come_on_duty(run, first)
        first = first.next_changed
    granting.grant(run)


@shared
def begin_shifts(run: Run) -> Pool:
    first = last = NO_POOL
    while ranking.first_key(run.live.shifts) == run.live.now:
        pool = Pool(ranking.first(run.live.shifts))
        begin_shift(run, pool, pool.shift + 1 if pool.shift + 1 < pool.plan.rota.length else 0)
        pool.next_changed = NO_POOL
        if last:
            last.next_changed = pool
        else:
            first = pool
        last = pool
    return first


@inline
def send_home(run: Run, pool: Pool) -> None:
    ending = ending_now(run, pool)
    while pool.occupied - ending > pool.on_duty:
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
        if not pool.plan or not pool.plan.rota.length or pool.plan.count <= pool.occupied:
            continue
        if (not run.live.draining or pool.on_duty == 0) and is_wanted(run, pool):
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
