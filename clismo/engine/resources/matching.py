"""Whether the pools can meet a demand, and which member serves each `any_of`.

Plain needs are counted off each pool's `spare`. The alternatives are then a bipartite matching,
found by augmenting paths (Kuhn, 1955).
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.random import discrete
from clismo.engine.records.entities import NO_POOL, Demand, Pool, Server, Step
from clismo.engine.records.plans import Choice
from clismo.engine.records.values import NEVER
from clismo.engine.resources import pools
from clismo.engine.runtime import intrinsics, lists
from clismo.engine.runtime.lists import Equality
from clismo.engine.state import Run


@inline
def can_serve(pool: Pool, need: Step) -> bool:
    return lists.contains(need.choices, pool.address, Equality.WORDS)


@inline
def is_open(run: Run, need: Step, member: int, waited: int) -> bool:
    return not uses(run, Feature.OVERFLOW) or need.delays.items[member] <= waited


@inline
def has_opened(demand: Demand, pool: Pool, waited: int) -> bool:
    """Whether a pool may meet a demand's only need after this wait."""
    need, is_opened = Step(demand.needs.items[0]), True
    for member in range(need.choices.length if demand.has_overflow else 0):
        if need.choices.items[member] == pool.address:
            is_opened = need.delays.items[member] <= waited
    return is_opened


@inline
def need_count(run: Run, demand: Demand) -> int:
    return demand.needs.length if uses(run, Feature.SEVERAL_NEEDS) else 1


@inline
def has_choice(run: Run, demand: Demand) -> bool:
    return uses(run, Feature.ALTERNATIVES) and demand.last_choice >= 0


@inline
def can_meet(run: Run, demand: Demand, waited: int) -> bool:
    if has_choice(run, demand):
        if need_count(run, demand) == 1:
            return bool(first_with_room(run, demand, waited))
        measure(run, demand)
        return fits(run, demand, 0, waited)
    if not uses(run, Feature.SHARED_POOLS):
        return pools.room(run, pools.own(demand.step)) > 0
    if not uses(run, Feature.SEVERAL_NEEDS):
        return pools.room(run, Pool(demand.pools.items[0])) > 0
    first, is_met = 0, True
    while first < demand.pools.length:  # in threes, since a loop over them is mispredicted
        is_met &= has_enough(run, demand, first)
        is_met &= has_enough(run, demand, first + 1)
        is_met &= has_enough(run, demand, first + 2)
        first += 3
    return is_met


@shared
def is_newly_met(run: Run, demand: Demand, waited: int) -> bool:
    return waited > 0 and can_meet(run, demand, waited) and not can_meet(run, demand, waited - 1)


@inline
def has_enough(run: Run, demand: Demand, member: int) -> bool:
    return pools.room(run, Pool(demand.pools.items[member])) >= demand.counts.items[member]


@inline
def first_with_room(run: Run, demand: Demand, waited: int) -> Pool:
    """For one `any_of`. Members are tried in threes, since a loop over them is mispredicted."""
    first, last = 0, demand.pools.length - 1
    while True:
        found = if_possible(run, demand, first + 2, waited, NO_POOL)
        found = if_possible(run, demand, first + 1, waited, found)
        found = if_possible(run, demand, first, waited, found)
        first += 3
        if intrinsics.pick(bool(found), 0, last) < first:
            return found


@inline
def if_possible(run: Run, demand: Demand, member: int, waited: int, otherwise: Pool) -> Pool:
    pool, need = Pool(demand.pools.items[member]), Step(demand.needs.items[0])
    is_possible = (pools.room(run, pool) > 0) & is_open(run, need, member, waited)
    return Pool(intrinsics.pick(is_possible, pool.address, otherwise.address))


@inline
def measure(run: Run, demand: Demand) -> None:
    for index in range(demand.pools.length):
        pool = Pool(demand.pools.items[index])
        pool.spare = pools.bounded_room(run, pool)


