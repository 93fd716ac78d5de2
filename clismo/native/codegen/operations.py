"""The native code for each operation: one instruction, an engine function, or a call to Python."""

from collections.abc import Callable

from clismo.engine.memory import WORD
from clismo.engine.random import continuous, discrete
from clismo.engine.runtime import arithmetic, callbacks, clock, intrinsics, lists
from clismo.engine.runtime.attributes import LIST_SIZE
from clismo.engine.state import Addresses, Items, List, Run
from clismo.ir import domains
from clismo.ir.nodes import Call, Const
from clismo.ir.operations import OPERATIONS, Effect
from clismo.native import abi
from clismo.native.codegen import fuel, structures
from clismo.native.codegen.frame import MEMBER, RUN, TANK, Frame, llvm_type
from clismo.native.writer import Value, integer
from clismo.semantics.types import BOOL, CLIENT, FLOAT, INT, SERVER, STR, ListOf, Type

_CHECKED = {"add": "sadd", "sub": "ssub", "mul": "smul"}
_ON_WORDS = {"bit_and": "and", "bit_or": "or", "bit_xor": "xor", "eq": "icmp eq", "ne": "icmp ne"}
_RELATIONS = ("lt", "le", "gt", "ge")
_INSTRUCTIONS: dict[Type, dict[str, str]] = {
    INT: {**_ON_WORDS, **{name: f"icmp s{name}" for name in _RELATIONS}},
    FLOAT: {
        **{name: f"f{name}" for name in _CHECKED},
        **{name: f"fcmp o{name}" for name in (*_RELATIONS, "eq")},
        "ne": "fcmp une",
    },
}
# A literal list longer than this is copied from a table.
_LONG_LITERAL = 16


def write_call(frame: Frame, call: Call) -> None:
    if call.callee not in OPERATIONS:
        helper = frame.symbols.layout.program.helpers[call.callee]
        arguments = [RUN, integer(0), TANK, *frame.arguments(call)]
        symbol = frame.symbols.helpers[call.callee]
        result = frame.code.call_symbol(symbol, llvm_type(helper.result), arguments)
    elif call.callee in structures.WRITERS:
        result = structures.WRITERS[call.callee](frame, call)
    else:
        result = _writer_for(call)(frame, call)
    if call.target:
        frame.assign(call.target, result)


def _writer_for(call: Call) -> Callable[[Frame, Call], Value]:
    effect = OPERATIONS[call.callee].effect
    if call.callee in ("to_str", "print"):
        return _in_python
    if effect == Effect.DRAW:
        return _draw
    if effect == Effect.MAKE:
        return _new_list
    if call.callee != "move" and call.args and isinstance(call.args[0].type, ListOf):
        return _on_list
    return _on_scalars


def _engine(frame: Frame, call: Call, function: abi.EngineFunction, *values: Value | int) -> Value:
    """Calls an engine function, with the run and the site if it takes them."""
    wanted = abi.parameters_of(function)
    run = [RUN] if "run" in wanted else []
    site = [frame.site(call)] if "site" in wanted else []
    return frame.code.call(function, *run, *site, *values)


def _on_scalars(frame: Frame, call: Call) -> Value:
    code, name, values = frame.code, call.callee, frame.arguments(call)
    type = call.args[0].type if call.args else None
    match name, values:
        case "move", [value]:
            return value
        case "time", _:
            return code.call(clock.time, RUN)
        case "clients", _:
            return code.load(Run, RUN, "live.completed")
        case "to_float", [value]:
            return code.value("double", f"sitofp {value} to double")
        case "to_int", [value] if type == BOOL:
            return value
        case "not" | "invert", [value]:
            return code.binary("xor", value, Value(value.type, "-1" if type == INT else "true"))
        case "neg", [value] if type == FLOAT:
            return code.value("double", f"fneg {value}")
        case "min" | "max", [a, b] if type in _INSTRUCTIONS:
            beats = _INSTRUCTIONS[type]["lt" if name == "min" else "gt"]
            return code.select(code.binary(beats, b, a), b, a)
        case "add" | "sub" | "mul", [a, b] if type == INT:
            return _checked(frame, call, a, b)
        case "round_to", _ if type == FLOAT:
            return _or_in_python(frame, call, code.call(arithmetic.round_if_plain, *values))
        case "eq" | "ne", [a, b] if type in (CLIENT, SERVER):
            return _as_asked(frame, call, code.call(lists.same, a, b, lists.Equality.INSTANCES))
        case _, [a, b] if type and name in _INSTRUCTIONS.get(type, _ON_WORDS):
            return code.binary(_INSTRUCTIONS.get(type, _ON_WORDS)[name], a, b)
    if function := getattr(arithmetic, f"{name}_{type}", None):
        return _engine(frame, call, function, *values)
    return _in_python(frame, call)


