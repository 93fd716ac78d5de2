"""From one type of number to another."""

import math
from collections.abc import Callable
from typing import Any

from clismo.ir.faults import Fault, OperationError
from clismo.ir.operations.limits import fit, overflow
from clismo.ir.operations.record import Effect, Generated, InEngine, InPython, Operation


def to_whole(convert: Callable[[Any], int]) -> Callable[[Any], int]:
    """`round`, `floor`, `ceil` or `int`, with faults in place of Python's errors."""

    def apply(value: Any) -> int:
        try:
            return fit(convert(value))
        except ValueError:
            raise OperationError(Fault.BAD_VALUE, f"cannot make an int of {value!r:.60}") from None
        except OverflowError:
            raise overflow() from None

    return apply


OPERATIONS = (
    Operation("to_float", ["float(x: int) -> float"], Effect.PURE, Generated("to_float"), float),
    Operation(
        "move",
        [
            *("(x: T) -> T", "(xs: [T]) -> [T]"),
            *("int(x: int) -> int", "float(x: float) -> float", "str(x: str) -> str"),
            *("round(number: int) -> int", "floor(x: int) -> int", "ceil(x: int) -> int"),
        ],
        Effect.PURE,
        Generated("unchanged"),
        lambda value: value,
        constant_time=True,
    ),
    Operation(
        "to_int",
        ["int(x: float) -> int", "int(x: bool) -> int", "int(x: str) -> int"],
        Effect.PURE,
        {
            "float": InEngine("runtime.arithmetic.to_int_float"),
            "bool": Generated("unchanged"),
            "str": InPython(),
        },
        to_whole(int),
    ),
    Operation(
        "round",
        ["round(number: float) -> int"],
        Effect.PURE,
        InEngine("runtime.arithmetic.round_float"),
        to_whole(round),
    ),
    Operation(
        "floor",
        ["floor(x: float) -> int"],
        Effect.PURE,
        InEngine("runtime.arithmetic.floor_float"),
        to_whole(math.floor),
    ),
    Operation(
        "ceil",
        ["ceil(x: float) -> int"],
        Effect.PURE,
        InEngine("runtime.arithmetic.ceil_float"),
        to_whole(math.ceil),
    ),
)
