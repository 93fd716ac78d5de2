# mypy cannot see the members of an enum that is made from a table.
# mypy: disable-error-code="attr-defined"
"""Reads the statistics that `semantics.statistics` declares. One that is missing here fails."""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.observe import measures, occupancy, own
from clismo.engine.records.entities import Client, ClientType, Pool, Step, Usage
from clismo.engine.records.values import NAMES_END, NEVER
from clismo.engine.runtime import attributes, callbacks, clock, intrinsics
from clismo.engine.state import Run
from clismo.ir.faults import Fault
from clismo.semantics import statistics as declared
from clismo.semantics.types import CLIENT, RESOURCE, SERVER, SIMULATION, STEP

_REPORTED = declared.REPORTED
# The number of a step's or a simulation's statistic is its column among those of its structure.
OfStep = IntEnum("OfStep", list({**_REPORTED[STEP], **_REPORTED[RESOURCE]}), start=0)  # type: ignore[misc]
OfClients = IntEnum("OfClients", list(_REPORTED[SIMULATION]), start=0)  # type: ignore[misc]
OfOneClient = IntEnum("OfOneClient", list(declared.OF_ONE_CLIENT), start=0)  # type: ignore[misc]
OfServer = IntEnum("OfServer", list(declared.READABLE[SERVER]), start=0)  # type: ignore[misc]
OfOwn = IntEnum("OfOwn", list(declared.OF_OBSERVATION), start=0)  # type: ignore[misc]
PERCENTS: Any = np.array(declared.PERCENTILES)
OF_RESOURCE: Any = np.array([OfStep[name] for name in _REPORTED[RESOURCE]])
OF_TRACK: Any = np.array([OfOwn[name] for name in declared.OF_TRACK])
STEP_COLUMNS = len(_REPORTED[STEP])
RESOURCE_COLUMNS = len(_REPORTED[RESOURCE])
TYPE_COLUMNS = len(_REPORTED[CLIENT])
SIMULATION_COLUMNS = len(_REPORTED[SIMULATION])
TRACK_COLUMNS = len(declared.OF_TRACK)
OBSERVATION_COLUMNS = len(declared.OF_OBSERVATION)
PERCENTILE_COUNT = len(declared.PERCENTILES)


@rare
def missing(run: Run, which: int) -> float:
    callbacks.fail(run, Fault.NO_STATISTIC, callbacks.NO_SITE, which)
    return math.nan


@inline
def usage_of(run: Run, step: Step) -> Usage:
    """A resource's is that of all its servers, and a step's that of the ones it occupies."""
    is_resource = uses(run, Feature.MATCHING) and not step.plan and bool(step.pool)
    return step.pool.usage if is_resource else step.usage


@inline
def of_step(run: Run, number: int, which: int) -> float:
    """Of a resource too. Counts are read in place, since models often route by them."""
    step = run.live.steps[number]
    if which == OfStep.waiting:
        return step.queue.level
    if which == OfStep.busy:
        return usage_of(run, step).busy.level
    return step_count(run, step, which)


@shared
def step_count(run: Run, step: Step, which: int) -> float:
    if which == OfStep.arrived:
        return step.arrived
    if which == OfStep.served:
        return usage_of(run, step).served
    if which == OfStep.balked:
        return step.balked
    if which == OfStep.rejected:
        return step.rejected
    if which == OfStep.reneged:
        return step.reneged
    if which == OfStep.preempted:
        return step.preempted
    if which == OfStep.failures:
        return usage_of(run, step).failures
    if which == OfStep.moved:
        return step.moved
    if which == OfStep.batches:
        return batches_of(run, step)
    if which == OfStep.max_queue:
        return step.max_queue
    if which == OfStep.on_duty:
        return math.inf if step.pool.on_duty == NEVER else step.pool.on_duty
    if which == OfStep.idle:
        return math.inf if step.pool.on_duty == NEVER else idle_in(step.pool)
    return queue_measure(run, step, which)


@inline
def batches_of(run: Run, step: Step) -> int:
    return step.batches if uses(run, Feature.BATCHES) else step.usage.served


@inline
def idle_in(pool: Pool) -> int:
    """On duty, free, and not down."""
    usable = min(pool.on_duty, pool.size - pool.idle_down) if pool.idle_down else pool.on_duty
    return max(usable - pool.occupied, 0)


@inline
def queue_measure(run: Run, step: Step, which: int) -> float:
    waits = step.waits
    if which == OfStep.throughput:
        return measures.per_unit(run, step.usage.served)
    if which == OfStep.mean_wait:
        return measures.mean(run, waits)
    if which == OfStep.max_wait:
        return measures.maximum(run, waits)
    if 0 <= which - OfStep.p50_wait < PERCENTILE_COUNT:
        return measures.percentile(run, waits, 1, PERCENTS[which - OfStep.p50_wait])
    if which == OfStep.service_level:
        decided = waits.zeros + waits.count - step.unserved
        decided += step.balked + step.rejected + step.overdue
        return measures.ratio(waits.zeros + step.in_target, decided)
    if which == OfStep.mean_queue:
        return measures.average(run, step.queue)
    if which == OfStep.mean_batch:
        return measures.ratio(step.usage.served, batches_of(run, step))
    return server_measure(run, step, which)


