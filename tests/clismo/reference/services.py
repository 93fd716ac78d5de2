"""A service's start, its progress, and the freeing of its servers."""

from fractions import Fraction
from typing import NamedTuple

from .description import NEVER
from .functions import ask, call
from .hours import fall_idle
from .state import Phase, Service, Thing, Unspecified
from .statistics import note_queue_length


class Way(NamedTuple):
    """One way in which a server can fail: who declares it, and under which name."""

    owner: Thing
    about: tuple
    by_clock: bool

    def ask(self, run, name):
        (function,) = (f for f in self.owner.structure.all_named(name) if f.about == self.about)
        return call(run, self.owner, function)


def ways_to_fail(server):
    def declared_by(thing, by_clock):
        functions = thing.structure.all_named("time_to_failure")
        return [Way(thing, function.about, by_clock) for function in functions]

    owner, step = server.pool.owner, server.counts_for
    by_clock = owner.values.get("fails_by") == "clock"
    ways = declared_by(server, by_clock)
    replaced = [way.about for way in ways]
    ways += [way for way in declared_by(owner, by_clock) if way.about not in replaced]
    if server.service and step and step is not owner:
        ways += declared_by(step, False)
    return ways


def service_clocks(service):
    return [(s, way) for s in service.servers for way in ways_to_fail(s) if not way.by_clock]


def enqueue(run, request):
    request.queued_since = run.now
    run.waiting.append(request)
    note_queue_length(run, request.step)
    delays = [delay for need in request.needs for delay in need.delays]
    for delay in sorted({*delays, request.step.values.get("batch_wait", 0)}):
        if request.joined_time + delay > run.now:
            run.schedule(request.joined_time + delay - run.now, Phase.WAITED, "waited", request)


def dequeue(run, request):
    if request in run.waiting:
        run.waiting.remove(request)
        request.client.waited += run.now - request.queued_since
    run.events = [
        event
        for event in run.events
        if not (event.what == "waited" and event.details[0] is request)
    ]


def start_service(run, members, servers):
    first, step = members[0], members[0].step
    service = first.interrupted or Service(step, members)
    service.servers, service.needs, service.order = servers, first.needs, run.ticket()
    service.main_server = servers[0] if servers and first.needs[0].is_main else None
    for server in servers:
        server.service = service
    run.services.append(service)
    for member in members:
        dequeue(run, member)
        run.cancel(member.patience)
        if not member.interrupted:
            wait = run.now - member.joined_time
            step.note_wait(member.client, wait)
            step.count_visit("starts", member.client)
            step.count_visit("prompt", member.client, wait <= step.values.get("wait_target", 0))
        member.interrupted = member.patience = None
    if service.length is None:
        owner = step if step.structure.has("attend_client") else service.main_server
        at_hand = {"server": service.main_server, "batch": [member.client for member in members]}
        service.length = ask(run, owner, "attend_client", client=first.client, **at_hand)
        service.work_left = service.length
    if step.values.get("time_sharing"):
        share_time(run, step)
    else:
        resume(run, service)


def resume(run, service):
    """Lets the service run to its end, or to a failure that is overdue or comes before the end."""
    service.running_since = run.now
    clocks = service_clocks(service)
    for server, way in clocks:
        if way not in server.time_left:
            server.time_left[way] = way.ask(run, "time_to_failure")
    soonest = min((server.time_left[way] for server, way in clocks), default=NEVER)
    if soonest < service.work_left or soonest == 0:
        service.next_event = run.schedule(soonest, Phase.SERVER, "wear", service)
    else:
        delay = service.work_left / service.rate if service.slowed else service.work_left
        service.next_event = run.schedule(delay, Phase.SERVER, "end", service)


def pause(run, service):
    if service.running_since is not None:
        elapsed = run.now - service.running_since
        service.work_left -= elapsed * service.rate
        for server, way in service_clocks(service):
            server.time_left[way] -= elapsed
        service.running_since = None
        run.cancel(service.next_event)


def ends_now(run, service):
    if service.running_since is None:
        return False
    return service.next_event.what == "end" and service.next_event.time == run.now


def share_time(run, step):
    sharing = [service for service in run.services if service.step is step and not service.ended]
    for service in sharing:
        pause(run, service)
        service.rate = min(Fraction(1), Fraction(step.pool.on_duty, len(sharing)))
        service.slowed |= service.rate < 1
        resume(run, service)


def abandon(run, service):
    """Stops the service, and returns the servers that are idle as a result."""
    pause(run, service)
    run.services.remove(service)
    for server in service.servers:
        server.service = None
    for server in service.taken:
        fall_idle(run, server)
    return service.taken


def free(run, server, client, step):
    """Ends its use by a client, as the `servers` of `step` if that is given."""
    server.service = server.keeping = None
    resource = None if server.pool.owner.is_step else server.pool.owner
    owners = [
        each for each in (step, server, resource) if each and each.structure.has("turnaround")
    ]
    length = ask(run, owners[0], "turnaround", client=client, server=server) if owners else 0
    if length == 0:
        fall_idle(run, server)
        return
    if server.down:
        raise Unspecified("the turnaround of a server that is down")
    server.turning_around, server.turning_around_for = True, step
    run.schedule(length, Phase.SERVER, "turned around", server)


def free_kept(run, server):
    keeping = server.keeping
    free(run, server, keeping.client, keeping.step if keeping.as_main_server else None)


def start_repair(run, server, repairer=None):
    if repairer:
        repairer.repairing = server
    run.schedule(server.down.ask(run, "repair_time"), Phase.SERVER, "repaired", server, repairer)
