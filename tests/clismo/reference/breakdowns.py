"""Failures and repairs."""

from .granting import awaits_its_event, offer, start_all
from .hours import fall_idle
from .services import ends_now, pause, resume, service_clocks, start_repair, ways_to_fail
from .state import Phase, Request, Unspecified


def wind_clocks(run, server):
    """Schedules the next failure of a server that fails by the clock."""
    ways = [way for way in ways_to_fail(server) if way.by_clock]
    for way in ways:
        if way not in server.time_left:
            server.time_left[way] = way.ask(run, "time_to_failure")
    server.up_since = run.now
    if ways:
        way = min(ways, key=server.time_left.get)
        delay = server.time_left[way]
        server.clock_failure = run.schedule(delay, Phase.SERVER, "clock failure", server, way)


def wear_out(run, service):
    pause(run, service)
    due = [(server, way) for server, way in service_clocks(service) if server.time_left[way] == 0]
    if len({server for server, _ in due}) > 1:
        raise Unspecified("two servers of one service that fail at one instant")
    fail(run, *due[0])


def fail_by_clock(run, server, way):
    due = [e.details[0] for e in run.events if e.what == "clock failure" and e.time == run.now]
    firsts = {each.pool for each in (server, *due) if each.up_since == 0}
    if sum("repaired_by" in pool.owner.values for pool in firsts) > 1:
        raise Unspecified("the order of two owners' first failures at one instant")
    if server.turning_around or server.repairing:
        raise Unspecified("a failure during a turnaround or while making a repair")
    if server.service:
        if ends_now(run, server.service):
            raise Unspecified("a failure by the clock just as a service ends")
        pause(run, server.service)
    fail(run, server, way)


def fail(run, server, way):
    run.cancel(server.clock_failure)
    for other in server.time_left:
        if other.by_clock:
            server.time_left[other] -= run.now - server.up_since
    server.down = way
    owner = server.pool.owner
    for each in server.counts_for or owner, server.pool:
        each.tally.count("failures", 1, run.period if run.now <= run.time_limit else None)
    if "repaired_by" not in owner.values:
        start_repair(run, server)
        return
    needs = [run.need_of(owner.values["repaired_by"])]
    request = Request(None, None, owner.values.get("repair_priority", 0), needs)
    request.failed_server, request.joined_time, request.order = server, run.now, run.ticket()
    run.waiting.append(request)
    rivals = [
        each for each in run.waiting if each.rank <= request.rank and each.pools & request.pools
    ]
    start_all(run, lambda other: other in rivals and not awaits_its_event(run, other))


def end_repair(run, server, repairer):
    way, server.down = server.down, None
    server.time_left[way] = way.ask(run, "time_to_failure")
    wind_clocks(run, server)
    service = server.service
    if service and not service.ended and not any(each.down for each in service.servers):
        resume(run, service)
    if repairer:
        repairer.repairing = None
    back = [each for each in (server, repairer) if each and not each.occupied]
    for each in back:
        fall_idle(run, each)
    offer(run, back)