@inline
def count_off(demand: Demand, first: int) -> bool:
    """Takes the plain needs from `first` on off the pools' `spare`; false if that is too little."""
    for index in range(first, demand.needs.length):
        pool = Step(demand.needs.items[index]).pool
        if pool:
            if pool.spare <= 0:
                return False
            pool.spare -= 1
    return True


@shared
def fits(run: Run, demand: Demand, first: int, waited: int) -> bool:
    """Whether the pools' `spare` covers the needs from `first` on. It uses that up."""
    return count_off(demand, first) and can_seat(run, demand, first, waited)


@shared
def can_seat(run: Run, demand: Demand, first: int, waited: int) -> bool:
    """Whether each `any_of` from `first` on can have a spare server. `spare` stays as it was."""
    granting = run.live.granting
    matched = granting.matched.items
    for index in range(demand.last_choice + 1):
        matched[index] = 0
    is_possible = True
    for index in range(first, demand.last_choice + 1):
        if is_possible and not Step(demand.needs.items[index]).pool:
            granting.stamp += 1
            is_possible = seat(run, demand, index, waited)
    for index in range(first, demand.last_choice + 1):
        if matched[index]:
            Pool(matched[index]).spare += 1
    return is_possible


@shared
def seat(run: Run, demand: Demand, index: int, waited: int) -> bool:
    need = Step(demand.needs.items[index])
    for member in range(need.choices.length):
        pool = Pool(need.choices.items[member])
        if pool.spare > 0 and is_open(run, need, member, waited):
            pool.spare -= 1
            run.live.granting.matched.items[index] = pool.address
            return True
    return seat_in_place_of_another(run, demand, index, waited)


@shared
def seat_in_place_of_another(run: Run, demand: Demand, index: int, waited: int) -> bool:
    granting, need = run.live.granting, Step(demand.needs.items[index])
    matched = granting.matched.items
    for member in range(need.choices.length):
        pool = Pool(need.choices.items[member])
        if pool.visited != granting.stamp and is_open(run, need, member, waited):
            pool.visited = granting.stamp
            for other in range(demand.last_choice + 1):
                if matched[other] == pool.address and seat(run, demand, other, waited):
                    matched[index] = pool.address
                    return True
    return False


@shared
def choose_member(run: Run, demand: Demand, index: int, waited: int) -> Server:
    """A server for an `any_of`, from the first member that leaves the later needs satisfiable."""
    need, granting = Step(demand.needs.items[index]), run.live.granting
    granting.stamp += 1
    attempt = granting.stamp
    while True:
        pool = preferred_member(run, need, waited, attempt)
        pool.spare -= 1
        if index == demand.last_choice or can_seat(run, demand, index + 1, waited):
            return server_of_member(run, need, pool)
        pool.spare += 1
        pool.passed_over = attempt


@inline
def preferred_member(run: Run, need: Step, waited: int, attempt: int) -> Pool:
    best, idle, longest = NO_POOL, 0, NEVER
    for member in range(need.choices.length):
        pool = Pool(need.choices.items[member])
        if pool.spare <= 0 or pool.passed_over == attempt or not is_open(run, need, member, waited):
            continue
        if need.pool_plan.choose == Choice.FIRST:
            return pool
        if need.pool_plan.choose == Choice.RANDOM:
            # Each member replaces those before it with its share of the idle servers so far.
            idle += pools.bounded_room(run, pool)
            run.live.stream = need.choice_key
            best = pool if discrete.below(run, idle) < pools.bounded_room(run, pool) else best
            need.choice_key = run.live.stream
        else:
            order = pool.first_idle.idle_order if pool.distinct else 0
            if order < longest:
                best, longest = pool, order
    return best


@inline
def server_of_member(run: Run, need: Step, pool: Pool) -> Server:
    choice = need.pool_plan.choose
    if not pool.distinct or choice in (Choice.FIRST + 0, pool.plan.choose):
        return pools.choose(run, pool)
    server = pool.first_idle
    if choice == Choice.RANDOM:
        for _ in range(pools.draw_below(run, pool, pool.offered)):
            server = server.next_idle
    return server
