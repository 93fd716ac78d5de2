"""`exp`, by Tang's method (1989): a power of 2 ** (1 / 128) from a table, times a short series."""

import math

from clismo.elementary.fixed_point import LN2, ONE, split
from clismo.elementary.intrinsics import bits_of, float_of


def _powers() -> list[tuple[float, float]]:
    root = 2 * ONE
    for _ in range(7):
        root = math.isqrt(root * ONE)
    powers = [ONE]
    while len(powers) < 128:
        powers.append(powers[-1] * root // ONE)
    return [split(power, 52) for power in powers]


HEADS, TAILS = zip(*_powers(), strict=True)
STEPS_PER_UNIT = 128 * ONE / LN2
STEP_HEAD, STEP_TAIL = split(LN2 // 128, 42)  # short, so that its multiples are exact
# Adding this rounds a number to a whole one, which is then in the low bits of the sum.
ROUNDER = 1.5 * 2.0**52
ROUNDER_BITS = bits_of(ROUNDER)


def exp(x: float) -> float:
    return exp_of_sum(x, -0.0)


def exp_of_sum(x: float, tail: float) -> float:
    """`tail` is what the rounding of `x` lost."""
    if abs(x) < 700:
        return leading_part(x, tail) * two_to(steps_in(x) >> 7)
    return extreme_exp(x, tail)


def extreme_exp(x: float, tail: float) -> float:
    if not abs(x) < 750:
        return 0.0 if x < 0 else x * math.inf
    # In two halves, since the whole power of two may be no float.
    steps = steps_in(x)
    return leading_part(x, tail) * two_to(steps >> 8) * two_to((steps >> 7) - (steps >> 8))


def steps_in(x: float) -> int:
    return bits_of(x * STEPS_PER_UNIT + ROUNDER) - ROUNDER_BITS


def leading_part(x: float, tail: float) -> float:
    """The exponential without its whole power of two."""
    steps, whole = steps_in(x), x * STEPS_PER_UNIT + ROUNDER - ROUNDER
    r = x - whole * STEP_HEAD - whole * STEP_TAIL + tail
    square = r * r
    growth = r + square * (1 / 2 + r * (1 / 6) + square * (1 / 24 + r * (1 / 120)))
    head = HEADS[steps & 127]
    leading: float = head + (TAILS[steps & 127] + head * growth)
    return leading


def two_to(exponent: int) -> float:
    return float_of((exponent + 1023) << 52)
