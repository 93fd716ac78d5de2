"""The shortcuts that the engine takes only in a large system change no result."""

import math

import numpy as np
import pytest

import clismo
from clismo.engine.limits import CACHED_HISTOGRAMS, LINES_WITH_BITS
from clismo.engine.resources.lines import FEW_LINES

TWO_DESKS = """
step Front:
    servers = 1
    attend_client():
        M.readings += Front.p90_wait if time > 60 else 0.0
        return exponential(mean=0.8)
step Back:
    servers = 1
    attend_client():
        return exponential(mean=0.7)
    route():
        return exit
step Unused[i from 0 to {unused}]:
    servers = 1
    attend_client():
        return 1
simulation M:
    steps = [Front, Back] + Unused
    time_limit = 100
    warmup = 30
    readings = 0.0
    arrive(DefaultClient):
        return exponential(mean=1)
    metric(along_the_way):
        return readings
"""

DUE_DATES = """
client Job:
    due = 0.0
    init():
        due = rand()
step Desk:
    servers = 1
    last_due = 0.0
    out_of_turn = 0
    priority():
        return current_client.due
    attend_client():
        if time > 0:
            out_of_turn += 1 if current_client.due < last_due else 0
            last_due = current_client.due
        return 1
simulation M:
    steps = [Desk]
    jobs = 1
    time_limit = jobs + 1
    initial(Job):
        return jobs
    metric(out_of_turn):
        return Desk.out_of_turn
"""

ONE_CREW = """
resource Crew:
    servers = 1
client Job:
    entry():
        return choice(M.steps)
step Desk[i from 0 to {desks}]:
    servers = Crew
    attend_client():
        return exponential(mean=0.95)
    route():
        return exit
simulation M:
    steps = Desk
    time_limit = 2000
    drain = True
    arrive(Job):
        return exponential(mean=1)
"""


def test_percentiles_are_the_same_beside_many_unused_steps():
    def results(unused):
        model = clismo.loads(TWO_DESKS.format(unused=unused))
        rows, histograms = model.compile().runner().pool(model.design(), 1, range(20))
        columns = {column.name: each for column, each in zip(model.columns, rows.T, strict=True)}
        return columns, histograms

    (few, pooled), (many, also_pooled) = results(1), results(CACHED_HISTOGRAMS)
    assert (few["along_the_way"] > 0).all()
    for name in few:
        np.testing.assert_array_equal(many[name], few[name], name)
    np.testing.assert_array_equal(also_pooled.counts[: len(pooled.keys) - 1], pooled.counts[:-1])


@pytest.mark.parametrize(("jobs", "checked"), [(1500, True), (150_000, False)])
def test_a_long_queue_of_distinct_priorities_is_served_in_order(jobs, checked):
    model = clismo.loads(DUE_DATES)
    runner, names = model.compile(checked=checked).runner(), [each.name for each in model.columns]
    for row in runner.run(model.design({"M.jobs": jobs}), 1, range(2)):
        found = dict(zip(names, row, strict=True))
        assert found["out_of_turn"] == 0
        assert found["Desk.served"] == jobs
        assert math.isclose(found["Desk.mean_wait"], (jobs - 1) / 2)


@pytest.mark.parametrize("ranked", [0, 1, FEW_LINES, FEW_LINES + 1, 40])
def test_one_server_takes_the_clients_of_any_number_of_lines_as_they_came(ranked):
    model = clismo.loads(ONE_CREW.format(desks=LINES_WITH_BITS + ranked))
    (log,) = model.compile(log=True).runner().visits(model.design(), 1, range(1))
    by_arrival = np.argsort(log["joined"])
    joined, started, left = (log[name][by_arrival] for name in ("joined", "started", "left"))
    assert len(joined) > 1800
    np.testing.assert_allclose(started[1:], np.maximum(joined[1:], left[:-1]), rtol=1e-12)
