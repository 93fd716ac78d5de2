"""Occupying the servers that meet a client's demand, and chaining them into one claim."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.records.entities import NO_SERVER, NO_STEP, Client, Server, Step
from clismo.engine.records.plans import Choice
from clismo.engine.records.states import Duty
from clismo.engine.resources import activities, matching, pools, requests, usage
from clismo.engine.state import Run


@inline
def claim(run: Run, server: Server, need: Step, step: Step, client: Client) -> None:
    pools.occupy(run, server, step)
    server.need = need
    server.next_claimed = NO_SERVER
    if uses(run, Feature.TURNAROUND):
        server.visit_key = client.key


def take(run: Run, client: Client, picked: Server) -> Server:
    """Gives the lead server. The demand must be one that can be met, with any `picked` server."""
    demand, waited = client.request.demand, requests.waited_at_step(run, client)
    step = NO_STEP if activities.is_repair(run, client) else demand.step
    first = last = NO_SERVER
    has_choice = uses(run, Feature.ALTERNATIVES) and demand.last_choice >= 0
    if has_choice and demand.needs.length > 1:
        matching.measure(run, demand)
        matching.count_off(demand, 0)
    for index in range(demand.needs.length):
        need = Step(demand.needs.items[index])
        if uses(run, Feature.PICK) and index == 0 and picked:
            server = picked
            server.pool.spare -= not need.pool
        elif not has_choice or need.pool:
            server = pools.choose(run, need.pool)
        elif demand.needs.length == 1 and need.pool_plan.choose == Choice.FIRST:
            server = pools.choose(run, matching.first_with_room(run, demand, waited))
        else:
            if demand.needs.length == 1:
                matching.measure(run, demand)
            server = matching.choose_member(run, demand, index, waited)
        is_lead = index == 0 and not demand.lead_is_kept
        claim(run, server, need, step if is_lead else NO_STEP, client)
        if last:
            last.next_claimed = server
        else:
            first = server
        last = server
        server.activity = pools.own_activity(first)
    if uses(run, Feature.KEEP) and client.kept:
        server = first = add_promised(run, client, first, last)
        while server:
            server.activity = pools.own_activity(first)
            server = server.next_claimed
    return first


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
