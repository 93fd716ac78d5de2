"""Logarithms and powers, by a table and a short series, after Tang (1990).

A number is 2 ** k times m, which lies in one of 128 cells between 0.71 and 1.42. Each cell has a
factor that brings m close to 1, with so few bits that r = m * factor - 1 is exact.
"""

import math
from itertools import accumulate

from clismo.elementary.exponentials import exp_of_sum
from clismo.elementary.fixed_point import LN2, ONE, logarithm, split
from clismo.elementary.intrinsics import bits_of, float_of
from clismo.elementary.roundings import lost_in_product, lost_in_sum, upper_half

CELL = 1 << 45  # in a float's bits
FIRST_CELL = bits_of(1.0) - 74 * CELL - CELL // 2  # so that 1 is the centre of its cell
CENTRES = tuple(float_of(FIRST_CELL + cell * CELL + CELL // 2) for cell in range(128))
# Factors, in 256ths. Below 1, m has one more binary place, so its factor has one fewer.
_PARTS = [round(256 / centre) if centre >= 1 else 2 * round(128 / centre) for centre in CENTRES]
FACTORS = tuple(parts / 256 for parts in _PARTS)
OFFSETS = tuple(centre * factor - 1 for centre, factor in zip(CENTRES, FACTORS, strict=True))
# Each logarithm follows from the one before, by a series of few terms.
_LOGS = list(accumulate(map(logarithm, [256, *_PARTS], _PARTS)))
_AT_ONE = _LOGS[CENTRES.index(1.0)]
# Heads are short, so that their sums and multiples are exact.
HEADS, TAILS = zip(*(split(each - _AT_ONE, 42) for each in _LOGS), strict=True)
LN2_HEAD, LN2_TAIL = split(LN2, 42)
LOG2_E_HEAD, LOG2_E_TAIL = split(ONE * ONE // LN2, 52)
LEAST_NORMAL = 2.0**-1022
MOST_FOR_SHORT_LOG = 256.0  # as an exponent, which magnifies the error of the logarithm


def log(x: float) -> float:
    return log_less(bits_of(x), 0.0) if is_normal(x) else extreme_log(x)


def is_normal(x: float) -> bool:
    """And positive."""
    return LEAST_NORMAL <= x < math.inf


def extreme_log(x: float) -> float:
    if 0 < x < math.inf:
        return log_less(normal_bits(x), 0.0)
    return -math.inf if x == 0 else x if x > 0 else math.nan


def log1p(x: float) -> float:
    """log(1 + x)."""
    near = 1 + x
    if not 0 < near < math.inf or x == 0:
        return x if x == 0 else log(near)
    return log_less(bits_of(near), 0.0) + lost_in_sum(1.0, x) / near


def log2(x: float) -> float:
    if not 0 < x < math.inf:
        return log(x)
    bits = normal_bits(x)
    value = log_less(bits, 0.0)
    rest = value * LOG2_E_TAIL + log_less(bits, value) * LOG2_E_HEAD
    return value * LOG2_E_HEAD + (lost_in_product(value, LOG2_E_HEAD) + rest)


def power(x: float, y: float) -> float:
    """With the special cases of C's `pow`."""
    if y == 2:
        return x * x
    if is_normal(x) and abs(y) <= MOST_FOR_SHORT_LOG:
        return power_of_bits(x, bits_of(x), y)
    return unusual_power(x, y)


def unusual_power(x: float, y: float) -> float:
    if x > 0:
        return power_of_size(x, y)
    if y == 0:
        return 1.0
    if math.isnan(x) or math.isnan(y):
        return math.nan
    is_large = abs(y) >= 2.0**53
    is_whole = is_large or int(y) == y
    if not is_whole and -math.inf < x < 0:
        return math.nan
    size = power_of_size(abs(x), y)
    is_odd = is_whole and not is_large and int(y) & 1 == 1
    return math.copysign(size, x) if is_odd else size


def power_of_size(x: float, y: float) -> float:
    if not (0 < x < math.inf and abs(y) < 1e100):
        return 1.0 if x == 1 or y == 0 else exp_of_sum(y * log(x), 0.0)
    return power_of_bits(x, normal_bits(x), y)


def power_of_bits(x: float, bits: int, y: float) -> float:
    if y == 0.5:
        return math.sqrt(x)
    if y == -1:
        return 1 / x
    # The product of the logarithm's upper half and the exponent's is exact.
    high, y_high = upper_half(log_less(bits, 0.0)), upper_half(y)
    low = log_less(bits, high) if abs(y) <= MOST_FOR_SHORT_LOG else log_less_finely(bits, high)
    return exp_of_sum(y_high * high, (y - y_high) * high + y * low)


def normal_bits(x: float) -> int:
    """The bits of a positive number, as if exponents had no lower limit."""
    return bits_of(x) if x >= LEAST_NORMAL else bits_of(x * 2.0**52) - (52 << 52)


def log_less(bits: int, near: float) -> float:
    """The logarithm less a number near it, to within 2 ** -66; or less 0, rounded."""
    k, cell = (bits - FIRST_CELL) >> 52, (bits - FIRST_CELL) >> 45 & 127
    r = excess(bits, k, cell)
    head: float = k * LN2_HEAD + HEADS[cell]
    tail: float = k * LN2_TAIL + TAILS[cell]
    total, square = head + r, r * r
    higher = r * (1 / 5) - 1 / 4 + square * (r * (1 / 7) - 1 / 6 - square * (1 / 8))
    rest = head - total + r + tail + square * (r * (1 / 3) - 1 / 2 + square * higher)
    return total - near + rest


def log_less_finely(bits: int, near: float) -> float:
    """With more digits, for a large exponent to magnify."""
    k, cell = (bits - FIRST_CELL) >> 52, (bits - FIRST_CELL) >> 45 & 127
    r = excess(bits, k, cell)
    head: float = k * LN2_HEAD + HEADS[cell]
    tail: float = k * LN2_TAIL + TAILS[cell]
    total, square = head + r, r * r
    higher = 1 / 7 - r * (1 / 8) + square * (1 / 9 - r * (1 / 10))
    series = r * square * (1 / 3 - r * (1 / 4) + square * (1 / 5 - r * (1 / 6) + square * higher))
    small = head - total + r + tail - lost_in_product(r, r) / 2
    return total - near - square / 2 + series + small


def excess(bits: int, k: int, cell: int) -> float:
    return (float_of(bits - (k << 52)) - CENTRES[cell]) * FACTORS[cell] + OFFSETS[cell]
