"""Many genes, local optima, fixed totals and many requirements; convergence, and going on."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize

from benchmarks.search import coupled, held_out, shared_work
from benchmarks.search.catalogue import problem_for
from clismo_exp.search import Search, Settings, search
from clismo_exp.search.climbing.strategy import Strategy
from clismo_exp.search.projection import shortest_step
from clismo_exp.search.standings import Standing, favouring

LIST = """
    x = [{written}] * {length}
    possible(x):
        var made = []
        loop _ from 0 to {length}:
            append(made, {draw})
        return made
"""


def total(relation, amount, side="sum(S.x)"):
    return f"require(total):\n    return {side} {relation} {amount}"


@pytest.mark.parametrize(
    ("kind", "budget", "gap"),
    [("counters", 2000, 1.5), ("machines", 2000, 0.5), ("split", 1000, 1), ("cover", 1000, 0.1)],
)
def test_a_hard_problem_on_the_engine(kind, budget, gap):
    assert problem_for(kind, 100).gap_of_search(0, budget) <= gap


@pytest.mark.parametrize("kind", [*coupled.KINDS, *shared_work.KINDS, *held_out.KINDS])
def test_the_exact_values_that_judge_the_search_agree_with_the_engine(kind):
    problem = problem_for(kind, 100)
    written = problem.model.design()
    simulated = problem.simulate(written, 0, range(200))[:, 0].mean()
    assert problem.optimum < problem.judge(written)[0] == pytest.approx(simulated, 0.05)


def test_two_hundred_integers(model_of, run_search):
    best = np.arange(200) * 7 % 10
    model = model_of(LIST.format(written=5, length=200, draw="randint(0, 9)"), noisy=False)
    run = run_search(model, lambda x: np.sum((x - best) ** 2), budget=2500)
    assert run.winner["x"] == tuple(best)


def test_integers_that_pay_only_together(model_of, run_search):
    """The slowest station sets the pace, so from an even line every single move loses."""
    model = model_of(LIST.format(written=2, length=20, draw="randint(1, 9)"), noisy=False)
    run = run_search(model, lambda x: sum(x) - 30 * min(*x, 7), budget=2500)
    assert run.winner["x"] == (7,) * 20


def test_pairs_show_the_shape_of_a_valley():
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(8, 8)))[0]
    hessian = turn * np.geomspace(1, 1000, 8) @ turn.T
    strategy = Strategy(np.eye(8), 1.0)
    for _ in range(60):
        steps, slope = strategy.sample(8, rng), 1000 * rng.normal(size=8)
        strategy.follow_curvature(steps, steps @ slope + ((steps @ hessian) * steps).sum(axis=1))
    assert np.linalg.cond(strategy.axes @ hessian @ strategy.axes) < 4


def test_restarts_leave_a_local_optimum(model_of, run_search):
    def two_wells(x):
        return min(np.abs(np.subtract(x, 4)).sum() + 1.0, 2.0 * np.abs(np.subtract(x, 16)).sum())

    model = model_of(LIST.format(written=4, length=3, draw="randint(0, 20)"))
    run = run_search(model, two_wells, sd=0.05, budget=12_000)
    assert run.winner["x"] == (16, 16, 16)
    assert len({trials[0].island for trials in run.bred} - {None}) >= 8


@pytest.mark.parametrize(
    ("draw", "written", "close"),
    [("uniform(1, 30)", 1.0, 0.02), ("randint(1, 30)", 1, 0.01), ("randint(1, 300)", 1, 0.01)],
)
def test_a_fixed_total_is_met_by_every_design(model_of, run_search, draw, written, close):
    model = model_of(LIST.format(written=written, length=10, draw=draw), total("==", 100))
    weights = np.arange(1, 11)
    run = run_search(model, lambda x: [np.sum(weights / x), 100, 100], sd=0.002, budget=1500)
    assert [sum(each["x"]) for each in run.tried] == pytest.approx(
        [100] * len(run.tried), rel=1e-12
    )
    least = np.sqrt(weights).sum() ** 2 / 100  # by a Lagrange multiplier
    assert np.sum(weights / run.winner["x"]) == pytest.approx(least, rel=close)


def test_an_equality_that_no_single_step_keeps(model_of, run_search):
    genes = dict.fromkeys("abc", (0, "randint(0, 40)"))
    model = model_of(simulation=total("==", 211, "3 * S.a + 5 * S.b + 7 * S.c"), **genes)

    def cost(a, b, c):
        return (a - 9) ** 2 + (b - 20) ** 2 + (c - 12) ** 2

    run = run_search(model, lambda **x: [cost(**x), 211, 211], sd=0.1, budget=1000)
    assert run.winner == {"a": 9, "b": 20, "c": 12}


def test_a_curved_equality(model_of, run_search):
    genes = dict.fromkeys("abc", (0.0, "uniform(0, 2)"))
    model = model_of(simulation=total("==", 1, "S.a ** 2 + S.b ** 2 + S.c ** 2"), **genes)
    run = run_search(model, lambda a, b, c: [-a - 2 * b - 2 * c, 1, 1], sd=0.001, budget=800)
    assert list(run.winner.values()) == pytest.approx([1 / 3, 2 / 3, 2 / 3], abs=0.03)


def test_many_noisy_requirements_on_reals(model_of, run_search):
    needs = np.linspace(1, 4, 12)
    requirements = "".join(f"require(r{at}):\n    return S.mean_wait <= 1\n" for at in range(12))
    model = model_of(LIST.format(written=8.0, length=12, draw="uniform(0.5, 8)"), requirements)

    def row(x):
        return [sum(x), *np.column_stack([needs / x, np.ones(12)]).ravel()]

    run = run_search(model, row, sd=0.01, noisy=range(1, 25, 2), budget=5000)
    assert (run.winner["x"] >= needs).all()
    assert sum(run.winner["x"]) < 1.03 * needs.sum()


def test_the_shortest_step_is_that_of_a_general_solver():
    rng = np.random.default_rng(0)
    for _ in range(20):
        slopes = rng.normal(size=(6, 4))
        needs = slopes @ rng.normal(size=4) - rng.random(6)
        limits = {"type": "ineq", "fun": lambda z, slopes=slopes, needs=needs: slopes @ z - needs}
        expected = minimize(lambda z: z @ z, np.zeros(4), constraints=limits, tol=1e-12).x
        assert shortest_step(slopes, needs) == pytest.approx(expected, abs=1e-5)
    assert shortest_step(np.array([[1.0], [-1.0]]), np.array([1.0, 1.0])) is None


def bowl(x):
    return 10 + sum((each - 7) ** 2 for each in x)


@pytest.mark.parametrize("noisy", [True, False])
def test_without_a_budget_it_ends_once_it_has_converged(model_of, run_search, noisy):
    model = model_of(LIST.format(written=1, length=6, draw="randint(0, 20)"), noisy=noisy)
    run = run_search(model, bowl, sd=0.1 * noisy)
    assert (run.winner["x"], run.outcome.ending) == ((7,) * 6, "converged")
    assert (run.outcome.neighbours.designs, run.outcome.neighbours.better) == (12, False)
    assert run.search.spent < 2500


def test_large_replications_meet_the_limit_on_work(model_of):
    model = model_of(LIST.format(written=1, length=30, draw="randint(0, 20)"))
    running = Search(model, Settings())
    running.events = search.MOST_WORK / 700
    while trials := running.ask():
        running.tell([np.full((len(t.replications), 1), bowl(t.design["S.x"])) for t in trials])
    assert running.outcome().ending == "work"
    assert 500 < running.spent <= 700


def test_a_finished_search_goes_on_to_a_better_answer(model_of, run_search):
    model = model_of(LIST.format(written=1, length=30, draw="randint(0, 20)"))
    run = run_search(model, bowl, sd=0.1, budget=150)
    first = bowl(**run.winner)
    run.search.extend(3000)
    run_search(model, bowl, sd=0.1, budget=3000, further=run)
    assert first > 20
    assert math.isclose(bowl(**run.winner), 10)
    assert 2000 < run.search.spent <= 3000


def test_a_scout_leaves_a_hollow_of_integers():
    """Single moves and leaps leave this line at a low pace, 20% from the optimum."""
    assert problem_for("circuit", 102).gap_of_search(102, 1500) < 2


def test_a_small_budget_is_the_start_of_a_larger_one(model_of, run_search):
    model = model_of(LIST.format(written=2, length=5, draw="randint(1, 30)"))
    small, large = (
        run_search(model, lambda x: [np.var(x) + (x[0] - 20) ** 2], sd=1, budget=budget)
        for budget in (70, 1000)
    )
    assert small.tried == large.tried[:70]


@pytest.mark.parametrize(("behind", "slack", "first"), [(0.4, 2, 7), (0.6, 2, 3), (0.4, 1, 3)])
def test_a_safe_favourite_gives_way_only_to_a_standard_error(behind, slack, first):
    costs = np.array([0.5, -0.5]) + behind  # their mean has a standard error of 0.5
    rival = Standing(3, np.zeros(2), np.array([0.0, 2.0]), 1.0)
    own = Standing(7, costs, np.array([behind, slack]), 1.0)
    assert favouring([rival, own], 7, margin=1.5)[0].number == first
