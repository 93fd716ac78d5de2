"""A client's way out of a step: after its service, once unblocked, or by `move`."""

from dataclasses import replace

from .claims import check_who_stays_on_duty
from .description import NEVER
from .functions import EXIT, ask, call, create_client
from .granting import offer, start_all
from .joining import (
    apply_to,
    close_gathering,
    enter,
    has_room,
    join,
    leave,
    priority_and_needs,
    turn_away,
)
from .services import abandon, dequeue, enqueue, free, free_kept, pause, share_time
from .state import Blocked, Keeping, Unspecified


def end_service(run, service):
    step, server = service.step, service.main_server
    if step.values.get("time_sharing") and any(event.time == run.now for event in run.events):
        raise Unspecified("the order of a shared service's end among other events")
    pause(run, service)
    service.ended = True
    if step.values.get("time_sharing"):
        share_time(run, step)
    first = service.members[0].client
    for member in service.members:
        step.count_visit("served", member.client)
    step.count_visit("batches", first)
    step.count_visit("batched", first, len(service.members))
    for each in service.servers:
        each.count_visit("served", first)
    for pool in {each.pool for each in service.servers}:
        pool.tally.count("served", 1, first.joined_period)
    resources = [each.pool.owner for each in service.servers if not each.pool.owner.is_step]
    places = {place.name for place in [step, *service.servers, *resources]}
    for member in service.members.copy():
        for function in member.client.structure.all_named("on_server_out"):
            if not function.about or places & set(function.about):
                call(run, member.client, function, member.client, server)
        if "becomes" not in step.values:
            move_on(run, service, member)
    if "becomes" in step.values:
        merge(run, service)
        move_on(run, service, service.members[0])


def merge(run, service):
    parts = [member.client for member in service.members]
    whole = create_client(run, run.named[service.step.values["becomes"]], batch=parts)
    for part in parts:
        for server in run.kept_by(part):
            server.keeping = replace(server.keeping, client=whole, order=run.ticket())
        leave(run, part, "merged")
    service.members = [replace(service.members[0], client=whole)]


def newly_kept(run, service):
    """A server that is both released and kept here changes hands without coming free."""
    giving_back = released(run, service.step, service.members[0].client)
    servers = [each for each in service.servers if not each.keeping or each in giving_back]
    keep = service.step.values.get("keep", False)
    if isinstance(keep, bool):
        return servers if keep else []
    # An any_of stands for the server that was taken under its name, not for all of its members.
    sources = dict(zip(service.servers, (need.source for need in service.needs), strict=True))
    return [each for each in servers if {each.pool.owner.name, sources[each].name} & set(keep)]


def released(run, step, client):
    found = []
    for name in step.values.get("releases", []):
        source = run.named[name]
        for server in run.kept_by(client):
            if source.is_step:
                if server.keeping.step is source:
                    found.append(server)
            elif server.pool in run.need_of(name).pools:
                found.append(server)
    return list(dict.fromkeys(found))


def makes_its_own_room(run, service, onward):
    """Whether this move frees a server of the next step, or makes the client keep one."""
    own = [server for server in service.taken if server.pool in onward.pools]
    if own and len(service.members) > 1:
        raise Unspecified("whether each member of a batch counts as freeing its servers")
    conditional = len(onward.needs) > 1 or onward.step.structure.has("ready")
    if conditional and any(server in newly_kept(run, service) for server in own):
        raise Unspecified("room at a step where a server about to be kept may not suffice")
    freed = {s.pool for s in own + released(run, service.step, onward.client)} & onward.pools
    is_full = len(run.queue(onward.step)) >= onward.step.values.get("queue_limit", NEVER)
    of_servers = onward.needs[0].pools if freed and "servers" in onward.step.values else []
    if is_full and freed and freed.isdisjoint(of_servers):
        raise Unspecified("room at a full step, of whose needs this move frees only some")
    return bool(freed)


