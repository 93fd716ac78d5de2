"""Clients come into being and leave. Their records are reused, so memory follows their number."""

from clismo.engine import hooks, limits
from clismo.engine.features import Feature, uses
from clismo.engine.flow import reclaiming, timers
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import WORD
from clismo.engine.observe import counting, measures, tracing
from clismo.engine.observe.counting import InSystem
from clismo.engine.observe.tracing import Happening
from clismo.engine.random import streams
from clismo.engine.records.entities import CLIENT_SIZE, NO_CLIENT, NO_STEP, Client
from clismo.engine.records.origins import ClientType
from clismo.engine.records.states import Use
from clismo.engine.records.values import Variables
from clismo.engine.resources import activities, deadlock, granting, keeping, ordering
from clismo.engine.runtime import arena, attributes, callbacks, intrinsics, signals
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@inline
def has_parents(run: Run) -> bool:
    """They are kept only where something reads them."""
    return uses(run, Feature.SEND) and uses(run, Feature.PARENTS)


@inline
def make(run: Run, kind: ClientType, key: int) -> Client:
    """A client that has arrived, and has yet to run its `init()`."""
    live = run.live
    client = live.spare if live.spare else new_record(run)
    live.spare = client.request.next
    client.key = key
    client.kind = kind.number
    client.arrived = live.now
    client.waited = 0
    if uses(run, Feature.STORED_CLIENTS):
        client.use = Use.IN_USE
    if uses(run, Feature.JOINED_TIME):
        client.request.joined_step = live.now
    if uses(run, Feature.SERIAL):
        client.serial = kind.made
        kind.made += 1
    if has_parents(run):
        client.parent, client.children, client.holders = NO_CLIENT, 0, 1
    if uses(run, Feature.LOG) or uses(run, Feature.TRACE) or uses(run, Feature.MOVE):
        live.clients_made += 1
        client.number = live.clients_made
    if uses(run, Feature.CLIENT_VARIABLES):
        variables = Variables(client.address + CLIENT_SIZE)
        attributes.initialise(run, variables, run.outline.clients, kind.values)
    counting.note_arrival(run, client, kind)
    count_present(run, kind, 1)
    return client


@inline
def count_present(run: Run, kind: ClientType, by: int) -> None:
    run.live.present += by
    measures.change(kind.present, run.live.now, by)
    signals.note_count(run, kind.signal)
    signals.note_count(run, run.live.conditions.totals)


@inline
def initialise(run: Run, client: Client) -> None:
    tracing.of_client(run, Happening.ARRIVE, client, NO_STEP)
    hooks.init_client(run, client.key, client)
    timers.start_for(run, client)


@inline
def create(run: Run, kind: ClientType) -> Client:
    """The next client of a type's own series."""
    kind.client_key = intrinsics.wrapping_add(kind.client_key, streams.NEXT_CLIENT)
    client = make(run, kind, kind.client_key)
    activities.list_batch(run, NO_CLIENT)
    initialise(run, client)
    return client


@rare
def new_record(run: Run) -> Client:
    if run.live.present >= limits.MAX_CLIENTS:
        deadlock.check(run)
        callbacks.fail(run, Fault.TOO_MANY_CLIENTS, callbacks.NO_SITE, 0)
    size = CLIENT_SIZE + run.outline.clients.variables * WORD
    client = Client(arena.allocate_aligned(run, size, 0))
    ordering.give_places(client)
    client.older = run.live.newest
    run.live.newest = client
    return client


@inline
def complete(run: Run, client: Client) -> None:
    live, kind = run.live, run.live.types[client.kind]
    counting.in_system(run, client, kind, InSystem.COMPLETED)
    live.completed += not (uses(run, Feature.UNCOUNTED) and kind.is_uncounted)
    tracing.of_client(run, Happening.COMPLETE, client, NO_STEP)
    if uses(run, Feature.CLIENT_LIMIT) and live.completed >= live.client_limit:
        stop(run)
    depart(run, client, kind)


@inline
def release_all(run: Run, client: Client) -> None:
    if uses(run, Feature.KEEP) and client.kept:
        keeping.give_up_all(run, keeping.unlink_released(run, client, NO_STEP), client)
        granting.grant(run)


@inline
def lose(run: Run, client: Client) -> None:
    release_all(run, client)
    kind = run.live.types[client.kind]
    counting.in_system(run, client, kind, InSystem.LOST)
    tracing.of_client(run, Happening.LOSE, client, NO_STEP)
    depart(run, client, kind)


@inline
def depart(run: Run, client: Client, kind: ClientType) -> None:
    live = run.live
    count_present(run, kind, -1)
    timers.stop_for(run, client)
    client.step = NO_STEP
    if uses(run, Feature.MOVE):
        client.number = 0
    if has_parents(run) and client.parent:
        leave_family(run, client)
    elif has_parents(run):
        let_go(run, client)
    else:
        recycle(run, client)
    if uses(run, Feature.DRAIN) and live.draining and live.present == 0:
        stop(run)


@inline
def recycle(run: Run, client: Client) -> None:
    if uses(run, Feature.STORED_CLIENTS):
        reclaiming.retire(run, client)
    else:
        reclaiming.make_spare(run, client)


@shared
def leave_family(run: Run, client: Client) -> None:
    """A parent's record lasts while it can be read: through its children, or their descendants."""
    parent = client.parent
    parent.children -= 1
    signals.note_change(run, parent.signal)
    if not uses(run, Feature.ANCESTORS):
        let_go(run, parent)
    while client and let_go(run, client) and uses(run, Feature.ANCESTORS):
        client = client.parent


@inline
def let_go(run: Run, client: Client) -> bool:
    client.holders -= 1
    if client.holders == 0:
        recycle(run, client)
    return client.holders == 0


@inline
def stop(run: Run) -> None:
    """Ends the replication after the present event."""
    run.live.over = True
    run.live.alarm = 0
