"""Shifts: the number of servers on duty changes with time."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.observe import measures, tracing
from clismo.engine.resources import interrupts, servers, service
from clismo.engine.runtime import callbacks, clock, intrinsics, ranking
from clismo.engine.state import NEVER, NO_CLIENT, Duty, Interruption, Pool, Run, Server
from clismo.ir.faults import Fault


@shared
def begin_shift(run: Run, pool: Pool, shift: int) -> None:
    pool.shift = shift
    pool.on_duty = pool.plan.rota.items[shift]
    level = max(pool.on_duty, pool.occupied)
    measures.change(pool.capacity, run.live.now, level - pool.capacity.level)
    length = clock.ticks_of(run, intrinsics.float_of(pool.plan.shift_lengths.items[shift]))
    if length < clock.FINE:
        callbacks.fail(run, Fault.CLOCK_RESOLUTION, callbacks.NO_SITE, pool.first_step.address)
    end = clock.after(run, length)
    if run.plan.drain and end >= run.plan.time_limit and pool.on_duty > 0:
        end = NEVER
    ranking.place(run.live.shifts, pool.shift_slot, end, ranking.next_order(run))


def change_shift(run: Run) -> None:
    pool = Pool(ranking.first(run.live.shifts))
    begin_shift(run, pool, pool.shift + 1 if pool.shift + 1 < pool.plan.rota.length else 0)
    tracing.of_client(run, tracing.Happening.SHIFT, NO_CLIENT, pool.first_step)
    if uses(run, Feature.INTERRUPT) and pool.plan.shift_end != Interruption.NONE:
        send_home(run, pool)
    service.fill(run, pool)


@inline
def send_home(run: Run, pool: Pool) -> None:
    allowed = pool.on_duty + ending_now(run, pool)
    while pool.occupied > allowed:
        server = interrupts.victim(run, pool)
        if not server:
            return
        interrupts.interrupt(run, server, pool.plan.shift_end)
        servers.rest(run, pool, server)


@shared
def ending_now(run: Run, pool: Pool) -> int:
    timers, count = run.live.timers, 0
    slot = ranking.next_with_key(timers, run.live.now, -1)
    while slot >= 0:
        server = Server(timers.items[slot])
        count += server.duty == Duty.SERVING and server.step.pool_address == pool.address
        slot = ranking.next_with_key(timers, run.live.now, slot)
    return count


@shared
def is_awaited(run: Run) -> bool:
    """Whether any client waits for a server that a later shift brings."""
    for number in range(run.outline.steps.count):
        step = run.live.steps[number]
        if step.queue.level or step.first_blocked:
            pool = Pool(step.pool_address)
            goes_on = not run.live.draining or pool.on_duty == 0
            if pool.plan.rota.length and goes_on and pool.plan.count > pool.occupied:
                return True
    return False
