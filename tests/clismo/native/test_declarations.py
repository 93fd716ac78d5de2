"""Each hook, statistic and feature has one record, and nothing that it promises is missing."""

import inspect
import math
import re
from pathlib import Path

import pytest

import clismo
from clismo.engine import hooks
from clismo.engine.features import Feature
from clismo.engine.linkage import linkage_of
from clismo.ir.operations import OPERATIONS
from clismo.native.codegen import features
from clismo.semantics.statistics import READABLE, REPORTED, STEP_LISTS
from clismo.semantics.types import CLIENT, FLOAT, INT, RESOURCE, SERVER, SIMULATION, STEP
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS

ENGINE = "\n".join(path.read_text() for path in Path(hooks.__file__).parent.rglob("*.py"))
FUNCTIONS = {name: each for kind in ENGINE_FUNCTIONS.values() for name, each in kind.items()}
SUBJECTS = {STEP: "Desk", RESOURCE: "Staff", CLIENT: "Job", SIMULATION: "Day", SERVER: "Ann"}
MODEL = """
client Job:
    on_server_out(Desk):
{readings}
server Ann:
    pass
resource Staff:
    servers = [Ann]
step Desk:
    servers = 2
    needs = [Staff]
    attend_client():
        return 1
simulation Day:
    steps = [Desk]
    time_limit = 10
    time_target = 5
    last = 0.0
    arrive(Job):
        return 2
"""


def test_every_function_of_a_run_has_a_hook():
    in_a_run = {name for name, each in FUNCTIONS.items() if not each.measures} - {"possible"}
    assert {hook.function for hook in hooks.HOOKS.values()} == in_a_run


def test_the_engine_calls_every_hook():
    declared = [each for _, each in inspect.getmembers(hooks) if inspect.isfunction(each)]
    names = [each.__name__ for each in declared if linkage_of(each) == "external"]
    assert {hook.__name__ for hook in hooks.HOOKS} <= set(names)
    assert [name for name in names if f"hooks.{name}(" not in ENGINE] == []


@pytest.mark.parametrize("feature", Feature, ids=lambda feature: feature.name)
def test_a_feature_guards_something_and_can_be_turned_on(feature):
    assert f"Feature.{feature.name})" in ENGINE
    attributes = {name for kind in ENGINE_ATTRIBUTES.values() for name in kind}
    readable = {name for kind in READABLE.values() for name in kind} | {"current_server"}
    known = {f"{name}()" for name in FUNCTIONS} | {f"{name}!" for name in OPERATIONS}
    known |= attributes | {f".{name}" for name in readable}
    known |= set(re.findall(r'"([\w() ]+ [\w() ]+)":', inspect.getsource(features.facts_about)))
    known |= {"the client log", "the trace", "the checked build", "control variates"}
    assert feature.triggers
    assert [each for each in feature.triggers if each.split(":")[0] not in known] == []


def test_every_statistic_can_be_read_in_a_run():
    """One that the engine lacks is a run error."""
    readings = [
        f"        Day.last = float({subject(kind, name)}.{name})"
        for kind, statistics in READABLE.items()
        for name, statistic in statistics.items()
        if statistic.type in (INT, FLOAT)
    ]
    readings += [f"        Day.last = len(Desk.{name})" for name in STEP_LISTS]
    row = clismo.loads(MODEL.format(readings="\n".join(readings))).run({}, seed=0, replication=0)
    assert row["Desk.served"] == 4
    assert [name for name, value in row.items() if math.isnan(value)] == []


def test_every_statistic_is_the_same_for_a_period_and_a_type_that_cover_the_whole_run():
    """One whose record names the wrong source is a run error."""
    measures = {}
    for kind, statistics in REPORTED.items():
        for name, statistic in statistics.items():
            whole = f"{SUBJECTS[kind]}.{name}"
            if statistic.has_periods:
                measures[f"by_period({whole})[0]"] = whole
            if statistic.by_type and kind is STEP:
                measures[f"of_type({whole}, Job)"] = whole
    text = MODEL.format(readings="        pass").replace("limit = 10", "limit = 9.5")
    text += "    report_period = 9.5\n"
    text += "".join(
        f"    metric(m{n}):\n        return {each}\n" for n, each in enumerate(measures)
    )
    row = clismo.loads(text).run({}, seed=0, replication=0)
    found = {each: row[f"m{number}"] for number, each in enumerate(measures)}
    assert found == pytest.approx({each: row[whole] for each, whole in measures.items()})


@pytest.mark.parametrize(
    "measure",
    [
        "Desk.mean_wait",
        "Desk.p90_wait",
        "p50_time",
        "Job.p99_time",
        "slowest(Desk)",
        "of_type(Desk.p90_wait, Job)",
        "by_period(Day.p50_time)[0]",
    ],
)
def test_a_measure_is_the_same_when_no_other_statistic_is_kept(measure):
    text = MODEL.format(readings="        pass").replace("return 1", "return exponential(mean=2)")
    text += f"    report_period = 10\n    metric(found):\n        return {measure}\n"
    if "slowest" in measure:
        text += "function slowest(step):\n    return step.p90_wait\n"
    model = clismo.loads(text.replace("limit = 10", "limit = 100"))
    runner, design = model.compile().runner(), model.design()
    alone = runner.run(design, 1, range(5), statistics=False)
    assert (alone > 0).all()
    assert (runner.run(design, 1, range(5))[:, :1] == alone).all()


@pytest.mark.parametrize("kind", READABLE, ids=str)
def test_the_record_of_every_statistic_is_complete(kind):
    for name, statistic in READABLE[kind].items():
        assert statistic.meaning.endswith("."), name
        assert statistic.words or name not in REPORTED.get(kind, ()), name
        assert not statistic.nearest or READABLE[kind][statistic.nearest].has_periods, name


def subject(kind, name):
    is_of_one = kind is CLIENT and name not in READABLE[SIMULATION]
    return "current_client" if is_of_one else SUBJECTS[kind]
