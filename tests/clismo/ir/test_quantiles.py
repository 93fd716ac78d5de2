import math

import pytest
from scipy import stats

from clismo.ir.operations import OPERATIONS, quantiles

INF = math.inf


@pytest.mark.parametrize(
    ("name", "arguments", "reference"),
    [
        ("uniform", (2, 5), stats.uniform(2, 3)),
        ("normal", (1, 2, -INF, INF), stats.norm(1, 2)),
        ("normal", (1, 2, 0, 2), stats.truncnorm(-0.5, 0.5, 1, 2)),
        ("normal", (0, 1, 50, INF), stats.truncnorm(50, INF)),
        ("exponential_mean", (3,), stats.expon(scale=3)),
        ("exponential_rate", (4,), stats.expon(scale=0.25)),
        ("lognormal_mu", (1, 0.5), stats.lognorm(0.5, scale=math.e)),
        ("lognormal_mean", (2, 2), stats.lognorm(math.log(2) ** 0.5, scale=2**0.5)),
        ("gamma_shape", (0.5, 3), stats.gamma(0.5, scale=3)),
        ("gamma_mean", (6, 3), stats.gamma(4, scale=1.5)),
        ("erlang", (3, 6), stats.gamma(3, scale=2)),
        ("weibull", (1.5, 2), stats.weibull_min(1.5, scale=2)),
        ("pareto", (2.5, 3), stats.pareto(2.5, scale=3)),
        ("triangular", (1, 2, 5), stats.triang(0.25, 1, 4)),
        ("pert", (1, 2, 5), stats.beta(2, 4, 1, 4)),
        ("beta", (0.5, 3), stats.beta(0.5, 3)),
        ("poisson", (4.5,), stats.poisson(4.5)),
        ("poisson", (1e6,), stats.poisson(1e6)),
        ("binomial", (20, 0.3), stats.binom(20, 0.3)),
        ("geometric", (0.2,), stats.geom(0.2)),
        ("poisson_gap", ([2.0, 2.0], 0.1), stats.expon(scale=0.5)),
    ],
)
def test_quantiles_equal_scipys(name, arguments, reference):
    quantile = OPERATIONS[name].distribution.quantile
    for q in (1e-6, 0.01, 0.3, 0.51, 0.9, 1 - 1e-6):
        assert quantile(q, *arguments) == pytest.approx(reference.ppf(q), rel=1e-7)


def test_degenerate_distributions():
    assert [quantiles.binomial(0.5, 7, p) for p in (0.0, 1.0)] == [0, 7]
    assert quantiles.poisson(0.99, 0.0) == 0
    assert quantiles.geometric(0.99, 1.0) == 1
    assert quantiles.exponential_rate(0.5, 0.0) == INF
    assert quantiles.poisson_gap(1 - math.exp(-3), [0.0, 1.0], 2.0) == pytest.approx(7)
