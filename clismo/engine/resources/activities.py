"""A service or a repair under way: starting it, running its timer, and stopping it."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.observe import occupancy, tracing, visits
from clismo.engine.observe.tracing import Happening
from clismo.engine.records.entities import (
    NO_ACTIVITY,
    NO_CLIENT,
    NO_SERVER,
    NO_STEP,
    Activity,
    Client,
    Server,
    Step,
)
from clismo.engine.records.states import Duty, Phase
from clismo.engine.records.values import NEVER, List
from clismo.engine.resources import openings, pools, requests, rosters, usage, victims, wear
from clismo.engine.runtime import clock, lists, ranking, signals
from clismo.engine.state import Run


@inline
def may_halt(run: Run) -> bool:
    """Whether a service can be stopped before its timer rings."""
    is_cut_short = uses(run, Feature.INTERRUPT) or uses(run, Feature.MOVE)
    may_fail = uses(run, Feature.MATCHING) and uses(run, Feature.FAILURES)
    return is_cut_short or may_fail or uses(run, Feature.TIME_SHARING)


@inline
def set_timer(run: Run, activity: Activity, duration: int) -> None:
    pools.need_slot(run, activity)
    due = clock.after(run, duration)
    if uses(run, Feature.MATCHING):
        activity.is_timed = True
    if may_halt(run):
        activity.due = due
    ranking.place(run.live.activities, activity.slot, due, ranking.next_order(run))


@inline
def clear_timer(run: Run, activity: Activity) -> None:
    ranking.clear(run.live.activities, activity.slot)


@inline
def principal(run: Run, activity: Activity) -> Server:
    """The server that the model's functions see."""
    lead = pools.lead_of(activity)
    if uses(run, Feature.NOTIONAL) and pools.next_claimed(run, lead) and lead.pool.plan.is_notional:
        return lead.next_claimed
    return lead


@inline
def next_member(run: Run, client: Client) -> Client:
    return client.companion if uses(run, Feature.BATCHES) else NO_CLIENT


@inline
def is_repair(run: Run, client: Client) -> bool:
    return uses(run, Feature.REPAIRERS) and bool(client.mends)


@inline
def set_duties(run: Run, activity: Activity, duty: Duty) -> None:
    server = activity.lead
    while server:
        usage.set_duty(run, server, duty)
        server = pools.next_claimed(run, server)


@inline
def seat(run: Run, activity: Activity, client: Client, step: Step) -> None:
    """Gives the activity to a client and its companions."""
    activity.client, activity.step = client, step
    seat_member(run, activity, client)
    member = next_member(run, client)
    while member:
        seat_member(run, activity, member)
        if uses(run, Feature.INTERRUPT):
            member.request.begun = True
        count_companion(run, activity, 1)
        member = next_member(run, member)


@inline
def seat_member(run: Run, activity: Activity, member: Client) -> None:
    member.activity = activity
    rosters.add(run, activity.step.in_service, member)
    tracing.of_start(run, member, activity, principal(run, activity))
    visits.start(run, member, principal(run, activity))


@inline
def unseat(run: Run, activity: Activity, client: Client) -> bool:
    """Takes a client off the activity; true if it was the last."""
    rosters.remove(run, activity.step.in_service, client)
    client.activity = NO_ACTIVITY
    following = next_member(run, client)
    may_be_later = uses(run, Feature.BLOCKING) or uses(run, Feature.MOVE)
    if not (uses(run, Feature.BATCHES) and may_be_later) or client == activity.client:
        activity.client = following
    else:
        before = activity.client
        while before.companion != client:
            before = before.companion
        before.companion = following
    if uses(run, Feature.BATCHES) and activity.client:
        client.companion = NO_CLIENT
        count_companion(run, activity, -1)
    return not uses(run, Feature.BATCHES) or not activity.client


@inline
def finish(run: Run, activity: Activity, client: Client) -> None:
    """A client's service is over, though it is still on its servers."""
    if uses(run, Feature.LOG):
        client.visit.ended = run.live.now
    tracing.note(run, Happening.END, client, activity.step, principal(run, activity))
    hooks.on_server_out(run, client.key, activity.step, principal(run, activity), client)


@inline
def count_companion(run: Run, activity: Activity, by: int) -> None:
    """A step without servers counts each of its clients as busy, and its lead server is one."""
    if uses(run, Feature.NOTIONAL) and activity.lead.pool.plan.is_notional:
        occupancy.change(run, activity.step.usage.busy, by)
        signals.note_count(run, activity.step.signal)


