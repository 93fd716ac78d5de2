"""Writes a replication's statistics in the order of the result columns, and restarts them."""

import math

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import shared
from clismo.engine.observe import measures, occupancy, own, periods, statistics
from clismo.engine.records.counts import VisitCounts
from clismo.engine.records.entities import NO_STEP, Usage
from clismo.engine.records.values import Floats, List
from clismo.engine.runtime import callbacks, clock, intrinsics, lists, signals
from clismo.engine.state import Run
from clismo.ir.faults import Fault
from clismo.ir.operations.periods import Repeated


@shared
def report(run: Run, output: Floats) -> int:
    """Gives the number of columns, which are those of `model.outputs.columns_of`."""
    outline, total = run.outline, statistics.all_types(run)
    for which in range(statistics.SIMULATION_COLUMNS):
        output[which] = statistics.of_types(run, total, outline.clients.count, which)
    column = statistics.SIMULATION_COLUMNS
    is_all = outline.reported_types.length == 1
    for index in range(outline.reported_types.length):
        kind = run.live.types[outline.reported_types.items[index]]
        for which in range(statistics.TYPE_COLUMNS):
            output[column] = output[which] if is_all else statistics.of_types(run, kind, 1, which)
            column += 1
    for index in range(outline.reported_steps.length):
        for which in range(statistics.STEP_COLUMNS):
            output[column] = statistics.of_step(run, outline.reported_steps.items[index], which)
            column += 1
    for index in range(outline.reported_resources.length):
        number = outline.reported_resources.items[index]
        for place in range(statistics.RESOURCE_COLUMNS):
            value = statistics.of_step(run, number, statistics.OF_RESOURCE[place])
            output[column] = math.nan if value == math.inf else value
            column += 1
    for number in range(run.tracked.length):
        for place in range(statistics.TRACK_COLUMNS):
            output[column] = statistics.of_track(run, number, statistics.OF_TRACK[place])
            column += 1
    for number in range(outline.observations):
        for which in range(statistics.OBSERVATION_COLUMNS):
            output[column] = statistics.of_observation(run, number, which)
            column += 1
    return column


@shared
def put_list(run: Run, site: int, output: Floats, column: int, number: int, items: List) -> int:
    """Fills the columns of the measure that is the list of this number; gives the next column."""
    length = run.outline.list_lengths.items[number]
    if items.length > length:
        run.arguments[1] = number
        callbacks.fail(run, Fault.LONG_LIST, site, items.length)
    for index in range(length):
        is_given = index < items.length
        output[column + index] = intrinsics.float_of(items.items[index]) if is_given else math.nan
    return column + length


@shared
def pair_up(run: Run, site: int, target: List, left: List, right: List, repeated: int) -> None:
    """The two sides of each item of a requirement, in turn."""
    if repeated == Repeated.NEITHER and left.length != right.length:
        run.arguments[2] = repeated
        callbacks.refuse(run, site, left.address, right.address)
    length = right.length if repeated == Repeated.LEFT else left.length
    lists.resize(run, site, target, 2 * length)
    for index in range(length):
        target.items[2 * index] = left.items[0 if repeated == Repeated.LEFT else index]
        target.items[2 * index + 1] = right.items[0 if repeated == Repeated.RIGHT else index]


@shared
def queue_area(run: Run, number: int) -> float:
    """Since time 0, for Python's profile of a queue."""
    step = run.live.steps[number]
    return clock.units(run, step.warmup_area + measures.area(step.queue, run.live.now))


@shared
def restart_usage(run: Run, used: Usage) -> None:
    used.failures = 0
    occupancy.restart(run, used.busy)
    for gauge in (used.blocked, used.down, used.paused, used.down_aside):
        measures.restart(gauge, run.live.now)


@shared
def restart_visits(counts: VisitCounts) -> None:
    counts.arrived = counts.served = counts.balked = counts.rejected = counts.reneged = 0
    counts.preempted = counts.moved = counts.following = counts.led = counts.in_target = 0
    measures.empty(counts.waits)


@shared
def restart(run: Run) -> None:
    """The end of the warm-up."""
    now = run.live.now
    measures.catch_up(run)
    for number in range(run.outline.clients.count):
        kind = run.live.types[number]
        kind.arrived = kind.lost = kind.merged = kind.in_time = kind.late = 0
        kind.waited = 0.0
        measures.restart(kind.present, now)
        measures.empty(kind.times)
    for number in range(run.outline.steps.count):
        step, pool = run.live.steps[number], run.live.steps[number].own_pool
        restart_visits(VisitCounts(step.address))
        for index in range(run.outline.clients.count if step.types else 0):
            restart_visits(VisitCounts(step.types[index].address))
        step.max_queue = step.earlier_max_queue = step.queue.level
        step.warmup_area = measures.area(step.queue, now)
        measures.restart(step.queue, now)
        restart_usage(run, step.usage)
        restart_usage(run, pool.usage)
        measures.restart(pool.capacity, now)
        server = pool.newest
        while server:
            server.served = 0
            measures.restart(server.working, now)
            measures.restart(server.off_duty, now)
            server = server.older
    own.restart(run)
    run.live.levels_of = NO_STEP
    if uses(run, Feature.PERIODS):
        periods.restart(run)
    signals.fire_counts(run)
