"""Rules out, with no branch for each, the lines whose needs a pool is too full to meet.

Where clients need several servers, most lines that a freed server wakes still lack another.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD
from clismo.engine.records.entities import Demand, Line, LineSets, Pool
from clismo.engine.resources import pools
from clismo.engine.runtime import arena
from clismo.engine.state import Run

# `Pool.short_for` has a set of lines for each room below this. More room rules nothing out.
ROOMS = 7


@shared
def note_needs(run: Run, line: Line, demand: Demand) -> None:
    granting, is_all = run.live.granting, demand.last_choice < 0
    for index in range(demand.pools.length):
        pool, count = Pool(demand.pools.items[index]), demand.counts.items[index]
        if pool.plan.is_notional:
            continue
        if count and not pool.short_for:
            pool.short_for = LineSets(arena.allocate(run, (ROOMS + 1) * WORD))
            pool.next_counted, granting.counted_pools = granting.counted_pools, pool
        for room in range(min(count, ROOMS)):
            pool.short_for[room] |= line.bit
        is_all &= count <= ROOMS
    if is_all:
        granting.counted |= line.bit


@inline
def review(run: Run) -> None:
    """What it finds holds until a server is next taken."""
    if not uses(run, Feature.SEVERAL_NEEDS):
        return
    granting = run.live.granting
    pool, short = granting.counted_pools, 0
    while pool:
        short |= pool.short_for[min(pools.room(run, pool), ROOMS)]
        pool = pool.next_counted
    granting.marked &= ~short
    granting.met = granting.counted & ~short


@inline
def is_known_met(run: Run, line: Line) -> bool:
    return uses(run, Feature.SEVERAL_NEEDS) and run.live.granting.met & line.bit != 0
