"""A client comes to a step: it starts, waits, or is turned away."""

from clismo.engine import hooks, limits
from clismo.engine.features import Feature, uses
from clismo.engine.flow import clients, room
from clismo.engine.linkage import apart, inline
from clismo.engine.observe import counting, tracing, visits
from clismo.engine.observe.counting import AtStep
from clismo.engine.observe.tracing import Happening
from clismo.engine.observe.visits import Outcome
from clismo.engine.random import streams
from clismo.engine.records.entities import (
    NO_ACTIVITY,
    NO_SERVER,
    NO_STEP,
    Client,
    Demand,
    Pool,
    Step,
)
from clismo.engine.records.plans import Gate
from clismo.engine.resources import (
    activities,
    batches,
    claims,
    demands,
    gates,
    gathering,
    granting,
    interrupts,
    lines,
    matching,
    nominees,
    pools,
    queues,
    relief,
    requests,
    sharing,
    shortages,
    waiting,
)
from clismo.engine.runtime import answers, callbacks, intrinsics, ranking, signals
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@inline
def is_carried(run: Run, client: Client) -> bool:
    return uses(run, Feature.MOVE) and client.request.is_carried


@inline
def serves_batches(run: Run, step: Step) -> bool:
    return uses(run, Feature.BATCHES) and step.is_batch


@inline
def note_joined_time(run: Run, client: Client) -> None:
    client.request.joined_step = run.live.now
    if uses(run, Feature.JOINED_TIME) and uses(run, Feature.READY):
        signals.note_change(run, client.signal)


@inline
def balks(run: Run, client: Client, step: Step) -> bool:
    """Begins a visit. A client that does not balk is asked what it wants."""
    client.key = intrinsics.wrapping_add(client.key, streams.NEXT_VISIT)
    if uses(run, Feature.JOINED_TIME) and not is_carried(run, client):
        note_joined_time(run, client)
    if uses(run, Feature.BALK) and hooks.balk(run, requests.key_at(client, step), step, client):
        return True
    ask_wants(run, client, step)
    if serves_batches(run, step):
        batches.describe(run, client, step)
    return False


@inline
def ask_wants(run: Run, client: Client, step: Step) -> None:
    if not serves_batches(run, step):  # a batch draws once, as it forms
        activities.draw_ahead(run, client, step)
    if uses(run, Feature.PRIORITIES):
        client.request.priority = hooks.priority(run, requests.key_at(client, step), step, client)
    if uses(run, Feature.MATCHING):
        client.request.wanted = demands.wanted_by(run, client, step)
    if relief.is_possible(run):
        relief.call_for(run, client.request.wanted)


@inline
def enter(run: Run, client: Client, step: Step) -> None:
    """From outside, where nobody is blocked."""
    diversions = 0
    while True:
        balked = balks(run, client, step)
        if not balked and room.has_room(run, client, step, NO_ACTIVITY):
            join(run, client, step)
            return
        step = turn_away(run, client, step, balked)
        if not step:
            return
        diversions += 1
        run.live.countdown -= 1
        if diversions > limits.MAX_DIVERSIONS:
            callbacks.fail(run, Fault.CLOCK_STOPPED, callbacks.NO_SITE, step.address)


def enter_later(run: Run, client: Client, step: Step) -> None:
    """`enter`, for the callers that are not worth a copy of it."""
    enter(run, client, step)


@inline
def enter_diverted(run: Run, client: Client, step: Step) -> None:
    if uses(run, Feature.DIVERT) and step:
        enter_later(run, client, step)


@inline
def arrive_at(run: Run, client: Client, step: Step) -> None:
    if not is_carried(run, client):
        counting.note_joining(run, client)
    counting.at_step(run, client, step, AtStep.ARRIVED, 0)
    client.step = step
    if is_carried(run, client) and client.request.patience_slot:
        step.impatient += 1
    signals.note_count(run, step.signal)
    visits.begin(run, client)


@inline
def join(run: Run, client: Client, step: Step) -> None:
    request = client.request
    arrive_at(run, client, step)
    if not is_carried(run, client):
        if uses(run, Feature.RANKED_QUEUE) or uses(run, Feature.MATCHING):
            request.order = ranking.next_order(run)
        if uses(run, Feature.JOINED_TIME) or requests.needs_joined_step(run):
            note_joined_time(run, client)
    if uses(run, Feature.INTERRUPT):
        request.begun = False
    if uses(run, Feature.MATCHING):
        join_by_matching(run, client, step)
        if uses(run, Feature.MOVE):
            request.is_carried = False
    elif pools.has_idle(step):
        server = pools.choose(run, pools.of_step(run, step))
        pools.occupy(run, server, step)
        counting.at_step(run, client, step, AtStep.STARTED_AT_ONCE, 0)
        activities.start(run, server, client, step)
    else:
        begin_waiting(run, client, step)
        queues.push(run, queues.of_step(step), client)
        note_wait(run, client, step)


