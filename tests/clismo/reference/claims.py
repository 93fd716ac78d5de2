"""Which servers would meet a request's needs now."""

from collections import Counter

from .description import NEVER
from .functions import ask
from .state import Unspecified


def servers_for(run, request, given_up=()):
    """The cost and one server for each need, or None. `given_up` are servers just coming free."""
    if request.step and request.step.structure.has("pick"):
        return cheapest_pairing(run, request, given_up)
    servers = complete(run, request, [], given_up)
    return None if servers is None else ([0], servers)


def cheapest_pairing(run, request, given_up):
    pairings = []
    for server in options(run, request, request.needs[0], [], given_up):
        cost = ask(run, request.step, "pick", client=request.client, server=server)
        if server.keeping:
            raise Unspecified("pick() for a client that keeps one of the step's servers")
        servers = complete(run, request, [server], given_up)
        if cost != NEVER and servers is not None:
            pairings.append((cost if isinstance(cost, list) else [cost], servers))
    return min(pairings, key=lambda pairing: pairing[0], default=None)


def complete(run, request, chosen, given_up):
    """Each need in turn takes its first option that leaves the later ones satisfiable."""
    if len(chosen) == len(request.needs):
        return chosen
    for server in options(run, request, request.needs[len(chosen)], chosen, given_up):
        servers = complete(run, request, [*chosen, server], given_up)
        if servers is not None:
            return servers
    return None


def options(run, request, need, chosen, given_up):
    kept = [s for s in run.kept_by(request.client) if s.pool in need.pools and s not in chosen]
    if need.source.structure.has("any_of"):  # a later need that names the resource comes first
        for later in request.needs[len(chosen) + 1 :]:
            claimed = [server for server in kept if server.pool.owner is later.source][:1]
            kept = [server for server in kept if server not in claimed]
            chosen = [*chosen, *claimed]
    if len({server.pool for server in kept}) > 1:
        raise Unspecified("which of several kept members meets an any_of")
    if any(server.down for server in kept):
        raise Unspecified("whether a service starts on a kept server that is down")
    if kept:
        return kept
    values = need.source.values
    as_one_group = bool(values.get("any_of")) and values.get("choose") == "longest_idle"
    idle = [
        server
        for pool, delay in zip(need.pools, need.delays, strict=True)
        if request.has_waited(run, delay)
        for server in idle_servers(pool, chosen, given_up, as_one_group)
    ]
    if as_one_group:
        idle.sort(key=idle_rank)
    return idle


def idle_rank(server):
    """One that is about to be given up will have been idle for no time."""
    return server.occupied, server.idle_order


def idle_servers(pool, chosen, given_up, as_one_group):
    """In the pool's order of choice. A random choice is only ever among servers that are alike."""
    occupied = pool.occupied
    if len(occupied) > pool.on_duty:
        return []
    unavailable = {*(server for server in occupied if server not in given_up), *chosen}
    unavailable |= {server for server in pool.servers if server.is_away}
    in_use = sum(server.pool is pool for server in unavailable)
    if in_use >= pool.on_duty:
        return []
    pool.grow_to(in_use + 1)
    idle = [server for server in pool.servers if server not in unavailable and not server.down]
    if pool.owner.values.get("choose") == "longest_idle":
        idle.sort(key=idle_rank)
    if as_one_group:
        return idle
    # On a rota, a server that comes free carries on, rather than swap with one who is off duty.
    carrying_on = [server for server in idle if server in given_up]
    return carrying_on if len(carrying_on) >= pool.on_duty - in_use else idle


def goes_by_idle_time(run, pool):
    lists = [each for each in run.stations if pool.owner.name in each.values.get("any_of", [])]
    return any(each.values.get("choose") == "longest_idle" for each in [pool.owner, *lists])


def check_who_stays_on_duty(run, freed):
    for pool, number in Counter(server.pool for server in freed if not server.occupied).items():
        some_off_duty = pool.has_vacancy and pool.on_duty < len(pool.servers)
        if number > 1 and some_off_duty and goes_by_idle_time(run, pool):
            raise Unspecified("which of the servers that come free together stay on duty")
