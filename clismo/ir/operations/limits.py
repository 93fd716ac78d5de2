"""The limits on the values that an operation gives."""

from typing import Any

from clismo.ir.faults import MAX_LIST_LENGTH, MAX_STRING_LENGTH, Fault, OperationError

MIN_INT = -(2**63)
MAX_INT = 2**63 - 1


def overflow() -> OperationError:
    return OperationError(Fault.OVERFLOW, "integer overflow: the result does not fit in 64 bits")


def fit(value: int) -> int:
    if MIN_INT <= value <= MAX_INT:
        return value
    raise overflow()


def fit_if_int(value: Any) -> Any:
    return fit(value) if type(value) is int else value


def check_list_length(length: int) -> None:
    if length > MAX_LIST_LENGTH:
        raise OperationError(Fault.TOO_LARGE, f"a list holds at most {MAX_LIST_LENGTH:,} items")


def check_string_length(length: int) -> None:
    if length > MAX_STRING_LENGTH:
        message = f"a string holds at most {MAX_STRING_LENGTH:,} characters"
        raise OperationError(Fault.TOO_LARGE, message)
