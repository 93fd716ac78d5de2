"""All that an event sets off at its own instant, in its fixed order."""

from clismo.engine import limits
from clismo.engine.features import Feature, uses
from clismo.engine.flow import arrivals, clients, joining, moving, room, transfers
from clismo.engine.linkage import apart, inline, shared
from clismo.engine.observe import tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.records.entities import NO_LINE, NO_SERVER, NO_STEP, Activity, Client, Line
from clismo.engine.records.plans import Interruption
from clismo.engine.records.states import Phase
from clismo.engine.records.values import NEVER, Ranking
from clismo.engine.resources import (
    errands,
    gathering,
    granting,
    interrupts,
    lines,
    openings,
    queues,
    requests,
    rota,
    waiting,
)
from clismo.engine.runtime import answers, callbacks, ranking
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@inline
def is_eventful(run: Run) -> bool:
    """Whether an event can set off more than the admission of blocked clients."""
    may_have_errands = (
        uses(run, Feature.SEND) or uses(run, Feature.MOVE) or uses(run, Feature.PREEMPT)
    )
    has_conditions = uses(run, Feature.READY) or uses(run, Feature.BATCHES)
    return may_have_errands or has_conditions or uses(run, Feature.ALWAYS_FED)


@inline
def settle(run: Run) -> None:
    end_round(run)
    if not is_eventful(run):
        moving.admit_blocked(run)
    elif may_have_set_off_more(run):
        settle_in_rounds(run)
    if uses(run, Feature.CLOCK_FAILURES) and is_only_wearing(run):
        clients.stop(run)
    tracing.of_run(run, Happening.SETTLED)


@inline
def may_have_set_off_more(run: Run) -> bool:
    if uses(run, Feature.BLOCKING) or uses(run, Feature.ALWAYS_FED):
        return True
    live = run.live
    pending = int(has_errands(run))
    if uses(run, Feature.BATCHES) and uses(run, Feature.DRAIN):
        pending |= live.draining
    if uses(run, Feature.READY):
        pending |= live.conditions.woken.address | live.granting.rechecks.address
    return pending != 0


@apart
def settle_in_rounds(run: Run) -> None:
    live = run.live
    floor = live.countdown - limits.MAX_EVENTS_AT_ONE_TIME
    while True:
        end_round(run)
        if has_errands(run):
            run_errands(run, floor)
            continue
        if uses(run, Feature.BLOCKING) and uses(run, Feature.READY) and live.blocked:
            openings.at_each(run, live.gated_steps)
        if moving.admit_blocked(run) or (uses(run, Feature.READY) and try_woken(run)):
            continue
        if uses(run, Feature.ALWAYS_FED) and arrivals.feed(run):
            count_round(run, floor)
        elif not (uses(run, Feature.BATCHES) and live.draining and flush(run)):
            return


@inline
def count_round(run: Run, floor: int) -> None:
    run.live.countdown -= 1
    if run.live.countdown < floor:
        callbacks.fail(run, Fault.ENDLESS_INSTANT, callbacks.NO_SITE, 0)


@inline
def has_victims(run: Run) -> bool:
    return uses(run, Feature.INTERRUPT) and bool(run.live.evicted.first)


@inline
def has_errands(run: Run) -> bool:
    may_be_asked = uses(run, Feature.SEND) or uses(run, Feature.MOVE)
    return (may_be_asked and bool(run.live.errands.first)) | has_victims(run)


@inline
def run_errands(run: Run, floor: int) -> None:
    """Victims that must leave go first, so that every client is at a step when it is moved."""
    live = run.live
    while has_errands(run):
        errand = errands.take(run, live.evicted if has_victims(run) else live.errands)
        client, number = errand.client, errand.step
        if uses(run, Feature.PREEMPT) and errand.cause == errands.Cause.EVICTION:
            joining.enter_diverted(run, client, joining.divert(run, client, live.steps[number]))
        elif uses(run, Feature.SEND) and errand.cause == errands.Cause.SEND:
            arrivals.admit_later(run, client, number)
        elif uses(run, Feature.MOVE) and client.number == errand.number:
            transfers.move(run, client, answers.step_or(run, number, NO_STEP))
        count_round(run, floor)


