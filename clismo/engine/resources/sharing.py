"""Time sharing: with n clients on c servers, each is served at the rate min(1, c / n).

All advance alike, so one figure for the step says how far, and each client has the value of it at
which it is done. Only the first to end has a timer. Each has a server record, but only to carry its
activity; those are not counted.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.observe import occupancy
from clismo.engine.records.entities import NO_ACTIVITY, Activity, Client, Step
from clismo.engine.records.states import Phase
from clismo.engine.records.values import NEVER
from clismo.engine.resources import activities, pools
from clismo.engine.runtime import clock, ranking, signals
from clismo.engine.state import Run


@inline
def shares_time(run: Run, step: Step) -> bool:
    return uses(run, Feature.TIME_SHARING) and step.plan.time_sharing


@inline
def scaled(ticks: int, times: int, by: int) -> int:
    """To the nearest tick, and within the clock's range."""
    if ticks // by > clock.FAR // max(times, 1):
        return clock.FAR
    return ticks // by * times + (ticks % by * times + by // 2) // by


@shared
def catch_up(run: Run, step: Step) -> None:
    elapsed, servers = run.live.now - step.progress_at, step.pool.on_duty
    step.progress += elapsed if step.sharing <= servers else scaled(elapsed, servers, step.sharing)
    step.progress_at = run.live.now


@shared
def count(run: Run, step: Step, by: int) -> None:
    """The number of sharers changes, and with it the time at which the first is done."""
    servers = step.pool.on_duty
    step.sharing += by
    more = min(step.sharing, servers) - step.usage.busy.level
    occupancy.change(run, step.usage.busy, more)
    if uses(run, Feature.SHARED_POOLS):
        occupancy.change(run, step.pool.usage.busy, more)
    signals.note_count(run, step.signal)
    if step.next_to_end:
        activities.clear_timer(run, step.next_to_end)
    step.next_to_end = NO_ACTIVITY
    if ranking.first_key(step.sharers) != NEVER and servers > 0:
        step.next_to_end = Activity(ranking.first(step.sharers))
        left = max(ranking.first_key(step.sharers) - step.progress, 0)
        length = left if step.sharing <= servers else scaled(left, step.sharing, servers)
        activities.set_timer(run, step.next_to_end, length)


def start(run: Run, client: Client, step: Step) -> None:
    lead = pools.any_idle(run, step.pool)
    step.pool.first_idle = lead.next_idle
    lead.need = step
    activity = pools.own_activity(lead)
    activities.seat(run, activity, client, step)
    work = activities.ask_work(run, activity, client, step)
    catch_up(run, step)
    end = step.progress + min(work, NEVER - step.progress)
    order = ranking.next_order(run)
    activity.phase = Phase.SERVICE
    activity.share_slot = ranking.add(run, step.sharers, activity.address, end, order)
    count(run, step, 1)


@shared
def stop(run: Run, activity: Activity) -> None:
    step = activity.step
    catch_up(run, step)
    if activity == step.next_to_end and activity.due == run.live.now:
        step.progress = max(step.progress, ranking.first_key(step.sharers))
    ranking.remove(step.sharers, activity.share_slot)
    activity.phase = Phase.ENDED
    count(run, step, -1)


@inline
def step_off(activity: Activity) -> None:
    lead = activity.lead
    lead.next_idle, lead.pool.first_idle = lead.pool.first_idle, lead
