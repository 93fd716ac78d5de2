"""A client's way into a step, and out of the system."""

from collections import Counter

from .claims import servers_for
from .description import NEVER
from .functions import EXIT, ask
from .granting import awaits_its_event, may_start, offer, start_all
from .interrupts import interrupt, taken_by, victims_for
from .services import dequeue, enqueue, free_kept, start_service
from .state import Phase, Request, RunError, Unspecified
from .statistics import counted_in, in_totals, judge_time, record_journey

MOST_DIVERSIONS = 20


def priority_and_needs(run, client, step):
    priority = ask(run, step, "priority", 0, client=client)
    if step.values.get("time_sharing"):
        return priority, []
    asked = ask(run, step, "needs", [], client=client)
    needs = run.fixed_needs(step) + [run.need_of(source.name) for source in asked]
    for source, number in Counter(need.source for need in needs).items():
        if number > max(1, sum(pool.most for pool in run.need_of(source.name).pools)):
            raise RunError(source.name)
    return priority, needs


def apply_to(run, client, step):
    """The client's request to the step, or None if it balks."""
    if ask(run, step, "balk", False, client=client):
        return None
    request = Request(client, step, *priority_and_needs(run, client, step), order=NEVER)
    request.size = ask(run, step, "size", 1, client=client)
    request.group = ask(run, step, "batch_by", client=client)
    if request.size > step.values.get("max_batch", NEVER):
        raise RunError("max_batch")
    if client.name not in step.values.get("combine", [client.name]):
        raise RunError("combine")
    return request


def rivals_of(request):
    return lambda other: (
        other.rank < request.rank and (other.step is request.step or other.pools & request.pools)
    )


def has_room(run, request):
    step = request.step
    if len(run.queue(step)) < step.values.get("queue_limit", NEVER):
        return True
    if step.takes_batches:
        if servers_for(run, request):
            raise Unspecified("a full queue at a batch step that has a free server")
        return False
    rivals = [other for other in run.waiting if other.step and rivals_of(request)(other)]
    if any(
        not other.step.takes_batches and may_start(run, other) and servers_for(run, other)
        for other in rivals
    ):
        raise Unspecified("a full queue whose gate has opened during this event")
    return may_start(run, request) and bool(servers_for(run, request) or victims_for(run, request))


def enter(run, client, step, earlier=None, diversions=0):
    """As from outside. `earlier` is its request at the step from whose queue it was moved."""
    request = apply_to(run, client, step)
    if request and earlier:
        request.joined_time, request.order = earlier.joined_time, earlier.order
    if request and has_room(run, request):
        join(run, request, earlier)
    else:
        run.cancel(earlier and earlier.patience)
        turn_away(run, client, step, "rejected" if request else "balked", diversions, earlier)


def turn_away(run, client, step, why, diversions=0, earlier=None):
    if not earlier:
        client.joined_period = run.period
    step.count_visit("arrived", client)
    step.count_visit(why, client)
    divert(run, client, step, diversions)


def divert(run, client, step, diversions=0):
    if diversions > MOST_DIVERSIONS:
        raise Unspecified("diversions in a circle, which take long to be found endless")
    target = ask(run, step, "divert", EXIT, client=client)
    if target is EXIT:
        leave(run, client, "lost")
    else:
        enter(run, client, target, diversions=diversions + 1)


def join(run, request, earlier=None):
    step, client = request.step, request.client
    if earlier:
        request.patience = earlier.patience
    else:
        request.joined_time, request.order = run.now, run.ticket()
        client.joined_period = run.period
    client.joined_time = request.joined_time
    step.count_visit("arrived", client)
    if step.takes_batches:
        run.gathering.append((step, request.group))
    elif start_at_once(run, request):
        return
    enqueue(run, request)
    if not earlier:
        patience = ask(run, step, "patience", NEVER, client=client)
        request.patience = run.schedule(patience, Phase.PATIENCE, "renege", client)


def start_at_once(run, request):
    def is_tried_first(other):
        is_priced_afresh = request.step.structure.has("pick") and other.pools & request.pools
        return rivals_of(request)(other) and (is_priced_afresh or not awaits_its_event(run, other))

    start_all(run, is_tried_first)
    if not may_start(run, request):
        return False
    if found := servers_for(run, request):
        start_service(run, [request], found[1])
        return True
    victims = victims_for(run, request)
    if not victims:
        return False
    freed = taken_by(victims)
    manner = request.step.values["preempt"]
    for victim in victims:
        interrupt(run, victim, manner)
    _, servers = servers_for(run, request, freed)
    start_service(run, [request], servers)
    offer(run, freed)
    stopped = [member for victim in victims for member in victim.members]
    if manner == "leave":
        run.sends_and_moves += [("divert", member.client, member.step) for member in stopped]
    else:
        start_all(run, lambda other: other in stopped)
    return True


def close_gathering(run):
    """All who came together have joined, so it can be decided whether batches start."""
    groups, run.gathering = run.gathering, []
    if groups:
        start_all(run, lambda request: (request.step, request.group) in groups)


def renege(run, client):
    (request,) = (each for each in run.waiting if each.client is client)
    dequeue(run, request)
    request.step.count_visit("reneged", client)
    request.step.note_wait(client, run.now - request.joined_time)
    start_all(run, lambda other: other.step is request.step)
    divert(run, client, request.step)


def leave(run, client, how):
    kept = run.kept_by(client)
    for server in kept:
        free_kept(run, server)
    offer(run, kept)
    run.clients.remove(client)
    run.events = [e for e in run.events if not (e.what == "timer" and e.details[0] is client)]
    for kind in counted_in(run, client):
        kind.tally.count(how, 1, client.arrival_period)
    if how != "merged":
        judge_time(run, client, is_completed=how == "completed")
    if how == "completed":
        record_journey(run, client, client.waited)
        run.completed += in_totals(client.kind)
