"""A model: one simulation of a file, with its data, ready to make designs."""

import math
import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice, product, zip_longest
from pathlib import Path
from typing import Any, Self

from clismo.calendars import DEFAULT_START
from clismo.frontend import Translation
from clismo.ir.faults import RunError
from clismo.ir.interpreter import Routine
from clismo.ir.nodes import Const, Function
from clismo.ir.state import State
from clismo.model import analysis
from clismo.model.builder import Builder
from clismo.model.data import Data, Places
from clismo.model.design import Design, DesignError, Overlay, Value
from clismo.model.draws import Chooser, Draw
from clismo.model.keys import Keys
from clismo.model.lists import names_of, periods_in, too_long
from clismo.model.outputs import columns_of, metrics_of, objectives_of, requirements_of
from clismo.model.randomness import is_random
from clismo.model.reach import reach_of
from clismo.model.rehearsal import list_measures
from clismo.model.samples import Samples
from clismo.model.series import series_read
from clismo.model.validation.periods import check_series
from clismo.model.values import literal
from clismo.semantics.units import Varied
from clismo.syntax.diagnostics import ModelError, error
from clismo.syntax.source import Source

_DATA_PROBES = 500
_PERIOD_ATTRIBUTES = ("time_limit", "report_period", "report_cycle")


