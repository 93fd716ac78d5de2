"""How pools find the best line that wants them.

Most models have a few lines, which are quickest all tried: each has a bit, so a set of them is a
word. Any further line has a slot in a ranking of each of its pools. The key there is never worse
than the line's head, and is corrected only when it comes to the front.

A line that cannot start for a reason other than servers is dropped from the set or the rankings,
and announces itself again when that may be over.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.limits import LINES_WITH_BITS
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import size_of
from clismo.engine.records.entities import (
    NO_LINE,
    Client,
    Demand,
    Line,
    Pool,
    Step,
)
from clismo.engine.records.states import Purpose
from clismo.engine.records.values import NEVER, Ranking
from clismo.engine.resources import matching, ordering, pools, queues, requests, shortages
from clismo.engine.runtime import arena, intrinsics, lists, ranking
from clismo.engine.runtime.lists import Equality
from clismo.engine.state import Run

LINE_SIZE = size_of(Line)
# To compare the heads of so many is quicker than to correct their keys.
FEW_LINES = 8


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
            if not line.bit:
                enlist(run, line, pool.lines)
    if uses(run, Feature.SEVERAL_NEEDS) and line.bit and not demand.is_for_batch:
        shortages.note_needs(run, line, demand)
    if keeps_order(run, demand):
        enlist_at_step(run, line, demand.step)


@inline
def needs_pass(run: Run, pool: Pool) -> bool:
    has_other_needs = uses(run, Feature.SEVERAL_NEEDS) or uses(run, Feature.REPAIRERS)
    has_other_order = uses(run, Feature.PICK) or uses(run, Feature.PREFERS)
    return (has_other_needs or has_other_order) and pool.needs_pass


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
def have_rivals(run: Run) -> bool:
    """Whether several lines may want one pool."""
    return uses(run, Feature.SHARED_POOLS) or uses(run, Feature.MANY_LINES)


@inline
def best_for(run: Run, pool: Pool) -> Line:
    """Of the announced lines that want the pool, the one with the best head."""
    if not have_rivals(run):
        line = queues.of_step(pools.owner_of(pool))
        return (
            line if run.live.granting.announced & line.bit and queues.head(run, line) else NO_LINE
        )
    best, ranked = NO_LINE, pool.lines
    if uses(run, Feature.MANY_LINES) and ranked.used > FEW_LINES:
        best = front(run, ranked)
    elif uses(run, Feature.MANY_LINES):
        for slot in range(ranked.used):
            if ranking.is_placed(ranked, slot):
                best = better_of(run, best, Line(ranked.items[slot]))
    bits = run.live.granting.announced & pool.line_bits
    while bits:
        best = better_of(run, best, with_bit(run, bits))
        bits &= bits - 1
    return best


@inline
def better_of(run: Run, best: Line, line: Line) -> Line:
    head = queues.head(run, line)
    if not head:
        return best
    best = best if best else line
    is_better = ordering.precedes(run, head, queues.head(run, best))
    return Line(intrinsics.pick(is_better, line.address, best.address))


@shared
def is_any_announced(run: Run, pool: Pool) -> bool:
    return bool(best_for(run, pool))


@inline
def keeps_order(run: Run, demand: Demand) -> bool:
    return uses(run, Feature.OVERTAKE) and demand.keeps_order


@inline
def is_for_batch(run: Run, demand: Demand) -> bool:
    return uses(run, Feature.BATCHES) and demand.is_for_batch


def mark_successor(run: Run, line: Line) -> None:
    """A client has left this line, which may let others start although no server came free."""
    if is_for_batch(run, line.demand) and not awaits_overflow(run, line):
        mark(run, line)
    if keeps_order(run, line.demand):
        best = first_at(run, line.step)
        if best and not awaits_overflow(run, best):
            mark(run, best)


@inline
def awaits_overflow(run: Run, line: Line) -> bool:
    """Its head needs an overflow of this very instant, which has its turn after ends of service."""
    head = queues.head(run, line)
    if not (uses(run, Feature.OVERFLOW) and head and requests.is_a_deadline_now(run)):
        return False
    return matching.is_newly_met(run, head.request.demand, requests.waited_at_step(run, head))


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
