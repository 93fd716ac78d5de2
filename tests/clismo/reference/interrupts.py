"""Interrupting services, and choosing which to interrupt for a better client."""

from .claims import servers_for
from .services import abandon, ends_now, enqueue


def interruptible(run):
    """The services that can be interrupted, the first victim first."""
    running = [s for s in run.services if s.running_since is not None and not ends_now(run, s)]
    return sorted(running, key=lambda s: (s.members[0].priority, s.order), reverse=True)


def taken_by(services):
    return [server for service in services for server in service.taken]


def victims_for(run, request):
    """The services that must stop for it to start; none if that would not do."""
    if request.step.values.get("preempt", "no") == "no":
        return []
    victims = []
    for service in interruptible(run):
        if service.members[0].priority > request.priority:
            victims.append(service)
            if servers_for(run, request, taken_by(victims)):
                break
    else:
        return []
    for spared in reversed(victims.copy()):
        others = [victim for victim in victims if victim is not spared]
        if servers_for(run, request, taken_by(others)):
            victims = others
    return victims


def interrupt(run, service, manner):
    freed = abandon(run, service)
    for member in service.members:
        service.step.count_visit("preempted", member.client)
    if manner == "restart":
        service.work_left = service.length
    if manner != "leave":
        for member in service.members:
            member.interrupted = service
            enqueue(run, member)
    return freed
