"""Clients that stay on their servers until the next step has room."""

from clismo.engine.features import Feature, uses
from clismo.engine.flow import room
from clismo.engine.linkage import inline
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.records.entities import NO_ACTIVITY, NO_CLIENT, NO_STEP, Activity, Client, Step
from clismo.engine.records.plans import Gate, Interruption
from clismo.engine.records.states import Duty
from clismo.engine.resources import activities, sharing
from clismo.engine.runtime import ranking
from clismo.engine.state import Run


@inline
def block(run: Run, activity: Activity, client: Client, destination: Step) -> None:
    if not uses(run, Feature.MATCHING):
        activities.clear_timer(run, activity)
    if not sharing.shares_time(run, activity.step):
        activities.set_duties(run, activity, Duty.BLOCKED)
    client.destination = destination
    client.blocked_order = ranking.next_order(run)
    client.blocked_since = run.live.now
    client.next_blocked = NO_CLIENT
    if destination.first_blocked:
        destination.last_blocked.next_blocked = client
    else:
        destination.first_blocked = client
    destination.last_blocked = client
    if uses(run, Feature.MATCHING):
        run.live.blocked += 1
    tracing.note(run, Happening.BLOCK, client, destination, activities.principal(run, activity))


@inline
def unblock(run: Run, client: Client) -> None:
    step, before = client.destination, NO_CLIENT
    if client == step.first_blocked:
        step.first_blocked = client.next_blocked
    else:
        before = step.first_blocked
        while before.next_blocked != client:
            before = before.next_blocked
        before.next_blocked = client.next_blocked
    if not client.next_blocked:
        step.last_blocked = before
    client.destination = NO_STEP
    if uses(run, Feature.MATCHING):
        run.live.blocked -= 1


@inline
def freed_by(run: Run, client: Client) -> Activity:
    """The client's service, if its servers come free when this client steps off."""
    activity = client.activity
    is_last = not uses(run, Feature.BATCHES) or (activity.client == client and not client.companion)
    return activity if is_last else NO_ACTIVITY


@inline
def admissible(run: Run, step: Step) -> Client:
    """Only a client that can start at once passes those who were blocked before it."""
    client = step.first_blocked
    while client and not room.has_room(run, client, step, freed_by(run, client)):
        are_alike = not uses(run, Feature.MATCHING) or treats_all_alike(run, step)
        client = NO_CLIENT if are_alike else client.next_blocked
    return client


@inline
def treats_all_alike(run: Run, step: Step) -> bool:
    plan = step.plan
    if plan.asks_needs or plan.needs.length or plan.picks or plan.preempt != Interruption.NONE:
        return False
    return plan.gate != Gate.FOR_EACH and not (uses(run, Feature.BATCHES) or not plan.overtake)
