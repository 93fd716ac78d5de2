"""The elementary functions, against `decimal` for accuracy and against `math` at their edges."""

import math
import random
from decimal import Decimal, localcontext
from functools import cache

import pytest

from clismo.elementary.angles import cos, sin, tan
from clismo.elementary.exponentials import exp
from clismo.elementary.logarithms import log, log1p, log2, power

EDGES = [0.0, 5e-324, 1e-310, 2.0**-1022, 1e-200, 0.5, 1.0, 2.0, 2.5, 3.0, 709.78, 709.79, 745.1]
EDGES += [745.2, 2.0**53 - 1, 2.0**53, 1e200, 1.7976931348623157e308, math.inf]
EDGES += [-x for x in EDGES] + [math.nan]


@cache
def full_turn():
    """By the iteration of Gauss and Legendre."""
    with localcontext(prec=420):
        a, b, t = Decimal(1), Decimal("0.5").sqrt(), Decimal("0.25")
        for step in range(10):
            a, b, t = (a + b) / 2, (a * b).sqrt(), t - 2**step * ((a - b) / 2) ** 2
        return (a + b) ** 2 / (2 * t)


def series(x, first):
    with localcontext(prec=420):
        x %= full_turn()
    total, term = 0, +x if first else Decimal(1)
    for order in range(first, 90, 2):
        total, term = total + term, -term * x * x / ((order + 1) * (order + 2))
    return total


def any_size(rng):
    return math.ldexp(rng.uniform(1, 2), rng.randint(-1074, 1023))


def positive(rng):
    near_one = 1 + rng.uniform(-1, 1) / 2 ** rng.randint(1, 50)
    return (rng.choice([any_size(rng), rng.uniform(0.5, 2), near_one]),)


def angle(rng):
    hardest = math.ldexp(6381956970095103, 797)  # the float nearest to a multiple of pi / 2
    near_axis = rng.randint(1, 10 ** rng.randint(1, 9)) * math.pi / 2
    sizes = [any_size(rng), rng.uniform(0, 7), rng.uniform(0, 2e6), near_axis, hardest]
    return (rng.choice([-1, 1]) * rng.choices(sizes, [9, 9, 9, 9, 1])[0],)


def base_and_exponent(rng):
    [x] = positive(rng)
    most = 700 / abs(math.log(x) or 1)
    return x, rng.uniform(-1, 1) * rng.choice([most, min(most, 4), min(most, 256)])


CASES = {
    exp: (Decimal.exp, lambda rng: (rng.uniform(-708, 709) / 10 ** rng.randint(0, 5),), 0.52),
    log: (Decimal.ln, positive, 0.52),
    log2: (lambda x: x.ln() / Decimal(2).ln(), positive, 0.52),
    log1p: (lambda x: (1 + x).ln(), lambda rng: (rng.uniform(-1, 1) ** 7,), 1.5),
    power: (lambda x, y: (y * x.ln()).exp(), base_and_exponent, 0.7),
    sin: (lambda x: series(x, 1), angle, 0.9),
    cos: (lambda x: series(x, 0), angle, 0.9),
    tan: (lambda x: series(x, 1) / series(x, 0), angle, 1),
}


def worst_error(function, count):
    """In units of the last place."""
    exact, draw, _ = CASES[function]
    rng, worst = random.Random(1), 0
    with localcontext(prec=60):
        for _ in range(count):
            operands = draw(rng)
            true = exact(*map(Decimal, operands))
            worst = max(worst, abs(Decimal(function(*operands)) - true) / Decimal(math.ulp(true)))
    return worst


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_accuracy(function):
    assert worst_error(function, 1000) < CASES[function][2]


def test_round_answers_are_exact():
    assert all(log2(math.ldexp(1, k)) == k for k in range(-1074, 1024))
    assert all(power(2.0, float(k)) == math.ldexp(1, k) for k in range(-1074, 1024))
    assert all(power(10.0, float(k)) == float(f"1e{k}") for k in range(-22, 23))
    for base in range(-40, 41):
        assert all(power(float(base), float(k)) == base**k for k in range(10))
        assert power(float(base**4), 0.25) == power(float(base**2), 0.5) == abs(base)
    assert (exp(0.0), exp(1.0), log(1.0), log(math.e)) == (1, math.e, 0, 1)
    assert (sin(math.pi / 2), cos(0.0), cos(math.pi)) == (1, 1, -1)


def assert_like_math(function, host, *operands):
    found = function(*operands)
    try:
        wanted = host(*operands)
    except (ValueError, OverflowError):
        assert not math.isfinite(found), operands
        return
    if math.isfinite(wanted) and wanted:
        assert abs(found - wanted) <= math.ulp(wanted), operands
    else:
        assert repr(found) == repr(wanted), operands


@pytest.mark.parametrize("function", [exp, log, log2, log1p, sin, cos, tan])
def test_edges(function):
    for x in EDGES:
        assert_like_math(function, getattr(math, function.__name__), x)


def test_edges_of_powers():
    for x in EDGES:
        for y in EDGES:
            assert_like_math(power, math.pow, x, y)
