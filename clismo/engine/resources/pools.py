"""A pool's servers: making them, choosing an idle one, and taking one back."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import WORD, fields_of
from clismo.engine.random import discrete, streams
from clismo.engine.records.entities import (
    ACTIVITY_SIZE,
    NO_SERVER,
    NO_WEAR,
    SERVER_SIZE,
    Activity,
    Pool,
    Server,
    Step,
)
from clismo.engine.records.plans import Choice
from clismo.engine.records.states import Duty
from clismo.engine.records.values import Ranking, Variables
from clismo.engine.resources import absences, requests, usage
from clismo.engine.runtime import arena, attributes, intrinsics, lists, ranking
from clismo.engine.state import Run

UNNAMED = NO_SLOT = -1
MOST_USED = fields_of(Activity)["slot"].offset
PLACE_IN_OWNER = fields_of(Step)["own_pool"].offset
# Stands for unlimited room, and can be added to.
AMPLE = 1 << 40


@inline
def own_activity(server: Server) -> Activity:
    return Activity(server.address - ACTIVITY_SIZE)


@inline
def own(step: Step) -> Pool:
    return Pool(step.own_pool.address)


@inline
def owner_of(pool: Pool) -> Step:
    """Without the load that `pool.owner` takes."""
    return Step(pool.address - PLACE_IN_OWNER)


@inline
def at(run: Run, number: int) -> Pool:
    """That of the step or resource with this number; it has no plan unless it owns servers."""
    return own(run.live.steps[number])


@inline
def of_step(run: Run, step: Step) -> Pool:
    return step.pool if uses(run, Feature.SHARED_POOLS) else own(step)


@inline
def has_idle(step: Step) -> bool:
    """In a model without `MATCHING`."""
    return step.own_pool.occupied < step.own_pool.on_duty


@inline
def lead_of(activity: Activity) -> Server:
    """Of a service or a turnaround, without the load that `activity.lead` takes."""
    return Server(activity.address + ACTIVITY_SIZE)


@inline
def next_claimed(run: Run, server: Server) -> Server:
    return server.next_claimed if uses(run, Feature.SEVERAL_NEEDS) else NO_SERVER


@rare
def give_slot(run: Run, activity: Activity) -> None:
    activity.slot = ranking.claim(run, run.live.activities, activity.address)


@inline
def need_slot(run: Run, activity: Activity) -> None:
    """A server that only ever assists has no timer, and should not deepen the ranking."""
    if uses(run, Feature.SEVERAL_NEEDS) and activity.slot == NO_SLOT:
        give_slot(run, activity)


@rare
def create(run: Run, pool: Pool, kind: int) -> Server:
    shape = run.outline.servers
    size = ACTIVITY_SIZE + SERVER_SIZE + shape.variables * WORD
    activity = Activity(arena.allocate_aligned(run, size, MOST_USED))
    server = Server(activity.address + ACTIVITY_SIZE)
    activity.lead = server
    activity.slot = NO_SLOT
    if not uses(run, Feature.SEVERAL_NEEDS):
        give_slot(run, activity)
    if kind != UNNAMED:
        row = attributes.row_of(run, shape, kind)
        attributes.initialise(run, Variables(server.address + SERVER_SIZE), shape, row)
    server.kind = kind
    server.pool = pool
    pool.size += 1
    server.number = pool.size
    server.key = streams.derive(streams.derive(run.live.key, pool.owner.key), pool.size)
    server.older = pool.newest
    pool.newest = server
    return server


@inline
def room(run: Run, pool: Pool) -> int:
    """How many more servers can be occupied now. Off a rota, one stands in for one that is down."""
    free = pool.on_duty - pool.occupied
    if uses(run, Feature.FAILURES) and pool.idle_down:
        free = min(free, pool.offered)
    if uses(run, Feature.ROTA):
        free = max(free, 0)
    is_supposed = uses(run, Feature.QUEUE_LIMIT) or uses(run, Feature.PREEMPT)
    return min(free, AMPLE) + pool.credit if is_supposed else free


@inline
def bounded_room(run: Run, pool: Pool) -> int:
    return min(room(run, pool), AMPLE)


@inline
def most_on_duty(run: Run, pool: Pool) -> int:
    """From now on. A rota stands still while the system drains, if it has enough."""
    return pool.rostered if run.live.draining and has_enough(pool) else pool.plan.count


@inline
def has_enough(pool: Pool) -> bool:
    return pool.rostered >= max(pool.most_wanted, 1)


@inline
def is_distinct(run: Run, pool: Pool) -> bool:
    return uses(run, Feature.DISTINCT_SERVERS) and pool.distinct


@inline
def any_idle(run: Run, pool: Pool) -> Server:
    """Where the servers are all alike, the one that is taken next."""
    if not pool.first_idle:
        pool.first_idle = create(run, pool, UNNAMED)
    return pool.first_idle


@inline
def choose(run: Run, pool: Pool) -> Server:
    """An idle server, which the pool must have."""
    return choose_among_distinct(run, pool) if is_distinct(run, pool) else any_idle(run, pool)


@shared
def choose_among_distinct(run: Run, pool: Pool) -> Server:
    if pool.heir:
        return pool.heir
    if pool.plan.choose == Choice.FIRST:
        return Server(ranking.first(pool.idle_ranking))
    if pool.plan.choose == Choice.LONGEST_IDLE:
        return pool.first_idle
    return Server(pool.idle_list.items[draw_below(run, pool, pool.idle_list.length)])


@shared
def draw_below(run: Run, pool: Pool, count: int) -> int:
    run.live.stream = pool.key
    index = discrete.below(run, count)
    pool.key = run.live.stream
    return index


@inline
def occupy(run: Run, server: Server, step: Step) -> None:
    """Takes the server that `choose` gave, or any idle one of a distinct pool."""
    if is_distinct(run, server.pool):
        withdraw(server.pool, server)
    else:
        server.pool.first_idle = server.next_idle
    server.step = step
    server.duty = Duty.WORKING
    usage.count_busy(run, server, 1)


@inline
def rest(run: Run, server: Server) -> None:
    pool, wear = server.pool, server.failed
    is_down = uses(run, Feature.MATCHING) and usage.is_down(run, server)
    if is_down:
        usage.set_failed(run, server, NO_WEAR)
    usage.count_stall(run, server, -1)
    usage.count_busy(run, server, -1)
    server.duty = Duty.IDLE
    may_leave = uses(run, Feature.HOURS) and bool(server.attendance)
    leaves = may_leave and absences.come_to_rest(run, server)
    if is_down:
        server.failed = wear
        usage.count_idle_down(run, pool, 1)
    elif not leaves:
        put_back(run, server)
        # A server that comes free in a full pool goes straight on, whoever else is off duty.
        if uses(run, Feature.MATCHING) and is_distinct(run, pool):
            pool.heir = server if room(run, pool) == 1 else NO_SERVER


@inline
def put_back(run: Run, server: Server) -> None:
    """Among the idle."""
    pool = server.pool
    if is_distinct(run, pool):
        offer(run, pool, server)
    else:
        server.next_idle = pool.first_idle
        pool.first_idle = server


@shared
def offer(run: Run, pool: Pool, server: Server) -> None:
    """Adds a server to the idle ones of a distinct pool, which are chained longest idle first."""
    pool.offered += 1
    server.idle_order = ranking.next_order(run)
    server.next_idle = NO_SERVER
    server.previous_idle = pool.last_idle
    if pool.last_idle:
        pool.last_idle.next_idle = server
    else:
        pool.first_idle = server
    pool.last_idle = server
    server.idle_slot = pool.idle_list.length
    if pool.plan.choose == Choice.FIRST:
        server.idle_slot = ranking.add(run, pool.idle_ranking, server.address, server.number, 0)
    elif pool.plan.choose == Choice.RANDOM:
        lists.add(run, pool.idle_list, server.address)


@shared
def withdraw(pool: Pool, server: Server) -> None:
    pool.heir = NO_SERVER
    pool.offered -= 1
    if server.previous_idle:
        server.previous_idle.next_idle = server.next_idle
    else:
        pool.first_idle = server.next_idle
    if server.next_idle:
        server.next_idle.previous_idle = server.previous_idle
    else:
        pool.last_idle = server.previous_idle
    if pool.plan.choose == Choice.FIRST:
        ranking.remove(pool.idle_ranking, server.idle_slot)
    elif pool.plan.choose == Choice.RANDOM:
        idle = pool.idle_list
        idle.length -= 1
        idle.items[server.idle_slot] = idle.items[idle.length]
        Server(idle.items[idle.length]).idle_slot = server.idle_slot


@inline
def ranks_lines(run: Run, lines: Ranking) -> bool:
    return uses(run, Feature.MANY_LINES) and lines.used > 0


@inline
def may_be_visited(run: Run) -> bool:
    """Whether `mark` ever lists a pool for the pass, rather than marking its lines."""
    has_own_order = uses(run, Feature.MANY_LINES) or uses(run, Feature.PREFERS)
    return has_own_order or uses(run, Feature.DEADLINES) or uses(run, Feature.DISTINCT_SERVERS)


@inline
def mark(run: Run, pool: Pool) -> None:
    """The next pass of granting tries those who wait for this pool."""
    live = run.live
    has_preferences = uses(run, Feature.PREFERS) and pool.plan.prefers.length > 0
    # At a deadline, a marked line would go on to other pools once this one is full again.
    needs_visit = ranks_lines(run, pool.lines) or has_preferences or requests.is_a_deadline_now(run)
    if not (needs_visit or is_distinct(run, pool)):
        live.granting.marked |= intrinsics.pick(room(run, pool) > 0, pool.line_bits, 0)
    elif not pool.is_marked:
        pool.is_marked = True
        pool.next_marked, live.granting.pools = live.granting.pools, pool
