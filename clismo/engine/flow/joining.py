"""A client comes to a step: it starts, waits, or is turned away."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.flow import blocking, clients
from clismo.engine.limits import MAX_DIVERSIONS
from clismo.engine.linkage import inline
from clismo.engine.observe import tracing, visits
from clismo.engine.observe.tracing import Happening
from clismo.engine.observe.visits import Outcome
from clismo.engine.random import streams
from clismo.engine.resources import interrupts, keeping, queues, servers, service
from clismo.engine.runtime import answers, callbacks, intrinsics, ranking
from clismo.engine.state import NO_STEP, Client, Run, Step
from clismo.ir.faults import Fault


@inline
def balks(run: Run, client: Client, step: Step) -> bool:
    """Begins a visit. A client that does not balk is given its priority."""
    client.key = intrinsics.wrapping_add(client.key, streams.NEXT_VISIT)
    if uses(run, Feature.BALK) and hooks.balk(run, queues.key_at(client, step), step, client):
        return True
    if uses(run, Feature.RANKED_QUEUE):
        client.priority = hooks.priority(run, queues.key_at(client, step), step, client)
    return False


@inline
def has_room(run: Run, client: Client, step: Step) -> bool:
    if not uses(run, Feature.QUEUE_LIMIT):
        return True
    pool = servers.pool_of(run, step)
    if (step.queue.level < step.queue_limit) | (pool.occupied < pool.on_duty):
        return True
    if keeping.kept_for(run, client, step):
        return True
    return bool(interrupts.victim_of(run, step, client.priority))


@inline
def enter(run: Run, client: Client, step: Step) -> None:
    """From outside, where nobody is blocked."""
    diversions = 0
    while True:
        balked = balks(run, client, step)
        if not balked and has_room(run, client, step):
            join(run, client, step)
            return
        step = turn_away(run, client, step, balked)
        if not step:
            return
        diversions += 1
        run.live.countdown -= 1
        if diversions > MAX_DIVERSIONS:
            callbacks.fail(run, Fault.CLOCK_STOPPED, callbacks.NO_SITE, step.address)


def enter_diverted(run: Run, client: Client, step: Step) -> None:
    if uses(run, Feature.DIVERT) and step:
        enter(run, client, step)


@inline
def arrive_at(run: Run, client: Client, step: Step) -> None:
    step.arrived += 1
    client.step = step
    visits.begin(run, client)


def join(run: Run, client: Client, step: Step) -> None:
    pool = servers.pool_of(run, step)
    arrive_at(run, client, step)
    if uses(run, Feature.RANKED_QUEUE):
        client.order = ranking.next_order(run)
        client.begun = False
    server = keeping.kept_for(run, client, step)
    if server:
        servers.reassign(run, server, step)
    elif pool.occupied < pool.on_duty:
        server = servers.occupy(run, pool, step)
    else:
        server = interrupts.victim_of(run, step, client.priority)
        if not server:
            queues.wait(run, client, step)
            return
        interrupts.interrupt(run, server, step.plan.preempt)
        servers.reassign(run, server, step)
    step.waits.zeros += 1
    service.start(run, server, client, step)


def turn_away(run: Run, client: Client, step: Step, balked: bool) -> Step:
    arrive_at(run, client, step)
    step.balked += balked
    step.rejected += not balked
    visits.end(run, client, Outcome.BALKED if balked else Outcome.REJECTED)
    tracing.of_client(run, Happening.BALK if balked else Happening.REJECT, client, step)
    return divert(run, client, step)


def renege(run: Run) -> None:
    client = Client(ranking.first(run.live.patience))
    step = client.step
    pool = servers.pool_of(run, step)
    queues.withdraw(run, pool, client)
    step.reneged += 1
    visits.end(run, client, Outcome.RENEGED)
    tracing.of_client(run, Happening.RENEGE, client, step)
    blocking.notice(run, pool)
    enter_diverted(run, client, divert(run, client, step))


@inline
def divert(run: Run, client: Client, step: Step) -> Step:
    """The step to try next; a client without one is lost."""
    number = hooks.divert(run, queues.key_at(client, step), step, client)
    other = answers.step_or(run, number, NO_STEP)
    if not other:
        clients.lose(run, client)
    return other
