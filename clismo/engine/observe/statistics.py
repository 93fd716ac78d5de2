# mypy cannot see the members of an enum that is made from a table.
# mypy: disable-error-code="attr-defined"
"""Reads the statistics that `semantics.statistics` declares. One that is missing here fails."""

import math
from enum import IntEnum

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import size_of
from clismo.engine.observe import levels, measures, occupancy, own
from clismo.engine.records.counts import Levels, StayCounts, VisitCounts
from clismo.engine.records.entities import Client, Pool, Step
from clismo.engine.records.origins import ClientType
from clismo.engine.records.plans import Subject
from clismo.engine.records.values import NAMES_END, NEVER, Observation, Occupancy, Sample, Track
from clismo.engine.runtime import attributes, callbacks, clock, intrinsics
from clismo.engine.state import Run
from clismo.ir.faults import Fault
from clismo.semantics import statistics as declared
from clismo.semantics.statistic_record import Source
from clismo.semantics.types import CLIENT, RESOURCE, SERVER, SIMULATION, STEP

_REPORTED = declared.REPORTED
_OF_STEP = _REPORTED[STEP] | _REPORTED[RESOURCE]
# The number of a step's or a simulation's statistic is its column among those of its structure.
OfStep = IntEnum("OfStep", list(_OF_STEP), start=0)  # type: ignore[misc]
OfClients = IntEnum("OfClients", list(_REPORTED[SIMULATION]), start=0)  # type: ignore[misc]
OfOneClient = IntEnum("OfOneClient", list(declared.OF_ONE_CLIENT), start=0)  # type: ignore[misc]
OfServer = IntEnum("OfServer", list(declared.READABLE[SERVER]), start=0)  # type: ignore[misc]
OfOwn = IntEnum("OfOwn", list(declared.OF_OBSERVATION), start=0)  # type: ignore[misc]
PERCENTS = declared.PERCENTILES
OF_RESOURCE = tuple(OfStep[name] for name in _REPORTED[RESOURCE])
OF_TRACK = tuple(OfOwn[name] for name in declared.OF_TRACK)
STEP_COLUMNS = len(_REPORTED[STEP])
RESOURCE_COLUMNS = len(_REPORTED[RESOURCE])
TYPE_COLUMNS = len(_REPORTED[CLIENT])
SIMULATION_COLUMNS = len(_REPORTED[SIMULATION])
TRACK_COLUMNS = len(declared.OF_TRACK)
OBSERVATION_COLUMNS = len(declared.OF_OBSERVATION)
PERCENTILE_COUNT = len(declared.PERCENTILES)
STAY_COUNTS_SIZE = size_of(StayCounts)
WAITING = int(OfStep.waiting)
# What each statistic of a step or a resource is worked out from.
_SUBJECTS = {Source.VISITS: Subject.VISITS, Source.BUSY: Subject.BUSY}
SUBJECTS = tuple(_SUBJECTS.get(each.source, Subject.LEVELS) for each in _OF_STEP.values())


@rare
def missing(run: Run, which: int) -> float:
    callbacks.fail(run, Fault.NO_STATISTIC, callbacks.NO_SITE, which)
    return math.nan


@inline
def of_step(run: Run, number: int, which: int) -> float:
    """Of a resource too. Counts are read in place, since models often route by them."""
    step = run.live.steps[number]
    if which == OfStep.waiting:
        return step.queue.level
    if which == OfStep.busy:
        return levels.usage_of(run, step).busy.level
    return of_whole_run(run, step, which)


@shared
def of_whole_run(run: Run, step: Step, which: int) -> float:
    used, elapsed = levels.usage_of(run, step), measures.elapsed(run)
    if which == OfStep.on_duty:
        return math.inf if step.pool.on_duty == NEVER else step.pool.on_duty
    if which == OfStep.idle:
        return math.inf if step.pool.on_duty == NEVER else idle_in(step.pool)
    if SUBJECTS[which] == Subject.VISITS:
        return of_visits(run, VisitCounts(step.address), elapsed, which)
    if SUBJECTS[which] == Subject.BUSY:
        occupancy.change(run, used.busy, 0)
        return of_busy(run, used.busy, elapsed, which)
    gathered = levels.of_run(run, step)
    gathered.max_queue = max(step.max_queue, step.earlier_max_queue)
    gathered.failures = used.failures
    return of_levels(run, step, gathered, elapsed, which)


