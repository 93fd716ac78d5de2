import json

import numpy as np
import pytest

import clismo_exp
from clismo_exp import InputError
from clismo_exp.stats import good_selection
from clismo_exp.stats.good_selection import GoodSelection, doubling_counts

# The cost of `pick` is its distance from 4, in noise that no two designs share.
NOISY = """\
step Desk:
    servers = 1
    attend_client():
        return 0
simulation Dial:
    steps = [Desk]
    time_limit = 1
    pick = 1
    lowest = 0
    noise = 0.0
    other = 0.0
    init():
        loop i from 0 to pick:
            noise = normal(0, 1)
            other = normal(0, 1)
    arrive(DefaultClient):
        return 5
    possible(pick):
        return randint(1, 8)
    minimize():
        return 0.3 * abs(pick - 4) + noise
    require(high):
        return pick + other >= lowest
"""
PICKS = {"Dial.pick": "1..8"}


def select(draw, designs, delta, exact=(False,), most=100_000, controls=0):
    """`draw(design, count)` gives new replications, which end with their controls."""
    selection = GoodSelection(designs, delta, doubling_counts(20, most), exact)
    rows = [np.empty((0, len(exact) + controls))] * designs
    while wanted := selection.ask():
        for design, replications in wanted.items():
            rows[design] = np.vstack([rows[design], draw(design, len(replications))])
            selection.tell(design, *np.hsplit(rows[design], [len(exact)]))
    return selection.proof()


@pytest.mark.parametrize("noise", ["normal", "exponential", "rare"])
def test_the_best_is_found_where_the_rival_is_just_over_delta_behind(noise):
    rng = np.random.default_rng(1)
    draws = {
        "normal": lambda design, n: rng.normal(0.301 * design, 1, (n, 1)),
        "exponential": lambda design, n: rng.exponential(1 + 0.301 * design, (n, 1)),
        "rare": lambda design, n: 1.0 * (rng.random((n, 1)) < 0.01 + 0.0301 * design),
    }
    delta = 0.03 if noise == "rare" else 0.3
    proofs = [select(draws[noise], 2, delta) for _ in range(200)]
    assert all(proof.within <= delta for proof in proofs)
    assert sum(proof.design == 0 for proof in proofs) >= 190


def test_a_cheaper_design_that_is_rarely_late_too_often_is_not_taken():
    rng = np.random.default_rng(2)

    def draw(design, count):
        late = rng.random(count) < (0.06, 0.02)[design]
        return np.column_stack([np.full(count, design), 0.05 - late])

    proofs = [select(draw, 2, 0.5, exact=(True, False)) for _ in range(100)]
    assert sum(proof.design == 1 and proof.surely_feasible for proof in proofs) >= 95


@pytest.mark.parametrize("controls", [0, 1])
def test_control_variates_save_replications_and_miss_no_rare_cost(controls):
    rng, spent = np.random.default_rng(4), []

    def draw(design, count):
        """Design 1 looks the better, until it has shown one of its bad days."""
        luck, is_bad = rng.normal(0, 1, count), rng.random(count) < 0.02
        spent.append(count)
        cost = luck + design * (6.05 * is_bad - 0.02)
        return np.column_stack([cost, luck][: 1 + controls])

    proofs = [select(draw, 2, 0.1, controls=controls) for _ in range(40)]
    assert sum(proof.design == 0 and proof.within <= 0.1 for proof in proofs) >= 38
    assert (sum(spent) / 40 < 1600) == bool(controls)


def test_nulls_are_left_out_of_a_mean():
    rng = np.random.default_rng(3)

    def draw(design, count):
        return np.where(
            rng.random((count, 1)) < 0.6 * design, np.nan, rng.normal(5 + design, 1, (count, 1))
        )

    assert select(draw, 2, 0.2).design == 0


@pytest.mark.parametrize(("lowest", "best"), [(0, 4), (5.5, 6)])
def test_a_sweep_spends_on_the_designs_in_question(run_study, lowest, best):
    results = run_study(NOISY, sweep=PICKS, guarantee=0.25, set={"Dial.lowest": lowest})
    assert results.best == {"Dial.pick": best}
    assert f"design {best - 1} is feasible and within 0.25 of the best feasible" in str(results)
    counts = [results.estimate("objective", design).n for design in range(8)]
    assert counts[0] < counts[best - 1] == max(counts)


