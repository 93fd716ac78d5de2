"""A design's settings as the records that the engine reads."""

from collections.abc import Iterable
from itertools import chain
from math import inf
from typing import Any

import numpy as np

from clismo.engine.records.plans import (
    NOBODY,
    Choice,
    Gate,
    HoursPlan,
    Interruption,
    PoolPlan,
    RunPlan,
    StepPlan,
)
from clismo.engine.records.values import NEVER, List
from clismo.engine.runtime import clock
from clismo.model.analysis import reads_client
from clismo.model.settings import BatchSettings, Hours, PoolSettings, RunSettings, StepSettings
from clismo.native.codegen.ahead import Ahead
from clismo.native.codegen.layout import Placement
from clismo.native.codegen.values import native_list
from clismo.semantics.types import CLIENT, RESOURCE

# A shorter time limit gets finer ticks, and a longer one coarser, with room left to drain.
_FEWEST_TICKS, _MOST_TICKS = clock.TICKS_PER_UNIT // 1000, clock.FAR // 4


class Planner:
    def __init__(self, layout: Placement, ahead: Ahead) -> None:
        self._layout, self._program = layout, layout.program
        self._empty = native_list([])
        self._ahead = ahead

    def run_plan(self, settings: RunSettings) -> RunPlan:
        limit, scale = settings.time_limit, float(clock.TICKS_PER_UNIT)
        while limit < inf and limit * scale > _MOST_TICKS:
            scale /= 10
        while 0 < limit * scale < _FEWEST_TICKS and scale < 1e300:
            scale *= 10
        periods, targets = settings.periods, dict(settings.time_targets)
        types = self._layout.tables[CLIENT].names
        calendar = settings.calendar
        second = clock.nearest(calendar.length(scale)) if calendar else 0
        return RunPlan.create(
            scale=scale,
            ticks_per_second=max(second, 1),
            holidays=self._list(settings.holidays),
            first_second=calendar.start_in_week if calendar else 0,
            time_limit=NEVER if limit == inf else clock.nearest(limit * scale),
            warmup=clock.nearest(settings.warmup * scale),
            client_limit=_or_never(settings.client_limit),
            drain=settings.drain and limit < inf,
            uncounted=self._numbers(settings.uncounted),
            time_targets=self._list((targets.get(name, inf) for name in types), np.float64),
            period=periods.length if periods else inf,
            periods=periods.count if periods else 1,
            all_periods=_or_never(periods.in_run) if periods else 1,
            is_cyclic=bool(periods and periods.cycle),
        )

    def pool_plan(self, pool: PoolSettings) -> PoolPlan:
        hours = {each: self._hours_plan(each) for each in {pool.hours, *pool.own_hours}}
        plan = PoolPlan.create(
            number=self._layout.numbers[pool.owner],
            count=_or_never(pool.count),
            names=self._numbers(pool.names),
            rota=self._list(map(_or_never, pool.rota)),
            shift_lengths=self._list(pool.shift_lengths, np.float64),
            shift_end=_interruption(pool.shift_end),
            hours=hours[pool.hours],
            own_hours=self._list(hours[each].address for each in pool.own_hours),
            has_shifts=pool.has_shifts,
            choose=Choice[pool.choose.upper()],
            chooses=self._program.attributes[f"{pool.owner}.choose"].declared,
            is_resource=self._program.structures[pool.owner].kind is RESOURCE,
            is_notional=pool.is_notional,
            any_of=self._numbers(pool.any_of),
            overflow=self._list(pool.overflow, np.float64),
            prefers=self._numbers(pool.prefers),
            fails_by_clock=pool.fails_by == "clock",
            repaired_by=self._number(pool.repaired_by),
            repair_priority=pool.repair_priority,
        )
        vars(plan)["hours_plans"] = hours  # which must live as long as it does
        return plan

    def _hours_plan(self, hours: Hours | None) -> HoursPlan:
        if hours is None:
            return HoursPlan(0)
        return HoursPlan.create(
            open=self._list(chain(*hours.open)), breaks=self._list(chain(*hours.breaks))
        )

    def step_plan(self, name: str, step: StepSettings) -> StepPlan:
        functions = {each.name: each for each in self._program.structures[name].functions}
        gate, batch = Gate.NONE, step.batch or BatchSettings()
        if "ready" in functions:
            gate = Gate.FOR_EACH if reads_client(functions["ready"]) else Gate.FOR_ALL
        types = self._layout.tables[CLIENT].names if step.batch else ()
        return StepPlan.create(
            number=self._layout.numbers[name],
            servers=self._layout.numbers[step.owner],
            needs=self._numbers(step.needs),
            asks_needs="needs" in functions,
            picks="pick" in functions,
            gate=gate,
            overtake=step.overtake,
            keeps_all=step.keep is True,
            keeps=self._numbers(() if isinstance(step.keep, bool) else step.keep),
            releases=self._numbers(step.releases),
            preempt=_interruption(step.preempt),
            queue_limit=_or_never(step.queue_limit),
            blocks=step.when_full == "block",
            wait_target=step.wait_target,
            time_sharing=step.time_sharing,
            always_fed=self._number(step.always_fed),
            is_batch=step.batch is not None,
            min_batch=batch.least,
            max_batch=batch.most,
            batch_wait=batch.wait,
            has_sizes="size" in functions,
            combines=bool(batch.combine),
            takes=self._list(batch.combine.count(each) if batch.combine else 1 for each in types),
            becomes=self._number(step.becomes),
            draws_ahead=name in self._ahead.services,
        )

    def _number(self, name: str | None) -> int:
        return NOBODY if name is None else self._layout.numbers[name]

    def _numbers(self, names: Iterable[str]) -> List:
        return self._list(map(self._number, names))

    def _list(self, items: Iterable[Any], dtype: type = np.int64) -> List:
        listed = list(items)
        return native_list(listed, dtype) if listed else self._empty


def _interruption(word: str) -> Interruption:
    return Interruption.__members__.get(word.upper(), Interruption.NONE)


def _or_never(count: int | None) -> int:
    return NEVER if count is None else min(count, NEVER)
