"""Which line a request stands in, and how pools find the best line that wants them.

Most models have a few lines, which are quickest all tried: each has a bit, so a set of them is a
word. Any further line has a slot in a ranking of each of its pools. The key there is never worse
than the line's head, and is corrected only when it comes to the front.

A line that cannot start for a reason other than servers is dropped from the set or the rankings,
and announces itself again when that may be over.
"""

import math

from clismo.engine.features import Feature, uses
from clismo.engine.limits import LINES_WITH_BITS, MAX_CLIENTS
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import size_of
from clismo.engine.random import streams
from clismo.engine.records.entities import (
    NO_LINE,
    Client,
    Demand,
    Line,
    OfType,
    OfTypes,
    Pool,
    Step,
)
from clismo.engine.records.states import Purpose
from clismo.engine.records.values import NEVER, Keyed, Ranking
from clismo.engine.resources import ordering, pools, queues, requests, shortages
from clismo.engine.runtime import arena, clock, intrinsics, lists, ranking, signals, tables
from clismo.engine.runtime.lists import Equality
from clismo.engine.state import Run

LINE_SIZE = size_of(Line)
OF_TYPE_SIZE = size_of(OfType)
# Sizes are floats, and ten of 0.1 must fill a batch of 1.
TOLERANCE = 1e-9


@rare
def create(run: Run, step: Step) -> Line:
    line = Line(arena.allocate(run, LINE_SIZE))
    prepare(run, line, step)
    return line


@shared
def prepare(run: Run, line: Line, step: Step) -> None:
    line.step = step
    line.older, step.newest_line = step.newest_line, line
    if uses(run, Feature.RANKED_QUEUE):
        ordering.prepare(run, line.queue)
    if uses(run, Feature.MATCHING):
        line.rankings, line.slots = lists.create(run), lists.create(run)
        granting = run.live.granting
        # The checked build has few, so that small models try both ways.
        if granting.bit_lines.length < (2 if uses(run, Feature.CHECKED) else LINES_WITH_BITS):
            line.bit = 1 << granting.bit_lines.length
            lists.add(run, granting.bit_lines, line.address)
        else:
            line.mark_slot = ranking.claim(run, granting.lines, line.address)


@shared
def enlist(run: Run, line: Line, lines: Ranking) -> None:
    if not lists.contains(line.rankings, lines.address, Equality.WORDS):
        line.is_ranked = True
        lists.add(run, line.rankings, lines.address)
        lists.add(run, line.slots, ranking.claim(run, lines, line.address))


@shared
def enlist_for(run: Run, line: Line, demand: Demand) -> None:
    is_service = demand.purpose != Purpose.REPAIR
    is_simple = is_service and demand.needs.length == 1 and not demand.step.plan.picks
    for index in range(demand.pools.length):
        pool = Pool(demand.pools.items[index])
        if not pool.plan.is_notional:
            pool.needs_pass |= not is_simple or pool.plan.prefers.length > 0
            pool.line_bits |= line.bit
            pool.last_line = line
            if not line.bit:
                enlist(run, line, pool.lines)
    if uses(run, Feature.SEVERAL_NEEDS) and line.bit and not demand.is_for_batch:
        shortages.note_needs(run, line, demand)
    if keeps_order(run, demand):
        enlist_at_step(run, line, demand.step)


@inline
def enlist_at_step(run: Run, line: Line, step: Step) -> None:
    if step.lines.used == 0 and (not step.only_line or step.only_line == line):
        step.only_line = line
        return
    enlist(run, line, step.lines)
    if step.only_line:
        enlist(run, step.only_line, step.lines)
        announce(run, step.only_line)
        step.only_line = NO_LINE


@inline
def first_at(run: Run, step: Step) -> Line:
    """The line of the best client, at a step where nobody may overtake."""
    if step.only_line or not uses(run, Feature.SEVERAL_LINES):
        return step.only_line if step.only_line and queues.head(run, step.only_line) else NO_LINE
    return front(run, step.lines)


@inline
def with_bit(run: Run, bits: int) -> Line:
    """The line of the lowest of these."""
    return Line(run.live.granting.bit_lines.items[intrinsics.lowest_bit(bits)])


