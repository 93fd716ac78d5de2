"""Clients enter and leave the system. Their records are reused, so memory follows their number."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.flow import joining
from clismo.engine.limits import MAX_CLIENTS
from clismo.engine.linkage import inline, rare
from clismo.engine.memory import WORD
from clismo.engine.observe import measures, tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.random import streams
from clismo.engine.resources import deadlock, keeping
from clismo.engine.runtime import answers, arena, attributes, callbacks, clock, intrinsics, ranking
from clismo.engine.state import CLIENT_SIZE, NO_SERVER, NO_STEP, Client, ClientType, Run, Variables
from clismo.ir.faults import Fault


@inline
def source_key(kind: ClientType) -> int:
    return intrinsics.wrapping_add(
        kind.key, intrinsics.wrapping_multiply(kind.gaps, streams.NEXT_VISIT)
    )


@inline
def await_arrival(run: Run, kind: ClientType) -> None:
    kind.gaps += 1
    when = clock.after(run, hooks.arrive(run, source_key(kind), kind.number))
    if uses(run, Feature.SEVERAL_SOURCES):
        ranking.place(run.live.sources, kind.source_slot, when, ranking.next_order(run))
    else:
        run.live.sources.entries[1].key = when


@inline
def create(run: Run, kind: ClientType) -> None:
    live = run.live
    client = live.spare if live.spare else new_record(run)
    live.spare = client.next
    kind.serial = intrinsics.wrapping_add(kind.serial, streams.NEXT_CLIENT)
    client.key = intrinsics.wrapping_add(kind.key, kind.serial)
    client.kind = kind.number
    client.arrived = live.now
    client.waited = 0
    if uses(run, Feature.LOG) or uses(run, Feature.TRACE):
        live.clients_made += 1
        client.number = live.clients_made
    if uses(run, Feature.CLIENT_VARIABLES):
        variables = Variables(client.address + CLIENT_SIZE)
        attributes.initialise(run, variables, run.outline.clients, kind.number)
    kind.arrived += 1
    live.present += 1
    measures.change(kind.present, live.now, 1)
    tracing.of_client(run, Happening.ARRIVE, client, NO_STEP)
    hooks.init_client(run, client.key, client)
    step = answers.step_or(run, hooks.entry(run, client.key, client), live.first_step)
    if uses(run, Feature.ENTRY) and not step:
        complete(run, client)
    else:
        joining.enter(run, client, step)


@rare
def new_record(run: Run) -> Client:
    if run.live.present >= MAX_CLIENTS:
        deadlock.check(run)
        callbacks.fail(run, Fault.TOO_MANY_CLIENTS, callbacks.NO_SITE, 0)
    client = Client(arena.allocate(run, CLIENT_SIZE + run.outline.clients.variables * WORD))
    client.older = run.live.newest
    run.live.newest = client
    return client


@inline
def complete(run: Run, client: Client) -> None:
    kind = run.live.types[client.kind]
    measures.record(kind.times, run.live.now - client.arrived)
    kind.waited += client.waited
    run.live.completed += 1
    tracing.of_client(run, Happening.COMPLETE, client, NO_STEP)
    if uses(run, Feature.CLIENT_LIMIT) and run.live.completed >= run.live.client_limit:
        stop(run)
    depart(run, client, kind)


@inline
def lose(run: Run, client: Client) -> None:
    if uses(run, Feature.KEEP):
        keeping.release_kept(run, client, NO_STEP, NO_SERVER)
    kind = run.live.types[client.kind]
    kind.lost += 1
    tracing.of_client(run, Happening.LOSE, client, NO_STEP)
    depart(run, client, kind)


@inline
def depart(run: Run, client: Client, kind: ClientType) -> None:
    live = run.live
    measures.change(kind.present, live.now, -1)
    live.present -= 1
    client.step = NO_STEP
    if not uses(run, Feature.STORED_CLIENTS):
        client.next = live.spare
        live.spare = client
    if uses(run, Feature.DRAIN) and live.draining and live.present == 0:
        stop(run)


@inline
def stop(run: Run) -> None:
    """Ends the replication after the present event."""
    run.live.over = True
    run.live.alarm = 0
