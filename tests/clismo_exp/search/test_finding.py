"""The search finds known optima with each kind of gene."""

import math

import pytest

ROTA = """
    rota = [1]
    possible(rota):
        var made = list("int")
        loop _ from 0 to {length}:
            append(made, {draw})
        return made
"""


def test_integers_and_reals(model_of, run_search):
    model = model_of(a=(0, "randint(0, 200)"), b=(0.0, "uniform(-5, 5)"), c=(0, "randint(-9, 9)"))

    def cost(a, b, c):
        return ((a - 137) / 20) ** 2 + (b - 1.5) ** 2 + abs(c + 4)

    assert cost(**run_search(model, cost, sd=0.05, budget=600).winner) < 0.05


def test_maximize_reports_in_the_objectives_own_sign(model_of, run_search):
    model = model_of(goal="maximize", x=(0.0, "uniform(0, 10)"))
    run = run_search(model, lambda x: 50 - (x - 7) ** 2, sd=0.01, budget=300)
    assert run.winner["x"] == pytest.approx(7, abs=0.2)
    assert run.outcome.finalists[0].score == pytest.approx(50, abs=0.1)
    assert run.generations[-1].best_score == pytest.approx(50, abs=0.1)
    assert run.generations[0].mean < 49


def test_categories(model_of, run_search):
    model = model_of(**dict.fromkeys("uvwxyz", ('"a"', 'choice(["a", "b", "c", "d", "e"])')))
    best = dict(zip("uvwxyz", "cadebc", strict=True))
    run = run_search(model, lambda **got: sum(got[k] != best[k] for k in best), 0.1, budget=600)
    assert run.winner == best


def test_a_list_of_many_genes(model_of, run_search):
    best = tuple(3 + hour * 7 % 5 for hour in range(24))
    model = model_of(ROTA.format(length=24, draw="randint(0, 9)"))

    def cost(rota):
        return sum((a - b) ** 2 for a, b in zip(rota, best, strict=True))

    assert cost(**run_search(model, cost, sd=0.1, budget=2000).winner) <= 1


def test_a_list_whose_length_is_drawn(model_of, run_search):
    model = model_of(ROTA.format(length="randint(1, 12)", draw="choice([1, 2, 3])"))
    run = run_search(model, lambda rota: abs(sum(rota) - 14) + rota.count(1) + rota.count(3), 0.05)
    assert run.winner["rota"] == (2,) * 7


def test_dependent_genes_stay_within_what_possible_returns(model_of, run_search):
    model = model_of(a=(1, "randint(1, 98)"), b=(1, "randint(1, 100 - a)"))
    run = run_search(model, lambda a, b: -(a**0.3) * b**0.7, sd=0.001, budget=500)
    assert all(each["a"] >= 1 and 1 <= each["b"] <= 100 - each["a"] for each in run.tried)
    assert run.winner == {"a": 30, "b": 70}


def test_any_distribution(model_of, run_search):
    model = model_of(
        x=(1.0, "lognormal(mean=3, sd=2)"), n=(0, "poisson(6)"), on=(False, "bernoulli(0.2)")
    )
    run = run_search(model, lambda x, n, on: (x - 5) ** 2 + abs(n - 9) - on, 0.02, budget=500)
    assert (run.winner["n"], run.winner["on"]) == (9, True)
    assert run.winner["x"] == pytest.approx(5, abs=0.3)


def test_genes_that_interact(model_of, run_search):
    model = model_of(**dict.fromkeys("xyz", (0.0, "uniform(-2, 2)")))

    def cost(x, y, z):
        return 30 * (x - y) ** 2 + 30 * (y + z) ** 2 + (x - 1) ** 2

    assert cost(**run_search(model, cost, sd=0.01, budget=1000).winner) < 0.05


def test_an_optimum_at_a_bound(model_of, run_search):
    model = model_of(x=(0.5, "rand()"), n=(5, "randint(0, 1000)"))
    winner = run_search(model, lambda x, n: x - n / 1000, sd=0.001, budget=500).winner
    assert winner["x"] < 0.005
    assert winner["n"] >= 995


def test_infinite_objectives_only_rank_last(model_of, run_search):
    model = model_of(x=(0.5, "rand()"))
    run = run_search(model, lambda x: math.inf if x < 0.5 else (x - 0.7) ** 2, 0.001, budget=300)
    assert run.winner["x"] == pytest.approx(0.7, abs=0.05)


def test_a_model_without_randomness_runs_each_design_once(model_of, run_search):
    model = model_of(noisy=False, a=(0, "randint(0, 999)"), b=(0, "randint(0, 999)"))
    run = run_search(model, lambda a, b: abs(a - 321) + abs(b - 654), budget=1500, replications=9)
    numbers = [trial.number for trials in run.rounds for trial in trials]
    assert len(numbers) == len(set(numbers)) == run.search.spent
    assert (
        run.outcome.finalists[0].score
        == min(abs(t["a"] - 321) + abs(t["b"] - 654) for t in run.tried)
        <= 2
    )
    assert not any(each.tied for each in run.outcome.finalists if each.difference)


@pytest.mark.parametrize("noisy", [True, False])
def test_a_small_space_is_enumerated_and_equal_designs_are_one(model_of, run_search, noisy):
    model = model_of(noisy=noisy, a=(1, "randint(1, 3) + randint(0, 2)"), b=(1, "randint(1, a)"))
    run = run_search(model, lambda a, b: abs(a - 4) + abs(b - 2), sd=0.3 * noisy)
    first = [tuple(trial.design.chosen.values()) for trial in run.rounds[0]]
    assert sorted(first) == [(a, b) for a in range(1, 6) for b in range(1, a + 1)]
    assert run.rounds[0][0].number == 0
    assert run.outcome.ending == "enumerated"
    assert run.outcome.designs == 15
    assert run.winner == {"a": 4, "b": 2}


def test_the_model_as_written_cannot_win_from_outside_the_space(model_of, run_search):
    run = run_search(model_of(n=(100, "randint(1, 5)")), lambda n: -n, sd=0.1)
    assert run.search.design(0)["S.n"] == 100
    assert run.search.feasible(0) is None
    assert run.winner == {"n": 5}


def test_a_few_designs_behind_a_real_draw(model_of, run_search):
    model = model_of(n=(1, "1 if rand() < 0.5 else 2"))
    run = run_search(model, lambda n: -n, sd=0.1)
    assert run.winner == {"n": 2}
    assert run.search.spent < 200


def test_a_model_without_genes_is_its_own_winner(model_of, run_search):
    run = run_search(model_of(), lambda: 1.0, sd=0.1)
    assert [each.number for each in run.outcome.finalists] == [0]
    assert run.search.spent < 100
