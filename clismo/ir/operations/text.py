"""Values as text, and text as numbers."""

from collections.abc import Callable
from typing import Any

from clismo.ir.faults import Fault, OperationError
from clismo.ir.operations.limits import check_string_length
from clismo.ir.operations.record import (
    Context,
    Effect,
    Generated,
    InPython,
    Meaning,
    Operation,
)
from clismo.ir.state import State
from clismo.semantics.types import STR, ListOf, Type


def show(value: Any, type: Type) -> str:
    """What `str` and `print` make of a value: Python's text, with structures by name."""
    if not isinstance(type, ListOf):
        return str(value)
    check_string_length(len(value))
    length = 0
    items = []
    for item in value:
        items.append(repr(item) if type.item is STR else str(item))
        length += len(items[-1]) + len(", ")
        check_string_length(length)
    return f"[{', '.join(items)}]"


def parse_float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise OperationError(Fault.BAD_VALUE, f"cannot make a float of {text!r:.60}") from None


def recase(change: Callable[[str], str]) -> Callable[[str], str]:
    """A change of letter case, which can lengthen a string."""

    def apply(text: str) -> str:
        result = change(text)
        check_string_length(len(result))
        return result

    return apply


def prepare_to_str(context: Context) -> Meaning:
    type = context.call.args[0].type
    return Meaning(lambda value: show(value, type))


def prepare_print(context: Context) -> Meaning:
    types = [operand.type for operand in context.call.args]

    def print_line(state: State, *values: Any) -> None:
        line = " ".join(map(show, values, types))
        state.spend(len(line))
        state.printed.append(line)

    return Meaning(print_line, takes_state=True)


def _on_text(name: str, signature: str, apply: Callable[..., Any]) -> Operation:
    return Operation(name, [signature], Effect.PURE, InPython(), apply)


OPERATIONS = (
    Operation(
        "to_str",
        ["str(x: T) -> str", "str(x: [T]) -> str"],
        Effect.READ,
        InPython(),
        prepare=prepare_to_str,
    ),
    Operation(
        "print",
        ["(*values: any) -> nothing"],
        Effect.WRITE,
        Generated("print"),
        prepare=prepare_print,
    ),
    _on_text("parse_float", "float(x: str) -> float", parse_float),
    _on_text("bin", "bin(x: int) -> str", bin),
    _on_text("startswith", "startswith(text: str, prefix: str) -> bool", str.startswith),
    _on_text("isdigit", "isdigit(text: str) -> bool", str.isdigit),
    _on_text("lower", "lower(text: str) -> str", recase(str.lower)),
    _on_text("upper", "upper(text: str) -> str", recase(str.upper)),
    _on_text("capitalize", "capitalize(text: str) -> str", recase(str.capitalize)),
)