class Model:
    """Attributes are named by keys such as "Desk.servers".

    `keys` finds those that "Station.servers" stands for in a family, and `variable` holds all in
    which designs may differ.

    It can be pickled, with its data, and shared between threads.
    """

    def __init__(
        self,
        source: Source,
        translation: Translation,
        data: Data,
        settings: Mapping[str, str],
        varied: Varied,
    ) -> None:
        self.source = source
        self.program = program = translation.program
        self.warnings = translation.warnings
        self.captions = translation.tree.captions
        self.reach = reach_of(translation.checked, program)
        self.settings = dict(settings)
        self.name = program.simulation
        self._data = data
        self._fixed: dict[str, Value] = {}

        possibles = analysis.functions_named(program, "possible")
        self.genes = tuple(f"{function.owner}.{function.specs[0]}" for function in possibles)
        self.keys = Keys(program, settings, varied)
        free = [*self.genes, *self.keys.sources(varied)]
        self.variable = frozenset([*free, *analysis.derived_from(program, free)])
        self.client_types = program.client_types
        self.objectives = objectives_of(program)
        goals = list(self.objectives.values())
        self.goal = goals[0] if len(goals) == 1 else None  # several have no one direction
        self._refuse_simulated_equalities()
        self.steps = self._builder.steps
        written = self.design()
        # An any_of has no servers, and so no statistics.
        self.resources = tuple(
            n for n, pool in written.resource_settings.items() if not pool.any_of
        )
        self.random = is_random(program, written, self.variable)
        self.choices = {key: self._choices(translation, key, varied[key]) for key in varied}
        self._read_varying_data()
        # Designs may differ in their number of periods, and in the lengths of their lists.
        samples = Samples(self._builder, self.variable, self.choices, has_genes=bool(self.genes))
        has_periods = f"{self.name}.report_period" in program.attributes
        longest = max(samples.varying_in(_PERIOD_ATTRIBUTES if has_periods else ()), key=periods_in)
        self.most_periods = periods_in(longest)
        read = series_read(program)
        if problems := check_series(program, read, self.most_periods):
            raise ModelError(source, problems)
        self.series = tuple(read)
        self.lists = list_measures(self._builder, samples, longest)
        self.metrics = metrics_of(program, self.lists)
        self.requirements = tuple(requirements_of(program, self.lists))
        self.columns = columns_of(program, self.measured, self.lists)

    @property
    def measured(self) -> tuple[str, ...]:
        """The structures whose statistics are reported."""
        return self.name, *self.client_types, *self.steps, *self.resources

    @property
    def folder(self) -> Path:
        """Where data files are looked for."""
        return self._data.folder

    @property
    def data_places(self) -> Places:
        """What it was loaded with as `data`."""
        return dict(self._data.places)

    @property
    def data_files(self) -> dict[str, Path]:
        return dict(self._data.files)

    @property
    def time_unit(self) -> str | None:
        """In the singular. It is the same in every design."""
        calendar = self.program.calendar
        return calendar.unit if calendar else None

    @property
    def start_at(self) -> str | None:
        """None without a `time_unit`, or if designs differ in it."""
        key = f"{self.name}.start_at"
        if self.time_unit is None or key in self.variable:
            return None
        return str(self._builder.written.get(key, DEFAULT_START))

    def design(self, values: Mapping[str, Value] | None = None) -> Design:
        """The model with these values. Raises `DesignError`, or an attribute's `RunError`."""
        return self._builder.given({**self._fixed, **values} if values else self._fixed)

    def draw_design(self, choose: Chooser) -> Design:
        """Runs each `possible` in file order, with `choose` answering its random draws."""
        return self._builder.drawn(choose, self._fixed)

    def fixing(self, values: Mapping[str, Value]) -> Self:
        """The model in which every design has these values, so that their `possible` is not used.

        They must be of attributes that it was loaded with as `varied`.
        """
        fixed = object.__new__(type(self))
        vars(fixed).update(vars(self))  # a copy would make its builder anew
        fixed._fixed = self.design(values).chosen
        given = self.keys.sources(values)
        fixed.genes = tuple(key for key in self.genes if key not in given)
        return fixed

    def static_sides(self, design: Design) -> dict[str, tuple[float, float]]:
        """The two sides of each requirement that needs no simulation; NaN past a list's end."""
        state = State(Overlay(self._builder.written, design.changed))
        found: dict[Any, Any] = {}
        for function, names, routine in self._static_routines:
            sides = routine(state)
            if len(sides) > 2 * len(names):
                raise too_long(function, len(sides) // 2, len(names))
            pairs = zip(sides[::2], sides[1::2], strict=True)
            found.update(zip_longest(names, pairs, fillvalue=(math.nan, math.nan)))
        return found

    def literal(self, key: str, value: Value) -> str:
        """The Clismo text of a value of this attribute."""
        return literal(value, self.keys.attribute(key).type, self.program.families)

    def __getstate__(self) -> dict[str, Any]:
        remade = ("_builder", "_static_routines")
        return {name: value for name, value in vars(self).items() if name not in remade}

    def __repr__(self) -> str:
        return f"<Model {self.name} of {self.source.name}>"

    @cached_property
    def _builder(self) -> Builder:
        return Builder(self.source, self.program, self._data, self.keys, self.variable)

    @cached_property
    def _static_routines(self) -> list[tuple[Function, list[str], Routine]]:
        return [
            (function, names_of(function, self.lists), self._builder.interpreter.prepare(function))
            for function in analysis.functions_named(self.program, "require")
            if analysis.is_static(self.program, function)
        ]

    def _refuse_simulated_equalities(self) -> None:
        for function in analysis.functions_named(self.program, "require"):
            if function.relation == "==" and not analysis.is_static(self.program, function):
                message = f"require({function.specs[0]}) needs a simulation, so it cannot use '=='"
                hint = "a simulated mean is never exact; give it a range, with a '<=' and a '>='"
                raise ModelError(self.source, [error(message, function.at, hint)])

    def _choices(self, translation: Translation, key: str, entries: Sequence[Any]) -> list[Value]:
        builder = self._builder

        def value(entry: Any) -> Any:
            if not isinstance(entry, str):
                return entry
            routine = builder.interpreter.prepare(translation.choices[key][entry])
            return routine(State(builder.written))

        return [builder.admit(key, value(entry)) for entry in entries]

    def _read_varying_data(self) -> None:
        """Reads now the columns that only some designs name, so that they travel with the model."""
        values = [self.program.attributes[key].value for key in self.variable]
        if not any(
            call.callee == "column" and not all(isinstance(name, Const) for name in call.args)
            for call in analysis.calls(self.program, values)
        ):
            return
        generator = random.Random(0)

        def any_answer(draw: Draw) -> float:
            real = draw.kind == "real"
            return generator.random() if real else generator.randint(draw.low, draw.high)

        rows = islice(product(*map(dict.fromkeys, self.choices.values())), _DATA_PROBES)
        probes = [partial(self.design, dict(zip(self.choices, row, strict=True))) for row in rows]
        for key, choices in self.choices.items():
            probes += [partial(self.design, {key: value}) for value in dict.fromkeys(choices)]
        probes += [partial(self.draw_design, any_answer)] * _DATA_PROBES
        for probe in probes:
            with suppress(DesignError, RunError):  # reported if the study builds that design
                probe()
