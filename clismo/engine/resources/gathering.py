"""Whether a batch can start is decided once all who come together have joined.

Until the end of that round their line is shut. Most joiners change nothing, so a line is listed for
the decision only if it may start, may have a new longest queue, or is offered a server meanwhile.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.records.entities import Line, Step
from clismo.engine.records.plans import Gate
from clismo.engine.resources import batches, gates, pools, requests
from clismo.engine.runtime import intrinsics
from clismo.engine.state import Run


@inline
def note_joiner(run: Run, line: Line, step: Step) -> None:
    line.round = run.live.granting.round
    may_start = announce_if_full(run, line) & may_have_servers(run, line, step)
    may_change = requests.is_a_deadline_now(run) or gates.gate_of(run, line.demand) != Gate.NONE
    if may_start | may_change | (step.queue.level > step.max_queue):
        list_for_decision(run, line)


@inline
def is_shut(run: Run, line: Line) -> bool:
    return line.round == run.live.granting.round


@inline
def list_for_decision(run: Run, line: Line) -> None:
    if not line.is_gathering:
        line.is_gathering = True
        line.next_gathering, run.live.granting.gathering = run.live.granting.gathering, line


@inline
def announce_if_full(run: Run, line: Line) -> bool:
    """A server that comes free then passes over a line that is too short for a batch."""
    may_fill, others = batches.may_fill(run, line), run.live.granting.announced & ~line.bit
    run.live.granting.announced = others | intrinsics.pick(may_fill, line.bit, 0)
    return may_fill


@inline
def may_have_servers(run: Run, line: Line, step: Step) -> bool:
    """If not, its batch must wait for a server to come free, whoever is in it."""
    if uses(run, Feature.SHARED_POOLS) or uses(run, Feature.READY) or uses(run, Feature.PREEMPT):
        return True
    is_ranked = uses(run, Feature.MANY_LINES) and not line.bit
    return is_ranked or pools.room(run, pools.own(step)) > 0
