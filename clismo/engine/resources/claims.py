"""Occupying the servers that meet a client's demand, and chaining them into one claim."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.records.entities import NO_SERVER, NO_STEP, Client, Demand, Server, Step
from clismo.engine.records.plans import Choice
from clismo.engine.records.states import Duty
from clismo.engine.resources import activities, matching, pools, requests, usage
from clismo.engine.state import Run


@inline
def assign(run: Run, server: Server, need: Step, client: Client) -> None:
    server.need = need
    if uses(run, Feature.SEVERAL_NEEDS):
        server.next_claimed = NO_SERVER
    if uses(run, Feature.TURNAROUND):
        server.visit_key = client.key


@inline
def take_over(run: Run, client: Client, server: Server) -> None:
    """A server that has just finished meets the client's only need, and stays occupied."""
    demand = client.request.demand
    if usage.may_stall(run):
        usage.set_duty(run, server, Duty.WORKING)
    need = server.need
    if uses(run, Feature.SHARED_POOLS):
        usage.count_for_step(run, server, -1)
        server.step, need = demand.step, Step(demand.needs.items[0])
        usage.count_for_step(run, server, 1)
    assign(run, server, need, client)
    if uses(run, Feature.SEVERAL_NEEDS) or uses(run, Feature.TURNAROUND):
        server.activity = pools.own_activity(server)


@inline
def start_service(run: Run, client: Client, picked: Server) -> None:
    activities.start(run, take(run, client, picked), client, client.step)


@inline
def take(run: Run, client: Client, picked: Server) -> Server:
    """Gives the lead server. The demand must be one that can be met, with any `picked` server."""
    demand, waited = client.request.demand, requests.waited_at_step(run, client)
    step = NO_STEP if activities.is_repair(run, client) else demand.step
    first = last = NO_SERVER
    count, has_choice = matching.need_count(run, demand), matching.has_choice(run, demand)
    is_matched = has_choice and (
        count > 1 or Step(demand.needs.items[0]).pool_plan.choose != Choice.FIRST
    )
    if is_matched:
        matching.measure(run, demand)
        matching.count_off(demand, 0)
    if count:
        lead = picked if uses(run, Feature.PICK) else NO_SERVER
        if lead:
            lead.pool.spare -= not Step(demand.needs.items[0]).pool
        first = last = lead if lead else choose(run, demand, 0, waited, is_matched)
        is_lead = not (uses(run, Feature.KEEP) and demand.lead_is_kept)
        pools.occupy(run, first, step if is_lead else NO_STEP)
        assign(run, first, need_at(run, demand, 0), client)
        first.activity = pools.own_activity(first)
    for index in range(1, count):
        server = choose(run, demand, index, waited, is_matched)
        pools.occupy(run, server, NO_STEP)
        assign(run, server, Step(demand.needs.items[index]), client)
        server.activity = pools.own_activity(first)
        last.next_claimed, last = server, server
    if uses(run, Feature.KEEP) and client.kept:
        server = first = add_promised(run, client, first, last)
        while server:
            server.activity = pools.own_activity(first)
            server = server.next_claimed
    return first


@inline
def need_at(run: Run, demand: Demand, index: int) -> Step:
    return Step(demand.needs.items[index]) if uses(run, Feature.SHARED_POOLS) else demand.step


@inline
def choose(run: Run, demand: Demand, index: int, waited: int, is_matched: bool) -> Server:
    need = need_at(run, demand, index)
    if not matching.has_choice(run, demand) or need.pool:
        return pools.choose(run, pools.of_step(run, need))
    if is_matched:
        return matching.choose_member(run, demand, index, waited)
    return pools.choose(run, matching.first_with_room(run, demand, waited))


@shared
def add_promised(run: Run, client: Client, first: Server, last: Server) -> Server:
    """Adds the kept servers that meet a need to the chain, one of which may be its lead."""
    demand, server = client.request.demand, client.kept
    wants_lead = demand.lead_is_kept
    while server:
        if server.is_promised:
            is_lead = wants_lead and server.need == demand.step.source
            wants_lead &= not is_lead
            usage.set_duty(run, server, Duty.WORKING)
            usage.reassign(run, server, demand.step if is_lead else NO_STEP)
            server.next_claimed = first if is_lead else NO_SERVER
            if is_lead or not first:
                first = server
            else:
                last.next_claimed = server
            if not is_lead or not last:
                last = server
        server = server.next_kept
    return first
