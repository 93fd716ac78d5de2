"""Requirements, failures, and searches in which nothing is feasible."""

import math

import pytest

from clismo.ir.faults import Fault, RunError
from clismo.syntax.span import Span
from clismo_exp.causes import Cause, cause_of

QUICK = "require(quick):\n    return S.mean_wait <= 1\n"
PAIR = {"a": (0, "randint(0, 60)"), "b": (0, "randint(0, 60)")}


@pytest.mark.parametrize("seed", range(3))
def test_the_cheapest_design_that_meets_a_noisy_requirement(model_of, run_search, seed):
    def row(a, b):
        return [a + b, 4.3 / (a + 1) + 9.3 / (b + 1), 1]

    cheapest = min(a + b for a in range(61) for b in range(61) if row(a, b)[1] <= 1)
    run = run_search(model_of(simulation=QUICK, **PAIR), row, 0.005, (1,), seed=seed, budget=800)
    assert row(**run.winner)[0] == cheapest
    assert row(**run.winner)[1] <= 1
    assert set(run.outcome.infeasible) == {"require(quick)"}


def test_a_static_requirement_is_never_simulated(model_of, run_search):
    model = model_of(simulation="require(cap):\n    return S.a + 2 * S.b <= 60", **PAIR)
    run = run_search(model, lambda a, b: [-a * b, a + 2 * b, 60], sd=0.1, budget=500)
    assert all(each["a"] + 2 * each["b"] <= 60 for each in run.tried)
    assert run.winner == {"a": 30, "b": 15}


def test_a_static_requirement_that_random_designs_never_meet(model_of, run_search):
    genes = {f"g{at}": (0, "randint(0, 20)") for at in range(12)}
    total = " + ".join(f"S.{name}" for name in genes)
    model = model_of(simulation=f"require(cap):\n    return {total} <= 15", **genes)
    run = run_search(model, lambda g3, **_: [-g3, 0, 15], sd=0.01, budget=1000)
    assert run.winner["g3"] >= 14


@pytest.mark.parametrize("noisy", [True, False])
def test_failures_are_counted_by_cause(model_of, run_search, noisy):
    model = model_of(simulation=QUICK, noisy=noisy, queue_limit=(1, "randint(-3, 16)"))
    odd = {0: Cause.DEADLOCK, 1: Cause.DEADLOCK, 2: [math.nan, 0, 1], 3: [3, math.nan, 1]}
    run = run_search(
        model, lambda queue_limit: odd.get(queue_limit, [queue_limit, 5.5 / max(queue_limit, 1), 1])
    )
    assert run.outcome.infeasible == {
        "invalid design": 3,
        "deadlock": 2,
        "NaN objective": 1,
        "require(quick)": 3,
    }
    assert run.winner == {"queue_limit": 6}
    assert run.generations[0].infeasible == 6


def test_the_best_design_beside_a_region_of_failures(model_of, run_search):
    run = run_search(
        model_of(**PAIR), lambda a, b: Cause.CROWDED if a < 20 else a + abs(b - 9), 0.02, budget=800
    )
    assert run.winner == {"a": 20, "b": 9}
    assert set(run.outcome.infeasible) == {"too many clients"}


def test_with_nothing_feasible_the_nearest_miss_comes_first(model_of, run_search):
    model = model_of(simulation=QUICK, **PAIR)
    run = run_search(
        model, lambda a, b: [a, 2 + abs(a - 40) + abs(b - 7), 1], 0.01, (1,), budget=600
    )
    assert not any(each.feasible or each.tied for each in run.outcome.finalists)
    assert run.winner == {"a": 40, "b": 7}
    assert run.generations[-1].best_design is None
    assert run.outcome.infeasible == {"require(quick)": run.outcome.designs}


@pytest.mark.parametrize("draw", ["randint(0, 3)", "randint(0, 9999)"])
def test_when_every_design_fails(model_of, run_search, draw):
    run = run_search(model_of(n=(0, draw)), lambda n: Cause.DEADLOCK, budget=200)
    assert run.outcome.finalists == ()
    assert run.outcome.infeasible == {"deadlock": run.outcome.designs}
    assert run.generations[0].mean is None


@pytest.mark.parametrize("draw", ["randint(0, 3)", "randint(0, 9999)"])
def test_when_no_design_can_be_simulated(model_of, run_search, draw):
    model = model_of(simulation="require(odd):\n    return S.n <= -1", n=(0, draw))
    run = run_search(model, None)
    assert (run.rounds, run.outcome.finalists) == ([], ())
    assert list(run.outcome.infeasible) == ["require(odd)"]


def test_a_finalist_that_fails_late_gives_way(model_of, run_search):
    calls = []

    def cost(n):
        calls.append(n)
        return Cause.STALLED if n == 0 and calls.count(0) > 1 else n

    run = run_search(model_of(n=(0, "randint(0, 20)")), cost, sd=0.1)
    assert run.winner == {"n": 1}
    assert run.search.feasible(0) is False


def test_only_some_run_errors_make_a_design_infeasible():
    causes = {fault: cause_of(RunError(fault, "", Span(1, 1))) for fault in Fault}
    assert {fault.name for fault, cause in causes.items() if cause} == {
        "DEADLOCK",
        "NO_COMPLETIONS",
        "NEVER_EMPTIES",
        "TOO_MANY_CLIENTS",
    }
