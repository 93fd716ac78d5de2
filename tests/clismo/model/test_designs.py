import pickle
import random

import numpy as np
import pytest

import clismo
from clismo.ir.faults import Fault

FAILING = "time_to_failure():|    return 3|repair_time():|    return 1"


def load(step="servers = 1", simulation="", more="", **options):
    def indented(lines):
        return "".join(f"    {line}\n" for line in lines.split("|") if line)

    text = (
        f"step P:\n{indented(step)}    attend_client():\n        return 1\n"
        f"simulation M:\n{indented(simulation)}"
        f"{'' if 'steps =' in simulation else indented('steps = [P]')}"
        f"{'' if '_limit' in simulation else indented('time_limit = 10')}"
        f"    arrive(DefaultClient):\n        return 2\n{more}"
    )
    return clismo.loads(text, **options)


def step_q(lines):
    return f"step Q:\n    {lines}\n    attend_client():\n        return 1\n"


def lowest(draw):
    return 0.5 if draw.kind == "real" else draw.low


def test_derived_attributes_follow():
    model = load("n = 2|servers = n * M.scale|other = 5", "scale = 3|cost = P.servers + 0.5")
    design = model.design({"P.n": 4})
    assert design.changed == {"P.n": 4, "P.servers": 12, "M.cost": 12.5}
    assert (design["P.other"], design.step_settings["P"].pool.count) == (5, 12)
    assert model.design({"P.n": 4, "P.servers": 1})["M.cost"] == 1.5
    assert model.design().step_settings["P"].pool.count == 6
    assert len({design, model.design({"P.n": np.int64(4)}), model.design({"P.n": 4.0})}) == 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"P.server": 2}, "did you mean 'P.servers'"),
        ({"P.servers": 2.5}, "of type int"),
        ({"P.servers": True}, "of type int"),
        ({"P.servers": 2**63}, "of type int"),
        ({"P.servers": -1}, "whole numbers from 0"),
        ({"P.queue_limit": 2}, "leaves out P.queue_limit"),
    ],
)
def test_bad_values_are_refused(values, message):
    with pytest.raises(clismo.DesignError, match=message):
        load().design(values)


def test_shared_servers_follow_their_owner():
    more = step_q("servers = R") + step_q("servers = P").replace("Q", "R")
    model = load("servers = [2, 0, 1e1]|shift_length = 5", "steps = [Q, R, P]", more)
    shared = model.design({"P.servers": [3, 4]}).step_settings["Q"].pool
    assert (shared.owner, shared.count, shared.shift_lengths) == ("P", 4, (5.0, 5.0))
    assert model.design({"Q.servers": "P"}).step_settings["Q"].pool.rota == (2, 0, 10)
    with pytest.raises(clismo.DesignError, match="circle"):
        model.design({"R.servers": "Q"})


@pytest.mark.parametrize(
    ("step", "simulation", "more", "message"),
    [
        ("servers = 1.5", "", "", ":2:.*whole numbers"),
        ("servers = 2e6", "", "", "to 1,000,000"),
        ('servers = list("server")', "", "", "empty list"),
        ("servers = [1, 2]", "", "", "needs a shift_length"),
        ("servers = [1, 2]|shift_length = [1, 2, 3]", "", "", ":3:.*3 lengths.*2 shifts"),
        ("servers = [1, 2]|shift_length = 0", "", "", "above 0"),
        ('servers = 1|preempt = "resum"', "", "", "did you mean 'resume'"),
        ("servers = 1|queue_limit = -1", "", "", "whole numbers from 0"),
        ("servers = 1|wait_target = -1", "", "", "0 or more"),
        ("servers = P", "", "", "circle: P -> P"),
        ("servers = Q", "", step_q("servers = 1"), "Q, which is not in steps"),
        ('servers = Q|choose = "first"', "steps = [P, Q]", step_q("servers = 1"), "give it on Q"),
        ("servers = 1|releases = [Q]", "steps = [Q, P]", step_q("servers = 1"), "keep = True"),
        (f"servers = unlimited|{FAILING}", "", "", "cannot fail"),
        ("servers = 1", "steps = [P, Q]", "step Q:\n    servers = 1\n", "Q needs attend_client"),
        ("servers = 1", "steps = [P, P]", "", r"route\(\)"),
        ("servers = 1", "steps = [P, exit]", "", "exit"),
        ("servers = 1", "time_limit = never", "", "time_limit or client_limit"),
        ("servers = 1", "client_limit = 0", "", "whole numbers from 1"),
        ("servers = 1", "warmup = 11", "", "includes the warm-up"),
        ("servers = 1", 'mode = "optimise"', "", "did you mean 'optimize'"),
        ("servers = 1", "replications = 0", "", "whole numbers from 1"),
        ("servers = 1", "mut_prob = 2", "", "0 to 1"),
        ("servers = 1|x = 1 // (servers - 1)", "", "", ":3:.*division by zero"),
        ('servers = 1|x = column("none.csv", "a")', "", "", ":3:.*no file"),
    ],
)
def test_invalid_models_are_refused(step, simulation, more, message):
    with pytest.raises(clismo.ModelError, match=message):
        load(step, simulation, more)


