# mypy cannot see the members of an enum that is made from a table.
# mypy: disable-error-code="attr-defined"
"""Reads the statistics that `semantics.statistics` names."""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from clismo.engine.linkage import inline, shared
from clismo.engine.observe import measures
from clismo.engine.runtime import attributes, callbacks, clock
from clismo.engine.state import NAMES_END, NEVER, Client, ClientType, Floats, Pool, Run, Step
from clismo.ir.faults import Fault
from clismo.semantics.statistics import PERCENTILES, READABLE, REPORTED
from clismo.semantics.types import CLIENT, SERVER, SIMULATION, STEP

# Each statistic's number is its column among those of its structure.
OfStep = IntEnum("OfStep", list(REPORTED[STEP]), start=0)  # type: ignore[misc]
OfClients = IntEnum("OfClients", [*REPORTED[SIMULATION], "arrival_time"], start=0)  # type: ignore[misc]
OfServer = IntEnum("OfServer", list(READABLE[SERVER]), start=0)  # type: ignore[misc]
PERCENTS: Any = np.array(PERCENTILES)
STEP_COLUMNS = len(REPORTED[STEP])
TYPE_COLUMNS = len(REPORTED[CLIENT])
SIMULATION_COLUMNS = len(REPORTED[SIMULATION])


@inline
def of_step(run: Run, number: int, which: int) -> float:
    """Counts are read in place, since models often route by them."""
    step = run.live.steps[number]
    if which == OfStep.waiting:
        return step.queue.level
    if which == OfStep.busy:
        return step.busy.level
    return step_count(run, step, which)


@shared
def step_count(run: Run, step: Step, which: int) -> float:
    if which == OfStep.arrived:
        return step.arrived
    if which == OfStep.served:
        return step.served
    if which == OfStep.balked:
        return step.balked
    if which == OfStep.rejected:
        return step.rejected
    if which == OfStep.reneged:
        return step.reneged
    if which == OfStep.preempted:
        return step.preempted
    if which == OfStep.failures:
        return step.failures
    if which == OfStep.max_queue:
        return step.max_queue
    return step_measure(run, step, which)


@inline
def step_measure(run: Run, step: Step, which: int) -> float:
    waits = step.waits
    if which == OfStep.throughput:
        return measures.per_unit(run, step.served)
    if which == OfStep.mean_wait:
        return measures.mean(run, waits)
    if which == OfStep.max_wait:
        return measures.maximum(run, waits)
    if which == OfStep.service_level:
        decided = waits.zeros + waits.count - step.unserved
        decided += step.balked + step.rejected + step.overdue
        return measures.ratio(waits.zeros + step.in_target, decided)
    if which == OfStep.mean_queue:
        return measures.average(run, step.queue)
    if which == OfStep.mean_busy:
        return measures.average(run, step.busy)
    if which == OfStep.mean_blocked:
        return measures.average(run, step.holding)
    if which == OfStep.mean_down:
        return measures.average(run, step.down)
    if which == OfStep.utilization:
        return utilization(run, step)
    return measures.percentile(run, waits, 1, PERCENTS[which - OfStep.p50_wait])


@inline
def utilization(run: Run, step: Step) -> float:
    pool, now = Pool(step.pool_address), run.live.now
    if not step.plan or pool.plan.count == NEVER:
        return math.nan
    working = measures.area(step.busy, now) - measures.area(step.down, now)
    return measures.ratio(working, measures.area(pool.capacity, now))


@shared
def of_types(run: Run, kind: ClientType, histograms: int, which: int) -> float:
    times = kind.times
    if which == OfClients.arrived:
        return kind.arrived
    if which == OfClients.completed:
        return times.count - kind.unfinished
    if which == OfClients.lost:
        return kind.lost
    if which == OfClients.throughput:
        return measures.per_unit(run, times.count - kind.unfinished)
    if which == OfClients.in_system:
        return kind.present.level
    if which == OfClients.mean_in_system:
        return measures.average(run, kind.present)
    if which == OfClients.mean_time:
        return measures.mean(run, times)
    if which == OfClients.max_time:
        return measures.maximum(run, times)
    if which == OfClients.mean_wait:
        return clock.units(run, measures.ratio(kind.waited, times.count))
    if which == OfClients.end_time:
        return clock.time(run)
    return measures.percentile(run, times, histograms, PERCENTS[which - OfClients.p50_time])


