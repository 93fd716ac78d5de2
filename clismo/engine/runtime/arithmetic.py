"""Operations on numbers that need more than one instruction.

They only find out that operands are bad; the interpreter's implementation then says why.
"""

import math

from clismo.elementary import angles, exponentials, logarithms
from clismo.engine.linkage import inline, shared
from clismo.engine.runtime import callbacks, intrinsics
from clismo.engine.state import Run

LOWEST = -(2**63)
INT_RANGE = 2.0**63


@inline
def refuse_floats(run: Run, site: int, a: float, b: float) -> None:
    callbacks.refuse(run, site, intrinsics.bits_of(a), intrinsics.bits_of(b))


@inline
def neg_int(run: Run, site: int, a: int) -> int:
    if a == LOWEST:
        callbacks.refuse(run, site, a, 0)
    return -a


@inline
def abs_int(run: Run, site: int, a: int) -> int:
    return max(a, neg_int(run, site, a))


@inline
def abs_float(a: float) -> float:
    return abs(a)


@inline
def div_float(run: Run, site: int, a: float, b: float) -> float:
    if b == 0:
        refuse_floats(run, site, a, b)
    return a / b


@inline
def div_or_nan_float(a: float, b: float) -> float:
    return a / b if b != 0 else math.nan


@inline
def floordiv_int(run: Run, site: int, a: int, b: int) -> int:
    if b == 0 or (b == -1 and a == LOWEST):
        callbacks.refuse(run, site, a, b)
    return a // b


@inline
def mod_int(run: Run, site: int, a: int, b: int) -> int:
    if b == 0:
        callbacks.refuse(run, site, a, b)
    return a % b if b != -1 else 0


@shared
def floordiv_float(run: Run, site: int, a: float, b: float) -> float:
    if b == 0:
        refuse_floats(run, site, a, b)
    return a // b


@shared
def mod_float(run: Run, site: int, a: float, b: float) -> float:
    if b == 0:
        refuse_floats(run, site, a, b)
    return a % b


def pow_int(run: Run, site: int, a: int, b: int) -> int:
    if b < 0:
        callbacks.refuse(run, site, a, b)
    result, base, exponent = 1, a, b
    while exponent:
        if exponent & 1:
            if intrinsics.multiply_overflows(result, base):
                callbacks.refuse(run, site, a, b)
            result *= base
        exponent >>= 1
        if exponent:
            if intrinsics.multiply_overflows(base, base):
                callbacks.refuse(run, site, a, b)
            base *= base
    return result


@inline
def pow_float(run: Run, site: int, a: float, b: float) -> float:
    result = logarithms.power(a, b)
    if not abs(result) < math.inf and abs(a) < math.inf and abs(b) < math.inf:
        refuse_floats(run, site, a, b)
    return result


@inline
def shl_int(run: Run, site: int, a: int, b: int) -> int:
    count = min(max(b, 0), 63)
    result = a << count
    if b < 0 or result >> count != a or (b > 63 and a != 0):
        callbacks.refuse(run, site, a, b)
    return result


@inline
def shr_int(run: Run, site: int, a: int, b: int) -> int:
    if b < 0:
        callbacks.refuse(run, site, a, b)
    return a >> min(b, 63)


@inline
def check_stride_int(run: Run, site: int, stride: int) -> None:
    if stride == 0:
        callbacks.refuse(run, site, stride, 0)


@inline
def to_int_float(run: Run, site: int, a: float) -> int:
    if not -INT_RANGE <= a < INT_RANGE:
        refuse_floats(run, site, a, 0)
    return int(a)


@inline
def round_float(run: Run, site: int, a: float) -> int:
    to_int_float(run, site, a)
    return round(a)


@inline
def floor_float(run: Run, site: int, a: float) -> int:
    to_int_float(run, site, a)
    return math.floor(a)


@inline
def ceil_float(run: Run, site: int, a: float) -> int:
    to_int_float(run, site, a)
    return math.ceil(a)


@inline
def sqrt_float(run: Run, site: int, a: float) -> float:
    if a < 0:
        refuse_floats(run, site, a, 0)
    return math.sqrt(a)


@inline
def exp_float(run: Run, site: int, a: float) -> float:
    result = exponentials.exp(a)
    if result == math.inf and a != math.inf:
        refuse_floats(run, site, a, 0)
    return result


@inline
def positive(run: Run, site: int, a: float) -> float:
    if a <= 0:
        refuse_floats(run, site, a, 0)
    return a


@inline
def log_float(run: Run, site: int, a: float) -> float:
    return logarithms.log(positive(run, site, a))


@shared
def log2_float(run: Run, site: int, a: float) -> float:
    return logarithms.log2(positive(run, site, a))


@inline
def angle(run: Run, site: int, a: float) -> float:
    if abs(a) == math.inf:
        refuse_floats(run, site, a, 0)
    return a


@shared
def sin_float(run: Run, site: int, a: float) -> float:
    return angles.sin(angle(run, site, a))


@shared
def cos_float(run: Run, site: int, a: float) -> float:
    return angles.cos(angle(run, site, a))


@shared
def tan_float(run: Run, site: int, a: float) -> float:
    return angles.tan(angle(run, site, a))
