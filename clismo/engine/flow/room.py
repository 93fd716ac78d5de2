"""Whether a step can take a client: in its queue, or by serving it at once."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import apart, inline, shared
from clismo.engine.records.entities import (
    NO_CLIENT,
    NO_SERVER,
    Activity,
    Client,
    Demand,
    Line,
    Step,
)
from clismo.engine.records.plans import Gate
from clismo.engine.resources import (
    batches,
    gates,
    interrupts,
    keeping,
    lines,
    matching,
    nominees,
    ordering,
    pools,
    queues,
    requests,
    waiting,
)
from clismo.engine.runtime import lists, ranking
from clismo.engine.runtime.lists import Equality
from clismo.engine.state import Run


@inline
def has_room(run: Run, client: Client, step: Step, freed: Activity) -> bool:
    """`freed` is the service whose servers come free if the client goes there."""
    if not uses(run, Feature.QUEUE_LIMIT):
        return True
    if uses(run, Feature.MATCHING):
        return step.queue.level < step.queue_limit or needs_no_place(run, client, step, freed)
    if (step.queue.level < step.queue_limit) | pools.has_idle(step):
        return True
    return bool(freed) and freed.step == step


@apart
def needs_no_place(run: Run, client: Client, step: Step, freed: Activity) -> bool:
    if freed and frees_server_of(run, client, step, freed):
        return True
    request = client.request
    joined_step = request.joined_step
    if not request.is_carried:
        request.joined_step = run.live.now
        request.order = ranking.next_order(run)
    gates.wake(run)
    credit_own(client, freed, 1)
    if lines.is_for_batch(run, request.wanted):
        can_start = completes_batch(run, client)
    else:
        can_start = finds_servers(run, client) and may_start(run, client, request.wanted)
    credit_own(client, freed, -1)
    request.joined_step = joined_step
    return can_start


@shared
def frees_server_of(run: Run, client: Client, step: Step, freed: Activity) -> bool:
    server = freed.lead
    while server:
        is_freed = not server.keeper and not keeping.is_kept(freed.step, server)
        if is_freed and not server.pool.plan.is_notional:  # noqa: SIM102
            if matching.can_serve(server.pool, step.source):
                return True
        server = server.next_claimed
    server = client.kept
    while server:
        is_freed = keeping.is_released(run, freed.step, server)
        if is_freed and matching.can_serve(server.pool, step.source):
            return True
        server = server.next_kept
    return False


@shared
def credit_own(client: Client, freed: Activity, by: int) -> None:
    """The servers that a client holds will either come free or meet its needs."""
    server = freed.lead if freed else NO_SERVER
    while server:
        server.pool.credit += 0 if server.keeper else by
        server = server.next_claimed
    server = client.kept
    while server:
        server.pool.credit += by
        server = server.next_kept


@shared
def keeps_server_of(client: Client, step: Step) -> bool:
    server = client.kept
    while server and not matching.can_serve(server.pool, step.source):
        server = server.next_kept
    return bool(server)


@inline
def finds_servers(run: Run, client: Client) -> bool:
    demand = client.request.wanted
    if not matching.can_meet(run, demand, requests.waited_at_step(run, client)):
        return interrupts.can_preempt(run, client, demand)
    if not nominees.picks(run, demand) or keeps_server_of(client, demand.step):
        return True
    run.live.granting.best.client = NO_CLIENT
    return nominees.offer_pairs(run, client, demand, nominees.UNPREFERRED)


@inline
def may_start(run: Run, client: Client, demand: Demand) -> bool:
    """Whether a client that is not in line may start, if it has the servers."""
    if lines.keeps_order(run, demand):
        best = lines.first_at(run, demand.step)
        if best and ordering.precedes(run, queues.head(run, best), client):
            return False
    return gates.gate_of(run, demand) == Gate.NONE or gates.ask(run, client, demand.step)


def is_in_next_batch(run: Run, client: Client, line: Line) -> bool:
    """Whether the line has a batch that could start, servers apart, and that holds the client."""
    head = queues.head(run, line)
    while head and gates.gate_of(run, line.demand) != Gate.NONE and not gates.admits(run, head):
        head = queues.head(run, line) if head.request.is_parked else NO_CLIENT
    if not head:
        return False
    if lines.keeps_order(run, line.demand) and lines.first_at(run, line.step) != line:
        return False
    if not batches.fill(run, line):
        return False
    return lists.contains(run.live.granting.batch, client.address, Equality.WORDS)


@inline
def completes_batch(run: Run, client: Client) -> bool:
    client.request.demand = client.request.wanted
    waiting.enter(run, client)
    line = client.request.line
    can_start = is_in_next_batch(run, client, line)
    if can_start:
        head = queues.head(run, line)
        can_start = matching.can_meet(run, head.request.demand, requests.waited_at_step(run, head))
        can_start = can_start or interrupts.can_preempt(run, head, head.request.demand)
    waiting.leave(run, client)
    return can_start