@inline
def best_for(run: Run, pool: Pool) -> Line:
    """Of the announced lines that want the pool, the one with the best head."""
    if not (uses(run, Feature.SHARED_POOLS) or uses(run, Feature.MANY_LINES)):
        is_announced = run.live.granting.announced & pool.line_bits
        return pool.last_line if is_announced and queues.head(run, pool.last_line) else NO_LINE
    best = front(run, pool.lines) if pools.ranks_lines(run, pool.lines) else NO_LINE
    bits = run.live.granting.announced & pool.line_bits
    while bits:
        line = with_bit(run, bits)
        head = queues.head(run, line)
        bits &= bits - 1
        if head:
            best = best if best else line
            is_better = ordering.precedes(head, queues.head(run, best))
            best = Line(intrinsics.pick(is_better, line.address, best.address))
    return best


@shared
def is_any_announced(run: Run, pool: Pool) -> bool:
    return bool(best_for(run, pool))


@inline
def keeps_order(run: Run, demand: Demand) -> bool:
    return uses(run, Feature.OVERTAKE) and demand.keeps_order


@inline
def is_for_batch(run: Run, demand: Demand) -> bool:
    return uses(run, Feature.BATCHES) and demand.is_for_batch


@rare
def create_for(run: Run, demand: Demand) -> Line:
    line = create(run, demand.step)
    line.demand = demand
    enlist_for(run, line, demand)
    return line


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
def create_for_batches(run: Run, step: Step) -> Line:
    line, counts = create(run, step), step.plan.combine
    if counts.length:
        line.by_type = OfTypes(arena.allocate(run, counts.length * OF_TYPE_SIZE))
    else:
        line.lacking = math.ceil(min(step.plan.min_batch * (1 - TOLERANCE), float(MAX_CLIENTS + 1)))
    for number in range(counts.length):
        ordering.prepare(run, line.by_type[number].queue)
        line.by_type[number].surplus = -counts.items[number]
        line.lacking += counts.items[number] > 0
    return line


@shared
def line_of_group(run: Run, step: Step, group: int) -> Line:
    """Groups come and go, so the line of one that has emptied is used again."""
    groups, hash = run.live.granting.groups, streams.derive(step.address, group)
    found = tables.first(groups, hash)
    while found:
        if Line(found.address).step == step and Line(found.address).group == group:
            return Line(found.address)
        found = found.next_in_bucket
    line = step.spare_line if step.spare_line else create_for_batches(run, step)
    step.spare_line = line.later
    line.hash, line.group = hash, group
    line.smallest = math.inf
    tables.add(run, groups, Keyed(line.address))
    return line


@inline
def is_of_group(line: Line, group: int) -> bool:
    return line.members > 0 and line.group == group


@inline
def enter(run: Run, client: Client) -> None:
    request, waited = client.request, requests.waited_at_step(run, client)
    demand, due = request.demand, NEVER
    if is_for_batch(run, demand):
        line = join_group(run, client)
        if uses(run, Feature.DEADLINES):
            request.is_overdue = waited >= demand.step.batch_wait
            due = NEVER if request.is_overdue else demand.step.batch_wait
            line.overdue += request.is_overdue
    else:
        line = line_of_demand(run, demand, waited)
    if uses(run, Feature.OVERFLOW) and demand.has_overflow:
        due = min(due, overflow_around(demand, waited, True))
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
        announce_if_head(run, client)


def enter_again(run: Run, client: Client) -> None:
    """`enter`, for the callers that are not worth a copy of it."""
    enter(run, client)


@inline
def join_group(run: Run, client: Client) -> Line:
    request, demand = client.request, client.request.demand
    line = demand.step.latest_line
    if not line or (uses(run, Feature.GROUPS) and not is_of_group(line, request.group)):
        line = demand.step.latest_line = line_of_group(run, demand.step, request.group)
    if intrinsics.seldom(line.demand != demand):
        line.demand = demand
        enlist_for(run, line, demand)
    if uses(run, Feature.SIZES):
        line.smallest = min(line.smallest, request.size)
        line.size += request.size
    if uses(run, Feature.DRAIN):
        run.live.granting.gathered += 1
    return line