@shared
def all_types(run: Run) -> ClientType:
    """Adds up the client types in the spare record after them, so events count only once."""
    types = run.live.types
    total = types[run.outline.clients.count]
    total.arrived = total.lost = total.present.level = total.times.count = total.times.largest = 0
    total.waited = total.times.total = 0.0
    total.times.histogram = types[0].times.histogram
    total.present.low = total.present.high = total.unfinished = 0
    for number in range(run.outline.clients.count):
        kind = types[number]
        total.arrived += kind.arrived
        total.lost += kind.lost
        total.unfinished += kind.unfinished
        total.waited += kind.waited
        total.present.level += kind.present.level
        measures.add_wide(total.present, kind.present.low, kind.present.high)
        total.times.count += kind.times.count
        total.times.total += kind.times.total
        total.times.largest = max(total.times.largest, kind.times.largest)
    return total


@inline
def of_simulation(run: Run, which: int) -> float:
    if which == OfClients.in_system:
        return run.live.present
    return of_types(run, all_types(run), run.outline.clients.count, which)


@inline
def of_client(run: Run, site: int, client: int, which: int) -> float:
    if which != OfClients.arrival_time:
        return of_types(run, run.live.types[attributes.name_of(client)], 1, which)
    if client < NAMES_END:
        callbacks.fail(run, Fault.NO_INSTANCE, site, client)
    return clock.units(run, Client(client).arrived)


@shared
def of_server(run: Run, site: int, value: int, which: int) -> float:
    server = attributes.server_instance(run, site, value)
    if which == OfServer.served:
        return server.served
    return measures.average(run, server.working)


@shared
def queue_area(run: Run, number: int) -> float:
    """Since time 0, for Python's profile of a queue."""
    step = run.live.steps[number]
    return clock.units(run, step.warmup_area + measures.area(step.queue, run.live.now))


@shared
def report(run: Run, output: Floats) -> int:
    """Writes the statistics that results hold; gives their count."""
    outline, total = run.outline, all_types(run)
    for which in range(SIMULATION_COLUMNS):
        output[which] = of_types(run, total, outline.clients.count, which)
    column = SIMULATION_COLUMNS
    for index in range(outline.reported_types.length):
        kind = run.live.types[outline.reported_types.items[index]]
        for which in range(TYPE_COLUMNS):
            is_all = outline.reported_types.length == 1
            output[column + which] = output[which] if is_all else of_types(run, kind, 1, which)
        column += TYPE_COLUMNS
    for index in range(outline.reported_steps.length):
        for which in range(STEP_COLUMNS):
            output[column + which] = of_step(run, outline.reported_steps.items[index], which)
        column += STEP_COLUMNS
    return column


@shared
def reset(run: Run) -> None:
    """The end of the warm-up."""
    now = run.live.now
    for number in range(run.outline.clients.count):
        kind = run.live.types[number]
        kind.arrived = kind.lost = 0
        kind.waited = 0.0
        measures.restart(kind.present, now)
        measures.empty(kind.times)
    for number in range(run.outline.steps.count):
        step = run.live.steps[number]
        step.arrived = step.served = step.balked = step.rejected = step.reneged = 0
        step.preempted = step.failures = step.in_target = 0
        step.max_queue = step.queue.level
        step.warmup_area = measures.area(step.queue, now)
        for gauge in (step.busy, step.queue, step.holding, step.down, step.own.capacity):
            measures.restart(gauge, now)
        measures.empty(step.waits)
        server = step.own.newest
        while server:
            server.served = 0
            measures.restart(server.working, now)
            server = server.older
