"""Which line a request stands in: entering it, leaving it, and moving on at a deadline."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.records.entities import NO_LINE, Client, Demand, Line, Step
from clismo.engine.records.values import NEVER
from clismo.engine.resources import groups, lines, queues, requests
from clismo.engine.runtime import clock, intrinsics, ranking, signals
from clismo.engine.state import Run


@rare
def create_for(run: Run, demand: Demand) -> Line:
    line = lines.create(run, demand.step)
    line.demand = demand
    lines.enlist_for(run, line, demand)
    return line


@shared
def prepare_only_line(run: Run, step: Step) -> None:
    """In a model without `SEVERAL_LINES`."""
    line = queues.of_step(step)
    lines.prepare(run, line, step)
    line.demand = step.demand
    lines.enlist_for(run, line, step.demand)
    if step.is_batch:
        groups.prepare(run, line)


@shared
def overflow_around(demand: Demand, waited: int, is_next: bool) -> int:
    """The last overflow that a client has reached after this wait, or the next one."""
    reached, following = 0, NEVER
    for index in range(demand.needs.length if demand.has_overflow else 0):
        delays = Step(demand.needs.items[index]).delays
        for member in range(delays.length):
            if delays.items[member] <= waited:
                reached = max(reached, delays.items[member])
            else:
                following = min(following, delays.items[member])
    return following if is_next else reached


@inline
def line_of_demand(run: Run, demand: Demand, waited: int) -> Line:
    if not demand.line:
        demand.line = create_for(run, demand)
    line = demand.line
    if uses(run, Feature.OVERFLOW) and demand.has_overflow and waited > 0:
        reached = overflow_around(demand, waited, False)
        while line.waited < reached:
            if not line.later:
                line.later = create_for(run, demand)
                line.later.waited = overflow_around(demand, line.waited, True)
            line = line.later
    return line


@inline
def enter_line(run: Run, client: Client, step: Step) -> None:
    """For a client that is served alone."""
    line = queues.of_step(step)
    if uses(run, Feature.SEVERAL_LINES):
        line = line_of_demand(run, client.request.demand, requests.waited_at_step(run, client))
    stand_in(run, line, client, NEVER)


@inline
def enter_group(run: Run, client: Client, step: Step) -> Line:
    request, line, due = client.request, groups.join(run, client, step), NEVER
    if uses(run, Feature.DEADLINES):
        request.is_overdue = requests.waited_at_step(run, client) >= step.batch_wait
        due = NEVER if request.is_overdue else step.batch_wait
        line.overdue += request.is_overdue
    stand_in(run, line, client, due)
    groups.count_in(run, line, client)
    return line


def enter(run: Run, client: Client) -> None:
    demand = client.request.demand
    if lines.is_for_batch(run, demand):
        enter_group(run, client, demand.step)
    else:
        enter_line(run, client, demand.step)


@inline
def stand_in(run: Run, line: Line, client: Client, due: int) -> None:
    """It is looked at again after a wait of `due`, or at its next overflow if that is sooner."""
    request, waited = client.request, requests.waited_at_step(run, client)
    if uses(run, Feature.OVERFLOW) and request.demand.has_overflow:
        due = min(due, overflow_around(request.demand, waited, True))
    if uses(run, Feature.DEADLINES) and due != NEVER:
        when, order = clock.after(run, due - waited), ranking.next_order(run)
        request.due_slot = ranking.add(run, run.live.due, client.address, when, order) + 1
    request.line = line
    line.members += 1
    queues.push(run, line, client)
    # Only a gate leaves a line asleep.
    is_news = not uses(run, Feature.READY) or queues.head(run, line) == client
    run.live.granting.announced |= intrinsics.pick(is_news, line.bit, 0)
    if uses(run, Feature.MANY_LINES) and intrinsics.seldom(line.is_ranked):
        lines.announce_if_head(run, client)


def leave(run: Run, client: Client) -> None:
    line = client.request.line
    if lines.is_for_batch(run, client.request.demand):
        leave_group(run, line, client)
    else:
        step_out(run, line, client)


@inline
def leave_group(run: Run, line: Line, client: Client) -> None:
    if not (uses(run, Feature.READY) and client.request.is_parked):
        groups.count_out(run, line, client)
    step_out(run, line, client)
    groups.leave(run, line, client)


@inline
def step_out(run: Run, line: Line, client: Client) -> None:
    request = client.request
    request.line = NO_LINE
    line.members -= 1
    if uses(run, Feature.READY) and request.sleeper and request.sleeper.is_asleep:
        signals.unsubscribe(run, request.sleeper)
    if uses(run, Feature.READY) and request.is_parked:
        request.is_parked = False
    else:
        queues.pull(run, line, client)
    if lines.have_rivals(run):  # otherwise its pool sees at once that it is empty
        run.live.granting.announced &= ~intrinsics.pick(line.members == 0, line.bit, 0)
    if uses(run, Feature.DEADLINES) and request.due_slot:
        ranking.remove(run.live.due, request.due_slot - 1)
        request.due_slot = 0


@inline
def park(run: Run, client: Client) -> None:
    """It stays a member of its line, but out of the order."""
    request = client.request
    request.is_parked = True
    queues.pull(run, request.line, client)
    if lines.is_for_batch(run, request.demand):
        groups.count_out(run, request.line, client)


@inline
def unpark(run: Run, client: Client) -> None:
    request = client.request
    request.is_parked = False
    queues.push(run, request.line, client)
    if lines.is_for_batch(run, request.demand):
        groups.count_in(run, request.line, client)


def mark_with_later(run: Run, line: Line) -> None:
    """Its best clients may have reached an overflow at this very instant, and moved on."""
    advance_if_due(run)
    lines.mark(run, line)
    has_later = uses(run, Feature.OVERFLOW) and not lines.is_for_batch(run, line.demand)
    while has_later and line.later:
        line = line.later
        lines.mark(run, line)


@inline
def advance_if_due(run: Run) -> None:
    if uses(run, Feature.DEADLINES) and ranking.first_key(run.live.due) <= run.live.now:
        advance_due(run)


def advance_due(run: Run) -> None:
    """Those who have just waited long enough may start now, even before their event."""
    live = run.live
    while ranking.first_key(live.due) <= live.now:
        client, order = Client(ranking.first(live.due)), ranking.first_order(live.due)
        leave(run, client)
        enter(run, client)
        lines.announce(run, client.request.line)
        ranking.add(run, live.deadlines, client.request.line.address, live.now, order)