def start(run: Run, lead: Server, client: Client, step: Step) -> None:
    """The servers have been occupied, and chained to the lead."""
    activity, request = pools.own_activity(lead), client.request
    seat(run, activity, client, step)
    if uses(run, Feature.TURNAROUND) and not uses(run, Feature.MATCHING):
        lead.visit_key = client.key
    if uses(run, Feature.INTERRUPT) and request.begun:
        work, activity.work = request.remaining, request.work
    else:
        work = ask_work(run, activity, client, step)
        if uses(run, Feature.INTERRUPT):
            activity.work = work
            request.begun = True
    if uses(run, Feature.INTERRUPT):
        activity.priority = request.priority
        activity.order = ranking.next_order(run)
    work_on(run, activity, work)


@inline
def draw_ahead(run: Run, client: Client, step: Step) -> None:
    if uses(run, Feature.SERVICES_AHEAD) and step.draws_ahead:
        key = requests.key_at(client, step)
        client.request.drawn = hooks.attend_client(run, key, step, NO_SERVER, client)


@inline
def ask_work(run: Run, activity: Activity, client: Client, step: Step) -> int:
    if uses(run, Feature.SERVICES_AHEAD) and step.draws_ahead:
        return client.request.drawn
    list_batch(run, client)
    key = requests.key_at(client, step)
    return hooks.attend_client(run, key, step, principal(run, activity), client)


@inline
def list_batch(run: Run, first: Client) -> None:
    """Sets `current_batch`."""
    if uses(run, Feature.CURRENT_BATCH):
        run.live.granting.batch.length = 0
        while first:
            lists.add(run, run.live.granting.batch, first.address)
            first = next_member(run, first)


@shared
def copy_batch(run: Run, target: List) -> None:
    lists.assign(run, target, run.live.granting.batch)


def start_repair(run: Run, lead: Server, repair: Client) -> None:
    activity, broken = pools.own_activity(lead), repair.mends
    activity.client, activity.step = repair, NO_STEP
    repair.activity = activity
    tracing.note(run, Happening.MEND, repair, NO_STEP, lead)
    work_on(run, activity, hooks.repair_time(run, broken.failed.key, broken.failed.repair, broken))


@inline
def has_server_down(run: Run, activity: Activity) -> bool:
    server = activity.lead
    while server and not usage.is_down(run, server):
        server = server.next_claimed
    return bool(server)


@inline
def work_on(run: Run, activity: Activity, work: int) -> None:
    """One stretch of service: all of the work, or as much as comes before a failure."""
    if may_halt(run) or usage.may_stall(run):
        activity.phase = Phase.SERVICE
    stretch = work
    if uses(run, Feature.FAILURES):
        if uses(run, Feature.MATCHING) and has_server_down(run, activity):
            activity.remaining = work
            pause(run, activity)
            return
        life = wear.least_life(run, activity)
        if life < work or life == 0:
            activity.phase = Phase.FAILURE
            stretch = life
        wear.spend(activity, stretch)
    if uses(run, Feature.FAILURES) or uses(run, Feature.INTERRUPT):
        activity.remaining = work - stretch
    set_timer(run, activity, stretch)
    if uses(run, Feature.INTERRUPT) and not is_repair(run, activity.client):
        victims.expose(run, activity)
        server = activity.lead
        while uses(run, Feature.PREEMPT) and server:
            openings.at_users_of(run, server.pool)
            server = server.next_claimed


@shared
def halt(run: Run, activity: Activity) -> None:
    """Stops the timer of a running service, and leaves the work still to do in `remaining`."""
    if activity.phase not in (Phase.SERVICE + 0, Phase.FAILURE + 0):
        return
    clear_timer(run, activity)
    victims.shield(run, activity)
    if may_halt(run):
        unspent = activity.due - run.live.now
        activity.remaining = NEVER if activity.due == NEVER else activity.remaining + unspent
        if uses(run, Feature.FAILURES):
            wear.spend(activity, -unspent)
    activity.phase = Phase.ENDED


@shared
def pause(run: Run, activity: Activity) -> None:
    pools.need_slot(run, activity)  # by which an animation knows a batch
    activity.phase = Phase.PAUSED
    set_duties(run, activity, Duty.PAUSED)
