"""Counts what happens to clients: for the whole run, and where wanted by period and by type.

A client carries the period in which it arrived and that in which it joined its step. Whatever
happens to it later is counted there.
"""

from enum import IntEnum

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.observe import measures
from clismo.engine.records.counts import StayCounts, VisitCounts
from clismo.engine.records.entities import Client, Step
from clismo.engine.records.origins import ClientType
from clismo.engine.records.values import NEVER, Sample
from clismo.engine.state import Run


class AtStep(IntEnum):
    ARRIVED = 0
    STARTED_AT_ONCE = 1
    STARTED = 2  # its amount is the wait
    RENEGED = 3  # likewise
    UNSERVED = 4  # likewise
    LEADS = 5  # its amount is the number of further clients in its batch
    SERVED = 6
    BALKED = 7
    REJECTED = 8
    PREEMPTED = 9
    MOVED = 10
    OVERDUE = 11
    FOLLOWS = 12


class InSystem(IntEnum):
    ARRIVED = 0
    COMPLETED = 1
    LOST = 2
    MERGED = 3
    UNFINISHED = 4
    OVERDUE = 5


@inline
def record(run: Run, sample: Sample, ticks: int, is_whole: bool) -> None:
    """A sample has a histogram only where a percentile of it may be wanted."""
    measures.add_up(sample, ticks)
    if (is_whole or uses(run, Feature.PARTIAL_PERCENTILES)) and bool(sample.histogram):
        measures.tally_duration(run, sample, ticks)


@inline
def add_visit(
    run: Run, address: int, step: Step, what: AtStep, amount: int, is_whole: bool
) -> None:
    counts = VisitCounts(address)
    if AtStep.STARTED <= what <= AtStep.UNSERVED:
        record(run, counts.waits, amount, is_whole)
    if what == AtStep.ARRIVED:
        counts.arrived += 1
    elif what == AtStep.STARTED_AT_ONCE:
        counts.waits.zeros += 1
    elif what == AtStep.STARTED:
        counts.in_target += amount <= step.wait_target
    elif what == AtStep.RENEGED:
        counts.reneged += 1
    elif what == AtStep.UNSERVED:
        counts.unserved += 1
    elif what == AtStep.LEADS:
        counts.led += amount
    elif what == AtStep.FOLLOWS:
        counts.served += 1
        counts.following += 1
    elif what == AtStep.SERVED:
        counts.served += 1
    elif what == AtStep.BALKED:
        counts.balked += 1
    elif what == AtStep.REJECTED:
        counts.rejected += 1
    elif what == AtStep.PREEMPTED:
        counts.preempted += 1
    elif what == AtStep.MOVED:
        counts.moved += 1
    else:
        counts.overdue += 1


@inline
def at_step(run: Run, client: Client, step: Step, what: AtStep, amount: int) -> None:
    add_visit(run, step.address, step, what, amount, True)
    if uses(run, Feature.PERIODS):
        add_visit(run, step.periods[client.joined_period].address, step, what, amount, False)
    if uses(run, Feature.BY_TYPE) and bool(step.types):
        own = step.types[client.kind]
        add_visit(run, own.address, step, what, amount, False)
        if uses(run, Feature.PERIODS) and bool(own.periods):
            add_visit(run, own.periods[client.joined_period].address, step, what, amount, False)


@inline
def note_joining(run: Run, client: Client) -> None:
    if uses(run, Feature.PERIODS):
        client.joined_period = run.live.periods.present


@inline
def note_waiting(run: Run, client: Client, step: Step, by: int) -> None:
    measures.change(step.queue, run.live.now, by)
    if uses(run, Feature.BY_TYPE) and bool(step.types):
        step.types[client.kind].waiting += by


@inline
def add_stay(run: Run, address: int, client: Client, what: InSystem, is_whole: bool) -> None:
    counts, time = StayCounts(address), run.live.now - client.arrived
    target = run.live.types[client.kind].time_target if uses(run, Feature.TIME_TARGET) else NEVER
    if what == InSystem.ARRIVED:
        counts.arrived += 1
    elif what == InSystem.COMPLETED:
        record(run, counts.times, time, is_whole)
        counts.waited += client.waited
        if target != NEVER:
            counts.in_time += time <= target
            counts.late += time > target
    elif what == InSystem.LOST:
        counts.lost += 1
        counts.late += target != NEVER
    elif what == InSystem.MERGED:
        counts.merged += 1
    elif what == InSystem.UNFINISHED:
        record(run, counts.times, time, is_whole)
        waiting = 0 if client.activity else run.live.now - client.request.joined
        counts.waited += client.waited + waiting
        counts.unfinished += 1
    else:
        counts.late += 1


@inline
def in_system(run: Run, client: Client, kind: ClientType, what: InSystem) -> None:
    add_stay(run, kind.address, client, what, True)
    if uses(run, Feature.PERIODS):
        add_stay(run, kind.periods[client.arrival_period].address, client, what, False)


@inline
def note_arrival(run: Run, client: Client, kind: ClientType) -> None:
    if uses(run, Feature.PERIODS):
        client.arrival_period = run.live.periods.present
    in_system(run, client, kind, InSystem.ARRIVED)


@inline
def backdate(run: Run, product: Client, member: Client) -> None:
    """What a batch becomes has been there as long as its earliest member."""
    if uses(run, Feature.PERIODS) and member.arrived < product.arrived:
        periods = run.live.types[product.kind].periods
        periods[product.arrival_period].arrived -= 1
        product.arrival_period = member.arrival_period
        periods[product.arrival_period].arrived += 1
    product.arrived = min(product.arrived, member.arrived)
