"""Clients that stay on their server until the next step has room."""

from clismo.engine.features import Feature, uses
from clismo.engine.flow import joining, moving
from clismo.engine.linkage import inline
from clismo.engine.observe import measures, tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.resources import interrupts, servers
from clismo.engine.runtime import ranking
from clismo.engine.state import NEVER, NO_CLIENT, Client, Duty, Pool, Run, Server, Step


@inline
def block(run: Run, server: Server, client: Client, destination: Step) -> None:
    server.duty = Duty.BLOCKED
    server.since = run.live.now
    ranking.clear(run.live.timers, server.slot)
    measures.change(server.step.holding, run.live.now, 1)
    client.destination = destination
    client.blocked_order = ranking.next_order(run)
    client.next = NO_CLIENT
    if destination.first_blocked:
        destination.last_blocked.next = client
    else:
        destination.first_blocked = client
    destination.last_blocked = client
    servers.pool_of(run, destination).blocked += 1
    if uses(run, Feature.PREEMPT):
        urgent = destination.blocked_priorities
        client.queue_slot = ranking.add(run, urgent, client.address, client.priority, 0)
    tracing.note(run, Happening.BLOCK, client, destination, server)


@inline
def notice(run: Run, pool: Pool) -> None:
    """The pool's steps may now have room: they are looked at when the event is done."""
    if uses(run, Feature.BLOCKING) and pool.blocked:
        step = pool.first_step
        while step:
            if step.first_blocked:
                order = step.first_blocked.blocked_order
                ranking.place(run.live.openings, step.opening_slot, 0, order)
            step = step.next_sharing


@inline
def admit_all(run: Run) -> None:
    """Admits blocked clients wherever there is room, longest blocked first."""
    while uses(run, Feature.BLOCKING) and ranking.first_key(run.live.openings) != NEVER:
        step = Step(ranking.first(run.live.openings))
        ranking.clear(run.live.openings, step.opening_slot)
        client = take_admissible(run, step)
        if client:
            server = client.server
            measures.change(server.step.holding, run.live.now, -1)
            tracing.note(run, Happening.UNBLOCK, client, step, server)
            moving.step_off(run, server, client, False)
            joining.join(run, client, step)
            notice(run, servers.pool_of(run, step))


@inline
def take_admissible(run: Run, step: Step) -> Client:
    before, client = NO_CLIENT, step.first_blocked
    if not client:
        return NO_CLIENT
    if not joining.has_room(run, client, step):
        # Only a client that can pre-empt passes those who were blocked before it.
        if not uses(run, Feature.PREEMPT):
            return NO_CLIENT
        if not interrupts.victim_of(run, step, ranking.first_key(step.blocked_priorities)):
            return NO_CLIENT
        while not interrupts.victim_of(run, step, client.priority):
            before, client = client, client.next
    if before:
        before.next = client.next
    else:
        step.first_blocked = client.next
    if not client.next:
        step.last_blocked = before
    servers.pool_of(run, step).blocked -= 1
    if uses(run, Feature.PREEMPT):
        ranking.remove(step.blocked_priorities, client.queue_slot)
    return client