def move_on(run, service, member):
    client, step = member.client, service.step
    following = [*run.steps, EXIT][run.steps.index(step) + 1]
    target = ask(run, step, "route", following, client=client)
    if target is EXIT:
        step_off(run, service, member, leaving=True)
        leave(run, client, "completed")
        return
    onward = apply_to(run, client, target)
    if onward and (has_room(run, onward) or makes_its_own_room(run, service, onward)):
        step_off(run, service, member)
        join(run, onward)
    elif onward and target.values.get("when_full", "block") == "block":
        if step.values.get("time_sharing"):
            raise Unspecified("blocking on servers that share their time")
        run.blocked.append(Blocked(service, member, onward))
    else:
        step_off(run, service, member)
        turn_away(run, client, target, "rejected" if onward else "balked")


def in_order_of_freeing(service):
    def place(server):
        comes_last = bool(server.keeping) and server is not service.main_server
        return comes_last, server.keeping.order if comes_last else 0

    return sorted(service.servers, key=place)


def step_off(run, service, member, leaving=False):
    client, step = member.client, service.step
    keeping = [] if leaving else newly_kept(run, service)
    giving_back = [server for server in released(run, step, client) if server not in keeping]
    service.members.remove(member)
    freed = []
    if service.members:
        if any(server.service for server in run.kept_by(client)):
            raise Unspecified("a member steps off while its kept server still holds the batch")
    else:
        run.services.remove(service)
        if leaving:
            giving_back = list(dict.fromkeys(giving_back + run.kept_by(client)))
        for server in in_order_of_freeing(service):
            server.service = None
            is_main = server is service.main_server
            if server in keeping:
                server.keeping = Keeping(client, step, is_main, run.ticket())
            elif not server.keeping:
                free(run, server, client, step if is_main else None)
                freed.append(server)
            elif server in giving_back:
                giving_back.remove(server)
                free_kept(run, server)
                freed.append(server)
    for server in giving_back:
        free_kept(run, server)
    check_who_stays_on_duty(run, freed + giving_back)
    offer(run, freed + giving_back)


def admit_blocked(run):
    """Admits the longest blocked client for whom there is room, and says if there was one."""
    for blocked in run.blocked:
        if has_room(run, blocked.onward):
            run.blocked.remove(blocked)
            step_off(run, blocked.service, blocked.member)
            join(run, blocked.onward)
            close_gathering(run)
            return True
    return False


def move(run, client, target):
    if client not in run.clients:
        return
    request = next((each for each in run.waiting if each.client is client), None)
    if request and request.interrupted:
        raise Unspecified("moving a client whose service was interrupted")
    if request and request.step is target:
        request.priority, request.needs = priority_and_needs(run, client, target)
        dequeue(run, request)
        enqueue(run, request)
        start_all(run, lambda other: other.step is target)
        return
    if request:
        dequeue(run, request)
        request.step.count_visit("moved", client)
    else:
        take_from_service(run, client)
    if target is EXIT:
        run.cancel(request and request.patience)
        leave(run, client, "lost")
    else:
        enter(run, client, target, earlier=request)


def take_from_service(run, client):
    ((service, member),) = (
        (service, member)
        for service in run.services
        for member in service.members
        if member.client is client
    )
    step = service.step
    if service.ended and (step.structure.has("keep") or step.structure.has("releases")):
        raise Unspecified("what a blocked client keeps and releases when it is moved")
    if step.values.get("time_sharing") or any(server.down for server in service.servers):
        raise Unspecified("moving a client from servers that share their time, or are down")
    if len(service.members) > 1 and service.taken != service.servers:
        raise Unspecified("moving a client from a batch on a kept server")
    step.count_visit("moved", client)
    run.blocked = [blocked for blocked in run.blocked if blocked.member is not member]
    service.members.remove(member)
    if not service.members:
        offer(run, abandon(run, service))
