"""Seeded samples give back the family and the parameters that made them."""

import numpy as np
import pytest
from scipy import stats

import clismo
import clismo_exp
from clismo_exp.fitting.families import families_for
from clismo_exp.fitting.goodness import judge
from clismo_exp.fitting.likelihood import estimate
from clismo_exp.fitting.sample import Sample

N = 4000
TRUTHS = {
    "exponential": (stats.expon(scale=4), {"mean": 4}),
    "gamma": (stats.gamma(2.5, scale=3), {"shape": 2.5, "scale": 3}),
    "lognormal": (stats.lognorm(0.8, scale=np.e), {"mean": 3.743, "sd": 3.544}),
    "weibull": (stats.weibull_min(0.6, scale=5), {"shape": 0.6, "scale": 5}),
    "normal": (stats.truncnorm(-1.5, np.inf, 6, 4), {"mean": 6, "sd": 4}),
    "uniform": (stats.uniform(2, 5), {"low": 2, "high": 7}),
    "triangular": (stats.triang(0.25, 1, 8), {"low": 1, "mode": 3, "high": 9}),
    "pert": (stats.beta(2, 4, 1, 8), {"low": 1, "mode": 3, "high": 9}),
    "pareto": (stats.pareto(3.5, scale=2), {"shape": 3.5, "scale": 2}),
    "shifted exponential": (stats.expon(3, 2), {"shift": 3, "mean": 2}),
    "shifted gamma": (stats.gamma(2, 10, 2), {"shift": 10, "shape": 2, "scale": 2}),
    "beta": (stats.beta(0.7, 2), {"a": 0.7, "b": 2}),
    "poisson": (stats.poisson(4), {"mean": 4}),
    "binomial": (stats.binom(10, 0.6), {"n": 10, "p": 0.6}),
    "geometric": (stats.geom(0.3), {"p": 0.3}),
    "randint": (stats.randint(2, 9), {"a": 2, "b": 8}),
}
CONTINUOUS = list(TRUTHS)[:11]


def draw(family, size=N, seed=1):
    return TRUTHS[family][0].rvs(size, random_state=np.random.default_rng(seed))


def fit(values, cut=None, **keywords):
    if cut is None:
        return clismo_exp.fit({"x": values}, "x", **keywords)
    return clismo_exp.fit({"x": np.minimum(values, cut), "cut": cut < values}, "x", censored="cut")


def simulate(expressions, points):
    """For each expression, the shares of the engine's draws up to each point, and below 0."""
    counters = "".join(
        f"""    metric(m{row}_{at}):
        var below = 0
        loop i from 0 to 20000:
            below += int({expression} <= {point!r})
        return below / 20000
"""
        for row, expression in enumerate(expressions)
        for at, point in enumerate([*points, -1e-300])
    )
    model = "step P:\n    servers = 1\n    attend_client():\n        return 1\n"
    model += "simulation M:\n    steps = [P]\n"
    model += "    time_limit = 1\n    arrive(DefaultClient):\n        return 1\n"
    row = clismo.loads(model + counters).run()
    return [[row[f"m{r}_{at}"] for at in range(len(points) + 1)] for r in range(len(expressions))]


@pytest.mark.parametrize("family", TRUTHS)
def test_the_family_and_its_parameters_are_recovered(family):
    found = fit(draw(family))
    assert (found.family, found.warnings) == (family, {})
    assert found.parameters == pytest.approx(TRUTHS[family][1], rel=0.08)


@pytest.mark.parametrize("family", CONTINUOUS)
def test_they_are_recovered_when_most_values_are_censored(family):
    values = draw(family, 5 * N)
    found = fit(values, np.random.default_rng(2).exponential(values.mean(), len(values)))
    assert found.family == family
    assert found.parameters == pytest.approx(TRUTHS[family][1], rel=0.08)


@pytest.mark.parametrize("family", ["exponential", "gamma", "lognormal", "weibull"])
def test_values_rounded_to_whole_numbers_and_to_zero(family):
    found = fit(draw(family).round())
    assert found.family == family
    assert found.parameters == pytest.approx(TRUTHS[family][1], rel=0.08)


