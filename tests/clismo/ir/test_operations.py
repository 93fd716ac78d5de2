"""Where operations differ from Python's own: 64 bits, faults, and plain sums."""

import math

import pytest

from clismo.ir.faults import Fault
from clismo.ir.operations import OPERATIONS, OperationError

MOST, LEAST = 2**63 - 1, -(2**63)


@pytest.mark.parametrize(
    ("name", "operands", "result"),
    [
        ("pow", (-2, 63), LEAST),
        ("pow", (-1, MOST), -1),
        ("shl", (0, MOST), 0),
        ("shr", (-5, MOST), -1),
        ("mod", (LEAST, -1), 0),
        ("mul", (1e308, 10.0), math.inf),
        ("round_to", (1250, LEAST), 0),
        ("sum", ([1e16, 1.0, -1e16],), 0.0),
        ("eq", ([math.nan], [math.nan]), False),
        ("contains", ([math.nan], math.nan), False),
    ],
)
def test_results(name, operands, result):
    assert OPERATIONS[name].apply(*operands) == result


@pytest.mark.parametrize(
    ("name", "operands", "fault"),
    [
        ("add", (MOST, 1), Fault.OVERFLOW),
        ("abs", (LEAST,), Fault.OVERFLOW),
        ("floordiv", (LEAST, -1), Fault.OVERFLOW),
        ("pow", (2, MOST), Fault.OVERFLOW),
        ("shl", (1, MOST), Fault.OVERFLOW),
        ("sum", ([MOST, 1, -1],), Fault.OVERFLOW),
        ("round", (2.0**63,), Fault.OVERFLOW),
        ("pow", (2, -1), Fault.MATH_DOMAIN),
        ("pow", (-8.0, 0.5), Fault.MATH_DOMAIN),
        ("pow", (0.0, -1.0), Fault.DIVISION_BY_ZERO),
        ("to_int", (math.nan,), Fault.BAD_VALUE),
        ("list_min", ([],), Fault.BAD_VALUE),
        ("get_at", ([1], -2), Fault.INDEX),
        ("mul", ("ab", MOST), Fault.TOO_LARGE),
        ("repeat", ([1], MOST), Fault.TOO_LARGE),
    ],
)
def test_faults(name, operands, fault):
    with pytest.raises(OperationError) as caught:
        OPERATIONS[name].apply(*operands)
    assert caught.value.fault is fault
