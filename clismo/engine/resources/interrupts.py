"""Interrupting a service, for a more urgent client or at the end of a shift."""

from clismo.engine.features import Feature, uses
from clismo.engine.flow import blocking
from clismo.engine.linkage import inline
from clismo.engine.observe import tracing
from clismo.engine.resources import breakdowns, queues, servers
from clismo.engine.runtime import ranking
from clismo.engine.state import NEVER, NO_SERVER, Duty, Interruption, Pool, Run, Server, Step


@inline
def expose(run: Run, server: Server) -> None:
    """Ranks a service among the victims: largest priority first, then latest started."""
    pool = servers.pool_of(run, server.step)
    key, order = ~server.client.priority, server.start_order ^ ~ranking.SLOT_MASK
    server.victim_slot = ranking.add(run, pool.victims, server.address, key, order) + 1
    if uses(run, Feature.PREEMPT):
        blocking.notice(run, pool)


@inline
def shield(run: Run, server: Server) -> None:
    if uses(run, Feature.INTERRUPT) and server.victim_slot:
        ranking.remove(servers.pool_of(run, server.step).victims, server.victim_slot - 1)
        server.victim_slot = 0


def victim(run: Run, pool: Pool) -> Server:
    while ranking.first_key(pool.victims) != NEVER:
        server = Server(ranking.first(pool.victims))
        if server.due != run.live.now or server.duty != Duty.SERVING:
            return server
        shield(run, server)
    return NO_SERVER


@inline
def victim_of(run: Run, step: Step, priority: int) -> Server:
    """The service that a client of this priority may interrupt on joining the step, if any."""
    pool = servers.pool_of(run, step)
    if not uses(run, Feature.PREEMPT) or step.plan.preempt == Interruption.NONE:
        return NO_SERVER
    server = victim(run, pool) if pool.occupied <= pool.on_duty else NO_SERVER
    return server if server and server.client.priority > priority else NO_SERVER


def interrupt(run: Run, server: Server, manner: int) -> None:
    """Sends the client back to its place in the queue. The server is the caller's to deal with."""
    client, unspent = server.client, server.due - run.live.now
    tracing.of_server(run, tracing.Happening.INTERRUPT, server)
    shield(run, server)
    breakdowns.spare(run, server, unspent)
    client.remaining = client.remaining + unspent if manner == Interruption.RESUME else client.work
    server.step.preempted += 1
    queues.add(run, client, server.step)
