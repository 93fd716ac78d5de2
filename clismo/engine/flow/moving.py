"""A service ends, and its clients move on."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.flow import assembly, blocking, clients, joining, room
from clismo.engine.linkage import inline
from clismo.engine.observe import counting, tracing, visits
from clismo.engine.observe.counting import AtStep
from clismo.engine.observe.tracing import Happening
from clismo.engine.observe.visits import Outcome
from clismo.engine.records.entities import NO_SERVER, NO_STEP, Activity, Client, Step
from clismo.engine.records.plans import NOBODY
from clismo.engine.records.states import Phase
from clismo.engine.records.values import NEVER
from clismo.engine.resources import (
    activities,
    granting,
    keeping,
    openings,
    pools,
    requests,
    rosters,
    sharing,
    victims,
)
from clismo.engine.runtime import answers, ranking, signals
from clismo.engine.state import Run


@inline
def end_service(run: Run, activity: Activity) -> None:
    client, step = activity.client, activity.step
    if uses(run, Feature.MATCHING):
        activity.is_timed = False
    if sharing.shares_time(run, step):
        sharing.stop(run, activity)
    elif activities.may_halt(run):
        victims.shield(run, activity)
        activity.phase = Phase.ENDED
    count_service(run, activity)
    if uses(run, Feature.BECOMES) and step.plan.becomes != NOBODY:
        client = assembly.merge(run, activity)
    while True:
        following = activities.next_member(run, client)
        if not (uses(run, Feature.BECOMES) and step.plan.becomes != NOBODY):
            activities.finish(run, activity, client)
        default = step.next if uses(run, Feature.SEVERAL_STEPS) else NO_STEP
        number = hooks.route(run, requests.key_at(client, step), step, client)
        move_on(run, activity, client, answers.step_or(run, number, default))
        if not following:
            break
        client = following
    if uses(run, Feature.BLOCKING):
        clear_old_timer(run, activity)


@inline
def clear_old_timer(run: Run, activity: Activity) -> None:
    """Only after granting, since the server's next service has usually set it again."""
    if uses(run, Feature.MATCHING) and not activity.is_timed:
        activities.clear_timer(run, activity)
        activity.is_timed = True


@inline
def count_service(run: Run, activity: Activity) -> None:
    step, member, companions = activity.step, activities.next_member(run, activity.client), 0
    counting.at_step(run, activity.client, step, AtStep.SERVED, 0)
    while member:
        counting.at_step(run, member, step, AtStep.FOLLOWS, 0)
        companions += 1
        member = activities.next_member(run, member)
    if companions:
        counting.at_step(run, activity.client, step, AtStep.LEADS, companions)
    signals.note_count(run, step.signal)
    server = pools.lead_of(activity)
    if uses(run, Feature.SEVERAL_NEEDS):
        run.live.granting.stamp += 1
    while True:
        if uses(run, Feature.NAMED_SERVERS):
            server.served += 1
            signals.note_count(run, run.live.conditions.servers)
        if not uses(run, Feature.SHARED_POOLS):
            return
        owner, is_first = pools.owner_of(server.pool), True
        # A service counts once for a pool, however many of its servers it took.
        if uses(run, Feature.SEVERAL_NEEDS):
            is_first = server.pool.visited != run.live.granting.stamp
            server.pool.visited = run.live.granting.stamp
        if is_first and server.pool.is_resource:
            counting.at_step(run, activity.client, owner, AtStep.SERVED, 0)
        signals.note_count(run, owner.signal)
        server = pools.next_claimed(run, server)
        if not server:
            return


@inline
def move_on(run: Run, activity: Activity, client: Client, destination: Step) -> None:
    balked = rejected = False
    if destination:
        balked = joining.balks(run, client, destination)
        freed = blocking.freed_by(run, client)
        rejected = not (balked or room.has_room(run, client, destination, freed))
        if uses(run, Feature.BLOCKING) and rejected and destination.plan.blocks:
            blocking.block(run, activity, client, destination)
            return
    step_off(run, activity, client, not destination)
    if not destination:
        clients.complete(run, client)
    elif balked or rejected:
        joining.enter_diverted(run, client, joining.turn_away(run, client, destination, balked))
    else:
        joining.join(run, client, destination)


@inline
def step_off(run: Run, activity: Activity, client: Client, is_leaving: bool) -> None:
    """All the servers that this frees come free together, and take their next clients."""
    visits.end(run, client, Outcome.SERVED)
    if not uses(run, Feature.MATCHING):
        rosters.remove(run, activity.step.in_service, client)
        keeping.give_up(run, pools.lead_of(activity), client, True)
        return
    step, released = NO_STEP if is_leaving else activity.step, NO_SERVER
    if uses(run, Feature.KEEP) and client.kept:
        released = keeping.unlink_released(run, client, step)
    is_last = activities.unseat(run, activity, client)
    if is_last:
        if sharing.shares_time(run, activity.step):
            sharing.step_off(activity)
        else:
            keeping.end_claims(run, activity, client, step, released)
    if uses(run, Feature.KEEP):
        keeping.give_up_all(run, released, client)
    granting.grant(run)
    if is_last:  # early, so that the processor overlaps it with the rest
        clear_old_timer(run, activity)


@inline
def admit_blocked(run: Run) -> bool:
    """Wherever there is room, longest blocked first; true if there was anybody."""
    marked, has_admitted = run.live.openings, False
    while uses(run, Feature.BLOCKING) and ranking.first_key(marked) != NEVER:
        step = Step(ranking.first(marked))
        ranking.clear(marked, step.opening_slot)
        client = blocking.admissible(run, step)
        if client:
            blocking.unblock(run, client)
            server = activities.principal(run, client.activity)
            tracing.note(run, Happening.UNBLOCK, client, step, server)
            step_off(run, client.activity, client, False)
            joining.join(run, client, step)
            openings.at_step(run, step)
            has_admitted = True
    return has_admitted
