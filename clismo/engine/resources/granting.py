"""The one pass that decides who starts.

Events only mark the pools that have gained room and the lines that may have become startable. The
pass then starts the best client whose needs can be met, again and again until there is none.
"""

from enum import IntEnum

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import apart, inline
from clismo.engine.records.entities import (
    NO_ACTIVITY,
    NO_CLIENT,
    NO_LINE,
    NO_POOL,
    NO_SERVER,
    Client,
    Demand,
    Line,
    Pool,
    Server,
    Step,
)
from clismo.engine.records.plans import Gate
from clismo.engine.records.states import Duty, Purpose
from clismo.engine.records.values import NEVER, Ranking
from clismo.engine.resources import (
    absences,
    activities,
    batches,
    claims,
    gates,
    gathering,
    lines,
    matching,
    nominees,
    openings,
    ordering,
    pools,
    queues,
    requests,
    shortages,
    usage,
    waiting,
)
from clismo.engine.runtime import intrinsics, ranking
from clismo.engine.state import Run


class Finding(IntEnum):
    CAN_START = 0
    LACKS_SERVERS = 1
    DORMANT = 2  # whatever ends this announces the line again
    NEW_HEAD = 3


@inline
def come_free(run: Run, server: Server, is_alone: bool) -> None:
    """An occupied server has nothing more to do. With `MATCHING`, a pass must follow."""
    if uses(run, Feature.MATCHING):
        openings.at_users_of(run, server.pool)
        is_only_news = is_alone and is_quiet(run)
        line = lines.best_for(run, server.pool) if is_only_news else NO_LINE
        if line and goes_straight_on(run, server, line):
            hand_over(run, server, line)
            return
        server.activity = NO_ACTIVITY
        pools.rest(run, server)
        if line or not is_only_news or pools.is_distinct(run, server.pool):
            pools.mark(run, server.pool)
        return
    # The pass could only give this server to the head of its step's line.
    step = server.step
    client = queues.head(run, queues.of_step(step))
    is_overtime = uses(run, Feature.ROTA) and step.own_pool.occupied > step.own_pool.on_duty
    if not client or is_overtime or absences.is_due(run, server):
        activities.clear_timer(run, pools.own_activity(server))
        pools.rest(run, server)
        openings.at_step(run, step)
    else:
        if usage.may_stall(run):
            usage.set_duty(run, server, Duty.WORKING)
        start_head(run, server, client, step)


@inline
def is_quiet(run: Run) -> bool:
    """Whether a pass would find nothing to look at."""
    live, granting = run.live, run.live.granting
    if requests.is_a_deadline_now(run):
        return False
    woken = live.conditions.woken.address if uses(run, Feature.READY) else 0
    visited = granting.pools.address if pools.may_be_visited(run) else 0
    is_marked = (visited | woken | (granting.marked & granting.announced)) != 0
    has_ranked = uses(run, Feature.MANY_LINES) and ranking.first_key(granting.lines) != NEVER
    return not (is_marked or has_ranked)


@inline
def goes_straight_on(run: Run, server: Server, line: Line) -> bool:
    """Whether the pass could only give this server to the head of this line, its pool's best."""
    pool, demand = server.pool, line.demand
    if lines.needs_pass(run, pool) or usage.is_down(run, server) or pools.room(run, pool) > 0:
        return False
    if (uses(run, Feature.ROTA) and pool.occupied > pool.on_duty) or absences.is_due(run, server):
        return False
    if uses(run, Feature.KEEP) and queues.head(run, line).kept:
        return False
    if uses(run, Feature.OVERFLOW) and not matching.has_opened(demand, pool, line.waited):
        return False
    is_batch = lines.is_for_batch(run, demand)
    if not (is_batch or lines.keeps_order(run, demand) or gates.gate_of(run, demand) != Gate.NONE):
        return True
    # Such a line may have waited although another member of its `any_of` was free.
    if matching.has_choice(run, demand) or hindrance(run, line) != Finding.CAN_START:
        return False
    return not is_batch or batches.can_fill(run, line)


@inline
def hand_over(run: Run, server: Server, line: Line) -> None:
    client = queues.head(run, line)
    end_wait(run, line, client)
    if uses(run, Feature.KEEP):  # otherwise whoever is behind lacks a server now
        lines.mark_successor(run, line)
    claims.take_over(run, client, server)
    activities.start(run, server, client, client.step)