def test_all_problems_are_reported_together():
    with pytest.raises(clismo.ModelError) as caught:
        load("servers = -1|queue_limit = 0.5", "seed = -1")
    assert [each.at.line for each in caught.value.diagnostics] == [2, 3, 7]


def test_each_possible_sees_the_earlier_ones():
    model = load(
        "servers = 1|a = 1|b = 2|room = 10 - a|ratio = 1 / (a - b)"
        "|possible(a):|    return randint(2, 5)|possible(b):|    return randint(room, 20)"
    )
    draws = []
    design = model.draw_design(lambda draw: draws.append(draw) or draw.low)
    assert [(d.key, d.kind, d.low, d.high) for d in draws] == [
        ("P.a", "integer", 2, 5),
        ("P.b", "integer", 8, 20),
    ]
    assert design.changed == model.design({"P.a": 2, "P.b": 8}).changed
    assert design["P.ratio"] == -1 / 6


def test_only_possible_items_are_offered():
    model = load('servers = 1|x = "a"|possible(x):|    return choice(["a", "b", "c"], [0, 1, 3])')
    draws = []
    assert model.draw_design(lambda draw: draws.append(draw) or 1)["P.x"] == "c"
    assert (draws[0].kind, draws[0].high, draws[0].weights) == ("category", 1, (1, 3))


def test_a_long_chain_of_attributes_follows_a_gene():
    chain = "|".join(f"x{i + 1} = x{i} + 1" for i in range(400))
    model = load(f"servers = 1|x0 = 0|{chain}|possible(x0):|    return randint(7, 9)")
    assert model.draw_design(lowest)["P.x400"] == 407


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("return randint(3, 2)", Fault.BAD_PARAMETER),
        ("return len([1] * 10**12)", Fault.TOO_LARGE),
        ("return 2 ** 10**15", Fault.OVERFLOW),
        ("loop:|        if rand() < 0:|            return 1", Fault.ENDLESS_FUNCTION),
        ("loop i:|        if i < 0:|            return 1", Fault.ENDLESS_FUNCTION),
        ("loop:|        if len([1] * 10**5) < 0:|            return 1", Fault.ENDLESS_FUNCTION),
    ],
)
def test_the_interpreter_is_bounded(body, fault, monkeypatch):
    monkeypatch.setattr("clismo.ir.state.MAX_OPERATIONS", 200_000)
    model = load(f"servers = 1|possible(servers):|    {body}")
    with pytest.raises(clismo.RunError) as caught:
        model.draw_design(lowest)
    assert caught.value.fault is fault


def test_static_requirements():
    needs = {"cheap": "3 * P.servers", "quick": "P.mean_wait", "counted": "count"}
    lines = "".join(f"|require({name}):|    return {side} <= 7" for name, side in needs.items())
    model = load(simulation=f"count = 0|init():|    count += 1{lines}")
    assert [each.static for each in model.requirements] == [True, False, False]
    assert model.static_sides(model.design({"P.servers": 4})) == {"cheap": (12, 7)}


@pytest.mark.parametrize(
    ("step", "is_random"),
    [
        ("servers = 3|possible(servers):|    return randint(1, 3)", False),
        ("servers = 3|patience():|    return rand()", True),
        ("servers = [A, A]", False),
        ("servers = [A, B]", True),
        ('servers = [A, B]|choose = "first"', False),
        (f"servers = 2|{FAILING}", True),
    ],
)
def test_randomness_is_detected(step, is_random):
    more = "".join(f"server {name}:\n    attend_client():\n        return 1\n" for name in "AB")
    assert load(step, more=more).random is is_random


def test_literals_give_their_values_back():
    generator = random.Random(1)
    model = load('servers = 1|x = 0.5|s = "a"|xs = [1]')
    cases = [("P.x", generator.lognormvariate(0, 30)) for _ in range(5)]
    cases += [("P.x", float("inf")), ("P.s", 'é"\\\n'), ("P.xs", ()), ("P.xs", (-(2**63), 3))]
    for key, value in cases:
        settings = {key: model.literal(key, value)}
        assert (
            load('servers = 1|x = 0.5|s = "a"|xs = [1]', settings=settings).design()[key] == value
        )


def test_data_travels_with_a_pickled_model(tmp_path):
    for day in (1, 2, 3):
        (tmp_path / f"day{day}.csv").write_text(f"calls\n{day}\n{3 * day}\n")
    step = 'servers = 1|day = 1|calls = column("day" + str(day) + ".csv", "calls")|x = mean(calls)'
    model = load(step, folder=tmp_path, varied={"P.day": [2, "1 + 2"]})
    assert model.choices == {"P.day": [2, 3]}
    for path in model.data_files.values():
        path.unlink()
    design = pickle.loads(pickle.dumps(model)).design({"P.day": 3})
    assert (list(design["P.calls"]), design["P.x"]) == ([3, 9], 6)
