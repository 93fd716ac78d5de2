"""Builds a replication's state from the design. Nothing is left from the one before."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD, size_of
from clismo.engine.observe import measures, occupancy, own, periods, series
from clismo.engine.random import streams
from clismo.engine.records.entities import NO_STEP, Askings, Pool, Step, Steps
from clismo.engine.records.origins import ClientType, ClientTypes
from clismo.engine.records.plans import NOBODY, Choice, Gate, PoolPlan, StepPlan
from clismo.engine.records.states import Purpose
from clismo.engine.records.values import (
    NEVER,
    Addresses,
    Lists,
    Observation,
    Observations,
    Rounding,
    Roundings,
    Sample,
    Samples,
    Track,
    Tracks,
)
from clismo.engine.resources import demands, lines, pools, queues, rota, waiting, wear
from clismo.engine.runtime import arena, attributes, clock, intrinsics, lists, ranking
from clismo.engine.runtime.lists import Equality
from clismo.engine.state import Replication, Run

REPLICATION_SIZE = size_of(Replication)
STEP_SIZE = size_of(Step)
TYPE_SIZE = size_of(ClientType)
ROUNDING_SIZE = size_of(Rounding)
TRACK_SIZE = size_of(Track)
OBSERVATION_SIZE = size_of(Observation)
SAMPLE_SIZE = size_of(Sample)


@shared
def prepare(run: Run) -> None:
    live, outline = run.live, run.outline
    arena.rewind(run)
    intrinsics.zero(live.address, REPLICATION_SIZE)
    live.key = streams.derive(streams.derive(streams.NEXT_DRAW, run.seed), run.replication)
    live.scale = run.plan.scale
    live.client_limit = run.plan.client_limit
    for each in (live.activities, live.sources, live.patience, live.shifts, live.openings):
        ranking.grow(run, each)
    has_lists = uses(run, Feature.STEP_LISTS) or uses(run, Feature.CURRENT_BATCH)
    if has_demands(run) or has_lists or uses(run, Feature.SEND) or uses(run, Feature.TIMERS):
        prepare_extras(run)
    live.roundings = Roundings(arena.allocate(run, outline.duration_functions * ROUNDING_SIZE))
    live.scratch = Lists(arena.allocate(run, outline.scratch_lists * lists.LIST_SIZE))
    live.instances = Addresses(arena.allocate(run, outline.servers.count * WORD))
    live.step_variables = attributes.of_all(run, outline.steps)
    live.simulation_variables = attributes.of_all(run, outline.simulations)
    prepare_types(run)
    prepare_steps(run)
    if run.tracked.length or outline.observations:
        prepare_own_statistics(run)
    if uses(run, Feature.PERIODS):
        periods.prepare(run)
    if outline.series.length:
        series.prepare(run)


@inline
def has_demands(run: Run) -> bool:
    """The search for deadlock uses them too."""
    return uses(run, Feature.MATCHING) or uses(run, Feature.BLOCKING)


@shared
def prepare_extras(run: Run) -> None:
    """What a plain queue does without, so that its replications start sooner."""
    live, granting = run.live, run.live.granting
    for each in (live.timers, live.due, live.deadlines, live.sorter, granting.lines):
        ranking.grow(run, each)
    granting.needs, granting.matched = lists.create(run), lists.create(run)
    granting.victims, granting.batch = lists.create(run), lists.create(run)
    granting.best.cost, live.conditions.reads = lists.create(run), lists.create(run)
    live.fed_steps, live.gated_steps = lists.create(run), lists.create(run)
    live.deeper_scratch, granting.bit_lines = lists.create(run), lists.create(run)


@inline
def prepare_sample(run: Run, sample: Sample, index: int) -> None:
    sample.histogram = measures.histogram_at(run.histograms, index)
    measures.empty(sample)


@inline
def prepare_durations(run: Run, sample: Sample, index: int) -> None:
    """A search keeps only the model's own measures, which seldom need histograms."""
    if uses(run, Feature.PERCENTILES) or run.with_statistics or run.pooled.groups > 0:
        prepare_sample(run, sample, index)


