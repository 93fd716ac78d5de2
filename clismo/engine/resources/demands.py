"""What a client needs at a step, as one record for all who need the same."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import size_of
from clismo.engine.random import streams
from clismo.engine.records.entities import NO_STEP, Asking, Client, Demand, Pool, Step
from clismo.engine.records.plans import Gate
from clismo.engine.records.states import Purpose
from clismo.engine.records.values import NEVER, Keyed, List
from clismo.engine.resources import matching, pools, requests
from clismo.engine.runtime import arena, callbacks, lists, tables
from clismo.engine.runtime.lists import Equality
from clismo.engine.state import Run
from clismo.ir.faults import Fault

DEMAND_SIZE = size_of(Demand)
ASKING_SIZE = size_of(Asking)
REMEMBERED = 64


@shared
def begin_needs(run: Run, step: Step) -> None:
    """Starts the list that `find` reads with what every client of the step needs."""
    needs = run.live.granting.needs
    needs.length = 0
    lists.add(run, needs, step.source.address)
    add_needs(run, step.plan.needs)


@inline
def add_needs(run: Run, numbers: List) -> None:
    for index in range(numbers.length):
        source = run.live.steps[numbers.items[index]].source
        lists.add(run, run.live.granting.needs, source.address)


@inline
def wanted_by(run: Run, client: Client, step: Step) -> Demand:
    if not (uses(run, Feature.NEEDS_FUNCTION) and step.plan.asks_needs):
        return step.demand
    more = hooks.needs(run, requests.key_at(client, step), step, client)
    if is_fixed(more):
        asked = step.asked[more.address >> 3 & REMEMBERED - 1]
        is_known = asked.fixed == more
    else:
        hash = 0
        for index in range(more.length):
            hash = (5 * hash + more.items[index] + 1) % REMEMBERED
        asked = step.asked[hash]
        is_known = bool(asked.demand) and asked.numbers.length == more.length
        for index in range(more.length if is_known else 0):
            is_known &= asked.numbers.items[index] == more.items[index]
    if not is_known:
        remember(run, step, asked, more)
    return asked.demand


@inline
def is_fixed(items: List) -> bool:
    """A list without room of its own is a constant or empty, so its address stands for it."""
    return items.capacity <= 0


@rare
def remember(run: Run, step: Step, asked: Asking, more: List) -> None:
    for index in range(more.length):
        if not is_a_need(run, more.items[index]):
            callbacks.fail(run, Fault.BAD_NEED, run.site, more.items[index])
    begin_needs(run, step)
    add_needs(run, more)
    asked.demand = find(run, step, Purpose.NEW, False)
    asked.fixed = more if is_fixed(more) else List(0)
    lists.assign(run, List(asked.numbers.address), more)


@inline
def is_a_need(run: Run, number: int) -> bool:
    step = NO_STEP if number == hooks.EXIT else run.live.steps[number]
    if not step or not step.source or step.source.pool_plan.is_notional:
        return False
    return not step.plan or not step.plan.time_sharing


@shared
def find(run: Run, step: Step, purpose: Purpose, lead_is_kept: bool) -> Demand:
    granting = run.live.granting
    needs = granting.needs
    hash = step.address + 2 * purpose + lead_is_kept
    for index in range(needs.length):
        hash = streams.derive(hash, needs.items[index])
    found = tables.first(granting.demands, hash)
    while found:
        demand = Demand(found.address)
        is_alike = demand.purpose == purpose and demand.lead_is_kept == lead_is_kept
        if (
            is_alike
            and demand.step == step
            and lists.equal(List(demand.needs.address), needs, Equality.WORDS)
        ):
            return demand
        found = found.next_in_bucket
    demand = create(run, step)
    demand.hash = hash
    demand.purpose = purpose
    demand.lead_is_kept = lead_is_kept
    if purpose != Purpose.REPAIR:
        demand.keeps_order = not step.plan.overtake
    if purpose == Purpose.NEW:
        demand.is_for_batch, demand.gate = step.plan.is_batch, step.plan.gate
    tables.add(run, granting.demands, Keyed(demand.address))
    return demand


@rare
def create(run: Run, step: Step) -> Demand:
    granting = run.live.granting
    demand = Demand(arena.allocate(run, DEMAND_SIZE))
    demand.step = step
    lists.assign(run, List(demand.needs.address), granting.needs)
    lists.resize(run, callbacks.NO_SITE, granting.matched, demand.needs.length)
    demand.last_choice = -1
    granting.stamp += 1
    for index in range(demand.needs.length):
        need = Step(demand.needs.items[index])
        if not need.pool:
            demand.last_choice = index
        for member in range(need.choices.length):
            demand.has_overflow |= need.delays.items[member] > 0
            pool = Pool(need.choices.items[member])
            if pool.visited != granting.stamp:
                pool.visited = granting.stamp
                lists.add(run, List(demand.pools.address), pool.address)
                if not lists.contains(pool.users, step.address, Equality.WORDS):
                    lists.add(run, pool.users, step.address)
    count_plain_needs(run, demand)
    pad(run, List(demand.pools.address))
    pad(run, List(demand.counts.address))
    refuse_excess(run, demand)
    return demand


@shared
def pad(run: Run, items: List) -> None:
    """Repeats the last item twice beyond the end, so that the list can be read in threes."""
    length = items.length
    for _ in range(2 if length else 0):
        lists.add(run, items, items.items[length - 1])
    items.length = length


@inline
def count_plain_needs(run: Run, demand: Demand) -> None:
    for index in range(demand.pools.length):
        count = 0
        for need in range(demand.needs.length):
            count += Step(demand.needs.items[need]).pool.address == demand.pools.items[index]
        lists.add(run, List(demand.counts.address), count)


@inline
def refuse_excess(run: Run, demand: Demand) -> None:
    """A need of one server may wait for ever, as at a step with none; a larger one is a mistake."""
    for index in range(demand.pools.length):
        pool = Pool(demand.pools.items[index])
        pool.spare = max(min(pool.plan.count, pools.AMPLE), 1)
    if not matching.fits(run, demand, 0, NEVER):
        callbacks.fail(run, Fault.TOO_MANY_NEEDS, callbacks.NO_SITE, demand.address)


@inline
def settle_on(run: Run, client: Client) -> None:
    """Sets what the client must wait for."""
    request = client.request
    step = request.wanted.step
    is_resumed = uses(run, Feature.INTERRUPT) and request.begun
    is_apart = is_resumed and (step.plan.is_batch or step.plan.gate != Gate.NONE)
    request.demand = request.wanted
    if is_apart or (uses(run, Feature.KEEP) and client.kept):
        request.demand = beyond_kept(run, client, Purpose.RESUMED if is_apart else Purpose.NEW)


@shared
def beyond_kept(run: Run, client: Client, purpose: Purpose) -> Demand:
    """Promises the servers that the client keeps to its needs, and gives those that remain."""
    wanted, needs = client.request.wanted, run.live.granting.needs
    lists.assign(run, needs, List(wanted.needs.address))
    server = client.kept
    while server:
        server.is_promised = False
        server = server.next_kept
    # A plain need has no alternative, so it has the first call on a kept server.
    for is_plain in (True, False):
        for index in range(needs.length):
            need = Step(needs.items[index])
            if need and bool(need.pool) == is_plain and promise(client, need):
                needs.items[index] = 0
    lead_is_kept, length = needs.items[0] == 0, 0
    for index in range(needs.length):
        needs.items[length] = needs.items[index]
        length += needs.items[index] != 0
    if length == needs.length and purpose == Purpose.NEW:
        return wanted
    needs.length = length
    return find(run, wanted.step, purpose, lead_is_kept)


@inline
def promise(client: Client, need: Step) -> bool:
    server = client.kept
    while server:
        is_free = not server.is_promised and not server.activity
        if is_free and matching.can_serve(server.pool, need):
            server.is_promised = True
            server.need = need
            return True
        server = server.next_kept
    return False