@inline
def try_woken(run: Run) -> bool:
    """Tries all for whom something that `ready()` reads has changed; false if there are none."""
    state = run.live.granting
    if not (run.live.conditions.woken or state.rechecks):
        return False
    while state.rechecks:
        state.rechecks.needs_recheck = False
        waiting.mark_with_later(run, state.rechecks)
        state.rechecks = state.rechecks.next_recheck
    state.is_settling = True
    granting.grant(run)
    state.is_settling = False
    return True


@inline
def end_round(run: Run) -> None:
    if uses(run, Feature.BATCHES):
        run.live.granting.round += 1
        if run.live.granting.gathering:
            decide_batches(run)


@apart
def decide_batches(run: Run) -> None:
    waiting.advance_if_due(run)
    first, run.live.granting.gathering = run.live.granting.gathering, NO_LINE
    line = first
    while line:
        line.is_gathering = False
        if gathering.announce_if_full(run, line) & gathering.may_have_servers(run, line, line.step):
            lines.mark(run, line)
        line = line.next_gathering
    granting.grant(run)
    line = first
    while line:
        while uses(run, Feature.PREEMPT) and preempt_for_batch(run, line):
            granting.grant(run)
        requests.note_length(line.step)
        line = line.next_gathering


@inline
def preempt_for_batch(run: Run, line: Line) -> bool:
    """A batch that a joining client has made up interrupts with the priority of its first."""
    head = queues.head(run, line)
    if not head or line.step.plan.preempt == Interruption.NONE:
        return False
    if not room.is_in_next_batch(run, head, line):
        return False
    batch, has_joiner = run.live.granting.batch, False
    for index in range(batch.length):
        has_joiner |= Client(batch.items[index]).request.joined == run.live.now
    if not has_joiner or not interrupts.can_preempt(run, head, head.request.demand):
        return False
    interrupts.make_way(run, line.step)
    granting.start_waiting(run, head, NO_SERVER)
    return True


@apart
def flush(run: Run) -> bool:
    """While draining, once nothing else can happen, one batch starts however small it is."""
    live, state = run.live, run.live.granting
    if state.gathered == 0 or not is_at_rest(run):
        return False
    state.is_flushing = True
    step = live.first_step
    while step:
        line = step.newest_line if step.plan.is_batch else NO_LINE
        while line:
            lines.mark(run, line)
            line = line.older
        step = step.next
    granting.grant(run)
    has_started, state.is_flushing = not state.is_flushing, False
    return has_started


@shared
def is_at_rest(run: Run) -> bool:
    """Timers and failures by the clock never end, so they matter only to those not in a batch."""
    live = run.live
    if min(ranking.first_key(live.patience), requests.next_deadline(run)) != NEVER:
        return False
    are_all_gathered = live.granting.gathered == live.present
    if ranking.first_key(live.activities) != NEVER:
        only_wears = are_all_gathered and uses(run, Feature.CLOCK_FAILURES)
        return only_wears and not is_turning_round(live.activities)
    may_ring = uses(run, Feature.LIVELY_TIMERS) and ranking.first_key(live.timers) != NEVER
    return are_all_gathered or not (may_ring or rota.is_awaited(run))


@inline
def is_only_wearing(run: Run) -> bool:
    """Failures by the clock do not keep an empty system going."""
    live = run.live
    if live.present or run.plan.time_limit != NEVER or live.fed_steps.length:
        return False
    if min(ranking.first_key(live.sources), ranking.first_key(live.timers)) != NEVER:
        return False
    return not is_turning_round(live.activities)


@shared
def is_turning_round(timers: Ranking) -> bool:
    for slot in range(timers.used):
        is_set = ranking.is_placed(timers, slot)
        if is_set and Activity(timers.items[slot]).phase == Phase.TURNAROUND:
            return True
    return False
