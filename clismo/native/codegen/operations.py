"""Writes the native code that each operation's record asks for."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from clismo.engine.records.values import Addresses, List
from clismo.engine.runtime import callbacks, lists, rounding
from clismo.engine.state import Run
from clismo.ir.nodes import Call
from clismo.ir.operations import OPERATIONS, Effect
from clismo.ir.operations.record import Generated, InEngine, InPython, Instruction
from clismo.native import abi
from clismo.native.codegen import (
    controls,
    families,
    fuel,
    literals,
    statistics,
    structures,
    watching,
)
from clismo.native.codegen.frame import FUEL_LEFT, RUN, Frame, llvm_type
from clismo.native.writer import Value, integer
from clismo.semantics.types import CLIENT, FLOAT, SERVER, SIMULATION, ListOf, Type


def write_call(frame: Frame, call: Call) -> None:
    if frame.symbols.controls and call.callee in OPERATIONS and OPERATIONS[call.callee].draws:
        stream = controls.stream_before_draw(frame)
        result = _operation(frame, call)
        controls.add_deviation(frame, call, stream, result)
    elif call.callee in OPERATIONS:
        result = _operation(frame, call)
    else:
        helper = frame.symbols.layout.program.helpers[call.callee]
        arguments = [RUN, controls.caller(frame), FUEL_LEFT, *frame.arguments(call)]
        symbol = frame.symbols.helpers[call.callee]
        result = frame.code.call_symbol(symbol, llvm_type(helper.result), arguments)
    if call.target:
        frame.assign(call.target, result)


def _operation(frame: Frame, call: Call) -> Value:
    types = [operand.type for operand in call.args]
    match OPERATIONS[call.callee].native_for(types):
        case Instruction(text):
            return frame.code.binary(text, *frame.arguments(call))
        case InEngine() as native:
            return _in_engine(frame, call, native)
        case Generated(writer):
            return WRITERS[writer](frame, call)
        case InPython():
            return _in_python(frame, call)
    raise AssertionError(f"{call.callee} has no native code for {', '.join(map(str, types))}")


def engine_function(native: InEngine) -> abi.EngineFunction:
    module, _, name = native.path.rpartition(".")
    function: abi.EngineFunction = getattr(import_module(f"clismo.engine.{module}"), name)
    return function


def _in_engine(frame: Frame, call: Call, native: InEngine) -> Value:
    operation, function = OPERATIONS[call.callee], engine_function(native)
    if operation.effect is Effect.MAKE:
        target = frame.own_list()
        _call_engine(frame, call, function, target, *frame.arguments(call), *native.constants)
        _pay_for(frame, call, target)
        return target
    code, values = frame.code, frame.arguments(call)
    if accepts := operation.compiled_domain:
        with code.when(_flipped(frame, code.call(accepts, *values)), fatal=True):
            _pass_to_python(frame, values)
            code.call(callbacks.refuse_operands, RUN, frame.site(call))
    if native.walks is not None:
        _pay_for(frame, call, values[native.walks])
    return _call_engine(frame, call, function, *values, *native.constants)


def _call_engine(
    frame: Frame, call: Call, function: abi.EngineFunction, *values: Value | int
) -> Value:
    """Calls an engine function, with the run and the site if it takes them."""
    wanted = abi.parameters_of(function)
    run = [RUN] if "run" in wanted else []
    site = [frame.site(call)] if "site" in wanted else []
    return frame.code.call(function, *run, *site, *values)


def _pass_to_python(frame: Frame, values: list[Value]) -> None:
    arguments = frame.code.load(Run, RUN, "arguments")
    for index, value in enumerate(values):
        frame.code.put(Addresses, arguments, index, value)


def _in_python(frame: Frame, call: Call) -> Value:
    code = frame.code
    site = frame.site(call)
    _pass_to_python(frame, frame.arguments(call))
    answer = code.call(callbacks.ask, RUN, callbacks.HostCall.OPERATION, site)
    if call.callee != "print":
        size = code.get(Addresses, code.load(Run, RUN, "arguments"), integer(1))
        fuel.burn(frame, code.binary("add", size, integer(fuel.PYTHON_CALL)), site)
    return answer


def _print(frame: Frame, call: Call) -> Value:
    return _in_python(frame, call) if frame.symbols.tracing else integer(0)


def _on_ints(intrinsic: str, frame: Frame, call: Call) -> Value:
    code, symbol = frame.code, f"llvm.{intrinsic}.with.overflow.i64"
    operands = frame.arguments(call)
    code.module.declare(symbol, "{i64, i1}", ["i64", "i64"])
    pair = code.call_symbol(symbol, "{i64, i1}", operands)
    with code.when(code.value("i1", f"extractvalue {pair}, 1"), fatal=True):
        code.call(callbacks.refuse, RUN, frame.site(call), *operands)
    return code.value("i64", f"extractvalue {pair}, 0")


def _to_float(frame: Frame, call: Call) -> Value:
    return frame.code.value("double", f"sitofp {frame.argument(call, 0)} to double")


def _negate_float(frame: Frame, call: Call) -> Value:
    return frame.code.value("double", f"fneg {frame.argument(call, 0)}")


def _flipped(frame: Frame, value: Value) -> Value:
    return frame.code.binary(
        "xor", value, Value(value.type, "true" if value.type == "i1" else "-1")
    )


def _second_if(relation: str, frame: Frame, call: Call) -> Value:
    """Like Python's `min` and `max`, it keeps the first operand at a tie or a NaN."""
    first, second = frame.arguments(call)
    comparison = f"fcmp o{relation}" if call.args[0].type == FLOAT else f"icmp s{relation}"
    return frame.code.select(frame.code.binary(comparison, second, first), second, first)


