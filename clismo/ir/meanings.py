"""What the interpreter does for one operation, given the types and names at its call."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from clismo.ir.faults import Fault
from clismo.ir.nodes import Call, Const, Program
from clismo.ir.operations import OPERATIONS, Effect, OperationError, show
from clismo.ir.state import State, needs_run
from clismo.semantics.types import FLOAT, STR, ListOf

ColumnReader: TypeAlias = Callable[[str, str], Sequence[float]]

_ITEMS_PER_OPERATION = 8
_CONSTANT_TIME = frozenset(
    ("move", "len", "get_at", "set_at", "append", "make_list", "get", "set", "declares", "choice")
)


class Meaning(NamedTuple):
    function: Callable[..., Any]
    takes_state: bool = False


def meaning_of(call: Call, program: Program, column: ColumnReader, changed: bool) -> Meaning:
    """`changed` says whether the list that the call gives may be changed in place."""
    meaning = _unmetered(call, program, column, changed)
    sized = [i for i, x in enumerate(call.args) if x.type is STR or isinstance(x.type, ListOf)]
    if not sized or call.callee in _CONSTANT_TIME:
        return meaning
    function, takes_state = meaning

    def metered(state: State, *arguments: Any) -> Any:
        result = function(state, *arguments) if takes_state else function(*arguments)
        items = len(result) if isinstance(result, list | str) else 0
        for index in sized:
            items += len(arguments[index])
        state.spend(items // _ITEMS_PER_OPERATION)
        return result

    return Meaning(metered, takes_state=True)


def _unmetered(call: Call, program: Program, column: ColumnReader, changed: bool) -> Meaning:
    name, at = call.callee, call.at
    types = [operand.type for operand in call.args]
    operation = OPERATIONS[name]
    apply = operation.apply
    match name:
        case "copy" if not changed:
            return Meaning(lambda items: list(items) if type(items) is list else items)
        case "sum" if apply and call.target and call.target.type is FLOAT:
            return Meaning(lambda items: float(apply(items)))
        case _ if apply:
            return Meaning(apply)
        case _ if operation.effect is Effect.DRAW:
            return Meaning(lambda state, *arguments: state.draw(name, arguments, at), True)
        case "to_str":
            return Meaning(lambda value: show(value, types[0]))
        case "print":
            return Meaning(lambda state, *values: _print(state, map(show, values, types)), True)
        case "is_a":
            return Meaning(str.__eq__)
        case "column":
            return Meaning((lambda *names: list(column(*names))) if changed else column)
        case "get" | "set" | "declares" | "no_attribute":
            return _access(call, program, changed)
    return Meaning(lambda *arguments: _fail(needs_run(arguments[-1] if arguments else name)))


def _access(call: Call, program: Program, changed: bool) -> Meaning:
    def write(state: State, owner: str, name: str, value: Any) -> None:
        state.written[f"{owner}.{name}"] = value

    def declares(owner: str, name: str, type: str) -> bool:
        attribute = program.attributes.get(f"{owner}.{name}")
        return attribute is not None and str(attribute.type) == type

    def missing(owner: str, name: str) -> None:
        raise OperationError(Fault.NO_ATTRIBUTE, f"{owner} has no attribute '{name}'")

    read = State.own_list if changed else State.read

    def get(state: State, owner: str, name: str) -> Any:
        key = f"{owner}.{name}"
        return read(state, key) if key in program.attributes else missing(owner, name)

    match call.callee, call.args:
        case "get", (Const(owner), Const(name)):
            key = f"{owner}.{name}"
            return Meaning(lambda state, owner, name: read(state, key), True)
        case "get", _:
            return Meaning(get, True)
        case "set", _:
            return Meaning(write, True)
    return Meaning(declares if call.callee == "declares" else missing)


def _print(state: State, texts: Any) -> None:
    line = " ".join(texts)
    state.spend(len(line))
    state.printed.append(line)


def _fail(error: OperationError) -> None:
    raise error
