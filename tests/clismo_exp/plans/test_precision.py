import numpy as np
import pytest

from clismo_exp.plans.precision import Tally, could_be_adjusted, next_count, shortfall
from clismo_exp.stats.estimator import Estimator
from clismo_exp.stats.moments import Estimate, Moments, estimates_in


def test_every_measure_reaches_the_precision(shop, run_study):
    results = run_study(shop, precision=0.05, budget=100_000)
    for name in "objective", "wait":
        estimate = results.estimate(name)
        assert estimate.half_width <= 0.05 * estimate.mean
    assert estimate.half_width > 0.025 * estimate.mean
    assert results.replications["replication"].to_pylist() == list(range(estimate.n))
    assert not results.manifest.warnings


def test_it_takes_at_least_thirty_and_says_when_the_budget_is_spent(shop, run_study):
    assert run_study(shop, precision=0.9, replications=3).replications.num_rows == 30
    results = run_study(shop, precision=0.001, budget=90)
    assert results.replications.num_rows == 90
    assert "budget of 90 replications was spent" in results.manifest.warnings[0]


def test_rounds_are_small_only_while_a_fit_could_still_improve():
    assert could_be_adjusted(Estimate(30, 5.0, 2.7, 4.0, 6.0))
    assert not could_be_adjusted(Estimate(30, 0.03, 0.18, -0.03, 0.2))
    assert not could_be_adjusted(Estimate(30, 0.0, 0.0, -0.12, 0.12))
    assert [next_count(count, 10, is_fitted=True) for count in (30, 3000)] == [60, 60_000]
    assert next_count(30, 10) == 600


@pytest.mark.parametrize(
    ("draw", "precision"),
    [
        (lambda rng, n: rng.normal(1, 0.2, n), 0.05),
        (lambda rng, n: rng.exponential(1, n), 0.1),
        (lambda rng, n: rng.lognormal(-0.125, 0.5, n), 0.1),
        (lambda rng, n: (rng.random(n) < 0.03) / 0.03, 0.5),
    ],
)
def test_the_interval_covers_the_truth_although_the_data_say_when_to_stop(draw, precision):
    rng, covered, runs = np.random.default_rng(5), 0, 2000
    estimator = Estimator(["x"], random=True, constant=[], percentiles={})
    for _ in range(runs):
        tally, count, wanted = Tally(), 0, 30
        while wanted > count:
            tally.add(draw(rng, wanted - count)[:, None])
            columns = estimator.summary(Moments.stack([tally.moments()]), None)
            count, [[estimate]] = wanted, estimates_in(columns)
            if (ratio := shortfall(estimate, precision)) > 1:
                wanted = next_count(count, ratio)
        covered += estimate.low <= 1 <= estimate.high
    assert 0.93 <= covered / runs <= 0.98
