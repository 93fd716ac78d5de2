"""Writes the code that adds each draw's deviation to its control variates.

A helper draws on behalf of a structure's function, whose number it is given as its `MEMBER`.
"""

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
    if all(each is None for each in sources):
        return
    # They import every distribution, which a model without controls need not wait for.
    from clismo.engine.random import controls, deviations, variances

    code, operation = frame.code, OPERATIONS[call.callee]
    item = next((each.type.item for each in call.args if isinstance(each.type, ListOf)), FLOAT)
    given = dict(zip(operation.forms[0].parameters, frame.arguments(call), strict=True))
    given |= {"run": RUN, "stream": stream, "drawn": drawn, "are_floats": integer(item == FLOAT)}

    def apply(function: abi.EngineFunction) -> Value:
        """The names of its parameters say what it is given."""
        return code.call(function, *(given[name] for name in abi.parameters_of(function)))

    assert operation.distribution
    ending = "" if item in (FLOAT, INT, BOOL) else "_by_place"
    deviation = apply(getattr(deviations, operation.distribution.deviation + ending))
    source = code.look_up([NOBODY if each is None else each for each in sources], MEMBER)
    code.call(controls.add, RUN, source, code.look_up(steps, MEMBER), deviation)
    if variance := getattr(variances, operation.name + ending, None):
        code.call(controls.add_square, RUN, source, deviation, apply(variance))


def _step_of(frame: Frame, function: Function) -> int:
    layout, owner = frame.symbols.layout, str(function.owner)
    return layout.numbers[owner] if layout.program.structures[owner].kind is STEP else NOBODY
