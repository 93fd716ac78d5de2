"""Keyed random numbers. A stream is a counter; each draw scrambles its next value (SplitMix64).

A call's stream starts at a sum of keys: for the replication, the names, the client's serial
number and its visit. So no draw depends on what else the replication did.
"""

from clismo.engine.linkage import inline
from clismo.engine.runtime import intrinsics
from clismo.engine.state import Run


def _signed(bits: int) -> int:
    return bits - (bits >> 63 << 64)


# The fractional parts of the golden ratio, and of the square roots of 3 and 7, made odd.
NEXT_DRAW = _signed(0x9E3779B97F4A7C15)
NEXT_CLIENT = _signed(0xBB67AE8584CAA73B)
NEXT_VISIT = _signed(0xA54FF53A5F1D36F1)
# Stafford's "variant 13" multipliers.
_FIRST = _signed(0xBF58476D1CE4E5B9)
_SECOND = _signed(0x94D049BB133111EB)


@inline
def scramble(bits: int) -> int:
    bits = intrinsics.wrapping_multiply(bits ^ intrinsics.shift_right(bits, 30), _FIRST)
    bits = intrinsics.wrapping_multiply(bits ^ intrinsics.shift_right(bits, 27), _SECOND)
    return bits ^ intrinsics.shift_right(bits, 31)


@inline
def derive(key: int, part: int) -> int:
    """A key unrelated to `key`, and to that of any other part."""
    return scramble(intrinsics.wrapping_add(key, intrinsics.wrapping_multiply(part, NEXT_CLIENT)))


@inline
def next_bits(run: Run) -> int:
    run.live.stream = intrinsics.wrapping_add(run.live.stream, NEXT_DRAW)
    return scramble(run.live.stream)


@inline
def fraction(run: Run) -> float:
    """Uniform on the open interval (0, 1)."""
    return (intrinsics.shift_right(next_bits(run), 11) | 1) * 2.0**-53