@shared
def prepare_types(run: Run) -> None:
    live, shape = run.live, run.outline.clients
    live.types = ClientTypes(arena.allocate(run, (shape.count + 1) * TYPE_SIZE))
    for number in range(shape.count):
        kind = live.types[number]
        kind.number = number
        kind.key = streams.derive(live.key, shape.keys.items[number])
        kind.client_key = kind.gap_key = kind.key
        kind.values = attributes.row_of(run, shape, number)
        prepare_durations(run, kind.times, number)
    targets = run.plan.time_targets
    for number in range(targets.length):
        target = intrinsics.float_of(targets.items[number])
        live.types[number].time_target = clock.ticks_of(run, target)
    for index in range(run.plan.uncounted.length):
        live.types[run.plan.uncounted.items[index]].is_uncounted = True
    for index in range(run.outline.arriving.length):
        kind = live.types[run.outline.arriving.items[index]]
        kind.source_slot = ranking.claim(run, live.sources, kind.address)
    for index in range(run.outline.initialised.length):
        live.types[run.outline.initialised.items[index]].has_init = True
    for index in range(run.outline.drawing_ahead.length):
        live.types[run.outline.drawing_ahead.items[index]].draws_ahead = not run.is_second_try


@shared
def prepare_own_statistics(run: Run) -> None:
    live, outline = run.live, run.outline
    live.tracks = Tracks(arena.allocate(run, run.tracked.length * TRACK_SIZE))
    for number in range(run.tracked.length):
        live.tracks[number].value = intrinsics.float_of(run.tracked.items[number])
    live.observations = Observations(arena.allocate(run, outline.observations * OBSERVATION_SIZE))
    for number in range(outline.observations):
        ranges = Samples(arena.allocate(run, own.RANGES * SAMPLE_SIZE))
        live.observations[number].ranges = ranges
        first = outline.clients.count + outline.steps.count + number * own.RANGES
        for index in range(own.RANGES):
            prepare_sample(run, ranges[index], first + index)
    own.restart(run)


@shared
def prepare_steps(run: Run) -> None:
    """With `MATCHING`, one more record after the steps stands for no step in calls of hooks."""
    live, shape = run.live, run.outline.steps
    records = shape.count + uses(run, Feature.MATCHING)
    live.steps = Steps(arena.allocate(run, records * STEP_SIZE))
    live.steps[records - 1].number = records - 1
    for number in range(shape.count):
        step = live.steps[number]
        step.number = number
        step.key = shape.keys.items[number]
        step.can_fail = wear.can_fail(run, step)
        occupancy.grow(run, step.usage.busy)
        prepare_durations(run, step.waits, run.outline.clients.count + number)
    for index in range(run.pool_plans.length):
        prepare_owner(run, PoolPlan(run.pool_plans.items[index]))
    for index in range(run.step_plans.length - 1, -1, -1):
        prepare_step(run, StepPlan(run.step_plans.items[index]))
    for index in range(run.pool_plans.length if has_demands(run) else 0):
        prepare_choices(run, live.steps[PoolPlan(run.pool_plans.items[index]).number])
    for index in range(run.pool_plans.length if uses(run, Feature.ALWAYS_FED) else 0):
        prefers = PoolPlan(run.pool_plans.items[index]).prefers
        for rank in range(prefers.length):
            list_if_fed(run, live.steps[prefers.items[rank]])
    step = live.first_step
    while step and has_demands(run):
        prepare_demand(run, step)
        step = step.next
    for index in range(run.pool_plans.length):
        pool = pools.at(run, PoolPlan(run.pool_plans.items[index]).number)
        if pool.plan:
            prepare_servers(run, pool)
        if pool.plan and pool.plan.has_shifts:
            rota.prepare(run, pool)


