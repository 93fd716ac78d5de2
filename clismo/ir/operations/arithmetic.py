"""Python's operators and number functions, on 64-bit ints."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from clismo.ir.faults import Fault
from clismo.ir.operations.limits import OperationError, check_string_length, fit, overflow

Number = TypeVar("Number", int, float)

BITS = 64
DIGITS = 20  # more than any int has


def add(left: Any, right: Any) -> Any:
    result = left + right
    if type(result) is int:
        return fit(result)
    if type(result) is str:
        check_string_length(len(result))
    return result


def sub(left: Any, right: Any) -> Any:
    return _checked(left - right)


def mul(left: Any, right: Any) -> Any:
    if type(left) is str:
        check_string_length(len(left) * right)
    return _checked(left * right)


def neg(value: Any) -> Any:
    return _checked(-value)


def absolute(value: Any) -> Any:
    return _checked(abs(value))


def div(left: float, right: float) -> float:
    return left / _divisor(right)


def div_or_nan(left: float, right: float) -> float:
    return left / right if right else math.nan


def floordiv(left: Any, right: Any) -> Any:
    return _checked(left // _divisor(right))


def mod(left: Any, right: Any) -> Any:
    return left % _divisor(right)


def power(base: Any, exponent: Any) -> Any:
    if type(base) is int:
        return _int_power(base, exponent)
    if base == 0 and -math.inf < exponent < 0:
        raise OperationError(Fault.DIVISION_BY_ZERO, "division by zero: 0 to a negative power")
    try:
        return math.pow(base, exponent)
    except ValueError:
        message = "math domain error: a negative number to a fractional power"
        raise OperationError(Fault.MATH_DOMAIN, message) from None
    except OverflowError:
        raise OperationError(Fault.OVERFLOW, "overflow: the power is too large") from None


def _int_power(base: int, exponent: int) -> int:
    if exponent < 0:
        message = "an int to a negative int power; make the base a float, as in 2.0 ** -1"
        raise OperationError(Fault.MATH_DOMAIN, message)
    if exponent >= BITS and abs(base) > 1:
        raise overflow()
    return fit(base**exponent)


def shl(value: int, count: int) -> int:
    return fit(value << _shift(count))


def shr(value: int, count: int) -> int:
    return value >> _shift(count)


def _shift(count: int) -> int:
    if count < 0:
        raise OperationError(Fault.MATH_DOMAIN, f"a negative shift count, {count}")
    return min(count, BITS)


def round_to(value: Any, digits: int) -> Any:
    if type(value) is int:
        return fit(round(value, max(digits, -DIGITS)))
    try:
        return round(value, digits)
    except OverflowError:
        raise OperationError(Fault.OVERFLOW, "overflow: the rounded value is too large") from None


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


def real(function: Callable[[float], float]) -> Callable[[float], float]:
    """A function of `math`, with faults in place of Python's errors."""

    def apply(value: float) -> float:
        try:
            return function(value)
        except ValueError:
            message = f"math domain error: {function.__name__}({value:g})"
            raise OperationError(Fault.MATH_DOMAIN, message) from None
        except OverflowError:
            message = f"overflow: {function.__name__}({value:g}) is too large"
            raise OperationError(Fault.OVERFLOW, message) from None

    return apply


def check_stride(stride: int) -> None:
    if stride == 0:
        raise OperationError(Fault.BAD_VALUE, "a loop cannot count by 0")


def _checked(result: Any) -> Any:
    return fit(result) if type(result) is int else result


def _divisor(value: Number) -> Number:
    if value == 0:
        raise OperationError(Fault.DIVISION_BY_ZERO, "division by zero")
    return value
