"""A pool's queue: a linked line, or a ranking where priorities or interruptions need one."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.observe import measures, tracing
from clismo.engine.resources import servers
from clismo.engine.runtime import clock, intrinsics, ranking
from clismo.engine.state import NEVER, NO_CLIENT, NO_SERVER, Client, Pool, Run, Step


@inline
def key_at(client: Client, step: Step) -> int:
    """Starts the draws of a function about this client at this step."""
    return intrinsics.wrapping_add(client.key, step.key)


@inline
def is_empty(run: Run, pool: Pool) -> bool:
    if uses(run, Feature.RANKED_QUEUE):
        return ranking.first_key(pool.queue) == NEVER
    return not pool.head


@inline
def wait(run: Run, client: Client, step: Step) -> None:
    """A client that has joined and cannot start."""
    if uses(run, Feature.PATIENCE):
        patience = hooks.patience(run, key_at(client, step), step, client)
        if patience != NEVER:
            when, order = clock.after(run, patience), ranking.next_order(run)
            client.patience_slot = (
                ranking.add(run, run.live.patience, client.address, when, order) + 1
            )
            step.impatient += 1
    add(run, client, step)
    tracing.of_client(run, tracing.Happening.WAIT, client, step)


@inline
def add(run: Run, client: Client, step: Step) -> None:
    pool = servers.pool_of(run, step)
    client.server = NO_SERVER
    client.joined = run.live.now
    measures.change(step.queue, run.live.now, 1)
    if intrinsics.seldom(step.queue.level > step.max_queue):
        step.max_queue = step.queue.level
    if uses(run, Feature.RANKED_QUEUE):
        client.queue_slot = ranking.add(
            run, pool.queue, client.address, client.priority, client.order
        )
        return
    if uses(run, Feature.PATIENCE):
        client.previous = pool.tail
    # An empty line is hard to predict, so its first client is linked to itself for a moment.
    Client(intrinsics.pick(bool(pool.head), pool.tail.address, client.address)).next = client
    client.next = NO_CLIENT
    pool.head = Client(intrinsics.pick(bool(pool.head), pool.head.address, client.address))
    pool.tail = client


@inline
def take(run: Run, pool: Pool) -> Client:
    """The best waiting client, whose service is about to start."""
    if uses(run, Feature.RANKED_QUEUE):
        client = Client(ranking.first(pool.queue))
        ranking.remove(pool.queue, client.queue_slot)
    else:
        client = pool.head
        pool.head = client.next
    waited = stop_waiting(run, client)
    if not (uses(run, Feature.INTERRUPT) and client.begun):
        measures.record(client.step.waits, waited)
        client.step.in_target += waited <= client.step.wait_target
    return client


@inline
def withdraw(run: Run, pool: Pool, client: Client) -> None:
    """Takes out a client that reneges, from anywhere in the queue."""
    if uses(run, Feature.RANKED_QUEUE):
        ranking.remove(pool.queue, client.queue_slot)
    elif client == pool.head:
        pool.head = client.next
    else:
        client.previous.next = client.next
        if client.next:
            client.next.previous = client.previous
        else:
            pool.tail = client.previous
    measures.record(client.step.waits, stop_waiting(run, client))


@inline
def stop_waiting(run: Run, client: Client) -> int:
    if uses(run, Feature.PATIENCE) and client.patience_slot:
        ranking.remove(run.live.patience, client.patience_slot - 1)
        client.patience_slot = 0
        client.step.impatient -= 1
    measures.change(client.step.queue, run.live.now, -1)
    waited = run.live.now - client.joined
    client.waited += waited
    return waited