@inline
def prepare_owner(run: Run, plan: PoolPlan) -> None:
    owner, pool = run.live.steps[plan.number], pools.at(run, plan.number)
    owner.pool_plan, owner.source = plan, owner
    if plan.any_of.length:
        return
    owner.pool = pool
    pool.plan, pool.owner, pool.is_resource = plan, owner, plan.is_resource
    pool.on_duty = pool.rostered = plan.count
    pool.capacity.level = 0 if plan.count == NEVER else plan.count
    pool.key = streams.derive(run.live.key, owner.key)
    pool.distinct = plan.names.length > 0 or plan.chooses or owner.can_fail
    if has_demands(run):
        pool.users = lists.create(run)
        occupancy.grow(run, pool.usage.busy)
        ranking.grow(run, pool.lines)
        ranking.grow(run, pool.victims)


@inline
def prepare_step(run: Run, plan: StepPlan) -> None:
    live = run.live
    step = live.steps[plan.number]
    step.plan = plan
    step.source = live.steps[plan.servers]
    step.pool = step.source.pool
    step.queue_limit, step.is_batch = plan.queue_limit, plan.is_batch
    step.draws_ahead = plan.draws_ahead and not run.is_second_try
    step.wait_target = clock.ticks_of(run, plan.wait_target)
    step.opening_slot = ranking.claim(run, live.openings, step.address)
    step.next, live.first_step = live.first_step, step
    if uses(run, Feature.MATCHING):
        step.batch_wait = clock.ticks_of(run, plan.batch_wait)
        ranking.grow(run, step.sharers if plan.time_sharing else step.lines)
    else:
        lines.prepare(run, queues.of_step(step), step)


@inline
def list_if_fed(run: Run, step: Step) -> None:
    """They are fed in this order, so those that a resource prefers are listed first."""
    is_fed = bool(step.plan) and step.plan.always_fed != NOBODY
    if is_fed and not lists.contains(run.live.fed_steps, step.address, Equality.WORDS):
        lists.add(run, run.live.fed_steps, step.address)


@inline
def prepare_choices(run: Run, owner: Step) -> None:
    plan = owner.pool_plan
    owner.choices, owner.delays = lists.create(run), lists.create(run)
    owner.choice_key = streams.derive(run.live.key, owner.key)
    for index in range(max(plan.any_of.length, 1)):
        pool = run.live.steps[plan.any_of.items[index]].pool if plan.any_of.length else owner.pool
        delay = intrinsics.float_of(plan.overflow.items[index]) if plan.overflow.length else 0.0
        lists.add(run, owner.choices, pool.address)
        lists.add(run, owner.delays, clock.ticks_of(run, delay))
        pool.distinct |= plan.any_of.length > 0 and plan.choose == Choice.LONGEST_IDLE
    demands.pad(run, owner.delays)


@inline
def prepare_demand(run: Run, step: Step) -> None:
    for index in range(step.source.choices.length):
        Pool(step.source.choices.items[index]).distinct |= step.can_fail
    demands.begin_needs(run, step)
    step.demand = demands.find(run, step, Purpose.NEW, False)
    if uses(run, Feature.MATCHING) and not uses(run, Feature.SEVERAL_LINES):
        waiting.prepare_only_line(run, step)
    if step.plan.asks_needs:
        step.asked = Askings(arena.allocate(run, demands.REMEMBERED * demands.ASKING_SIZE))
    list_if_fed(run, step)
    if step.plan.gate != Gate.NONE:
        lists.add(run, run.live.gated_steps, step.address)


@shared
def prepare_servers(run: Run, pool: Pool) -> None:
    names = pool.plan.names
    pool.distinct &= pool.plan.count != NEVER
    if not pool.distinct:
        return
    pool.idle_list = lists.create(run)
    if names.length:
        pool.members = lists.create(run)
    for index in range(pool.plan.count):
        server = pools.create(run, pool, names.items[index] if names.length else pools.UNNAMED)
        pools.offer(run, pool, server)
        server.idle_order = 0  # all have been idle equally long
        wear.add_clocks(run, server, NO_STEP)
        if names.length:
            lists.add(run, pool.members, server.address)
            is_first = run.live.instances[server.kind] == 0
            run.live.instances[server.kind] = server.address if is_first else -1
