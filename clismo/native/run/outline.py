"""What the engine is told once about a model, whatever the design."""

from collections.abc import Sequence

from clismo.engine.records.plans import NOBODY, Outline, Series, Shape, TimerPlan
from clismo.ir.nodes import Function, Program
from clismo.model.analysis import by_client_type, functions_named
from clismo.native.codegen.layout import Placement, key_of
from clismo.native.codegen.values import Codec, native_list
from clismo.native.run.machine_code import MachineCode
from clismo.semantics.types import CLIENT, SERVER, SIMULATION, STEP, ListOf, Scalar
from clismo.semantics.vocabulary import STREAMS


def outline_of(compiled: MachineCode, codec: Codec, series: Sequence[Series]) -> Outline:
    model, layout = compiled.model, compiled.symbols.layout
    program = model.program
    timers = [_timer_plan(layout, each) for each in functions_named(program, "timer")]
    initialised = {str(each.owner) for each in functions_named(program, "init")}
    outline = Outline.create(
        clients=_shape(layout, CLIENT),
        servers=_shape(layout, SERVER),
        steps=_shape(layout, STEP),
        simulations=_shape(layout, SIMULATION),
        arriving=codec.list_of(by_client_type(program, *STREAMS), CLIENT),
        drawing_ahead=codec.list_of(compiled.ahead.gaps, CLIENT),
        initial=codec.list_of(by_client_type(program, "initial"), CLIENT),
        initialised=codec.list_of(initialised & set(program.client_types), CLIENT),
        reported_types=codec.list_of(model.client_types, CLIENT),
        reported_steps=codec.list_of(model.steps, STEP),
        reported_resources=codec.list_of(model.resources, STEP),
        ways_to_fail=native_list([key_of(way[0]) if way else 0 for way in _ways(program)]),
        timers=native_list([each.address for each in timers]),
        observations=len(program.observed),
        series=native_list([each.address for each in series]),
        list_lengths=native_list([each.columns for each in model.lists]),
        scratch_lists=compiled.symbols.scratch_lists,
        duration_functions=compiled.symbols.duration_functions,
    )
    vars(outline)["timer_plans"] = timers  # which must live as long as it does
    return outline


def _ways(program: Program) -> list[tuple[str, ...]]:
    """What stands in the brackets of each way to fail."""
    return list(dict.fromkeys(each.specs for each in functions_named(program, "time_to_failure")))


def _shape(layout: Placement, kind: Scalar) -> Shape:
    table, program = layout.tables[kind], layout.program

    def numbers_of(name: str) -> list[int]:
        found = {(f.owner, f.specs): n for n, f in enumerate(functions_named(program, name))}
        ways = _ways(program)
        return [found.get((owner, way), NOBODY) for owner in table.names for way in ways]

    return Shape.create(
        count=len(table.names),
        start=table.start,
        width=len(table.columns),
        scalars=table.scalars,
        variables=table.variables,
        client_columns=native_list(
            [
                column
                for field, column in table.columns.items()
                if column < table.variables and field.type in (CLIENT, ListOf(CLIENT))
            ]
        ),
        keys=native_list([key_of(name) for name in table.names]),
        failures=native_list(numbers_of("time_to_failure")),
        repairs=native_list(numbers_of("repair_time")),
    )


def _timer_plan(layout: Placement, timer: Function) -> TimerPlan:
    owner = layout.program.structures[str(timer.owner)]
    return TimerPlan.create(
        step=layout.numbers[owner.name] if owner.type is STEP else NOBODY,
        client_type=layout.numbers[owner.name] if owner.type is CLIENT else NOBODY,
        key=key_of(" ".join((owner.name, *timer.specs))),
    )