@inline
def start_head(run: Run, server: Server, client: Client, step: Step) -> None:
    queues.pull_head(run, queues.of_step(step), client)
    requests.stop_waiting(run, client)
    requests.record_start(run, client)
    activities.start(run, server, client, step)


def come_on_duty(run: Run, pool: Pool) -> None:
    """With `MATCHING`, a pass must follow."""
    if uses(run, Feature.MATCHING):
        pools.mark(run, pool)
        openings.at_users_of(run, pool)
        return
    step = pool.owner
    while pool.occupied < pool.on_duty and queues.head(run, queues.of_step(step)):
        server = pools.choose(run, pool)
        pools.occupy(run, server, step)
        start_head(run, server, queues.head(run, queues.of_step(step)), step)
    openings.at_step(run, step)


@inline
def grant(run: Run) -> None:
    if not uses(run, Feature.MATCHING):
        return
    shortages.review(run)
    if is_quiet(run):
        run.live.granting.marked = 0
    else:
        grant_before(run, NO_CLIENT)


@apart
def grant_before(run: Run, limit: Client) -> None:
    """Follows `shortages.review`. Given a joining client, it starts only those who are better."""
    granting = run.live.granting
    best = granting.best
    waiting.advance_if_due(run)
    while True:
        gates.wake(run)
        best.client = NO_CLIENT
        pool, offered = granting.pools if pools.may_be_visited(run) else NO_POOL, 0
        while pool:
            has_room = pools.room(run, pool) > 0
            offered |= intrinsics.pick(has_room, pool.line_bits, 0)
            is_given = uses(run, Feature.PREFERS) and has_room and nominate_preferred(run, pool)
            if has_room and not is_given and pools.ranks_lines(run, pool.lines):
                nominate(run, pool.lines)
            pool = pool.next_marked
        nominate_among(run, (offered | granting.marked) & granting.announced)
        if pools.ranks_lines(run, granting.lines):
            nominate(run, granting.lines)
        if not best.client or (limit and ordering.precedes(run, limit, best.client)):
            break
        start_waiting(run, best.client, best.server)
        shortages.review(run)
        if uses(run, Feature.SEVERAL_NEEDS) and is_quiet(run):
            granting.marked = 0
            break
    if not best.client:
        granting.marked = 0
    while pools.may_be_visited(run) and granting.pools:
        granting.pools.is_marked = False
        granting.pools.heir = NO_SERVER
        granting.pools = granting.pools.next_marked
    while uses(run, Feature.MANY_LINES) and granting.aside:
        granting.aside.is_aside = False
        lines.announce(run, granting.aside)
        granting.aside = granting.aside.next_aside


@inline
def nominate_preferred(run: Run, pool: Pool) -> bool:
    """Offers the clients of the first step in `prefers` that has any who can start."""
    prefers = pool.plan.prefers
    for rank in range(prefers.length):
        line, found = run.live.steps[prefers.items[rank]].newest_line, False
        while line:
            if line.members and line.demand.purpose != Purpose.REPAIR:
                found |= try_line(run, line, rank) == Finding.CAN_START
            line = line.older
        if found:
            return True
    return False


@inline
def nominate_among(run: Run, bits: int) -> None:
    granting = run.live.granting
    while bits:
        line = lines.with_bit(run, bits)
        bits &= ~line.bit
        finding = try_line(run, line, nominees.UNPREFERRED)
        if finding == Finding.DORMANT:
            granting.announced &= ~line.bit
        if finding == Finding.LACKS_SERVERS:
            granting.marked &= ~line.bit


def nominate(run: Run, ranked: Ranking) -> None:
    """Offers the best client in these lines that can start, and drops the lines ahead of it."""
    if uses(run, Feature.PICK):  # a cost can put any line first
        for slot in range(ranked.used):
            if ranking.is_placed(ranked, slot):
                line = Line(ranked.items[slot])
                drop_unless(run, try_line(run, line, nominees.UNPREFERRED), ranked, slot)
        return
    while True:
        line = lines.front(run, ranked)
        if not line:
            return
        slot, finding = ranking.first_slot(ranked), examine(run, line, nominees.UNPREFERRED)
        if finding == Finding.CAN_START:
            return
        drop_unless(run, finding, ranked, slot)


@inline
def drop_unless(run: Run, finding: int, ranked: Ranking, slot: int) -> None:
    """A pass only takes servers, so a line that lacks them is set aside until its end."""
    granting, line = run.live.granting, Line(ranked.items[slot])
    if finding in (Finding.LACKS_SERVERS + 0, Finding.DORMANT + 0):
        ranking.clear(ranked, slot)
    if finding == Finding.LACKS_SERVERS and not line.is_aside:
        line.is_aside = True
        line.next_aside, granting.aside = granting.aside, line


