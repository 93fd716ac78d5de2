"""Gathers the areas under a step's levels, for the whole run or for a period."""

from enum import IntEnum

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import size_of
from clismo.engine.observe import measures, occupancy
from clismo.engine.records.counts import Levels, Mark, Marks
from clismo.engine.records.entities import Step, Usage
from clismo.engine.records.values import Gauge
from clismo.engine.runtime import intrinsics
from clismo.engine.state import Run


class Area(IntEnum):
    QUEUE = 0
    BUSY = 1
    BLOCKED = 2
    DOWN = 3
    PAUSED = 4
    DOWN_ASIDE = 5
    ON_DUTY = 6
    BUSY_ANYWHERE = 7
    DOWN_ANYWHERE = 8


MARKS_SIZE = len(Area) * size_of(Mark)
LEVELS_SIZE = size_of(Levels)
NO_MARKS = Marks(0)


@inline
def is_resource(run: Run, step: Step) -> bool:
    return uses(run, Feature.MATCHING) and not step.plan and bool(step.pool)


@inline
def usage_of(run: Run, step: Step) -> Usage:
    """A resource's is that of all its servers, and a step's that of the ones it occupies."""
    return step.pool.usage if is_resource(run, step) else step.usage


@inline
def mark_of(marks: Marks, area: Area) -> Gauge:
    return Gauge(marks[int(area)].address) if marks else measures.NO_MARK


@inline
def gained(run: Run, gauge: Gauge, marks: Marks, area: Area) -> float:
    if (gauge.level | gauge.low | gauge.high) == 0:  # most gauges are never used
        return 0.0
    return measures.area_since(gauge, run.live.now, mark_of(marks, area))


@shared
def add_areas(run: Run, levels: Levels, step: Step, marks: Marks) -> None:
    """Those since the marks, which move on; without any, those since the warm-up."""
    used = usage_of(run, step)
    busy = occupancy.area_since(run, used.busy, mark_of(marks, Area.BUSY))
    down = gained(run, used.down, marks, Area.DOWN)
    levels.queue += gained(run, step.queue, marks, Area.QUEUE)
    levels.busy += busy
    levels.down += down
    levels.blocked += gained(run, used.blocked, marks, Area.BLOCKED)
    levels.paused += gained(run, used.paused, marks, Area.PAUSED)
    levels.down_aside += gained(run, used.down_aside, marks, Area.DOWN_ASIDE)
    if not step.pool:
        return
    levels.on_duty += gained(run, step.pool.capacity, marks, Area.ON_DUTY)
    if uses(run, Feature.SHARED_POOLS) and bool(step.plan) and bool(step.pool_plan):
        busy = occupancy.area_since(run, step.pool.usage.busy, mark_of(marks, Area.BUSY_ANYWHERE))
        down = gained(run, step.pool.usage.down, marks, Area.DOWN_ANYWHERE)
    levels.used_anywhere += busy - down


@shared
def of_run(run: Run, step: Step) -> Levels:
    """Areas cannot change within an instant, so a step's statistics share one gathering."""
    live, levels = run.live, run.live.levels
    if live.levels_of != step or live.levels_at != live.now:
        live.levels_of, live.levels_at = step, live.now
        intrinsics.zero(levels.address, LEVELS_SIZE)
        add_areas(run, levels, step, NO_MARKS)
    return levels
