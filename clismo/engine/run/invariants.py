"""What must hold after every event. Only the checked build has this code."""

from clismo.engine.linkage import shared
from clismo.engine.runtime import checks, ranking
from clismo.engine.state import Pool, Run, Step


@shared
def check(run: Run) -> None:
    live = run.live
    checks.require(ranking.first_key(live.timers) >= live.now, "a timer is in the past")
    checks.require(ranking.first_key(live.sources) >= live.now, "an arrival is in the past")
    waiting = 0
    step = live.first_step
    while step:
        check_step(step)
        waiting += step.queue.level
        step = step.next
    checks.require(waiting <= live.present, "more clients wait than are in the system")


@shared
def check_step(step: Step) -> None:
    pool = Pool(step.pool_address)
    checks.require(step.queue.level >= 0, "a queue is shorter than empty")
    checks.require(0 <= step.busy.level <= pool.occupied, "a step miscounts its busy servers")
    checks.require(pool.occupied <= pool.plan.count, "a pool occupies more servers than it has")
    is_full = pool.occupied >= pool.on_duty
    checks.require(is_full or step.queue.level == 0, "a server idles while a client waits")