def leave(run: Run, client: Client) -> None:
    if is_for_batch(run, client.request.demand):
        leave_group(run, client)
    else:
        step_out(run, client)


@inline
def step_out(run: Run, client: Client) -> None:
    request = client.request
    line = request.line
    request.line = NO_LINE
    line.members -= 1
    if uses(run, Feature.READY) and request.sleeper and request.sleeper.is_asleep:
        signals.unsubscribe(run, request.sleeper)
    if uses(run, Feature.READY) and request.is_parked:
        request.is_parked = False
    else:
        queues.pull(run, line, client)
    run.live.granting.announced &= ~intrinsics.pick(line.members == 0, line.bit, 0)
    if uses(run, Feature.DEADLINES) and request.due_slot:
        ranking.remove(run.live.due, request.due_slot - 1)
        request.due_slot = 0


@inline
def leave_group(run: Run, client: Client) -> None:
    request, line = client.request, client.request.line
    step_out(run, client)
    if uses(run, Feature.DRAIN):
        run.live.granting.gathered -= 1
    if uses(run, Feature.DEADLINES):
        line.overdue -= request.is_overdue
    if uses(run, Feature.SIZES):
        line.size -= request.size
    if uses(run, Feature.SIZES) and line.members == 0:
        line.size, line.smallest = 0.0, math.inf
    if uses(run, Feature.GROUPS) and line.members == 0:
        tables.remove(run.live.granting.groups, Keyed(line.address))
        line.later, line.step.spare_line = line.step.spare_line, line


def mark_successor(run: Run, line: Line) -> None:
    """A client has left this line, which may let others start although no server came free."""
    if is_for_batch(run, line.demand):
        mark(run, line)
    if keeps_order(run, line.demand):
        best = first_at(run, line.step)
        if best:
            mark(run, best)


@inline
def announce(run: Run, line: Line) -> None:
    run.live.granting.announced |= intrinsics.pick(bool(queues.head(run, line)), line.bit, 0)
    if uses(run, Feature.MANY_LINES) and line.is_ranked:
        announce_in_rankings(run, line)


@shared
def announce_if_head(run: Run, client: Client) -> None:
    if queues.head(run, client.request.line) == client:
        announce_in_rankings(run, client.request.line)


@shared
def announce_in_rankings(run: Run, line: Line) -> None:
    client = queues.head(run, line)
    for index in range(line.slots.length if client else 0):
        rank(Ranking(line.rankings.items[index]), line.slots.items[index], client)


@inline
def rank(lines: Ranking, slot: int, client: Client) -> None:
    if not ranking.holds(lines, slot, client.request.priority, client.request.order):
        ranking.place(lines, slot, client.request.priority, client.request.order)


@inline
def mark(run: Run, line: Line) -> None:
    """The next pass of granting tries this line."""
    announce(run, line)
    run.live.granting.marked |= line.bit
    if uses(run, Feature.MANY_LINES) and not line.bit:
        mark_in_ranking(run, line)


def mark_with_later(run: Run, line: Line) -> None:
    """Its best clients may have reached an overflow at this very instant, and moved on."""
    advance_if_due(run)
    mark(run, line)
    has_later = uses(run, Feature.OVERFLOW) and not is_for_batch(run, line.demand)
    while has_later and line.later:
        line = line.later
        mark(run, line)


@shared
def mark_in_ranking(run: Run, line: Line) -> None:
    client = queues.head(run, line)
    if client:
        rank(run.live.granting.lines, line.mark_slot, client)


@shared
def front(run: Run, lines: Ranking) -> Line:
    """The line with the best head, if any."""
    while ranking.first_key(lines) != NEVER:
        slot, line = ranking.first_slot(lines), Line(ranking.first(lines))
        client = queues.head(run, line)
        if not client:
            ranking.clear(lines, slot)
        elif ranking.holds(lines, slot, client.request.priority, client.request.order):
            return line
        else:
            ranking.place(lines, slot, client.request.priority, client.request.order)
    return NO_LINE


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
        enter_again(run, client)
        announce(run, client.request.line)
        ranking.add(run, live.deadlines, client.request.line.address, live.now, order)
