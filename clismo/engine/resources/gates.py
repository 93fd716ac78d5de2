"""`ready()`: asking it, and setting aside those who are not ready until they may be."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import apart, inline
from clismo.engine.records.entities import NO_CLIENT, NO_LINE, Client, Demand, Line, Step
from clismo.engine.records.plans import Gate
from clismo.engine.resources import lines, waiting
from clismo.engine.runtime import signals
from clismo.engine.state import Run


@inline
def gate_of(run: Run, demand: Demand) -> int:
    return demand.gate if uses(run, Feature.READY) else Gate.NONE + 0


@inline
def ask(run: Run, client: Client, step: Step) -> bool:
    run.live.conditions.reads.length = 0
    return hooks.ready(run, 0, step, client)


def admits(run: Run, client: Client) -> bool:
    """Whether a waiting client is ready. If not, it or its whole line sleeps.

    A sleeping client is parked outside its line, unless nobody may pass it.
    """
    request = client.request
    line, is_own = request.line, gate_of(run, request.demand) == Gate.FOR_EACH
    sleeper = request.sleeper if is_own else line.sleeper
    if sleeper and sleeper.is_asleep:
        return False
    if ask(run, client, line.step):
        return True
    if not sleeper and is_own:
        sleeper = request.sleeper = signals.new_sleeper(run, client, NO_LINE)
    elif not sleeper:
        sleeper = line.sleeper = signals.new_sleeper(run, NO_CLIENT, line)
    signals.sleep(run, sleeper)
    if is_own and not lines.keeps_order(run, request.demand):
        waiting.park(run, client)
    return False


@inline
def wake(run: Run) -> None:
    if uses(run, Feature.READY) and run.live.conditions.woken:
        wake_all(run)


@apart
def wake_all(run: Run) -> None:
    """Puts back in line those for whom something has changed."""
    conditions = run.live.conditions
    while conditions.woken:
        sleeper = conditions.woken
        conditions.woken = sleeper.next_woken
        sleeper.is_woken = False
        client = sleeper.client
        line = client.request.line if client else sleeper.line
        if client and client.request.is_parked and not sleeper.is_asleep:
            waiting.unpark(run, client)
        if line:
            recheck(run, line)


def recheck(run: Run, line: Line) -> None:
    """The line is tried when the event settles, or sooner if one of its servers comes free."""
    granting = run.live.granting
    if granting.is_settling:
        waiting.mark_with_later(run, line)
        return
    lines.announce(run, line)
    if not line.needs_recheck:
        line.needs_recheck = True
        line.next_recheck, granting.rechecks = granting.rechecks, line
