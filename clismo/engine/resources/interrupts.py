"""Interrupting services, for a more urgent client or at the end of a shift."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import apart, inline
from clismo.engine.observe import counting, tracing, visits
from clismo.engine.observe.counting import AtStep
from clismo.engine.observe.tracing import Happening
from clismo.engine.observe.visits import Outcome
from clismo.engine.records.entities import NO_ACTIVITY, NO_CLIENT, Activity, Client, Demand, Step
from clismo.engine.records.plans import Interruption
from clismo.engine.resources import (
    activities,
    demands,
    errands,
    keeping,
    lines,
    requests,
    rosters,
    victims,
    waiting,
)
from clismo.engine.runtime import signals
from clismo.engine.state import Run


@apart
def interrupt(run: Run, activity: Activity, manner: int) -> None:
    """The clients go back to their place in the queue, or leave the step. A pass must follow."""
    leader, step = activity.client, activity.step
    keeping.abandon(run, activity)
    leader.request.work = activity.work
    leader.request.remaining = (
        activity.remaining if manner == Interruption.RESUME else activity.work
    )
    member = leader
    while member:
        following = activities.next_member(run, member)
        tracing.note(run, Happening.INTERRUPT, member, step, activities.principal(run, activity))
        counting.at_step(run, member, step, AtStep.PREEMPTED, 0)
        signals.note_count(run, step.signal)
        rosters.remove(run, step.in_service, member)
        if member != leader:
            activities.count_companion(run, activity, -1)
        if manner == Interruption.LEAVE:
            visits.end(run, member, Outcome.PREEMPTED)
            member.activity, member.companion = NO_ACTIVITY, NO_CLIENT
            errands.add(run, run.live.evicted, errands.Cause.EVICTION, member, step.number)
        else:
            member.leader = leader
            requests.begin_waiting(run, member, step)
            requests.note_length(step)
        member = following
    if manner != Interruption.LEAVE:
        demands.settle_on(run, leader)
        waiting.enter(run, leader)
        lines.mark(run, leader.request.line)  # another member of its `any_of` may be free


@inline
def can_preempt(run: Run, client: Client, demand: Demand) -> bool:
    """If so, `make_way` interrupts the victims."""
    if not uses(run, Feature.PREEMPT) or demand.step.plan.preempt == Interruption.NONE:
        return False
    return victims.find(run, demand, client.request.priority, requests.waited_at_step(run, client))


def make_way(run: Run, step: Step) -> None:
    chosen = run.live.granting.victims
    for index in range(chosen.length):
        if chosen.items[index]:
            interrupt(run, Activity(chosen.items[index]), step.plan.preempt)
