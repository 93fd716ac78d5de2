"""What is called exact or bounded, structure by structure, and that replications agree."""

import numpy as np
import pytest

import clismo
from clismo.model.measures import measures_of

PLANT = """\
resource Crew:
    servers = 1
resource Tools:
    servers = 3
    time_to_failure():
        return exponential(mean=9)
step Belt:
    servers = unlimited
    attend_client():
        return exponential(mean=1)
step Gate:
    servers = unlimited
    ready():
        return Cut.waiting < 2
    attend_client():
        observe("late", time > 5)
        return 1
step Cut:
    servers = 2
    repaired_by = Crew
    queue_limit = 1
    when_full = "leave"
    time_to_failure():
        return exponential(mean=5)
    repair_time():
        return 1
    patience():
        return 1
    attend_client():
        return exponential(mean=2)
step Trim:
    servers = Cut
    balk():
        return bernoulli(0.1)
    attend_client():
        return 0.2
step Fit:
    servers = 1
    needs = [Tools]
    attend_client():
        return 1
step Pack:
    servers = 1
    attend_client():
        return exponential(mean=1)
simulation M:
    steps = [Belt, Gate, Cut, Trim, Fit, Pack]
    time_limit = 50
    arrive(DefaultClient):
        return exponential(mean=1)
    metric(full):
        return Pack.waiting > 0
    metric(use):
        return Pack.utilization
    metric(gap):
        return Pack.served - 20
    timer(census):
        if time == 0:
            return 2
        observe("census", Pack.busy - 1)
        if Pack.busy > 0:
            observe("when_busy", 1)
        return 1
    timer(spot):
        observe("spot", 1)
        return exponential(mean=3)
"""


def measures(text=PLANT, **keywords):
    model = clismo.loads(text, **keywords)
    return dict(zip((each.name for each in model.columns), measures_of(model), strict=True))


@pytest.mark.parametrize(
    ("statistic", "exact", "open_to_chance"),
    [
        ("p95_wait", "Belt", "Gate Cut Pack"),
        ("mean_queue", "Belt", "Gate Cut Pack"),
        ("failures", "Belt Pack Crew", "Cut Trim Fit Tools"),
        ("balked", "Cut", "Trim"),
        ("reneged", "Trim", "Cut"),
        ("rejected", "Trim", "Cut"),
        ("served", "Crew", "Tools"),
    ],
)
def test_each_structure_is_judged_by_what_reaches_it(statistic, exact, open_to_chance):
    found = measures()
    names = [*exact.split(), *open_to_chance.split()]
    assert [name for name in names if found[f"{name}.{statistic}"].constant] == exact.split()


def test_only_the_count_of_a_punctual_timer_is_exact():
    def exact(**keywords):
        found = measures(**keywords)
        return [name for name in found if ".count_" in name and found[name].constant]

    assert exact() == ["M.count_census"]
    assert exact(settings={"M.drain": "True"}) == []


def test_what_some_design_or_a_move_allows_is_not_exact():
    assert not measures(varied={"Belt.servers": ["unlimited", 1]})["Belt.mean_wait"].constant
    assert not measures(varied={"Pack.needs": ["[]", "[Tools]"]})["Pack.failures"].constant
    moving = measures(PLANT.replace("return 0.2", "move(current_client, Belt)\n        return 1"))
    assert not moving["Belt.mean_wait"].constant
    assert not moving["Pack.reneged"].constant


def test_bounds():
    found = measures(varied={"Pack.servers": [1, 2]})
    expected = {
        **dict.fromkeys(("full", "use", "M.mean_late", "Cut.service_level"), (0, 1)),
        **dict.fromkeys(("gap", "M.mean_census"), (None, None)),
        **dict.fromkeys(("Belt.p95_busy", "M.count_late"), (0, None)),
        "Trim.max_busy": (0, 2),
        "Pack.mean_busy": (0, "Pack.servers"),
    }
    assert {name: found[name].bounds for name in expected} == expected


def test_the_replications_bear_it_out():
    model = clismo.loads(PLANT)
    rows = model.compile().runner().run(model.design(), 0, range(200))
    for (name, measure), column in zip(measures().items(), rows.T, strict=True):
        values, (low, high) = column[~np.isnan(column)], measure.bounds
        assert not measure.constant or len(set(values)) <= 1, name
        assert low is None or (values >= low).all(), name
        assert high is None or (values <= high + 1e-9).all(), name
