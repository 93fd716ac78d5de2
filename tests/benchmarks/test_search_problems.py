"""The benchmark's exact values agree with the engine, and its optima with published figures."""

import math

import numpy as np
import pytest

from benchmarks.search import exact
from benchmarks.search.catalogue import HARD, SMALL, problem_for
from benchmarks.search.curves import Point, budget_to_target, rises

ROTA = (4, 3, 3, 4, 4, 6, 7, 10, 11, 10, 8, 9, 10, 9, 8, 7, 8, 10, 12, 10, 8, 7, 5, 5)
LANES = {
    "weight": (1, 0.58, 0.359, 0.152, 0.1),
    "speed": (8.602, 5.446, 3.715, 1.976, 1.387),
}


def numbered(key, values):
    return {key.format(at): value for at, value in enumerate(values, 1)}


OPTIMA = {
    "flow20": {"Cut.speed": 6, "Drill.speed": 7, "Drill.places": 12},
    "staff": numbered("Counter{}.servers", (6, 8, 11, 6, 14, 4, 10, 13)),
    "rates": numbered("Machine{}.speed", [1 + math.sqrt(2 / p) for p in (1, 2, 3, 4, 6, 8)]),
    "desks": numbered("Desk{}.servers", (3, 6, 13, 9, 5)),
    "rota": {"Tills.servers": ROTA},
    "presses": {"Pressing.servers": ("Floor",) * 6},
    "lanes": numbered("Lane{}.weight", LANES["weight"]) | numbered("Lane{}.speed", LANES["speed"]),
}
UNLIKE = {"presses": {"Pressing.servers": ("Hand", "Robot", "Bench", "Power")}}


@pytest.mark.parametrize("name", SMALL)
def test_the_exact_value_is_what_the_engine_measures(name):
    problem = SMALL[name]
    assert problem.gap(problem.model.design(OPTIMA[name])) < 1e-4
    design = problem.model.design(UNLIKE.get(name, OPTIMA[name]))
    values = problem.simulate(design, 1, range(300))[:, 0]
    error = values.std() / np.sqrt(len(values))
    assert values.mean() == pytest.approx(problem.judge(design)[0], abs=4 * error + 1e-9)


@pytest.mark.parametrize("name", HARD)
def test_a_generated_model_as_written_is_feasible_and_measures_its_exact_value(name):
    problem = problem_for(name, 0)
    design = problem.model.design()
    exact_value, feasible = problem.judge(design)
    assert feasible
    assert exact_value > 1.05 * problem.optimum
    values = problem.simulate(design, 1, range(200))[:, 0]
    assert values.mean() == pytest.approx(exact_value, rel=0.03)


def test_the_large_flow_line_has_its_published_optimum():
    assert exact.line_throughput(16, 17, 17, 29, 21) == pytest.approx(15.697585, abs=1e-6)


def test_the_budget_to_the_target_lies_between_rungs():
    curve = [Point(100, 2.0, None), Point(400, 0.5, None)]
    assert budget_to_target(curve) == pytest.approx(200)
    assert budget_to_target(curve[:1]) is None


def test_a_rise_has_the_standard_error_of_its_paired_seeds():
    gaps = {100: [4, 6], 200: [1, 3], 400: [2, 6]}
    curve = [Point(budget, np.mean(each), None, each) for budget, each in gaps.items()]
    assert list(rises(curve)) == [(curve[1], curve[2], pytest.approx(1))]