@inline
def server_measure(run: Run, step: Step, which: int) -> float:
    used, now = usage_of(run, step), run.live.now
    if which == OfStep.mean_busy:
        return measures.ratio(occupancy.area(run, used.busy), measures.elapsed(run))
    if which == OfStep.mean_blocked:
        return measures.average(run, used.blocked)
    if which == OfStep.mean_down:
        return measures.average(run, used.down) + measures.average(run, used.down_aside)
    if which == OfStep.utilization:
        return share_of_duty(run, step.pool, used, 0.0)
    if which == OfStep.working:
        resting = measures.area(used.blocked, now) + measures.area(used.paused, now)
        return share_of_duty(run, step.pool, used, resting)
    if which == OfStep.total_utilization:
        everywhere = step.pool.usage if uses(run, Feature.MATCHING) and step.pool else used
        return share_of_duty(run, step.pool, everywhere, 0.0) if step.pool_plan else math.nan
    if which == OfStep.max_busy:
        return occupancy.percentile(run, used.busy, 100)
    if 0 <= which - OfStep.p50_busy < PERCENTILE_COUNT:
        return occupancy.percentile(run, used.busy, PERCENTS[which - OfStep.p50_busy])
    return missing(run, which)


@shared
def share_of_duty(run: Run, pool: Pool, used: Usage, resting: float) -> float:
    if not pool or pool.plan.count == NEVER:
        return math.nan
    working = occupancy.area(run, used.busy) - measures.area(used.down, run.live.now) - resting
    return measures.ratio(working, measures.area(pool.capacity, run.live.now))


@shared
def of_types(run: Run, kind: ClientType, histograms: int, which: int) -> float:
    times = kind.times
    if which == OfClients.arrived:
        return kind.arrived
    if which == OfClients.completed:
        return times.count - kind.unfinished
    if which == OfClients.lost:
        return kind.lost
    if which == OfClients.merged:
        return kind.merged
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
    if 0 <= which - OfClients.p50_time < PERCENTILE_COUNT:
        return measures.percentile(run, times, histograms, PERCENTS[which - OfClients.p50_time])
    return missing(run, which)


@shared
def all_types(run: Run) -> ClientType:
    """Adds up the client types in the spare record after them, so events count only once."""
    types = run.live.types
    total = types[run.outline.clients.count]
    total.arrived = total.lost = total.present.level = total.times.count = total.times.largest = 0
    total.waited = total.times.total = 0.0
    total.times.histogram = types[0].times.histogram
    total.present.low = total.present.high = total.unfinished = total.merged = 0
    for number in range(run.outline.clients.count):
        kind = types[number]
        if kind.is_uncounted:
            continue
        total.arrived += kind.arrived
        total.lost += kind.lost
        total.merged += kind.merged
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
    if which == OfClients.in_system and not uses(run, Feature.UNCOUNTED):
        return run.live.present
    return of_types(run, all_types(run), run.outline.clients.count, which)


@inline
def of_type(run: Run, client: int, which: int) -> float:
    return of_types(run, run.live.types[attributes.name_of(client)], 1, which)


@inline
def of_one_client(run: Run, site: int, value: int, which: int) -> int:
    """As a word, since `parent` is no number."""
    if value < NAMES_END:
        callbacks.fail(run, Fault.NO_INSTANCE, site, value)
    client = Client(value)
    if which == OfOneClient.arrival_time:
        return intrinsics.bits_of(clock.units(run, client.arrived))
    if which == OfOneClient.joined_time:
        return intrinsics.bits_of(clock.units(run, client.request.joined_step))
    if which == OfOneClient.children:
        return client.children
    if which == OfOneClient.parent:
        if not client.parent:
            callbacks.fail(run, Fault.NO_PARENT, site, value)
        return client.parent.address
    return int(missing(run, which))


@shared
def of_server(run: Run, site: int, value: int, which: int) -> float:
    server = attributes.server_instance(run, site, value)
    if which == OfServer.served:
        return server.served
    if which == OfServer.utilization:
        return measures.average(run, server.working)
    return missing(run, which)


@shared
def of_track(run: Run, number: int, which: int) -> float:
    track = run.live.tracks[number]
    own.bring_up_to_date(run, track)
    if measures.elapsed(run) == 0:
        return math.nan
    if which == OfOwn.mean:
        return track.area / measures.elapsed(run)
    if which == OfOwn.min:
        return track.lowest
    if which == OfOwn.max:
        return track.highest
    return missing(run, which)


@shared
def of_observation(run: Run, number: int, which: int) -> float:
    observation = run.live.observations[number]
    if which == OfOwn.count:
        return observation.count
    if observation.count == 0:
        return math.nan
    if which == OfOwn.mean:
        return observation.total / observation.count
    if which == OfOwn.min:
        return observation.lowest
    if which == OfOwn.max:
        return observation.highest
    if 0 <= which - OfOwn.p50 < PERCENTILE_COUNT:
        return own.percentile(run, observation, PERCENTS[which - OfOwn.p50])
    return missing(run, which)
