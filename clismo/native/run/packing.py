"""Lays a design out in memory for the engine."""

from functools import lru_cache
from typing import Any

import numpy as np

from clismo.engine.state import Run
from clismo.model.design import Design
from clismo.native.codegen.values import Codec, Held, native_list
from clismo.native.run.machine_code import MachineCode
from clismo.native.run.outline import outline_of
from clismo.native.run.plans import Planner
from clismo.native.run.series import SeriesPlans
from clismo.semantics.types import STEP, ListOf


class Packer:
    def __init__(self, compiled: MachineCode, codec: Codec, run: Run, series: SeriesPlans) -> None:
        self._model, self._layout = compiled.model, compiled.symbols.layout
        self._codec, self._run, self._series = codec, run, series
        self._places = {
            key: (place, attribute.type)
            for key, attribute in self._model.program.attributes.items()
            if (place := self._layout.place_of(attribute)) is not None
        }
        planner = Planner(self._layout, compiled.ahead)
        count = len(self._layout.tables[STEP].names)
        room = 4096 + count  # with less than one design's plans, none would ever be found
        self._step_plan = lru_cache(room)(planner.step_plan)
        self._pool_plan = lru_cache(room)(planner.pool_plan)
        self._run_plan = lru_cache(64)(planner.run_plan)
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
        self._steps, self._pools = np.zeros(count, np.int64), np.zeros(count, np.int64)
        self._tracked = np.zeros(len(self._model.program.tracked))
        self._design: Design | None = None
        self._held: object = None
        self._lasting = {
            "values": Held(self._words),
            "step_plans": native_list(self._steps),
            "pool_plans": native_list(self._pools),
            "tracked": native_list(self._tracked, np.float64),
            "outline": outline_of(compiled, codec, series.records),
        }
        for name, value in self._lasting.items():
            setattr(run, name, value)

    def install(self, design: Design) -> None:
        if design is self._design:
            return
        self._series.check_room(design)
        self._design, run = None, self._run
        self._words[:] = self._written_words
        lists = self._put(design.changed)
        steps = [self._step_plan(name, step) for name, step in design.step_settings.items()]
        pools = [self._pool_plan(pool) for pool in design.pools]
        self._steps[: len(steps)] = [plan.address for plan in steps]
        self._pools[: len(pools)] = [plan.address for plan in pools]
        run.step_plans.length, run.pool_plans.length = len(steps), len(pools)
        if len(self._tracked):
            self._tracked[:] = [design[key] for key in self._model.program.tracked]
        run.plan = run_plan = self._run_plan(design.run_settings)
        self._design, self._held = design, (lists, steps, pools, run_plan)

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
