"""What a server does: start a service, work on it, and turn to the next client."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.flow import blocking
from clismo.engine.linkage import inline
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.resources import breakdowns, interrupts, queues, servers
from clismo.engine.runtime import clock, intrinsics, ranking
from clismo.engine.state import NO_CLIENT, Client, Duty, Pool, Run, Server, Step


@inline
def set_timer(run: Run, server: Server, duration: int) -> None:
    due = clock.after(run, duration)
    if uses(run, Feature.INTERRUPT):
        server.due = due
    ranking.place(run.live.timers, server.slot, due, ranking.next_order(run))


def start(run: Run, server: Server, client: Client, step: Step) -> None:
    server.client = client
    client.server = server
    tracing.of_server(run, Happening.START, server)
    if uses(run, Feature.LOG):
        client.visit.server = server
    if uses(run, Feature.TURNAROUND) and not server.keeper:
        server.visit_key = client.key
    if uses(run, Feature.INTERRUPT) and client.begun:
        work = client.remaining
    else:
        work = hooks.attend_client(run, queues.key_at(client, step), step, server, client)
        if uses(run, Feature.LOG):
            client.visit.started = run.live.now
        if uses(run, Feature.INTERRUPT):
            client.work = work
            client.begun = True
    if uses(run, Feature.INTERRUPT):
        server.start_order = ranking.next_order(run)
    work_on(run, server, work)


@inline
def work_on(run: Run, server: Server, work: int) -> None:
    """One stretch of service: all of the work, or as much as comes before a failure."""
    server.duty = Duty.SERVING
    stretch = breakdowns.wear(run, server, work) if uses(run, Feature.FAILURES) else work
    if uses(run, Feature.FAILURES) or uses(run, Feature.INTERRUPT):
        server.client.remaining = work - stretch
    set_timer(run, server, stretch)
    if uses(run, Feature.INTERRUPT) and not server.keeper:
        interrupts.expose(run, server)


@inline
def release(run: Run, server: Server, client: Client) -> None:
    """The client has no more use for the server."""
    if uses(run, Feature.TRACE):
        server.client = NO_CLIENT
    if uses(run, Feature.TURNAROUND):
        key = intrinsics.wrapping_add(server.visit_key, server.step.key)
        duration = hooks.turnaround(run, key, server.step, server, client)
        if duration > 0:
            server.duty = Duty.TURNAROUND
            set_timer(run, server, duration)
            tracing.of_server(run, Happening.TURNAROUND, server)
            return
    free(run, server)


def free(run: Run, server: Server) -> None:
    pool = servers.pool_of(run, server.step)
    is_overtime = uses(run, Feature.ROTA) and pool.occupied > pool.on_duty
    if queues.is_empty(run, pool) or is_overtime:
        servers.rest(run, pool, server)
    else:
        client = queues.take(run, pool)
        servers.reassign(run, server, client.step)
        start(run, server, client, client.step)
    blocking.notice(run, pool)


def fill(run: Run, pool: Pool) -> None:
    """Sets servers that have come on duty to work."""
    while pool.occupied < pool.on_duty and not queues.is_empty(run, pool):
        client = queues.take(run, pool)
        start(run, servers.occupy(run, pool, client.step), client, client.step)
    blocking.notice(run, pool)
