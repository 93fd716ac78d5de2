"""Operations on lists. They read any sequence, and change only a Python list."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from clismo.ir.faults import Fault
from clismo.ir.operations.limits import OperationError, check_list_length, fit


def equal(left: Any, right: Any) -> bool:
    if isinstance(left, int | float | str):
        return bool(left == right)
    # Python's own comparison would take a NaN for equal to itself.
    return len(left) == len(right) and all(map(operator.eq, left, right))


def unequal(left: Any, right: Any) -> bool:
    return not equal(left, right)


def contains(items: Sequence[Any], item: Any) -> bool:
    return bool(item == item) and item in items


def extreme(pick: Callable[[Sequence[Any]], Any]) -> Callable[[Sequence[Any]], Any]:
    """`min` or `max` of a list."""

    def apply(items: Sequence[Any]) -> Any:
        if not items:
            raise OperationError(Fault.BAD_VALUE, f"{pick.__name__} of an empty list")
        return pick(items)

    return apply


def total(items: Sequence[Any]) -> Any:
    """The sum from left to right; the int 0 for an empty list of any type."""
    if items and type(items[0]) is float:
        return _float_total(items)
    result = 0
    for item in items:
        result = fit(result + item)
    return result


def mean(items: Sequence[float]) -> float:
    return _float_total(items) / len(items) if items else math.nan


def _float_total(items: Sequence[float]) -> float:
    # From Python 3.12 `sum` compensates for rounding, which native code does not.
    return reduce(operator.add, items, 0.0)


def make_list(*items: Any) -> list[Any]:
    return list(items)


def floats(items: Sequence[int]) -> list[float]:
    return list(map(float, items))


def concat(left: Sequence[Any], right: Sequence[Any]) -> list[Any]:
    check_list_length(len(left) + len(right))
    return [*left, *right]


def repeat(items: Sequence[Any], times: int) -> list[Any]:
    check_list_length(len(items) * times)
    return list(items) * times


def get_at(items: Sequence[Any], index: int) -> Any:
    _check_index(items, index)
    return items[index]


def set_at(items: list[Any], index: int, item: Any) -> None:
    _check_index(items, index)
    items[index] = item


def append(items: list[Any], item: Any) -> None:
    check_list_length(len(items) + 1)
    items.append(item)


def assign(destination: list[Any], source: Sequence[Any]) -> None:
    destination[:] = source


def _check_index(items: Sequence[Any], index: int) -> None:
    if not -len(items) <= index < len(items):
        message = f"index {index} is out of range for a length of {len(items)}"
        raise OperationError(Fault.INDEX, message)
