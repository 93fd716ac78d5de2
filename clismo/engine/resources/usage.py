"""Keeps count of what the servers are doing, for their step and for their pool."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.observe import measures, occupancy
from clismo.engine.records.entities import Pool, Server, Step, Usage, Wear
from clismo.engine.records.states import Duty
from clismo.engine.runtime import signals
from clismo.engine.state import Run


@inline
def is_down(run: Run, server: Server) -> bool:
    return uses(run, Feature.FAILURES) and bool(server.failed)


@inline
def may_stall(run: Run) -> bool:
    may_rest = uses(run, Feature.TURNAROUND) or uses(run, Feature.KEEP)
    return may_rest or uses(run, Feature.BLOCKING) or uses(run, Feature.FAILURES)


@inline
def is_stalled(run: Run, server: Server) -> bool:
    """Occupied, and not working."""
    return may_stall(run) and (server.duty != Duty.WORKING or is_down(run, server))


@inline
def count_busy(run: Run, server: Server, by: int) -> None:
    """A working server joins the occupied ones, or leaves them."""
    pool = server.pool
    pool.occupied += by
    if uses(run, Feature.SHARED_POOLS):  # otherwise its step's count is the pool's too
        occupancy.change(run, pool.usage.busy, by)
        signals.note_count(run, pool.owner.signal)
    count_for_step(run, server, by)
    if uses(run, Feature.NAMED_SERVERS):
        measures.change(server.working, run.live.now, by)
    if uses(run, Feature.ROTA) and by < 0 and pool.occupied >= pool.on_duty:
        measures.change(pool.capacity, run.live.now, by)


@inline
def count_for_step(run: Run, server: Server, by: int) -> None:
    if not uses(run, Feature.SHARED_POOLS) or server.step:
        occupancy.change(run, server.step.usage.busy, by)
        signals.note_count(run, server.step.signal)


@inline
def weigh(run: Run, usage: Usage, server: Server, by: int) -> None:
    now = run.live.now
    if is_down(run, server):
        measures.change(usage.down, now, by)
    if uses(run, Feature.BLOCKING) and server.duty == Duty.BLOCKED:
        measures.change(usage.blocked, now, by)
        if is_down(run, server):  # it is in two gauges, and must be taken off the working once
            measures.change(usage.paused, now, -by)
    elif not is_down(run, server):
        measures.change(usage.paused, now, by)


@inline
def count_stall(run: Run, server: Server, by: int) -> None:
    """Call it with -1 before an occupied server changes, and with 1 after."""
    if not is_stalled(run, server):
        return
    if uses(run, Feature.MATCHING):
        count_stall_everywhere(run, server, by)
    else:
        weigh(run, server.step.usage, server, by)


@shared
def count_stall_everywhere(run: Run, server: Server, by: int) -> None:
    weigh(run, server.pool.usage, server, by)
    if server.step:
        weigh(run, server.step.usage, server, by)
    elif is_down(run, server):
        measures.change(server.pool.owner.usage.down_aside, run.live.now, by)


@inline
def set_duty(run: Run, server: Server, duty: Duty) -> None:
    count_stall(run, server, -1)
    server.duty = duty
    count_stall(run, server, 1)


@shared
def reassign(run: Run, server: Server, step: Step) -> None:
    """An occupied server now counts for another step, or for none."""
    if server.step != step:
        count_stall(run, server, -1)
        count_for_step(run, server, -1)
        server.step = step
        count_for_step(run, server, 1)
        count_stall(run, server, 1)


@shared
def set_failed(run: Run, server: Server, wear: Wear) -> None:
    """An occupied server goes down in this way, or comes up if there is none."""
    count_stall(run, server, -1)
    server.failed = wear
    count_stall(run, server, 1)
    if uses(run, Feature.NAMED_SERVERS):
        measures.change(server.working, run.live.now, -1 if wear else 1)


@shared
def count_idle_down(run: Run, pool: Pool, by: int) -> None:
    pool.idle_down += by
    measures.change(pool.usage.down_aside, run.live.now, by)
    measures.change(pool.owner.usage.down_aside, run.live.now, by)
    signals.note_count(run, pool.owner.signal)