def test_a_censored_estimate_is_scipys():
    values, cut = draw("weibull", 250), np.random.default_rng(3).exponential(6, 250)
    data = stats.CensoredData.right_censored(np.minimum(values, cut), cut < values)
    shape, _, scale = stats.weibull_min.fit(data, floc=0)
    ours = next(each for each in fit(values, cut).candidates if each.family == "weibull")
    assert ours.parameters == pytest.approx({"shape": shape, "scale": scale}, rel=0.005)


@pytest.mark.parametrize(
    "values", [draw("poisson") + 1, draw("beta") * 1e-5], ids=["counts", "tiny"]
)
def test_every_expression_draws_what_was_fitted_and_nothing_negative(values):
    candidates = fit(values).candidates
    points = np.quantile(values, [0.2, 0.8])
    drawn = simulate([each.expression for each in candidates], points.tolist())
    assert len(candidates) > 9
    for candidate, shares in zip(candidates, drawn, strict=True):
        assert shares[:2] == pytest.approx(candidate.shares_below(points), abs=0.015), candidate
        assert shares[2] == 0


@pytest.mark.parametrize("is_censored", [False, True])
def test_two_humps_fit_nothing_and_get_their_own_distribution(is_censored):
    rng = np.random.default_rng(4)
    values = np.where(rng.random(N) < 0.3, rng.gamma(9, 0.3, N), rng.gamma(30, 0.4, N))
    found = fit(values, rng.exponential(20, N) if is_censored else None)
    assert (found.fits, found.family) == (False, "empirical")
    assert "None of the distributions fits" in str(found)
    points = [3.0, 6.0, 12.0]
    shares = [*((values <= point).mean() for point in points), 0]
    assert simulate([found.expression], points) == [pytest.approx(shares, abs=0.03)]


def test_a_bound_that_hugs_the_largest_value_is_not_held_against_the_fit():
    samples = (Sample(draw("uniform", 300, seed), np.zeros(300, bool)) for seed in range(100))
    rejected = 0
    for sample in samples:
        uniform = next(each for each in families_for(sample) if each.name == "uniform")
        rejected += not judge(uniform, estimate(uniform, sample), sample).fits
    assert rejected <= 3


def test_a_thin_far_tail_is_noticed_however_close_the_rest():
    values = draw("exponential", 50_000)
    values[::500] *= 30
    assert not fit(values).fits


def test_a_slight_misfit_of_much_data_is_allowed():
    found = fit(np.floor(draw("gamma", 400_000) * 10))
    gamma = next(each for each in found.candidates if each.family == "gamma")
    assert gamma.p_value < 0.001 and gamma.fits


@pytest.mark.parametrize(
    ("values", "expression"),
    [([2.5] * 60, "2.5"), ([0] * 60, "0"), ([3, 7, 7, 7] * 20, "choice([3, 7], [25, 75])")],
)
def test_few_different_values(values, expression):
    assert fit(values).expression == expression


def test_a_narrow_range_far_from_zero_keeps_its_digits():
    found = fit(draw("uniform") / 100 + 5000)
    assert found.parameters == pytest.approx({"low": 5000.02, "high": 5000.07}, abs=2e-4)


def test_values_that_depend_on_each_other():
    noise = np.random.default_rng(5).normal(size=N + 1)
    assert "rank correlation between one value and the next is 0.4" in str(
        fit(np.exp(noise[1:] + 0.7 * noise[:-1]))
    )


def test_values_that_change_over_time_even_in_shuffled_rows():
    day = np.random.default_rng(6).permutation(N)
    table = {"x": draw("gamma") * np.where(day < N / 2, 1, 1.4), "day": day}
    assert not clismo_exp.fit(table, "x").warnings
    assert "drifting" in clismo_exp.fit(table, "x", time="day").warnings
    assert list(fit(np.sort(table["x"])).warnings) == ["sorted"]


def test_values_that_change_over_the_day():
    start = np.datetime64("2027-01-04T00:00", "s") + np.arange(N) * 3600
    table = {"x": draw("gamma") * np.where(np.arange(N) % 24 == 17, 2, 1), "start": start}
    assert "in the hour from 17:00." in clismo_exp.fit(table, "x", time="start").warnings["hourly"]


def test_waits_that_come_in_waves_do_not_make_patience_look_dependent():
    waits = 4 * (1.05 + np.sin(np.arange(N) / 300))
    assert set(fit(draw("exponential"), waits).warnings) == {"tail"}
