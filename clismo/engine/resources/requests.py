"""A client's wait at a step: its statistics and its patience."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.observe import counting
from clismo.engine.observe.counting import AtStep
from clismo.engine.records.entities import NO_ACTIVITY, Client, Step
from clismo.engine.records.values import NEVER
from clismo.engine.resources import openings, rosters
from clismo.engine.runtime import clock, intrinsics, ranking, signals
from clismo.engine.state import Run


@inline
def key_at(client: Client, step: Step) -> int:
    """Starts the draws of a function about this client at this step."""
    return intrinsics.wrapping_add(client.key, step.key)


@inline
def needs_joined_step(run: Run) -> bool:
    """Whether a wait at a step can be several in its queue, or is read before the first of them."""
    return uses(run, Feature.INTERRUPT) or uses(run, Feature.MOVE) or uses(run, Feature.DEADLINES)


@inline
def waited_at_step(run: Run, client: Client) -> int:
    request = client.request
    return run.live.now - (request.joined_step if needs_joined_step(run) else request.joined)


@inline
def begin_waiting(run: Run, client: Client, step: Step) -> None:
    client.activity = NO_ACTIVITY
    client.request.joined = run.live.now
    counting.note_waiting(run, client, step, 1)
    signals.note_count(run, step.signal)
    rosters.add(run, step.waiting, client)


@inline
def note_length(step: Step) -> None:
    """Apart from `begin_waiting`, since a client that starts at once is never in the queue."""
    if intrinsics.seldom(step.queue.level > step.max_queue):
        step.max_queue = step.queue.level


@inline
def ask_patience(run: Run, client: Client, step: Step) -> None:
    if not uses(run, Feature.PATIENCE):
        return
    request = client.request
    if not (uses(run, Feature.MOVE) and request.is_carried):
        patience = hooks.patience(run, key_at(client, step), step, client)
        if patience != NEVER:
            when, order = clock.after(run, patience), ranking.next_order(run)
            slot = ranking.add(run, run.live.patience, client.address, when, order)
            request.patience_slot = slot + 1
            step.impatient += 1


@inline
def end_patience(run: Run, client: Client) -> None:
    if uses(run, Feature.PATIENCE) and client.request.patience_slot:
        ranking.remove(run.live.patience, client.request.patience_slot - 1)
        client.request.patience_slot = 0
        client.step.impatient -= 1


@inline
def stop_waiting(run: Run, client: Client) -> None:
    step = client.step
    counting.note_waiting(run, client, step, -1)
    client.waited += run.live.now - client.request.joined
    signals.note_count(run, step.signal)
    rosters.remove(run, step.waiting, client)
    openings.at_step(run, step)


@inline
def record_start(run: Run, client: Client) -> None:
    """The client's wait is over, and is recorded unless it was only an interruption."""
    end_patience(run, client)
    if not (uses(run, Feature.INTERRUPT) and client.request.begun):
        counting.at_step(run, client, client.step, AtStep.STARTED, waited_at_step(run, client))


@inline
def next_deadline(run: Run) -> int:
    if not uses(run, Feature.DEADLINES):
        return NEVER
    return min(ranking.first_key(run.live.due), ranking.first_key(run.live.deadlines))


@inline
def is_a_deadline_now(run: Run) -> bool:
    """Whether somebody reaches an overflow or the end of `batch_wait` at this instant."""
    return uses(run, Feature.DEADLINES) and next_deadline(run) <= run.live.now
