"""Designs share the draws of clients that are sent, fed or assembled, and those are independent."""

import numpy as np
import pytest

import clismo

MODEL = """
client Order:
    on_server_out(Desk):
        send(Part, Bench)
        send(Part, Bench)
client Part:
    value = 0.0
    init():
        value = rand()
        print("part", value)
client Van:
    init():
        print("van", rand())
client Blank:
    init():
        print("blank", rand())
client Kit:
    init():
        print("kit", rand())
step Desk:
    servers = 1
    attend_client():
        return exponential(mean=0.9)
    route():
        return exit
step Bench:
    servers = 2
    becomes = Kit
    attend_client():
        var length = exponential(mean=0.9)
        print("work", current_client.value, length)
        return length
    route():
        return exit
step Saw:
    servers = 1
    always_fed = Blank
    attend_client():
        return 1
simulation M:
    steps = [Desk, Bench, Saw]
    time_limit = 300
    drain = True
    arrive(Order):
        return exponential(mean=1)
    timer(dispatch):
        send(Van, exit)
        return 1 if time < 299 else never
"""


@pytest.fixture(scope="module")
def drawn():
    model = clismo.loads(MODEL)
    runner = model.compile(trace=True).runner()

    def drawn(values, replication=0):
        events, found = [], {}
        runner.trace(model.design(values), 0, replication, events.append)
        for what, *numbers in (event.text.split() for event in events if event.kind == "print"):
            found.setdefault(what, []).append(tuple(map(float, numbers)))
        return found

    return drawn


def test_designs_share_them(drawn):
    few, many = drawn({}), drawn({"Desk.servers": 4, "Bench.servers": 5, "Saw.servers": 2})
    assert few["part"] != many["part"]  # the order differs
    for what in ("part", "work", "kit", "van"):
        assert sorted(few[what]) == sorted(many[what]), what
    assert few["blank"] == many["blank"][: len(few["blank"])]


def test_no_two_are_the_same(drawn):
    runs = [drawn({}, replication) for replication in range(2)]
    draws = [x for run in runs for what in ("part", "kit", "van", "blank") for (x,) in run[what]]
    assert len(set(draws)) == len(draws) > 3000
    siblings = np.reshape(runs[0]["part"], (-1, 2))
    assert abs(np.corrcoef(siblings.T)[0, 1]) < 4 / len(siblings) ** 0.5
