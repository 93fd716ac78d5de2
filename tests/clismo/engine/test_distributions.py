"""Each distribution's draws against its exact distribution function."""

import math

import numpy as np
import pytest
from scipy import stats

import clismo
from clismo.ir.faults import Fault

DRAWS = 40_000
INF = math.inf


def lognormal(mean, sd):
    variance = math.log1p((sd / mean) ** 2)
    return stats.lognorm(math.sqrt(variance), scale=mean * math.exp(-variance / 2))


def truncated(mean, sd, low, high):
    return stats.truncnorm((low - mean) / sd, (high - mean) / sd, mean, sd)


def pert(low, mode, high):
    peak = (mode - low) / (high - low)
    return stats.beta(1 + 4 * peak, 5 - 4 * peak, low, high - low)


def weighted(*weights):
    return stats.rv_discrete(values=(range(len(weights)), np.array(weights) / sum(weights)))


class FirstEvent:
    """Of a Poisson process with rates a, b, c in slots of length d."""

    def __init__(self, *parameters):
        *rates, self.slot = parameters
        self.due = np.cumsum([0, *rates]) * self.slot

    def cdf(self, time):
        cycles, slots = np.divmod(time / self.slot, 3)
        return -np.expm1(-cycles * self.due[-1] - np.interp(slots, range(4), self.due))


# A call, with its reference, and parameters for a, b, c and d.
CALLS = {
    "rand()": (stats.uniform, [()]),
    "norm()": (stats.norm, [()]),
    "randint(int(a), int(b))": (lambda a, b: stats.randint(a, b + 1), [(-2, 3), (0, 3 * 2**40)]),
    "uniform(a, b)": (lambda a, b: stats.uniform(a, b - a), [(-3, 8), (1e-300, 1e300)]),
    "normal(a, b)": (stats.norm, [(5, 2)]),
    "normal(a, b, low=c, high=d)": (
        truncated,
        [
            *[(1, 2, 0, INF), (0, 1, -INF, -3), (0, 1, 40, INF), (0, 1, -0.1, 0.2), (0, 1, 0, 3)],
            *[(0, 1, 8, 8.001), (0, 1, -5, -4), (3, 1e6, 0, 1), (0, 1, -1e-3, 2), (0, 1, 0.4, 9)],
        ],
    ),
    "exponential(mean=a)": (lambda a: stats.expon(scale=a), [(3,), (1e-200,)]),
    "exponential(rate=a)": (lambda a: stats.expon(scale=1 / a), [(3,)]),
    "lognormal(mean=a, sd=b)": (lognormal, [(3, 1.5), (1, 1000), (1, 1e-9)]),
    "lognormal(mu=a, sigma=b)": (lambda a, b: stats.lognorm(b, scale=math.exp(a)), [(-1, 20)]),
    "gamma(shape=a, scale=b)": (
        lambda a, b: stats.gamma(a, scale=b),
        [(0.02, 1), (0.5, 2), (1, 3), (1.01, 1), (7.5, 0.1), (1e12, 1)],
    ),
    "gamma(mean=a, sd=b)": (lambda a, b: stats.gamma((a / b) ** 2, scale=b * b / a), [(2, 5)]),
    "erlang(k=int(a), mean=b)": (
        lambda a, b: stats.gamma(a, scale=b / a),
        [(1, 2), (3, 6), (1e9, 1)],
    ),
    "weibull(shape=a, scale=b)": (lambda a, b: stats.weibull_min(a, scale=b), [(0.1, 2), (50, 3)]),
    "pareto(shape=a, scale=b)": (lambda a, b: stats.pareto(a, scale=b), [(0.1, 2), (2.5, 3)]),
    "triangular(a, b, c)": (
        lambda a, b, c: stats.triang((b - a) / (c - a), a, c - a),
        [(1, 2, 5), (0, 0, 1), (-3, 1, 1), (0, 1e200, 3e200)],
    ),
    "pert(a, b, c)": (pert, [(1, 2, 5), (0, 0, 1), (-3, 1, 1)]),
    "beta(a, b)": (stats.beta, [(2, 5), (0.5, 0.5), (1, 1), (0.02, 3), (1e7, 2e7), (1e-3, 1e-3)]),
    "int(bernoulli(a))": (stats.bernoulli, [(0.3,), (0.999,)]),
    "poisson(a)": (stats.poisson, [(0.01,), (3,), (9.9,), (10,), (31,), (1e4,), (1e15,)]),
    "binomial(int(a), b)": (
        stats.binom,
        [(1, 0.5), (20, 0.3), (20, 0.9), (100, 0.1), (1000, 0.6), (10**12, 1e-12), (10**15, 0.4)],
    ),
    "geometric(a)": (stats.geom, [(0.9,), (0.2,), (1e-12,)]),
    "choice([0, 1, 2])": (lambda: stats.randint(0, 3), [()]),
    "choice([0, 1, 2, 3], [a, b, c, d])": (weighted, [(0, 1, 0, 3), (5, 1, 2, 0), (1e-300,) * 4]),
    "poisson_gap([a, b, c], d)": (FirstEvent, [(0, 2, 0.5, 1), (1e-9, 0, 0, 0.5), (9, 0, 1, 0.1)]),
}


