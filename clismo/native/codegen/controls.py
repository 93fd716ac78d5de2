"""Writes the code that adds each draw's deviation to its control variates.

A helper draws on behalf of a structure's function, whose number it is given as its `MEMBER`.
"""

from clismo.engine.random import controls, deviations
from clismo.engine.records.plans import NOBODY
from clismo.engine.state import Run
from clismo.ir.nodes import Call, Function
from clismo.ir.operations import OPERATIONS
from clismo.native import abi
from clismo.native.codegen.frame import MEMBER, RUN, Frame
from clismo.native.writer import Value, integer
from clismo.semantics.types import BOOL, FLOAT, INT, STEP, ListOf


def caller(frame: Frame) -> Value:
    """What a helper is given as its `MEMBER`. 0 stands for a function without controls."""
    if frame.symbols.controls and not frame.members[0].owner:
        return MEMBER
    numbers = frame.symbols.controls.callers
    return frame.code.look_up([numbers.get(id(each), 0) for each in frame.members], MEMBER)


def stream_before_draw(frame: Frame) -> Value:
    return frame.code.load(Run, RUN, "live.stream")


def add_deviation(frame: Frame, call: Call, stream: Value, drawn: Value) -> None:
    known = frame.symbols.controls
    if frame.members[0].owner:
        sites = zip(frame.members, frame.peers(call), strict=True)
        sources = [known.source_of(function, each) for function, each in sites]
        steps = [_step_of(frame, function) for function in frame.members]
    else:
        sources = [None, *(known.source_of(function, call) for function in known.functions)]
        steps = [NOBODY, *(_step_of(frame, function) for function in known.functions)]
    if any(each is not None for each in sources):
        source = frame.code.look_up([NOBODY if each is None else each for each in sources], MEMBER)
        step = frame.code.look_up(steps, MEMBER)
        frame.code.call(controls.add, RUN, source, step, _deviation(frame, call, stream, drawn))


def _step_of(frame: Frame, function: Function) -> int:
    layout, owner = frame.symbols.layout, str(function.owner)
    return layout.numbers[owner] if layout.program.structures[owner].kind is STEP else NOBODY


def _deviation(frame: Frame, call: Call, stream: Value, drawn: Value) -> Value:
    """The names of the function's parameters say what it is given."""
    operation = OPERATIONS[call.callee]
    assert operation.distribution
    item = next((each.type.item for each in call.args if isinstance(each.type, ListOf)), FLOAT)
    name = operation.distribution.deviation
    function = getattr(deviations, name if item in (FLOAT, INT, BOOL) else f"{name}_by_place")
    given = dict(zip(operation.forms[0].parameters, frame.arguments(call), strict=True))
    given |= {"run": RUN, "stream": stream, "drawn": drawn, "are_floats": integer(item == FLOAT)}
    return frame.code.call(function, *(given[each] for each in abi.parameters_of(function)))
