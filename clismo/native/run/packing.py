"""Lays a design out in memory for the engine."""

from functools import lru_cache
from math import inf
from typing import Any

import numpy as np

from clismo.engine.runtime import clock
from clismo.engine.state import NEVER, Choice, Interruption, Outline, Run, RunPlan, Shape, StepPlan
from clismo.model.analysis import specs_of
from clismo.model.design import Design
from clismo.model.settings import RunSettings, StepSettings
from clismo.native.codegen.layout import Table, key_of
from clismo.native.codegen.values import Codec, Held, native_list
from clismo.native.run.machine_code import MachineCode
from clismo.semantics.types import CLIENT, SERVER, SIMULATION, STEP, ListOf

_INTERRUPTIONS = {"resume": Interruption.RESUME, "restart": Interruption.RESTART}
# A shorter time limit gets finer ticks, and a longer one coarser, with room left to drain.
_FEWEST_TICKS, _MOST_TICKS = clock.TICKS_PER_UNIT // 1000, clock.FAR // 4


class Packer:
    def __init__(self, compiled: MachineCode, codec: Codec, run: Run) -> None:
        self._model, self._layout = compiled.model, compiled.symbols.layout
        self._codec, self._run = codec, run
        self._places = {
            key: (place, attribute.type)
            for key, attribute in self._model.program.attributes.items()
            if (place := self._layout.place_of(attribute)) is not None
        }
        self._step_plan = lru_cache(4096)(self._make_step_plan)
        self._run_plan = lru_cache(64)(_make_run_plan)
        self._empty = native_list([])
        self._words = np.zeros(self._layout.size, np.int64)
        for table in self._layout.tables.values():
            rows = self._words[table.start : table.end]
            for field, column in table.columns.items():
                if isinstance(field.type, ListOf):
                    rows[column :: len(table.columns)] = self._empty.address
        written = self._model.design()
        self._written_lists = self._put({key: written[key] for key in self._places})
        self._written_words = self._words.copy()
        self._plans = np.zeros(len(self._layout.tables[STEP].names), np.int64)
        self._plan_list = native_list(self._plans)
        self._outline = self._make_outline(compiled)
        self._design: Design | None = None
        self._held: object = None
        run.values, run.step_plans, run.outline = Held(self._words), self._plan_list, self._outline  # type: ignore[assignment]

    def install(self, design: Design) -> None:
        if design is self._design:
            return
        self._design = None
        self._words[:] = self._written_words
        lists = self._put(design.changed)
        settings, of_steps = design.run_settings, design.step_settings
        plans = [self._step_plan(name, of_steps[name]) for name in settings.steps]
        self._plans[: len(plans)] = [plan.address for plan in plans]
        self._plan_list.length = len(plans)
        self._run.plan = run_plan = self._run_plan(settings)
        self._design, self._held = design, (lists, plans, run_plan)

    def _put(self, values: Any) -> list[object]:
        """Gives the lists that it made, which must stay alive."""
        lists: list[object] = []
        for key, value in values.items():
            if key in self._places:
                place, type = self._places[key]
                if isinstance(type, ListOf):
                    items = self._codec.list_of(value, type.item)
                    lists.append(items)
                    self._words[place] = items.address
                else:
                    self._words[place] = self._codec.word(value, type)
        return lists

    def _make_outline(self, compiled: MachineCode) -> Outline:
        model, tables, codec = self._model, self._layout.tables, self._codec
        return Outline.create(
            clients=_make_shape(tables[CLIENT]),
            servers=_make_shape(tables[SERVER]),
            steps=_make_shape(tables[STEP]),
            simulations=_make_shape(tables[SIMULATION]),
            arriving=codec.list_of(specs_of(model.program, "arrive"), CLIENT),
            initial=codec.list_of(specs_of(model.program, "initial"), CLIENT),
            reported_types=codec.list_of(model.client_types, CLIENT),
            reported_steps=codec.list_of(model.steps, STEP),
            scratch_lists=compiled.symbols.scratch_lists,
            duration_functions=compiled.symbols.duration_functions,
        )

    def _make_step_plan(self, name: str, settings: StepSettings) -> StepPlan:
        numbers, structures = self._layout.numbers, self._model.program.structures
        can_fail = any(each.name == "time_to_failure" for each in structures[name].functions)
        chooses = self._model.program.attributes[f"{settings.owner}.choose"].declared

        def listed(items: tuple[Any, ...], dtype: type = np.int64) -> object:
            return native_list(items, dtype) if items else self._empty

        return StepPlan.create(
            number=numbers[name],
            owner=numbers[settings.owner],
            count=_or_never(settings.count),
            names=listed(tuple(numbers[each] for each in settings.names)),
            rota=listed(settings.rota),
            shift_lengths=listed(settings.shift_lengths, np.float64),
            choose=Choice[settings.choose.upper()],
            shift_end=_INTERRUPTIONS.get(settings.shift_end, Interruption.NONE),
            keep=settings.keep,
            releases=listed(tuple(numbers[each] for each in settings.releases)),
            preempt=_INTERRUPTIONS.get(settings.preempt, Interruption.NONE),
            queue_limit=_or_never(settings.queue_limit),
            blocks=settings.when_full == "block",
            wait_target=settings.wait_target,
            distinct=bool(settings.names) or can_fail or chooses,
        )


def _or_never(count: int | None) -> int:
    return NEVER if count is None else min(count, NEVER)


def _make_shape(table: Table) -> Shape:
    return Shape.create(
        count=len(table.names),
        start=table.start,
        width=len(table.columns),
        scalars=table.scalars,
        variables=table.variables,
        keys=native_list([key_of(name) for name in table.names]),
    )


def _make_run_plan(settings: RunSettings) -> RunPlan:
    limit, scale = settings.time_limit, float(clock.TICKS_PER_UNIT)
    while limit < inf and limit * scale > _MOST_TICKS:
        scale /= 10
    while 0 < limit * scale < _FEWEST_TICKS and scale < 1e300:
        scale *= 10

    return RunPlan.create(
        scale=scale,
        time_limit=NEVER if limit == inf else clock.nearest(limit * scale),
        warmup=clock.nearest(settings.warmup * scale),
        client_limit=_or_never(settings.client_limit),
        drain=settings.drain and limit < inf,
    )
