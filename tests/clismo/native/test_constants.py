"""Constant lists are not built, and decisions do not branch."""

import pytest

import clismo
from clismo.ir.faults import RunError

MODEL = """
function grown(items):
    append(items, 9)
    return len(items)
function made():
    return [1, 2]
client Job:
    grade = 0
    init():
        Day.made += 1
        grade = Day.made
step Door:
    servers = 1
    attend_client():
        if current_client.grade < Day.wrong_from:
            return 0
        return Day.mistake
    route():
        if current_client.grade == 1:
            return exit
        return Desk
step Desk:
    servers = 1
    attend_client():
        var changed = [1, 2]
        changed[0] += 1
        var given = made()
        append(given, 3)
        Day.total += grown([1, 2]) + sum(changed) + len(given) + [10, 20][1]
        return 0
    route():
        return exit
simulation Day:
    steps = [Door, Desk]
    time_limit = 4
    made = 0
    total = 0
    wrong_from = 9
    mistake = -1
    arrive(Job):
        return 1
    metric(sum):
        return total
"""

NEEDS = """
client Job:
    grade = 0
    init():
        grade = Job.arrived
resource Crane:
    servers = 2
resource Pilot:
    servers = 1
step Quay:
    servers = unlimited
    needs():
        if current_client.grade == 1:
            return [Crane, Crane]
        if current_client.grade == 2:
            return []
        if current_client.grade == 3:
            return [Pilot, Crane]
        return [Pilot]
    attend_client():
        return current_client.grade
simulation Day:
    steps = [Quay]
    time_limit = 10
    initial(Job):
        return 4
"""


@pytest.fixture(scope="module")
def model():
    return clismo.loads(MODEL)


def test_a_list_that_is_changed_is_new_in_each_call(model):
    assert model.run()["sum"] == 3 * (3 + 4 + 3 + 20)


def test_a_decision_fails_at_the_return_that_it_took(model):
    with pytest.raises(RunError) as failure:
        model.run({"Day.wrong_from": 3})
    assert MODEL.splitlines()[failure.value.at.line - 1].strip() == "return Day.mistake"


def test_a_decision_among_lists_gives_each_client_its_own_needs():
    """The fourth has the pilot until 4, so only the third waits, and then for that long."""
    row = clismo.loads(NEEDS).run()
    assert (row["Quay.mean_wait"], row["Quay.max_wait"]) == (1, 4)
    assert row["Crane.utilization"] == pytest.approx((2 * 1 + 3) / 20)
    assert row["Pilot.utilization"] == pytest.approx((4 + 3) / 10)


@pytest.mark.parametrize(("text", "function"), [(MODEL, "Door.route"), (NEEDS, "Quay.needs")])
def test_a_decision_has_no_branch(text, function):
    code = clismo.loads(text).compile().llvm(function)
    assert " select " in code
    assert " br " not in code
