import math

import pytest
from scipy.special import stdtrit

from clismo_exp.stats.intervals import t_975


def test_the_quantile_is_scipys():
    for freedom in [*range(1, 120), 498, 499, 500, 501, 10_000, 10**9]:
        assert t_975(freedom) == pytest.approx(stdtrit(freedom, 0.975), rel=1e-11)


def test_one_observation_has_no_interval():
    assert math.isnan(t_975(0))
