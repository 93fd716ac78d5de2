"""Rules out, with no branch for each, the lines whose needs a pool is too full to meet.

Where clients need several servers, most lines that a freed server wakes still lack another.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.limits import LINES_WITH_BITS
from clismo.engine.linkage import inline, shared
from clismo.engine.records.entities import Pool
from clismo.engine.resources import pools
from clismo.engine.runtime import lists
from clismo.engine.state import Run

# `Pool.short_for` has a set of lines for each room below this. More room rules nothing out.
ROOMS = 63 // LINES_WITH_BITS


@shared
def note_need(run: Run, pool: Pool, line_bit: int, count: int) -> None:
    if count and not pool.short_for:
        lists.add(run, run.live.granting.counted_pools, pool.address)
    for room in range(min(count, ROOMS)):
        pool.short_for |= line_bit << room * LINES_WITH_BITS


@inline
def now(run: Run) -> int:
    """The bits of those lines; higher bits mean nothing."""
    counted, short = run.live.granting.counted_pools, 0
    for index in range(counted.length if uses(run, Feature.SEVERAL_NEEDS) else 0):
        pool = Pool(counted.items[index])
        short |= pool.short_for >> min(pools.room(run, pool), ROOMS) * LINES_WITH_BITS
    return short