def _round_to(frame: Frame, call: Call) -> Value:
    """Rounding to more than `rounding.MOST_DIGITS` places needs Python's long arithmetic."""
    code, (number, digits) = frame.code, frame.arguments(call)
    result, in_reach = code.slot("double"), code.call(rounding.is_in_reach, digits)
    with code.when(in_reach):
        code.write(result, code.call(rounding.of_float, number, digits))
    with code.when(_flipped(frame, in_reach)):
        code.write(result, code.convert(_in_python(frame, call), "double"))
    return code.read(result)


def _equality_of(type: Type) -> lists.Equality:
    item = type.item if isinstance(type, ListOf) else type
    if item in (CLIENT, SERVER):
        return lists.Equality.INSTANCES
    return lists.Equality.FLOATS if item == FLOAT else lists.Equality.WORDS


def _equal(frame: Frame, call: Call) -> Value:
    type, (left, right) = call.args[0].type, frame.arguments(call)
    if not isinstance(type, ListOf):
        return frame.code.call(lists.same, left, right, _equality_of(type))
    _pay_for(frame, call, left)
    return frame.code.call(lists.equal, left, right, _equality_of(type))


def _contains(frame: Frame, call: Call) -> Value:
    items, item = frame.arguments(call)
    _pay_for(frame, call, items)
    return frame.code.call(lists.contains, items, item, _equality_of(call.args[0].type))


def _pay_for(frame: Frame, call: Call, items: Value) -> None:
    fuel.burn(frame, frame.code.load(List, items, "length"), frame.site(call))


def _completed(frame: Frame, call: Call) -> Value:
    watching.note_read_of_counts(frame, SIMULATION, integer(0))
    return frame.code.load(Run, RUN, "live.completed")


WRITERS: dict[str, Callable[[Frame, Call], Value]] = {
    "unchanged": lambda frame, call: frame.argument(call, 0),
    "to_float": _to_float,
    "add_ints": partial(_on_ints, "sadd"),
    "subtract_ints": partial(_on_ints, "ssub"),
    "multiply_ints": partial(_on_ints, "smul"),
    "negate_float": _negate_float,
    "flip": lambda frame, call: _flipped(frame, frame.argument(call, 0)),
    "smaller": partial(_second_if, "lt"),
    "larger": partial(_second_if, "gt"),
    "round_to": _round_to,
    "equal": _equal,
    "unequal": lambda frame, call: _flipped(frame, _equal(frame, call)),
    "contains": _contains,
    "length": lambda frame, call: frame.code.load(List, frame.argument(call, 0), "length"),
    "literal": literals.write_literal,
    "completed": _completed,
    "statistic": statistics.write_statistic,
    "by_period": statistics.write_by_period,
    "of_type": statistics.write_of_type,
    "observe": statistics.write_observe,
    "print": _print,
    **structures.WRITERS,
    **families.WRITERS,
}
