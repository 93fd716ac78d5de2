"""Servers that a client keeps after its service, until a later step releases them."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.resources import servers, service
from clismo.engine.runtime import lists, ranking
from clismo.engine.state import NO_SERVER, NO_STEP, Client, Duty, Run, Server, Step


@inline
def kept_for(run: Run, client: Client, step: Step) -> Server:
    """The server of this step that the client keeps, if any."""
    server = client.kept if uses(run, Feature.KEEP) else NO_SERVER
    while server and server.keeper.pool_address != step.pool_address:
        server = server.next_kept
    return server


@inline
def releases(step: Step, server: Server) -> bool:
    """No step stands for leaving the system, which releases all."""
    if not step:
        return True
    return lists.contains(step.plan.releases, server.keeper.number, lists.Equality.WORDS)


def step_off(run: Run, server: Server, client: Client, is_leaving: bool) -> None:
    step = NO_STEP if is_leaving else server.step
    keeps = not is_leaving and step.plan.keep
    if server.keeper and releases(step, server):
        if not keeps:
            servers.reassign(run, server, server.keeper)
        unlink(run, client, server)
    if keeps and not server.keeper:
        link(client, server)
        tracing.of_server(run, Happening.KEEP, server)
    if server.keeper:
        servers.reassign(run, server, server.keeper)
        server.duty = Duty.KEPT
        server.since = run.live.now
        ranking.clear(run.live.timers, server.slot)
    else:
        service.release(run, server, client)
    release_kept(run, client, step, server)


def release_kept(run: Run, client: Client, step: Step, except_for: Server) -> None:
    server = client.kept
    while server:
        following = server.next_kept
        if server != except_for and releases(step, server):
            unlink(run, client, server)
            service.release(run, server, client)
        server = following


@inline
def link(client: Client, server: Server) -> None:
    server.keeper = server.step
    server.next_kept = NO_SERVER
    last = client.kept
    while last and last.next_kept:
        last = last.next_kept
    if last:
        last.next_kept = server
    else:
        client.kept = server


def unlink(run: Run, client: Client, server: Server) -> None:
    tracing.of_server(run, Happening.RELEASE, server)
    server.keeper = NO_STEP
    if client.kept == server:
        client.kept = server.next_kept
        return
    before = client.kept
    while before.next_kept != server:
        before = before.next_kept
    before.next_kept = server.next_kept
