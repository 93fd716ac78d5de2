"""Finds steps that wait for each other for good.

A deadlock never clears, so it is looked for only now and then and at the end: events pay nothing.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.runtime import callbacks
from clismo.engine.state import Duty, Pool, Run, Server
from clismo.ir.faults import Fault


@shared
def check(run: Run) -> None:
    """Supposes that every pool is stuck, and clears those that can move until none is left."""
    if not (uses(run, Feature.BLOCKING) or uses(run, Feature.KEEP)):
        return
    steps, count = run.live.steps, run.outline.steps.count
    for number in range(count):
        pool = steps[number].own
        pool.stuck = bool(pool.plan) and 0 < most_on_duty(run, pool) <= pool.occupied
    formed, settled = -1, False
    while not settled:
        formed, settled = -1, True
        for number in range(count):
            pool = steps[number].own
            if pool.stuck:
                since = stuck_since(run, pool)
                formed = max(formed, since)
                if since < 0:
                    pool.stuck = settled = False
    if formed >= 0:
        run.live.now = formed
        callbacks.fail(run, Fault.DEADLOCK, callbacks.NO_SITE, 0)


@inline
def most_on_duty(run: Run, pool: Pool) -> int:
    return pool.on_duty if run.live.draining and pool.on_duty > 0 else pool.plan.count


@inline
def stuck_since(run: Run, pool: Pool) -> int:
    """When the last of its servers became stuck, or -1 if too many can move."""
    may_move, since, server = pool.size - most_on_duty(run, pool), 0, pool.newest
    while server and may_move >= 0:
        if is_stuck(server):
            holder = server.client.server
            since = max(since, holder.since if holder else server.client.joined)
        else:
            may_move -= 1
        server = server.older
    return since if may_move >= 0 else -1


@inline
def is_stuck(server: Server) -> bool:
    if server.duty != Duty.BLOCKED and server.duty != Duty.KEPT:
        return False
    client = server.client
    if not client.server:
        return Pool(client.step.pool_address).stuck and not client.patience_slot
    if client.server.duty != Duty.BLOCKED:
        return False
    step = client.destination
    return Pool(step.pool_address).stuck and step.queue.level - step.impatient >= step.queue_limit
