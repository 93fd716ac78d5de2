"""Student's t for 95% intervals. Importing SciPy's would take a third of a small study's time."""

import math
from functools import cache

_NORMAL = 1.959963984540054
_EXPANSION_IS_EXACT_FROM = 500  # degrees of freedom; its error is then under 1e-13


@cache
def t_975(freedom: int) -> float:
    """The 97.5% quantile, or NaN without a degree of freedom."""
    if freedom < 1:
        return math.nan
    if freedom >= _EXPANSION_IS_EXACT_FROM:
        return _expansion(freedom)
    # Newton's method on the angle atan(t / sqrt(freedom)), in which the mass is concave.
    scale = 2 * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2))
    angle = math.atan(_expansion(freedom) / math.sqrt(freedom))
    for _ in range(5):
        slope = scale / math.sqrt(math.pi) * math.cos(angle) ** (freedom - 1)
        angle += (0.95 - _central_mass(angle, freedom)) / slope
    return math.sqrt(freedom) * math.tan(angle)


def _expansion(freedom: int) -> float:
    """The Cornish-Fisher series in 1 / freedom."""
    z2 = _NORMAL**2
    terms = (
        1,
        (z2 + 1) / 4,
        ((5 * z2 + 16) * z2 + 3) / 96,
        (((3 * z2 + 19) * z2 + 17) * z2 - 15) / 384,
        ((((79 * z2 + 776) * z2 + 1482) * z2 - 1920) * z2 - 945) / 92160,
    )
    return _NORMAL * sum(term / freedom**power for power, term in enumerate(terms))


def _central_mass(angle: float, freedom: int) -> float:
    """P(|T| < t), a finite series in the angle's cosine."""
    odd = freedom % 2
    total, term = 0.0, math.cos(angle) ** odd
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    mass = math.sin(angle) * total
    return 2 / math.pi * (angle + mass) if odd else mass
