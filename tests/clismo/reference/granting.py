"""Who starts: the best of those who can, again and again."""

from collections import Counter

from .claims import servers_for
from .description import NEVER
from .functions import ask
from .services import start_repair, start_service
from .state import Unspecified


def is_ready(run, request):
    if request.interrupted:
        return True
    return ask(run, request.step, "ready", True, client=request.client)


def must_keep_its_turn(run, request):
    if request.step.values.get("overtake", True):
        return False
    behind = any(other.rank < request.rank for other in run.queue(request.step))
    if behind and any(server.pool in request.pools for server in run.kept_by(request.client)):
        raise Unspecified("whether a kept server serves at once where nobody may overtake")
    return behind


def may_start(run, request):
    return not must_keep_its_turn(run, request) and is_ready(run, request)


def awaits_its_event(run, request):
    """An event that does not concern a client is no reason to act on its overflow or batch_wait.

    One that could start without them is tried like any other.
    """
    due = [e.details[0] for e in run.events if e.what == "waited" and e.time == run.now]
    if request.step and request.step.takes_batches:
        due = [request for each in due if each.step is request.step]
    return request in due and not could_start_without_it(run, request)


def could_start_without_it(run, request):
    run.looks_back = True
    try:
        leads = any(members[0] is request for members in parties(run, any_number=False))
        return leads and bool(servers_for(run, request))
    finally:
        run.looks_back = False


def start_after_event(run):
    """Starts those whose gates have opened, and says if there were any."""
    started = False
    is_due = any(event.what == "waited" and event.time == run.now for event in run.events)
    while True:
        for first, *_ in parties(run, any_number=False) if is_due else []:
            is_gated = first.step and first.step.structure.has("ready")
            if is_gated and awaits_its_event(run, first) and servers_for(run, first):
                raise Unspecified("whether a gate is asked just before an overflow or batch_wait")
        if not start_best(run, lambda request: not awaits_its_event(run, request)):
            return started
        started = True


def combination(step, requests):
    wanted = Counter(step.values["combine"])
    members = []
    for request in requests:
        if wanted[request.client.name] > 0:
            wanted[request.client.name] -= 1
            members.append(request)
    return members if wanted.total() == 0 else []


def filled_batch(run, step, group, any_number):
    ready = [request for request in group if is_ready(run, request)]
    if "combine" in step.values:
        return combination(step, ready)
    most = step.values.get("max_batch", NEVER)
    members, load = [], 0
    for request in ready:
        if load + request.size <= most:
            members.append(request)
            load += request.size
    patience = step.values.get("batch_wait", NEVER)
    overdue = [request for request in group if request.has_waited(run, patience)]
    if load >= step.values.get("min_batch", most) or any_number:
        return members
    if overdue and members and not any(request in ready for request in overdue):
        raise Unspecified("whether a client that is not ready ends a batch_wait")
    return members if overdue else []


def parties(run, any_number):
    """The clients that may start if they find servers: one at a time, or as batches."""
    found = [[request] for request in run.waiting if request.failed_server]
    for step in run.steps:
        queue = run.queue(step)
        if not step.takes_batches:
            found += [[request] for request in queue if may_start(run, request)]
        else:
            victims = dict.fromkeys(each.interrupted for each in queue if each.interrupted)
            found += [service.members for service in victims]
            fresh = [request for request in queue if not request.interrupted]
            for value in dict.fromkeys(request.group for request in fresh):
                group = [request for request in fresh if request.group == value]
                if (step, value) not in run.gathering:
                    found.append(filled_batch(run, step, group, any_number))
    return [members for members in found if members]


def start_best(run, among=lambda request: True, freed=(), any_number=False):
    """Starts one service or repair for those that `among` accepts, and says if it could."""
    offers = []
    for members in parties(run, any_number):
        if among(members[0]) and (offer := servers_for(run, members[0], freed)):
            offers.append((members, *offer))
    if not offers:
        return False

    def best(preferred):
        def order(offer):
            first = offer[0][0]
            name = first.step and first.step.name
            return (preferred.index(name) if name in preferred else NEVER, offer[1], first.rank)

        return min(offers, key=order)

    owners = [server.pool.owner.values for server in freed if server.pool.has_vacancy]
    preferences = [values["prefers"] for values in owners if "prefers" in values]
    (members, _, servers), *rivals = [best(preferred) for preferred in preferences or [[]]]
    if any(rival[0] is not members for rival in rivals):
        raise Unspecified("servers that come free together and prefer different steps")
    if members[0].failed_server:
        run.waiting.remove(members[0])
        start_repair(run, members[0].failed_server, servers[0])
    else:
        start_service(run, members, servers)
    return True


def start_all(run, among=lambda request: True):
    started = False
    while start_best(run, among):
        started = True
    return started


def offer(run, servers):
    """Tries the clients who could use these servers, which may have just come free."""
    pools = {server.pool for server in servers if not server.occupied}
    earlier = len(run.services)

    def follows_a_batch(request):
        steps = [service.step for service in run.services[earlier:]]
        return request.step in steps and request.step.takes_batches

    def concerned(request):
        if not awaits_its_event(run, request):
            return request.pools & pools or follows_a_batch(request)
        if any(pool.has_vacancy for pool in request.pools & pools):
            return True
        needs_differ = request.step.takes_batches and request.step.structure.has("needs")
        if needs_differ and servers_for(run, request):
            raise Unspecified("which servers concern a due batch whose members' needs may differ")
        return False

    while pools:
        if not start_best(run, concerned, [each for each in servers if not each.occupied]):
            break
