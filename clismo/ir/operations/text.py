"""Values as text, and text as numbers."""

from collections.abc import Callable
from typing import Any

from clismo.ir.faults import Fault
from clismo.ir.operations.limits import OperationError, check_string_length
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