@pytest.mark.parametrize("study", [{"sweep": {"Dial.pick": "1..2"}}, {"mode": "optimize"}])
def test_control_variates_reach_the_guarantee(run_study, monkeypatch, study):
    """The noise is a multiple of one draw, which its control explains."""
    model = NOISY.replace("from 0 to pick", "from 0 to 1").replace("(1, 8)", "(1, 2)")
    model = model.replace("0.3 * abs(pick - 4) + noise", "pick * (0.03 + noise)")
    options = {"guarantee": 0.01, "set": {"Dial.lowest": -99}, **study}
    results = run_study(model, **options)
    assert results.best == {"Dial.pick": 1}
    assert results.estimate("objective").mean == pytest.approx(0.03)
    monkeypatch.setattr(good_selection, "LEAST_ADJUSTED", 10**9)
    assert results.manifest.done < 0.6 * run_study(model, **options).manifest.done


def test_a_budget_that_is_too_small_gives_the_margin_that_was_shown(run_study):
    results = run_study(NOISY, sweep=PICKS, guarantee=0.001, budget=40)
    [proof] = results.manifest.guarantees
    assert proof["within"] > 0.001
    assert max(results.summary["n"].to_pylist()) == 40
    assert "The guarantee of 0.001 was not reached" in str(results)


def test_a_percentile_is_judged_by_all_clients(run_study):
    # Pooled, the first has 10 and the second 3. A lone client's own would average 1.9 and 3.
    model = """\
step Desk:
    servers = 1
    steady = False
    attend_client():
        return 3 if steady else 10 if rand() < 0.1 else 1
simulation One:
    steps = [Desk]
    client_limit = 1
    arrive(DefaultClient):
        return 100
    minimize():
        return p95_time
"""
    results = run_study(
        model, sweep={"Desk.steady": [False, True]}, guarantee=0.5, replications=200
    )
    assert results.best == {"Desk.steady": True}


def test_a_sweep_resumes_to_the_same_tables(write_model, clismo_cli, stored_tables, tmp_path):
    arguments = "run", write_model(NOISY), "--sweep", "Dial.pick=1..8", "--guarantee", 0.25
    printed = clismo_cli(*arguments, "--out", "out", "--json", "--workers", 1)
    [proof] = json.loads(printed.stdout)["guarantees"]
    assert (proof["design"], proof["designs"], proof["scope"]) == (3, 8, "sweep")
    before = stored_tables(tmp_path / "out")
    clismo_cli("resume", "out")
    assert stored_tables(tmp_path / "out") == before
    clismo_cli(*arguments, "--out", "again", "--workers", 2)
    assert stored_tables(tmp_path / "again") == before


def test_a_space_that_can_be_enumerated_is_guaranteed_whole(run_study):
    results = run_study(NOISY, mode="optimize", guarantee=0.25, set={"Dial.lowest": 5.5})
    assert results.best == {"Dial.pick": 6}
    assert "best feasible one of all 8 designs" in str(results)


def test_a_lucky_model_as_written_does_not_undo_the_guarantee(run_study):
    level = NOISY.replace("0.3 * abs(pick - 4) + noise", "noise")
    for seed in range(4):
        manifest = run_study(level, mode="optimize", guarantee=2, seed=seed).manifest
        assert manifest.guarantees[0]["design"] == manifest.best
        assert not manifest.written_is_better


def test_a_larger_space_is_guaranteed_around_the_finalists(run_study):
    model = NOISY.replace("    other = 0.0\n", "    other = 0.0\n    fine = 0.0\n", 1)
    model = model.replace("+ noise\n", "+ noise + (fine - 1) ** 2\n")
    model += "    possible(fine):\n        return uniform(-2, 2)\n"
    results = run_study(model, mode="optimize", guarantee=0.25, budget=2000)
    [proof] = results.manifest.guarantees
    assert (proof["scope"], proof["design"]) == ("neighbourhood", results.manifest.best)
    assert results.best["Dial.pick"] == 4
    assert "finalists and their neighbours, and no others" in str(results)
    further = clismo_exp.resume(results.folder, budget=4 * results.manifest.done, report=False)
    assert further.manifest.guarantees[0]["within"] <= 0.25
    assert further.search.num_rows > results.manifest.done


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"guarantee": 0, "sweep": PICKS}, "above 0"),
        ({"guarantee": 1}, "--sweep, --scenarios or --mode optimize"),
        ({"guarantee": 1, "sweep": PICKS, "first": True}, "--first"),
        ({"guarantee": 1, "sweep": PICKS, "precision": 0.1}, "--precision"),
    ],
)
def test_bad_options_are_refused(run_study, keywords, message):
    with pytest.raises(InputError, match=message):
        run_study(NOISY, **keywords)
