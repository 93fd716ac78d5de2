"""What must hold after every event. Only the checked build has this code."""

from clismo.engine.features import Feature, uses
from clismo.engine.flow import room
from clismo.engine.linkage import inline, shared
from clismo.engine.records.entities import CLIENT_SIZE, NO_CLIENT, Client, Pool, Server, Step
from clismo.engine.records.states import Duty
from clismo.engine.resources import (
    absences,
    activities,
    batches,
    deadlock,
    lines,
    matching,
    nominees,
    pools,
    queues,
    requests,
)
from clismo.engine.runtime import checks, ranking
from clismo.engine.state import Run

# Each check walks all servers and clients, so in a large system only the cheap ones are made.
MOST_WALKED = 2000


@shared
def check(run: Run) -> None:
    live = run.live
    checks.require(ranking.first_key(live.activities) >= live.now, "a timer is in the past")
    checks.require(ranking.first_key(live.sources) >= live.now, "an arrival is in the past")
    checks.require(not live.errands.first and not live.evicted.first, "an errand is left undone")
    checks.require(not live.granting.pools, "a pool's servers have not been granted")
    if live.present > MOST_WALKED or run.allocated > MOST_WALKED * CLIENT_SIZE:
        return
    check_clients(run)
    for number in range(run.outline.steps.count):
        if pools.at(run, number).plan:
            check_pool(run, pools.at(run, number))
    step = live.first_step
    while step:
        check_step(run, step)
        step = step.next


@shared
def check_clients(run: Run) -> None:
    present, client = 0, run.live.newest
    while client:
        present += bool(client.step)
        if client.step and client.activity:
            member = client.activity.client
            while member and member != client:
                member = activities.next_member(run, member)
            checks.require(bool(member), "a client's service is another's")
        server = client.kept
        while server:
            checks.require(bool(client.step), "a client that has left keeps a server")
            checks.require(server.keeper == client, "a server is kept by two clients")
            server = server.next_kept
        client = client.older
    checks.require(present == run.live.present, "a client is at no step")


@shared
def check_pool(run: Run, pool: Pool) -> None:
    occupied, idle_down, away, server = 0, 0, 0, pool.newest
    while server:
        if server.duty == Duty.IDLE:
            checks.require(not server.keeper and not server.activity, "an idle server is held")
            idle_down += bool(server.failed)
            away += not server.failed and absences.is_away(run, server)
        else:
            occupied += 1
            check_held(run, server)
        server = server.older
    checks.require(occupied == pool.occupied, "a pool miscounts its occupied servers")
    checks.require(occupied <= pool.plan.count, "a pool occupies more servers than it has")
    checks.require(idle_down == pool.idle_down, "a pool miscounts its servers that are down")
    checks.require(pool.credit == 0, "a pool still supposes servers free")
    if pool.owner.plan and pool.owner.plan.time_sharing:
        return
    idle, server = 0, pool.first_idle
    while server:
        checks.require(server.duty == Duty.IDLE, "an occupied server is among the idle")
        checks.require(not absences.is_away(run, server), "a server that is away is among the idle")
        idle += 1
        server = server.next_idle
    checks.require(idle + idle_down + away + occupied == pool.size, "a server is lost")


@shared
def check_held(run: Run, server: Server) -> None:
    if server.duty == Duty.KEPT:
        checks.require(bool(server.keeper), "a kept server has no keeper")
    elif server.duty != Duty.TURNAROUND:
        activity = deadlock.activity_of(run, server)
        checks.require(activity.client.activity == activity, "a server works for nobody")
        claimed = activity.lead
        while claimed and claimed != server:
            claimed = claimed.next_claimed
        checks.require(bool(claimed), "a server is held by a service that does not know it")


@shared
def check_step(run: Run, step: Step) -> None:
    waiting, client = 0, run.live.newest
    while client:
        waiting += client.step == step and not client.activity
        client = client.older
    checks.require(waiting == step.queue.level, "a step miscounts its queue")
    if step.first_blocked:
        checks.require(waiting >= step.queue_limit, "a client is blocked though there is room")
    if not uses(run, Feature.MATCHING):
        is_full = step.pool.occupied >= step.pool.on_duty
        checks.require(is_full or waiting == 0, "a server idles while a client waits")


def check_nobody_could_start(run: Run) -> None:
    """Looks at every waiting client, without the marks and rankings that the engine relies on."""
    live = run.live
    is_due = requests.is_a_deadline_now(run)
    client = NO_CLIENT if is_due or run.allocated > MOST_WALKED * CLIENT_SIZE else live.newest
    while client:
        if client.step and client.request.line:
            checks.require(not could_start(run, client), "a client waits who could start")
        client = client.older


@inline
def could_start(run: Run, client: Client) -> bool:
    """A cost may change with time alone, so those who are picked are left out."""
    demand, line = client.request.demand, client.request.line
    if nominees.picks(run, demand) or not room.may_start(run, client, demand):
        return False
    if client.request.is_parked:
        return True
    if lines.is_for_batch(run, demand):
        is_first = client == queues.head(run, line)
        if not is_first or not batches.can_fill(run, line):
            return False
    return matching.can_meet(run, demand, requests.waited_at_step(run, client))
