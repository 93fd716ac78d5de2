"""The values that a measure cannot pass, and so neither can its interval."""

from collections.abc import Collection
from typing import NamedTuple

from clismo.ir.nodes import Const, Function, Operand, calls_in
from clismo.model import analysis
from clismo.model.model import Model
from clismo.model.possibilities import Possibilities
from clismo.semantics.statistics import OF_OBSERVATION, OF_TRACK, REPORTED
from clismo.semantics.types import BOOL


class Bounds(NamedTuple):
    """None is no bound. The key of an attribute stands for its value in each design."""

    low: float | None = None
    high: float | str | None = None


SHARE = Bounds(0, 1)


def bounds_of_statistics(model: Model, can: Possibilities) -> dict[str, Bounds]:
    program = model.program
    bounds = {}
    for owner in model.measured:
        for name, statistic in REPORTED[program.structures[owner].kind].items():
            most = can.most_busy(owner) if statistic.counts_servers else None
            is_share = statistic.kind.format == "share"
            bounds[f"{owner}.{name}"] = SHARE if is_share else Bounds(0, most)
    for tracked in (program.attributes[key] for key in program.tracked):
        if tracked.type is BOOL:
            bounds |= {f"{tracked.owner}.{word}_{tracked.name}": SHARE for word in OF_TRACK}
    numeric = _observed_as_numbers(model)
    for name in program.observed:
        if name not in numeric:
            bounds |= {f"{model.name}.{word}_{name}": SHARE for word in OF_OBSERVATION}
        bounds[f"{model.name}.count_{name}"] = Bounds(0)
    return bounds


def is_yes_or_no(function: Function, values: Collection[Operand]) -> bool:
    """Whether these values in a function can only be 0 or 1."""
    pending, seen = list(values), set()
    while pending:
        value = pending.pop()
        if value.type is BOOL or value in seen:
            continue
        seen.add(value)
        if isinstance(value, Const):
            if value.value not in (0, 1):
                return False
            continue
        sources = [call for call in calls_in(function.body) if call.target == value]
        converted = all(call.callee in ("move", "to_int", "to_float") for call in sources)
        if value in function.params or not converted:
            return False
        pending += [call.args[0] for call in sources]
    return True


def _observed_as_numbers(model: Model) -> set[object]:
    functions = analysis.run_functions(model.program)
    return {
        call.args[0].value
        for function in (*functions, *analysis.helpers_of(model.program, functions).values())
        for call in calls_in(function.body)
        if call.callee == "observe"
        and isinstance(call.args[0], Const)
        and not is_yes_or_no(function, call.args[1:])
    }