@pytest.fixture(scope="module")
def draw():
    branches = "".join(
        f"        if call == {number}:\n            return {call}\n"
        for number, call in enumerate(CALLS)
    )
    parameters = "".join(f"    {name} = 0.0\n" for name in "abcd")
    model = clismo.loads(
        "step P:\n    servers = 1\n    attend_client():\n        return 1\n"
        f"simulation M:\n    steps = [P]\n    time_limit = 0\n    call = 0\n{parameters}"
        "    initial(DefaultClient):\n        return 0\n"
        f"    metric(x):\n{branches}        return 0\n"
    )
    runner = model.compile().runner()

    def draw(call, parameters, count=DRAWS):
        values = {f"M.{name}": value for name, value in zip("abcd", parameters, strict=False)}
        design = model.design(values | {"M.call": list(CALLS).index(call)})
        return runner.run(design, 1, range(count), statistics=False)[:, 0]

    return draw


@pytest.mark.parametrize(
    ("call", "parameters"), [(call, each) for call in CALLS for each in CALLS[call][1]], ids=str
)
def test_draws_follow_the_distribution(draw, call, parameters):
    sample = np.sort(draw(call, parameters))
    points = sample[np.linspace(0, DRAWS - 1, 60, dtype=int)]
    points = points[(abs(points) > 1e-300) | (sample == sample.round()).all()]
    if call == "beta(a, b)":
        points = points[points < 0.999]  # floats are too coarse near 1
    exact = CALLS[call][0](*parameters).cdf(points)
    found = np.searchsorted(sample, points, side="right") / DRAWS
    assert abs(found - exact).max() < 2.1 / math.sqrt(DRAWS)


@pytest.mark.parametrize("call", ["norm()", "exponential(mean=a)"])
def test_far_tails(draw, call):
    parameters = CALLS[call][1][0]
    sample, reference = draw(call, parameters, 1_000_000), CALLS[call][0](*parameters)
    for share in (1e-2, 1e-3, 2e-4, 3e-5):
        for count in (sum(sample > reference.isf(share)), sum(sample < reference.ppf(share))):
            assert abs(count - share * len(sample)) < 4 * math.sqrt(share * len(sample))


@pytest.mark.parametrize(
    ("call", "parameters", "value"),
    [
        ("randint(int(a), int(b))", (4, 4), 4),
        ("uniform(a, b)", (2, 2), 2),
        ("normal(a, b)", (2, 0), 2),
        ("normal(a, b, low=c, high=d)", (0, 1, 3, 3), 3),
        ("normal(a, b, low=c, high=d)", (0, 1e-300, 1e100, INF), 1e100),
        ("exponential(mean=a)", (0,), 0),
        ("exponential(mean=a)", (INF,), INF),
        ("exponential(rate=a)", (0,), INF),
        ("lognormal(mean=a, sd=b)", (3, 0), 3),
        ("gamma(mean=a, sd=b)", (3, 0), 3),
        ("gamma(mean=a, sd=b)", (3, 1e-200), 3),
        ("erlang(k=int(a), mean=b)", (2, 0), 0),
        ("triangular(a, b, c)", (2, 2, 2), 2),
        ("pert(a, b, c)", (2, 2, 2), 2),
        ("int(bernoulli(a))", (0,), 0),
        ("int(bernoulli(a))", (1,), 1),
        ("poisson(a)", (0,), 0),
        ("binomial(int(a), b)", (0, 0.5), 0),
        ("binomial(int(a), b)", (70, 1), 70),
        ("geometric(a)", (1,), 1),
        ("choice([0, 1, 2, 3], [a, b, c, d])", (0, 0, 5e-324, 0), 2),
        ("poisson_gap([a, b, c], d)", (0, 0, 0, 1), INF),
    ],
)
def test_degenerate_parameters(draw, call, parameters, value):
    assert draw(call, parameters, 100).tolist() == [pytest.approx(value, rel=1e-12)] * 100


@pytest.mark.parametrize("call", [call for call in CALLS if CALLS[call][1][0]])
def test_extreme_parameters_give_a_number_or_a_fault(draw, call):
    extremes = [math.nan, -INF, -1, 0, 5e-324, 1e-200, 0.5, 1, 9e18, 1e200, 1.7e308, INF]
    generator = np.random.default_rng(0)
    count = len(CALLS[call][1][0])
    for parameters in generator.choice(extremes, (min(12**count * 2, 1500), count)).tolist():
        try:
            sample = draw(call, parameters, 20)
        except clismo.RunError as error:
            assert error.fault in (Fault.BAD_PARAMETER, Fault.OVERFLOW, Fault.BAD_VALUE), parameters
        else:
            assert not np.isnan(sample).any(), parameters
            # Only the rates that a gap reaches are checked, so that a draw takes constant time.
            assert "poisson_gap" in call or not np.isnan(parameters).any(), parameters
