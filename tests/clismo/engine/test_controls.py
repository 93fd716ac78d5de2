"""The control variates have a mean of 0, follow their draws, and change no other figure."""

import pickle

import numpy as np
import pytest

import clismo
from clismo.engine.random import deviations, variances
from clismo.ir.operations import OPERATIONS
from clismo.model.controls import MOST_SOURCES, Controls, sources_of_chance

COUNT = 20_000
# Each draw, and the least correlation of its control with it.
DRAWS = {
    "rand()": 1,
    "randint(-2, 5)": 1,
    "uniform(2, 7)": 1,
    "normal(3, 2)": 1,
    "normal(3, 2, low=0)": 0.7,
    "exponential(mean=3)": 1,
    "exponential(rate=3)": 1,
    "lognormal(mean=3, sd=2)": 1,
    "lognormal(mu=1, sigma=0.5)": 1,
    "gamma(shape=0.5, scale=3)": 1,
    "gamma(mean=3, sd=2)": 1,
    "erlang(k=3, mean=2)": 1,
    "weibull(shape=2, scale=5)": 0.9,
    "pareto(shape=6, scale=2)": 1,
    "triangular(1, 2, 7)": 1,
    "pert(1, 2, 7)": 1,
    "beta(2, 5)": 1,
    "1 if bernoulli(0.2) else 0": 1,
    "poisson(3.5)": 1,
    "binomial(10, 0.3)": 1,
    "geometric(0.3)": 1,
    "choice(data)": 1,
    "choice([1, 2, 9])": 1,
    "choice([1.5, 4.0, 9.0], [5.0, 1.0, 2.0])": 1,
    "choice(data + [5.0])": None,
    '1 if choice(["a", "b"]) == "b" else 0': 1,
    '1 if choice(["a", "b"], [3.0, 1.0]) == "b" else 0': 1,
    "poisson_gap([1.0, 2.0], 0.5)": 0.9,
    "poisson_gap([1.0, 2.0], 0.5, counts=True)": 0.9,
    "pareto(shape=2, scale=2)": None,
    "lognormal(mean=1, sd=3.5)": 1,
    "weibull(shape=0.3, scale=1)": 0.3,
    "exponential(rate=0)": None,
    "choice([1.0, never])": None,
}
HEAVY = ("pareto(shape=2, scale=2)", "lognormal(mean=1, sd=3.5)", "weibull(shape=0.3, scale=1)")
EMPTY = f"""
step Desk:
    servers = 1
    attend_client():
        return 1
simulation Day:
    steps = [Desk]
    time_limit = 1
    data = {[float(k * k) for k in range(100)]}
    initial(DefaultClient):
        return 1
"""
SHOP = """
function work(mean):
    return gamma(mean=mean, sd=mean / 2)

step Till[i from 0 to 2]:
    servers = 1
    attend_client():
        return work(0.3 + 0.3 * i + 0.5 / (1 + waiting))
    patience():
        return exponential(mean=4)

step Door:
    servers = 1
    attend_client():
        return work(0.2)
    route():
        return choice(Till)

simulation Shop:
    steps = [Door] + Till
    warmup = 10
    time_limit = 30
    rate = 1.0
    init():
        rate = uniform(0.5, 1.5)
    arrive(DefaultClient):
        return exponential(rate=rate)
    metric(todays_rate):
        return rate
"""


def rows_and_controls(text, count=COUNT, **options):
    model = clismo.loads(text)
    compiled = pickle.loads(pickle.dumps(model.compile(controls=True, quick=True, **options)))
    rows = compiled.runner().run(model.design(), 0, range(count), controls=True)
    names = [*(column.name for column in model.columns), *compiled.symbols.controls.columns]
    return dict(zip(names, rows.T, strict=True))


def is_near_zero(values):
    return abs(values.mean()) <= 4 * values.std() / len(values) ** 0.5


def test_every_distribution_has_a_deviation_and_each_long_tail_a_variance():
    bounded = {"rand", "randint", "uniform", "triangular", "pert", "beta", "bernoulli", "binomial"}
    light = {*bounded, "normal", "poisson", "weighted_choice"}
    draws = {name for name, operation in OPERATIONS.items() if operation.draws}
    assert {name for name in draws if not hasattr(variances, name)} == light
    for operation in OPERATIONS.values():
        assert not operation.draws or callable(
            getattr(deviations, operation.distribution.deviation)
        )


@pytest.mark.parametrize("first", range(0, len(DRAWS), MOST_SOURCES))
def test_each_draws_control_has_mean_zero_and_follows_it(first):
    draws = list(DRAWS)[first : first + MOST_SOURCES]
    metrics = (f"    metric(m{at}):\n        return {draw}\n" for at, draw in enumerate(draws))
    found = rows_and_controls(EMPTY + "".join(metrics))
    for at, draw in enumerate(draws):
        name = "Day.metric" + (f".{at + 1}" if at else "")
        control, squares = found[name], found[f"{name}.squared"]
        assert np.isnan(squares).all() if draw in HEAVY else is_near_zero(squares), draw
        if DRAWS[draw] is None:
            assert not control.any(), draw
        else:
            assert is_near_zero(control), draw
            assert np.corrcoef(control, found[f"m{at}"])[0, 1] > DRAWS[draw] - 1e-9, draw


def test_parameters_and_weights_that_follow_the_state_keep_the_mean_at_zero():
    model, found = clismo.loads(SHOP), rows_and_controls(SHOP)
    controls = list(found)[len(model.columns) :]
    assert controls[::4] == [
        *("Shop.init", "Till[0].attend_client", "Till[1].attend_client", "Door.attend_client"),
        *("DefaultClient.arrive", "Till[0].patience", "Till[1].patience", "Door.route"),
    ]
    assert [name for name in controls if not is_near_zero(found[name])] == []
    assert [name for name in controls[4:] if not found[name].any()] == ["Door.route.squared"]
    # What was drawn for the whole day outlasts the warm-up, and a helper draws for its caller.
    assert found["Shop.init"] == pytest.approx(found["todays_rate"] - 1)
    assert np.corrcoef(found["Door.attend_client"], found["Door.mean_busy"])[0, 1] > 0.2

    plain = model.compile(quick=True).runner().run(model.design(), 0, range(200))
    ours = np.array([found[column.name][:200] for column in model.columns]).T
    np.testing.assert_array_equal(ours, plain)


def test_the_warm_up_counts_in_no_control():
    text = SHOP.replace("exponential(rate=rate)", "exponential(rate=rate) if time < 1 else never")
    assert not rows_and_controls(text, 20)["DefaultClient.arrive"].any()


def test_many_like_sites_share_their_sums():
    program = clismo.loads(SHOP.replace("0 to 2", "0 to 40")).program
    assert Controls(sources_of_chance(program)).columns[::4] == [
        *("Shop.init", "Till.attend_client", "Door.attend_client", "DefaultClient.arrive"),
        *("Till.patience", "Door.route"),
    ]


def test_a_pick_that_is_asked_again_gives_no_control():
    pick = "    pick():\n        return work(1.0)\n    route():"
    found = rows_and_controls(SHOP.replace("    route():", pick), 50)
    assert not any("pick" in name for name in found)
    # Its helper must add nothing to the sums of the helper's other callers.
    without = rows_and_controls(SHOP, 50)["Door.attend_client"]
    assert np.median(abs(found["Door.attend_client"] - without)) < 1e-12