@inline
def idle_in(pool: Pool) -> int:
    """On duty, free, and not down."""
    usable = min(pool.on_duty, pool.occupied + pool.offered) if pool.idle_down else pool.on_duty
    return max(usable - pool.occupied, 0)


@shared
def of_visits(run: Run, counts: VisitCounts, elapsed: int, which: int) -> float:
    waits = counts.waits
    if which == OfStep.arrived:
        return counts.arrived
    if which == OfStep.served:
        return counts.served
    if which == OfStep.balked:
        return counts.balked
    if which == OfStep.rejected:
        return counts.rejected
    if which == OfStep.reneged:
        return counts.reneged
    if which == OfStep.preempted:
        return counts.preempted
    if which == OfStep.moved:
        return counts.moved
    if which == OfStep.throughput:
        return measures.per_unit(run, counts.served, elapsed)
    if which == OfStep.mean_wait:
        return measures.mean(run, waits)
    if which == OfStep.max_wait:
        return measures.maximum(run, waits)
    if which == OfStep.service_level:
        decided = waits.zeros + waits.count - counts.unserved
        decided += counts.balked + counts.rejected + counts.overdue
        return measures.share(run, waits.zeros + counts.in_target, decided)
    if which == OfStep.batches:
        return counts.served - counts.following
    if which == OfStep.mean_batch:
        batches = counts.served - counts.following
        return measures.share(run, batches + counts.led, batches)
    if 0 <= which - OfStep.p50_wait < PERCENTILE_COUNT:
        return measures.percentile(run, waits, 1, PERCENTS[which - OfStep.p50_wait])
    return missing(run, which)


@shared
def of_levels(run: Run, step: Step, areas: Levels, elapsed: int, which: int) -> float:
    if which == OfStep.mean_queue:
        return measures.ratio(areas.queue, elapsed)
    if which == OfStep.max_queue:
        return areas.max_queue
    if which == OfStep.failures:
        return areas.failures
    if which == OfStep.mean_busy:
        return measures.ratio(areas.busy, elapsed)
    if which == OfStep.mean_blocked:
        return measures.ratio(areas.blocked, elapsed)
    if which == OfStep.mean_down:
        return measures.ratio(areas.down, elapsed) + measures.ratio(areas.down_aside, elapsed)
    if not step.pool or step.pool.plan.count == NEVER:
        return math.nan
    if which == OfStep.mean_on_duty:
        return measures.ratio(areas.on_duty, elapsed)
    if which == OfStep.utilization:
        return measures.share(run, areas.busy - areas.down, areas.on_duty)
    if which == OfStep.working:
        resting = areas.blocked + areas.paused
        return measures.share(run, areas.busy - areas.down - resting, areas.on_duty)
    if which == OfStep.total_utilization:
        is_owner = bool(step.pool_plan)
        return measures.share(run, areas.used_anywhere, areas.on_duty) if is_owner else math.nan
    return missing(run, which)


@shared
def of_busy(run: Run, busy: Occupancy, elapsed: int, which: int) -> float:
    if which == OfStep.max_busy:
        return occupancy.percentile(busy, elapsed, 100)
    if 0 <= which - OfStep.p50_busy < PERCENTILE_COUNT:
        return occupancy.percentile(busy, elapsed, PERCENTS[which - OfStep.p50_busy])
    return missing(run, which)


@shared
def of_types(run: Run, kind: ClientType, histograms: int, which: int) -> float:
    if which == OfClients.in_system:
        return kind.present.level
    if which == OfClients.end_time:
        return clock.time(run)
    present = measures.area_since(kind.present, run.live.now, measures.NO_MARK)
    counts = StayCounts(kind.address)
    return of_stays(run, counts, histograms, present, measures.elapsed(run), which)


