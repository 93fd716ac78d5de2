"""Finding clients that wait for each other's servers for ever."""

from collections import Counter
from itertools import product

from .description import NEVER
from .state import RunError, Unspecified


def check_for_deadlock(run):
    if not run.blocked and not any(server.keeping or server.down for server in run.servers):
        return
    if stuck_for_ever(run, broadly=True):
        if not stuck_for_ever(run, broadly=False):
            raise Unspecified("whether a standstill over turns, batches or repairs is a deadlock")
        if any("move(" in line for line in run.model.lines()):
            raise Unspecified("a deadlock that a move might undo")
        raise RunError("deadlock")


def stuck_for_ever(run, broadly):
    """Supposes that nobody gets on, then lets off whoever could, until none is left to let off."""
    patient = [each for each in run.waiting if not each.patience or each.patience.time == NEVER]
    stuck = [each for each in patient if broadly or each.client] + [b.onward for b in run.blocked]
    stuck = [request for request in stuck if can_be_met(run, request, Counter())]
    while True:
        held = Counter(server.pool for server in run.servers if is_held(run, server, stuck))
        still = [
            request for request in stuck if not could_get_on(run, request, stuck, held, broadly)
        ]
        if still == stuck:
            return bool(stuck)
        stuck = still


def is_held(run, server, stuck):
    clients = [request.client for request in stuck if request.client]
    unrepaired = [request.failed_server for request in stuck]
    service = server.service
    if server in unrepaired or (server.keeping and server.keeping.client in clients):
        return True
    if service and service.ended:
        return any(member.client in clients for member in service.members)
    if server.keeping:
        services = [s for s in run.services for m in s.members if m.client is server.keeping.client]
        service = services[0] if services else None
    return bool(service) and any(each in unrepaired for each in service.servers)


def could_get_on(run, request, stuck, held, broadly):
    step = request.step
    ahead = [other for other in run.queue(step) if other in stuck] if step else []
    if request not in run.waiting and len(ahead) < step.values.get("queue_limit", NEVER):
        return True
    if step and step.takes_batches and not broadly and any(r not in stuck for r in run.queue(step)):
        return True
    in_turn = broadly and step and (step.takes_batches or not step.values.get("overtake", True))
    if in_turn and any(other.rank < request.rank for other in ahead):
        return False
    return can_be_met(run, request, held)


def can_be_met(run, request, held):
    """Whether some shift has enough servers for it, beside its own and those that are `held`."""
    own = Counter(server.pool for server in run.kept_by(request.client))

    def available(pool):
        most = pool.rostered if run.stays_on(pool) else pool.most
        return own[pool] + max(0, most - held[pool])

    return any(
        all(number <= available(pool) for pool, number in Counter(pools).items())
        for pools in product(*(need.pools for need in request.needs))
    )
