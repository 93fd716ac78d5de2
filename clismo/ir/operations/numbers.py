"""The built-in functions of numbers."""

import math
from collections.abc import Callable
from typing import Any

from clismo.ir.faults import Fault, OperationError
from clismo.ir.operations.limits import fit, fit_if_int
from clismo.ir.operations.record import Effect, Generated, InEngine, Operation

DIGITS = 20  # more than any int has


def absolute(value: Any) -> Any:
    return fit_if_int(abs(value))


def round_to(value: Any, digits: int) -> Any:
    if type(value) is int:
        return fit(round(value, max(digits, -DIGITS)))
    try:
        return round(value, digits)
    except OverflowError:
        raise OperationError(Fault.OVERFLOW, "overflow: the rounded value is too large") from None


def real(function: Callable[[float], float], in_engine: str, cost: int = 30) -> Operation:
    """A function of `math` under its own name, with faults in place of Python's errors."""
    name = function.__name__

    def apply(value: float) -> float:
        try:
            return function(value)
        except ValueError:
            message = f"math domain error: {name}({value:g})"
            raise OperationError(Fault.MATH_DOMAIN, message) from None
        except OverflowError:
            message = f"overflow: {name}({value:g}) is too large"
            raise OperationError(Fault.OVERFLOW, message) from None

    signature = f"{name}(x: float) -> float"
    return Operation(name, [signature], Effect.PURE, InEngine(in_engine), apply, cost=cost)


OPERATIONS = (
    Operation(
        "abs",
        ["abs(x: N) -> N"],
        Effect.PURE,
        {
            "int": InEngine("runtime.arithmetic.abs_int"),
            "float": InEngine("runtime.arithmetic.abs_float"),
        },
        absolute,
    ),
    Operation("min", ["min(a: N, b: N) -> N"], Effect.PURE, Generated("smaller"), min),
    Operation("max", ["max(a: N, b: N) -> N"], Effect.PURE, Generated("larger"), max),
    Operation(
        "round_to",
        ["round(number: N, ndigits: int) -> N"],
        Effect.PURE,
        {"int": InEngine("runtime.rounding.of_int"), "float": Generated("round_to")},
        round_to,
        cost=30,
    ),
    real(math.sqrt, "runtime.arithmetic.sqrt_float", cost=8),
    real(math.exp, "runtime.arithmetic.exp_float"),
    real(math.log, "runtime.arithmetic.log_float"),
    real(math.log2, "runtime.arithmetic.log2_float"),
    real(math.sin, "runtime.arithmetic.sin_float"),
    real(math.cos, "runtime.arithmetic.cos_float"),
    real(math.tan, "runtime.arithmetic.tan_float"),
)