@inline
def try_line(run: Run, line: Line, rank: int) -> int:
    while True:
        finding = examine(run, line, rank) if queues.head(run, line) else Finding.DORMANT + 0
        if finding != Finding.NEW_HEAD:
            return finding


@inline
def hindrance(run: Run, line: Line) -> int:
    """What keeps the line's head from starting, apart from servers and a short batch."""
    client = queues.head(run, line)
    demand = client.request.demand
    if lines.is_for_batch(run, demand) and gathering.is_shut(run, line):
        gathering.list_for_decision(run, line)
        return Finding.DORMANT + 0
    has_rivals = uses(run, Feature.SEVERAL_LINES) and lines.keeps_order(run, demand)
    if has_rivals and lines.first_at(run, demand.step) != line:
        return Finding.LACKS_SERVERS + 0
    if gates.gate_of(run, demand) != Gate.NONE and not gates.admits(run, client):
        return Finding.NEW_HEAD + 0 if client.request.is_parked else Finding.DORMANT + 0
    return Finding.CAN_START + 0


def examine(run: Run, line: Line, rank: int) -> int:
    """Offers the line's head if it can start; or with `pick()`, each of its clients."""
    client = queues.head(run, line)
    demand = client.request.demand
    is_batch = lines.is_for_batch(run, demand)
    waited = requests.waited_at_step(run, client)
    is_met = shortages.is_known_met(run, line) or matching.can_meet(run, demand, waited)
    # The members of a batch may differ in their needs, so there it matters who is ready.
    finding = hindrance(run, line) if is_met or is_batch else Finding.CAN_START + 0
    if finding != Finding.CAN_START:
        return finding
    if not is_met:
        return Finding.LACKS_SERVERS + 0
    if is_batch and not batches.can_fill(run, line):
        return Finding.DORMANT + 0
    if not nominees.picks(run, demand):
        nominees.offer(run, client, rank, nominees.NO_COST, NO_SERVER)
    elif not offer_pairs(run, line, client, rank):
        return Finding.LACKS_SERVERS + 0
    return Finding.CAN_START + 0


@inline
def offer_pairs(run: Run, line: Line, head: Client, rank: int) -> bool:
    demand = head.request.demand
    if lines.is_for_batch(run, demand) or lines.keeps_order(run, demand):
        return nominees.offer_pairs(run, head, demand, rank)
    found = False
    for band in range(line.queue.bands):
        place = ordering.end_of(run, line.queue, band).next
        while place.client:
            client, place = place.client, place.next
            found |= offer_if_ready(run, client, demand, rank)
    alone = line.queue.ranking
    for slot in range(alone.used):
        if ranking.is_placed(alone, slot):
            found |= offer_if_ready(run, Client(alone.items[slot]), demand, rank)
    return found


def offer_if_ready(run: Run, client: Client, demand: Demand, rank: int) -> bool:
    return batches.is_ready(run, client) and nominees.offer_pairs(run, client, demand, rank)


@inline
def start_waiting(run: Run, client: Client, picked: Server) -> None:
    line = client.request.line
    if activities.is_repair(run, client):
        waiting.leave(run, client)
        activities.start_repair(run, claims.take(run, client, NO_SERVER), client)
        return
    end_wait(run, line, client)
    claims.start_service(run, client, picked)
    lines.mark_successor(run, line)


@inline
def end_wait(run: Run, line: Line, client: Client) -> None:
    """Takes the client out of its line, with the rest of its batch or its interrupted one."""
    if lines.is_for_batch(run, line.demand):
        end_wait_of_batch(run, line, client)
    else:
        waiting.step_out(run, line, client)
        record_starts(run, client, uses(run, Feature.INTERRUPT))


@apart
def end_wait_of_batch(run: Run, line: Line, first: Client) -> None:
    activities.draw_ahead(run, first, first.step)
    batches.take(run, line)
    if not uses(run, Feature.READY):
        gathering.announce_if_full(run, line)
    record_starts(run, first, True)


@inline
def record_starts(run: Run, client: Client, may_lead: bool) -> None:
    member = client
    while True:
        requests.stop_waiting(run, member)
        requests.record_start(run, member)
        member = activities.next_member(run, member)
        if not (may_lead and member):
            return
