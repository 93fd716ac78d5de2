"""Durations that nothing can change are drawn early, which must never show."""

import numpy as np
import pytest

import clismo
from clismo.engine.features import DRAWING_AHEAD
from clismo.ir.faults import RunError
from clismo.native.codegen.ahead import Ahead
from clismo.native.codegen.layout import Placement

CLINIC = """
function scaled(mean):
    return gamma(mean=mean, sd=mean / 2)
client Patient:
    grade = 0
    visits = 0
    init():
        grade = randint(1, 3)
    on_server_out(Desk):
        visits += 1
step Desk:
    servers = 2
    pace = 1.0
    seen = 0
    data = [0.5, 1.0, 2.5]
    patience():
        return exponential(mean=5)
    attend_client():
        {service}
    route():
        return Desk if bernoulli(0.2) else Lift
step Lift:
    servers = 1
    max_batch = 3
    attend_client():
        return exponential(mean=current_client.grade)
simulation Day:
    steps = [Desk, Lift]
    time_limit = 200
    rate = 1.0
    timer(shuffle):
        if len(Desk.queue) > 0:
            move(Desk.queue[0], Desk)
        return 3
    arrive(Patient):
        return {gap}
"""
FAILING = """
step Desk:
    servers = 1
    attend_client():
        return 10 if current_client.number < 2 else 1 / (current_client.number - 2)
client Job:
    number = 0
    init():
        Day.made += 1
        number = Day.made
simulation Day:
    steps = [Desk]
    time_limit = 8
    made = 0
    arrive(Job):
        return 1
"""


def clinic(service="return 1", gap="1"):
    return clismo.loads(CLINIC.format(service=service, gap=gap))


@pytest.mark.parametrize(
    ("service", "is_ahead"),
    [
        ("return exponential(mean=1 / pace)", True),
        ("return scaled(current_client.grade) + choice(data)", True),
        ("return exponential(mean=1 + current_client.visits)", False),
        ("return exponential(mean=1 + waiting)", False),
        ("return exponential(mean=1 + time)", False),
        ("return exponential(mean=1 if current_resource == Desk else 2)", False),
        ("return poisson_gap([1.0, 2.0], 5)", False),
        ("seen += 1\n        return rand()", False),
        ('observe("draw", rand())\n        return 1', False),
    ],
)
def test_only_what_cannot_change_is_drawn_ahead(service, is_ahead):
    assert ("Desk" in Ahead(Placement(clinic(service).program)).services) == is_ahead


def test_the_results_are_those_of_drawing_in_turn():
    model = clinic("return scaled(current_client.grade / 2)", "exponential(rate=rate)")
    ahead, in_turn = model.compile(quick=True), model.compile(quick=True, log=True)
    assert ahead.features >= DRAWING_AHEAD
    assert DRAWING_AHEAD.isdisjoint(in_turn.features)
    rows = [each.runner().run(model.design(), 0, range(20)) for each in (ahead, in_turn)]
    np.testing.assert_array_equal(*rows)


def test_a_service_fails_when_it_starts_and_not_if_it_never_does():
    model = clismo.loads(FAILING)
    compiled = model.compile(quick=True)
    assert compiled.features >= DRAWING_AHEAD
    runner = compiled.runner()
    rows = runner.run(model.design(), 0, range(3))
    made = [column.name for column in model.columns].index("Desk.arrived")
    assert rows[:, made].tolist() == [8, 8, 8]
    with pytest.raises(RunError, match="division by zero") as failure:
        runner.run(model.design({"Day.time_limit": 20}), 0, range(1))
    assert failure.value.time == 11