@shared
def of_stays(
    run: Run, counts: StayCounts, histograms: int, present: float, elapsed: int, which: int
) -> float:
    """`present` is the area under the number in the system."""
    times = counts.times
    if which == OfClients.arrived:
        return counts.arrived
    if which == OfClients.completed:
        return times.count - counts.unfinished
    if which == OfClients.lost:
        return counts.lost
    if which == OfClients.merged:
        return counts.merged
    if which == OfClients.throughput:
        return measures.per_unit(run, times.count - counts.unfinished, elapsed)
    if which == OfClients.mean_in_system:
        return measures.ratio(present, elapsed)
    if which == OfClients.mean_time:
        return measures.mean(run, times)
    if which == OfClients.max_time:
        return measures.maximum(run, times)
    if which == OfClients.mean_wait:
        return clock.units(run, measures.share(run, counts.waited, times.count))
    if which == OfClients.on_time:
        return measures.share(run, counts.in_time, counts.in_time + counts.late)
    if 0 <= which - OfClients.p50_time < PERCENTILE_COUNT:
        return measures.percentile(run, times, histograms, PERCENTS[which - OfClients.p50_time])
    return missing(run, which)


@inline
def begin_total(total: StayCounts, first: Sample) -> None:
    """Its histograms are those of the types, which lie side by side from the first one's."""
    intrinsics.zero(total.address, STAY_COUNTS_SIZE)
    total.times.histogram = first.histogram


@inline
def add_stays(total: StayCounts, counts: StayCounts) -> None:
    total.arrived += counts.arrived
    total.lost += counts.lost
    total.merged += counts.merged
    total.in_time += counts.in_time
    total.late += counts.late
    total.unfinished += counts.unfinished
    total.waited += counts.waited
    total.times.count += counts.times.count
    total.times.total += counts.times.total
    total.times.largest = max(total.times.largest, counts.times.largest)


@shared
def all_types(run: Run) -> ClientType:
    """Adds up the client types in the spare record after them, so events count only once."""
    types = run.live.types
    total = types[run.outline.clients.count]
    begin_total(StayCounts(total.address), types[0].times)
    total.present.level = total.present.low = total.present.high = 0
    for number in range(run.outline.clients.count):
        kind = types[number]
        if not kind.is_uncounted:
            add_stays(StayCounts(total.address), StayCounts(kind.address))
            total.present.level += kind.present.level
            measures.add_wide(total.present, kind.present.low, kind.present.high)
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
    if which == OfOneClient.serial:
        return client.serial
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
        on_duty = measures.elapsed(run) - measures.area(server.off_duty, run.live.now)
        return measures.ratio(measures.area(server.working, run.live.now), on_duty)
    return missing(run, which)


@shared
def of_track(run: Run, number: int, which: int) -> float:
    track = run.live.tracks[number]
    own.bring_up_to_date(run, track)
    return of_tracked(run, track, measures.elapsed(run), which)


@shared
def of_tracked(run: Run, track: Track, elapsed: int, which: int) -> float:
    if elapsed == 0:
        return math.nan
    if which == OfOwn.mean:
        return track.area / elapsed
    if which == OfOwn.min:
        return track.lowest
    if which == OfOwn.max:
        return track.highest
    return missing(run, which)


@shared
def of_observation(run: Run, number: int, which: int) -> float:
    return of_observed(run, run.live.observations[number], which)


@shared
def of_observed(run: Run, observation: Observation, which: int) -> float:
    if which == OfOwn.count:
        return observation.count
    if observation.count == 0:
        return math.nan
    if which == OfOwn.mean:
        return measures.share(run, observation.total, observation.count)
    if which == OfOwn.min:
        return observation.lowest
    if which == OfOwn.max:
        return observation.highest
    if 0 <= which - OfOwn.p50 < PERCENTILE_COUNT:
        return own.percentile(run, observation, PERCENTS[which - OfOwn.p50])
    return missing(run, which)
