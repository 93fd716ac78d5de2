"""Rules out, with no branch for each, the lines whose needs a pool is too full to meet.

Where clients need several servers, most lines that a freed server wakes still lack another.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.limits import LINES_WITH_BITS
from clismo.engine.linkage import inline, shared
from clismo.engine.records.entities import Demand, Line, Pool
from clismo.engine.resources import pools
from clismo.engine.runtime import lists
from clismo.engine.state import Run

# `Pool.short_for` has a set of lines for each room below this. More room rules nothing out.
ROOMS = 63 // LINES_WITH_BITS


@shared
def note_needs(run: Run, line: Line, demand: Demand) -> None:
    granting, is_all = run.live.granting, demand.last_choice < 0
    for index in range(demand.pools.length):
        pool, count = Pool(demand.pools.items[index]), demand.counts.items[index]
        if pool.plan.is_notional:
            continue
        if count and not pool.short_for:
            lists.add(run, granting.counted_pools, pool.address)
        for room in range(min(count, ROOMS)):
            pool.short_for |= line.bit << room * LINES_WITH_BITS
        is_all &= count <= ROOMS
    if is_all:
        granting.counted |= line.bit


@inline
def review(run: Run) -> None:
    """What it finds holds until a server is next taken."""
    if not uses(run, Feature.SEVERAL_NEEDS):
        return
    granting, short = run.live.granting, 0
    for index in range(granting.counted_pools.length):
        pool = Pool(granting.counted_pools.items[index])
        short |= pool.short_for >> min(pools.room(run, pool), ROOMS) * LINES_WITH_BITS
    granting.marked &= ~short
    granting.met = granting.counted & ~short


@inline
def is_known_met(run: Run, line: Line) -> bool:
    return uses(run, Feature.SEVERAL_NEEDS) and run.live.granting.met & line.bit != 0
