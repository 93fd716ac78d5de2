"""Builds a replication's state from the design. Nothing is left from the one before."""

from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD, size_of
from clismo.engine.observe import measures
from clismo.engine.random import streams
from clismo.engine.resources import rota, servers
from clismo.engine.runtime import arena, attributes, callbacks, clock, intrinsics, lists, ranking
from clismo.engine.state import (
    NEVER,
    Addresses,
    ClientType,
    ClientTypes,
    List,
    Lists,
    Pool,
    Replication,
    Rounding,
    Roundings,
    Run,
    Sample,
    Step,
    StepPlan,
    Steps,
)

REPLICATION_SIZE = size_of(Replication)
STEP_SIZE = size_of(Step)
TYPE_SIZE = size_of(ClientType)
ROUNDING_SIZE = size_of(Rounding)


@shared
def prepare(run: Run) -> None:
    live, outline = run.live, run.outline
    arena.rewind(run)
    intrinsics.zero(live.address, REPLICATION_SIZE)
    live.key = streams.derive(streams.derive(streams.NEXT_DRAW, run.seed), run.replication)
    live.scale = run.plan.scale
    live.client_limit = run.plan.client_limit
    for each in (live.timers, live.sources, live.patience, live.shifts, live.openings):
        ranking.grow(run, each)
    live.roundings = Roundings(arena.allocate(run, outline.duration_functions * ROUNDING_SIZE))
    live.scratch = Lists(arena.allocate(run, outline.scratch_lists * attributes.LIST_SIZE))
    live.instances = Addresses(arena.allocate(run, outline.servers.count * WORD))
    live.step_variables = attributes.of_all(run, outline.steps)
    live.simulation_variables = attributes.of_all(run, outline.simulations)
    prepare_types(run)
    prepare_steps(run)


@inline
def prepare_sample(run: Run, sample: Sample, index: int) -> None:
    sample.histogram = measures.histogram_at(run.histograms, index)
    measures.empty(sample)


@shared
def prepare_types(run: Run) -> None:
    live, shape = run.live, run.outline.clients
    live.types = ClientTypes(arena.allocate(run, (shape.count + 1) * TYPE_SIZE))
    for number in range(shape.count):
        kind = live.types[number]
        kind.number = number
        kind.key = streams.derive(live.key, shape.keys.items[number])
        prepare_sample(run, kind.times, number)
    for index in range(run.outline.arriving.length):
        kind = live.types[run.outline.arriving.items[index]]
        kind.source_slot = ranking.claim(run, live.sources, kind.address)


@shared
def prepare_steps(run: Run) -> None:
    live, shape, plans = run.live, run.outline.steps, run.step_plans
    live.steps = Steps(arena.allocate(run, shape.count * STEP_SIZE))
    for number in range(shape.count):
        step = live.steps[number]
        step.number = number
        step.key = shape.keys.items[number]
        step.own.first_step = step
        prepare_sample(run, step.waits, run.outline.clients.count + number)
    for index in range(plans.length - 1, -1, -1):
        plan = StepPlan(plans.items[index])
        step, owner = live.steps[plan.number], live.steps[plan.owner]
        step.plan = plan
        step.queue_limit = plan.queue_limit
        step.wait_target = clock.ticks_of(run, plan.wait_target)
        step.opening_slot = ranking.claim(run, live.openings, step.address)
        step.pool_address = owner.own.address
        owner.own.distinct |= plan.distinct
        if step != owner:
            step.next_sharing = owner.next_sharing
            owner.next_sharing = step
        step.next = live.first_step
        live.first_step = step
    step = live.first_step
    while step:
        if step.plan.owner == step.number:
            prepare_pool(run, step.own, step.plan)
        step = step.next


@shared
def prepare_pool(run: Run, pool: Pool, plan: StepPlan) -> None:
    pool.plan = plan
    pool.on_duty = pool.capacity.level = plan.count
    pool.key = streams.derive(run.live.key, pool.first_step.key)
    pool.distinct &= plan.count != NEVER
    ranking.grow(run, pool.queue)
    ranking.grow(run, pool.victims)
    if plan.rota.length:
        pool.shift_slot = ranking.claim(run, run.live.shifts, pool.address)
        rota.begin_shift(run, pool, 0)
    if pool.distinct:
        prepare_servers(run, pool, plan.names)


@inline
def prepare_servers(run: Run, pool: Pool, names: List) -> None:
    pool.idle_list = List(arena.allocate(run, attributes.LIST_SIZE))
    if names.length:
        pool.members = List(arena.allocate(run, attributes.LIST_SIZE))
    for index in range(pool.plan.count):
        server = servers.create(run, pool, names.items[index] if names.length else servers.UNNAMED)
        server.step = pool.first_step
        servers.offer(run, pool, server)
        if names.length:
            lists.append(run, callbacks.NO_SITE, pool.members, server.address)
            is_first = run.live.instances[server.kind] == 0
            run.live.instances[server.kind] = server.address if is_first else -1