def _checked(frame: Frame, call: Call, a: Value, b: Value) -> Value:
    code, symbol = frame.code, f"llvm.{_CHECKED[call.callee]}.with.overflow.i64"
    code.module.declare(symbol, "{i64, i1}", ["i64", "i64"])
    pair = code.call_symbol(symbol, "{i64, i1}", [a, b])
    with code.when(code.value("i1", f"extractvalue {pair}, 1"), fatal=True):
        code.call(callbacks.refuse, RUN, frame.site(call), a, b)
    return code.value("i64", f"extractvalue {pair}, 0")


def _as_asked(frame: Frame, call: Call, equal: Value) -> Value:
    return frame.code.binary("xor", equal, Value("i1", "true" if call.callee == "ne" else "false"))


def _pass_to_python(frame: Frame, values: list[Value]) -> None:
    arguments = frame.code.load(Run, RUN, "arguments")
    for index, value in enumerate(values):
        frame.code.put(Addresses, arguments, index, value)


def _in_python(frame: Frame, call: Call) -> Value:
    code = frame.code
    if call.callee == "print" and not frame.symbols.tracing:
        return integer(0)
    site = frame.site(call)
    _pass_to_python(frame, frame.arguments(call))
    answer = code.call(callbacks.ask, RUN, callbacks.Request.OPERATION, site)
    if call.callee != "print":
        size = code.get(Addresses, code.load(Run, RUN, "arguments"), integer(1))
        fuel.burn(frame, code.binary("add", size, integer(fuel.PYTHON_CALL)), site)
    return answer


def _or_in_python(frame: Frame, call: Call, attempt: Value) -> Value:
    code, result = frame.code, frame.code.slot(attempt.type)
    code.write(result, attempt)
    with code.when(code.binary("fcmp uno", attempt, attempt)):
        code.write(result, code.convert(_in_python(frame, call), attempt.type))
    return code.read(result)


def _draw(frame: Frame, call: Call) -> Value:
    code, values = frame.code, frame.arguments(call)
    if accepts := getattr(domains, call.callee, None):
        refused = code.binary("xor", code.call(accepts, *values), Value("i1", "true"))
        with code.when(refused, fatal=True):
            _pass_to_python(frame, values)
            code.call(callbacks.refuse_operands, RUN, frame.site(call))
    if call.callee == "weighted_choice":
        _pay_for(frame, call, values[0])
    function = getattr(continuous, call.callee, None) or getattr(discrete, call.callee)
    return _engine(frame, call, function, *values)


def _pay_for(frame: Frame, call: Call, items: Value) -> None:
    fuel.burn(frame, frame.code.load(List, items, "length"), frame.site(call))


def _new_list(frame: Frame, call: Call) -> Value:
    """Each such statement has one list of its own, whose room is used again."""
    code, symbols = frame.code, frame.symbols
    offset = integer(symbols.scratch_lists * LIST_SIZE)
    symbols.scratch_lists += 1
    target = code.binary("add", code.load(Run, RUN, "live.scratch"), offset)
    if call.callee == "make_list":
        _engine(frame, call, lists.resize, target, len(call.args))
        _fill(frame, call, code.load(List, target, "items"))
    else:
        function = lists.assign if call.callee == "copy" else getattr(lists, call.callee)
        _engine(frame, call, function, target, *frame.arguments(call))
        _pay_for(frame, call, target)
    return target


def _fill(frame: Frame, call: Call, items: Value) -> None:
    code, count = frame.code, len(call.args)
    constants = [
        item for peer in frame.peers(call) for item in peer.args if isinstance(item, Const)
    ]
    if count > _LONG_LITERAL and len(constants) == count * len(frame.members):
        table = code.module.table([frame.symbols.word(constant) for constant in constants])
        row = code.look_up(range(0, len(constants) * WORD, count * WORD), MEMBER)
        source = code.binary("add", code.value("i64", f"ptrtoint ptr {table} to i64"), row)
        code.call(intrinsics.move, items, source, count * WORD)
    else:
        for index, value in enumerate(frame.arguments(call)):
            code.put(Items, items, index, value)


def _on_list(frame: Frame, call: Call) -> Value:
    code, name, values = frame.code, call.callee, frame.arguments(call)
    assert isinstance(call.args[0].type, ListOf)
    item = call.args[0].type.item
    if name == "len":
        return code.load(List, values[0], "length")
    if name in ("get_at", "set_at", "append"):
        return _engine(frame, call, getattr(lists, name), *values)
    _pay_for(frame, call, values[name == "assign"])
    equality = {FLOAT: lists.Equality.FLOATS}.get(item, lists.Equality.WORDS)
    equality = lists.Equality.INSTANCES if item in (CLIENT, SERVER) else equality
    match name:
        case "assign":
            return _engine(frame, call, lists.assign, *values)
        case "eq" | "ne":
            return _as_asked(frame, call, code.call(lists.equal, *values, equality))
        case "contains":
            return code.call(lists.contains, *values, equality)
        case "list_min" | "list_max" if item != STR:
            return _engine(frame, call, lists.extreme, *values, item == FLOAT, name == "list_max")
        case "sum" | "mean":
            function = getattr(lists, f"{name}_{FLOAT if item == FLOAT else INT}")
            return _engine(frame, call, function, *values)
    return _in_python(frame, call)
