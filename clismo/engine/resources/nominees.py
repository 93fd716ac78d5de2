"""The best client that could start: by `prefers`, then `pick()`, then its place in the queue."""

import math

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.random import streams
from clismo.engine.records.entities import NO_SERVER, Client, Demand, Pool, Server, Step
from clismo.engine.records.plans import Choice
from clismo.engine.records.states import Purpose
from clismo.engine.records.values import NEVER, List
from clismo.engine.resources import matching, ordering, pools, requests
from clismo.engine.runtime import callbacks, intrinsics, lists
from clismo.engine.state import Run
from clismo.ir.faults import Fault

UNPREFERRED = NEVER
NO_COST = List(0)


@shared
def compare_costs(cost: List, other: List) -> int:
    """Item by item, with 0 for those that a list lacks."""
    length = cost.length if cost else 0
    for index in range(max(length, other.length)):
        own = intrinsics.float_of(cost.items[index]) if index < length else 0.0
        others = intrinsics.float_of(other.items[index]) if index < other.length else 0.0
        if own != others:
            return -1 if own < others else 1
    return 0


@inline
def offer(run: Run, client: Client, rank: int, cost: List, server: Server) -> None:
    best = run.live.granting.best
    if best.client:
        order = 0
        if uses(run, Feature.PREFERS) and rank != best.rank:
            order = -1 if rank < best.rank else 1
        elif uses(run, Feature.PICK):
            order = compare_costs(cost, best.cost)
        if order == 0 and client == best.client:
            if server and breaks_tie(run, client.request.wanted.step.source, server, best.server):
                best.server = server
            return
        if order > 0 or (order == 0 and ordering.precedes(run, best.client, client)):
            return
    best.client, best.rank, best.server = client, rank, server
    if uses(run, Feature.PICK):
        best.ties = 1
        best.cost.length = 0
        if cost:
            lists.assign(run, best.cost, cost)


@shared
def breaks_tie(run: Run, need: Step, server: Server, other: Server) -> bool:
    """Whether a server beats an equally cheap one, of the same member or an earlier one."""
    plan = need.pool_plan
    if not plan.chooses or plan.choose == Choice.FIRST:
        if server.pool != other.pool:
            return False
        plan = server.pool.plan
    if not plan.chooses or plan.choose == Choice.FIRST:
        return server.number < other.number
    if plan.choose == Choice.LONGEST_IDLE:
        return server.idle_order < other.idle_order
    best = run.live.granting.best
    best.ties += 1
    return pools.draw_below(run, server.pool, best.ties) == 0


@inline
def is_allowed(run: Run, cost: List, step: Step) -> bool:
    allowed = True
    for index in range(cost.length):
        item = intrinsics.float_of(cost.items[index])
        if item != item:
            callbacks.fail(run, Fault.BAD_COST, callbacks.NO_SITE, step.address)
        allowed &= item != math.inf
    return allowed


@inline
def picks(run: Run, demand: Demand) -> bool:
    is_service = uses(run, Feature.PICK) and demand.purpose != Purpose.REPAIR
    return is_service and demand.step.plan.picks and not demand.lead_is_kept


def offer_pairs(run: Run, client: Client, demand: Demand, rank: int) -> bool:
    """Offers the client with each idle server that `pick()` allows; false if there is none."""
    step, need, found = demand.step, Step(demand.needs.items[0]), False
    waited = requests.waited_at_step(run, client)
    for member in range(need.choices.length):
        pool = Pool(need.choices.items[member])
        if pools.room(run, pool) <= 0 or not matching.is_open(run, need, member, waited):
            continue
        if demand.needs.length > 1:
            matching.measure(run, demand)
            pool.spare -= 1
            if not matching.fits(run, demand, 1, waited):
                continue
        has_choice = pool.distinct and not pool.heir
        server = pool.first_idle if has_choice else pools.choose(run, pool)
        while server:
            client.request.picks += 1
            key = streams.derive(requests.key_at(client, step), client.request.picks)
            cost = hooks.pick(run, key, step, server, client)
            if is_allowed(run, cost, step):
                offer(run, client, rank, cost, server)
                found = True
            server = server.next_idle if has_choice else NO_SERVER
    return found
