"""What becomes of a service's servers: they are kept by the client, or turn round and come free."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.random import streams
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
from clismo.engine.resources import activities, granting, matching, openings, pools, usage
from clismo.engine.runtime import intrinsics, lists
from clismo.engine.runtime.lists import Equality
from clismo.engine.state import Run


@inline
def give_up(run: Run, server: Server, client: Client, is_alone: bool) -> None:
    """The client has no more use for the server, which may be the only one to come free."""
    if uses(run, Feature.KEEP) and server.kept_at:
        usage.reassign(run, server, server.kept_for)
        server.kept_at = NO_STEP
    if uses(run, Feature.TURNAROUND):
        step, key = server.step, server.visit_key
        if uses(run, Feature.MATCHING) and not step:
            # A step's turnaround() concerns only its `servers`; this one has no functions.
            step, key = run.live.steps[run.outline.steps.count], streams.derive(key, server.key)
        duration = hooks.turnaround(
            run, intrinsics.wrapping_add(key, step.key), step, server, client
        )
        if duration > 0:
            usage.set_duty(run, server, Duty.TURNAROUND)
            server.activity = NO_ACTIVITY
            pools.own_activity(server).phase = Phase.TURNAROUND
            activities.set_timer(run, pools.own_activity(server), duration)
            tracing.of_server(run, Happening.TURNAROUND, server)
            return
    granting.come_free(run, server, is_alone)


@shared
def is_released(run: Run, step: Step, server: Server) -> bool:
    """No step stands for leaving the system, which releases all.

    A step's name means what was kept there, and its servers that were taken as needs elsewhere.
    """
    for index in range(step.plan.releases.length if step else 0):
        named = run.live.steps[step.plan.releases.items[index]]
        if named == server.kept_at:
            return True
        by_owner = bool(named.pool_plan) and (not named.plan or not server.kept_for)
        if by_owner and matching.can_serve(server.pool, named):
            return True
    return not step


@inline
def is_kept(step: Step, server: Server) -> bool:
    keeps = step.plan.keeps
    if step.plan.keeps_all:
        return not server.pool.plan.is_notional
    by_need = lists.contains(keeps, server.need.number, Equality.WORDS)
    return by_need or lists.contains(keeps, server.pool.owner.number, Equality.WORDS)


@shared
def link(client: Client, server: Server) -> None:
    server.keeper = client
    server.next_kept = NO_SERVER
    last = client.kept
    while last and last.next_kept:
        last = last.next_kept
    if last:
        last.next_kept = server
    else:
        client.kept = server


@shared
def unlink_released(run: Run, client: Client, step: Step) -> Server:
    """Gives a chain of the released servers, but for those that go when their service does."""
    server, first, last = client.kept, NO_SERVER, NO_SERVER
    client.kept = NO_SERVER
    while server:
        following = server.next_kept
        if not is_released(run, step, server):
            link(client, server)
        else:
            tracing.note(run, Happening.RELEASE, client, server.kept_for, server)
            server.keeper = NO_CLIENT
            if not server.activity:
                server.next_claimed = NO_SERVER
                if last:
                    last.next_claimed = server
                else:
                    first = server
                last = server
        server = following
    return first


def give_up_all(run: Run, server: Server, client: Client) -> None:
    while server:
        following = server.next_claimed
        give_up(run, server, client, False)
        server = following


@shared
def hold(run: Run, server: Server) -> None:
    """A kept server is out of service."""
    server.activity = NO_ACTIVITY
    usage.reassign(run, server, server.kept_for)
    usage.set_duty(run, server, Duty.KEPT)


@inline
def end_claims(run: Run, activity: Activity, client: Client, step: Step, released: Server) -> None:
    """The last client steps off. Without a step it leaves the system, and keeps nothing."""
    server = pools.lead_of(activity)
    is_alone = not released and not pools.next_claimed(run, server)
    while True:
        following = pools.next_claimed(run, server)
        if uses(run, Feature.KEEP) and step and not server.keeper and is_kept(step, server):
            server.kept_at, server.kept_for = step, server.step
            link(client, server)
            tracing.note(run, Happening.KEEP, client, server.step, server)
        if uses(run, Feature.KEEP) and server.keeper:
            hold(run, server)
        else:
            give_up(run, server, client, is_alone)
        if not following:
            return
        server = following


@shared
def abandon(run: Run, activity: Activity) -> None:
    """A service is given up: its servers come free without a turnaround, or stay kept."""
    activities.halt(run, activity)
    server = activity.lead
    while server:
        if server.keeper:
            hold(run, server)
        else:
            server.activity, server.kept_at = NO_ACTIVITY, NO_STEP
            pools.rest(run, server)
            pools.mark(run, server.pool)
            openings.at_users_of(run, server.pool)
        server = server.next_claimed
