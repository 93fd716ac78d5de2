"""`move`: a client is taken from its queue or its service, and enters another step."""

from clismo.engine.features import Feature, uses
from clismo.engine.flow import blocking, clients, joining
from clismo.engine.linkage import apart, inline, shared
from clismo.engine.observe import counting, tracing, visits
from clismo.engine.observe.counting import AtStep
from clismo.engine.observe.tracing import Happening
from clismo.engine.observe.visits import Outcome
from clismo.engine.random import streams
from clismo.engine.records.entities import NO_CLIENT, Client, Step
from clismo.engine.records.states import Phase
from clismo.engine.records.values import NAMES_END
from clismo.engine.resources import (
    activities,
    demands,
    errands,
    granting,
    keeping,
    lines,
    requests,
    sharing,
    waiting,
)
from clismo.engine.runtime import answers, callbacks, intrinsics, signals
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@shared
def request_move(run: Run, site: int, client: int, step: int) -> None:
    if client < NAMES_END:
        callbacks.fail(run, Fault.NO_INSTANCE, site, client)
    number = answers.step_number(run, site, step)
    if Client(client).number:  # one that has left has none
        errands.add(run, run.live.errands, errands.Cause.MOVE, Client(client), number)
    run.live.countdown -= 1


@apart
def move(run: Run, client: Client, destination: Step) -> None:
    step, request = client.step, client.request
    if destination == step and not client.activity:
        if request.line:
            ask_again(run, client)
        return
    counting.at_step(run, client, step, AtStep.MOVED, 0)
    signals.note_count(run, step.signal)
    tracing.of_client(run, Happening.MOVE, client, step)
    if client.activity:
        leave_service(run, client)
    elif uses(run, Feature.INTERRUPT) and request.begun:
        leave_interrupted(run, client)
    else:
        joining.leave_queue(run, client)
        request.is_carried = bool(destination)
        if not destination:
            requests.end_patience(run, client)
        step.impatient -= request.patience_slot != 0
    visits.end(run, client, Outcome.MOVED)
    granting.grant(run)
    if destination:
        joining.enter_later(run, client, destination)
    else:
        clients.lose(run, client)


@inline
def ask_again(run: Run, client: Client) -> None:
    line = client.request.line
    waiting.leave(run, client)
    client.key = intrinsics.wrapping_add(client.key, streams.NEXT_VISIT)
    joining.ask_wants(run, client, client.step)
    demands.settle_on(run, client)
    waiting.enter(run, client)
    signals.note_count(run, client.step.signal)  # its `queue` has another order
    lines.mark_successor(run, line)
    lines.mark(run, client.request.line)
    granting.grant(run)


@inline
def leave_service(run: Run, client: Client) -> None:
    activity = client.activity
    if client.destination:
        blocking.unblock(run, client)
    if not activities.unseat(run, activity, client):
        return
    if sharing.shares_time(run, activity.step):
        if activity.phase != Phase.ENDED:
            sharing.stop(run, activity)
        sharing.step_off(activity)
    else:
        keeping.abandon(run, activity)


@inline
def leave_interrupted(run: Run, client: Client) -> None:
    """An interrupted batch goes on without it, and the next member leads if need be."""
    leader, successor = client.leader, activities.next_member(run, client)
    client.companion = NO_CLIENT
    if client != leader:
        while leader.companion != client:
            leader = leader.companion
        leader.companion = successor
        requests.stop_waiting(run, client)
        return
    joining.leave_queue(run, client)
    if successor:
        successor.request.work = client.request.work
        successor.request.remaining = client.request.remaining
        member = successor
        while member:
            member.leader = successor
            member = member.companion
        demands.settle_on(run, successor)
        waiting.enter(run, successor)
        lines.mark(run, successor.request.line)