@inline
def begin_waiting(run: Run, client: Client, step: Step) -> None:
    requests.ask_patience(run, client, step)
    requests.begin_waiting(run, client, step)


@inline
def note_wait(run: Run, client: Client, step: Step) -> None:
    requests.note_length(step)
    tracing.of_client(run, Happening.WAIT, client, step)


@inline
def join_by_matching(run: Run, client: Client, step: Step) -> None:
    if sharing.shares_time(run, step):
        record_start_at_once(run, client, step)
        sharing.start(run, client, step)
        return
    demands.settle_on(run, client)
    demand = client.request.demand
    if serves_batches(run, step):
        begin_waiting(run, client, step)
        gathering.note_joiner(run, waiting.enter_group(run, client, step), step)
        tracing.of_client(run, Happening.WAIT, client, step)
    elif nominees.picks(run, demand):
        join_to_be_picked(run, client, step)
    elif not start_at_once(run, client, step):
        begin_waiting(run, client, step)
        waiting.enter_line(run, client, step)
        if gates.gate_of(run, demand) != Gate.NONE and has_servers(run, client):
            gates.recheck(run, client.request.line)
        note_wait(run, client, step)


@inline
def record_start_at_once(run: Run, client: Client, step: Step) -> None:
    if is_carried(run, client):
        requests.record_start(run, client)
    else:
        counting.at_step(run, client, step, AtStep.STARTED_AT_ONCE, 0)


@inline
def has_servers(run: Run, client: Client) -> bool:
    return matching.can_meet(run, client.request.demand, requests.waited_at_step(run, client))


@inline
def start_at_once(run: Run, client: Client, step: Step) -> bool:
    demand = client.request.demand
    gates.wake(run)
    if uses(run, Feature.READY) and run.live.granting.rechecks:
        let_better_ones_start(run, client, demand)
    is_met = has_servers(run, client)
    if not (is_met or interrupts.can_preempt(run, client, demand)):
        return False
    if not room.may_start(run, client, demand):
        return False
    if uses(run, Feature.PREEMPT) and not is_met:
        interrupts.make_way(run, step)
    record_start_at_once(run, client, step)
    claims.start_service(run, client, NO_SERVER)
    if uses(run, Feature.PREEMPT) and not is_met:
        granting.grant(run)
    return True


@apart
def let_better_ones_start(run: Run, client: Client, demand: Demand) -> None:
    """A joining client never passes a better one that has just become ready."""
    mark_pools(run, demand)
    line = demand.step.newest_line
    while line:
        if line.needs_recheck:
            waiting.mark_with_later(run, line)
        line = line.older
    shortages.review(run)
    granting.grant_before(run, client)


@inline
def mark_pools(run: Run, demand: Demand) -> None:
    for index in range(demand.pools.length):
        pools.mark(run, Pool(demand.pools.items[index]))


def join_to_be_picked(run: Run, client: Client, step: Step) -> None:
    """Every pair is priced afresh, so the client stands in line before it is known to wait."""
    requests.begin_waiting(run, client, step)
    waiting.enter(run, client)
    lines.mark(run, client.request.line)
    mark_pools(run, client.request.demand)
    granting.grant(run)
    if client.request.line:
        requests.ask_patience(run, client, step)
        note_wait(run, client, step)


@apart
def turn_away(run: Run, client: Client, step: Step, balked: bool) -> Step:
    arrive_at(run, client, step)
    if is_carried(run, client):
        requests.end_patience(run, client)
        client.request.is_carried = False
    counting.at_step(run, client, step, AtStep.BALKED if balked else AtStep.REJECTED, 0)
    visits.end(run, client, Outcome.BALKED if balked else Outcome.REJECTED)
    tracing.of_client(run, Happening.BALK if balked else Happening.REJECT, client, step)
    return divert(run, client, step)


@inline
def leave_queue(run: Run, client: Client) -> None:
    line = client.request.line if uses(run, Feature.MATCHING) else queues.of_step(client.step)
    if uses(run, Feature.MATCHING):
        waiting.leave(run, client)
        lines.mark_successor(run, line)
    else:
        queues.pull(run, line, client)
    requests.stop_waiting(run, client)


@inline
def renege(run: Run) -> None:
    client = Client(ranking.first(run.live.patience))
    step = client.step
    requests.end_patience(run, client)
    leave_queue(run, client)
    counting.at_step(run, client, step, AtStep.RENEGED, requests.waited_at_step(run, client))
    visits.end(run, client, Outcome.RENEGED)
    tracing.of_client(run, Happening.RENEGE, client, step)
    if uses(run, Feature.OVERTAKE) or uses(run, Feature.BATCHES):
        granting.grant(run)
    enter_diverted(run, client, divert(run, client, step))


@inline
def divert(run: Run, client: Client, step: Step) -> Step:
    """The step to try next; a client without one is lost."""
    number = hooks.divert(run, requests.key_at(client, step), step, client)
    other = answers.step_or(run, number, NO_STEP)
    if not other:
        clients.lose(run, client)
    return other
