"""A pool's servers: making them, choosing an idle one, and counting who is occupied."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, rare
from clismo.engine.memory import WORD
from clismo.engine.observe import measures
from clismo.engine.random import discrete, streams
from clismo.engine.runtime import arena, attributes, callbacks, lists, ranking
from clismo.engine.state import SERVER_SIZE, Choice, Duty, Pool, Run, Server, Step, Variables

UNNAMED = -1


@inline
def pool_of(run: Run, step: Step) -> Pool:
    return Pool(step.pool_address) if uses(run, Feature.SHARED_SERVERS) else step.own


@rare
def create(run: Run, pool: Pool, kind: int) -> Server:
    shape = run.outline.servers
    server = Server(arena.allocate(run, SERVER_SIZE + shape.variables * WORD))
    if kind != UNNAMED:
        attributes.initialise(run, Variables(server.address + SERVER_SIZE), shape, kind)
    server.kind = kind
    server.slot = ranking.claim(run, run.live.timers, server.address)
    server.life = -1
    pool.size += 1
    server.number = pool.size
    server.key = streams.derive(streams.derive(run.live.key, pool.first_step.key), pool.size)
    server.older = pool.newest
    pool.newest = server
    return server


@inline
def occupy(run: Run, pool: Pool, step: Step) -> Server:
    """Takes an idle server, which the pool must have."""
    if uses(run, Feature.DISTINCT_SERVERS) and pool.distinct:
        server = choose(run, pool)
    else:
        server = pool.idle if pool.idle else create(run, pool, UNNAMED)
        pool.idle = server.next_idle
    server.step = step
    count(run, pool, server, 1)
    return server


@inline
def rest(run: Run, pool: Pool, server: Server) -> None:
    server.duty = Duty.IDLE
    ranking.clear(run.live.timers, server.slot)
    count(run, pool, server, -1)
    if uses(run, Feature.DISTINCT_SERVERS) and pool.distinct:
        offer(run, pool, server)
    else:
        server.next_idle = pool.idle
        pool.idle = server


@inline
def count(run: Run, pool: Pool, server: Server, by: int) -> None:
    pool.occupied += by
    measures.change(server.step.busy, run.live.now, by)
    if uses(run, Feature.NAMED_SERVERS):
        measures.change(server.working, run.live.now, by)
    if uses(run, Feature.ROTA) and by < 0 and pool.occupied >= pool.on_duty:
        measures.change(pool.capacity, run.live.now, by)


@inline
def reassign(run: Run, server: Server, step: Step) -> None:
    """An occupied server now counts for another of the steps that share it."""
    if uses(run, Feature.SHARED_SERVERS):
        measures.change(server.step.busy, run.live.now, -1)
        measures.change(step.busy, run.live.now, 1)
        server.step = step


def choose(run: Run, pool: Pool) -> Server:
    if pool.plan.choose != Choice.RANDOM:
        server = Server(ranking.first(pool.idle_ranking))
        ranking.remove(pool.idle_ranking, server.idle_slot)
        return server
    idle = pool.idle_list
    run.live.stream = pool.key
    index = discrete.below(run, idle.length)
    pool.key = run.live.stream
    server = Server(idle.items[index])
    idle.length -= 1
    idle.items[index] = idle.items[idle.length]
    return server


def offer(run: Run, pool: Pool, server: Server) -> None:
    if pool.plan.choose == Choice.RANDOM:
        lists.append(run, callbacks.NO_SITE, pool.idle_list, server.address)
    else:
        key = server.number if pool.plan.choose == Choice.FIRST else 0
        order = ranking.next_order(run)
        server.idle_slot = ranking.add(run, pool.idle_ranking, server.address, key, order)
