"""Draws are keyed by names, clients and visits, so that designs share their random numbers."""

import numpy as np
import pytest

import clismo

STRUCTURES = [
    """
function again():
    return rand()
client A:
    init():
        print("init", self.arrival_time, rand())
    on_server_out():
        print("out", self.arrival_time, rand())
""",
    """
client B:
    init():
        print("init", self.arrival_time, rand())
""",
    """
step P:
    servers = 1
    attend_client():
        print("work", current_client.arrival_time, again(), again())
        return exponential(mean=0.5)
    patience():
        print("patience", current_client.arrival_time, rand())
        return never
    priority():
        return rand()
    turnaround():
        print("turnaround", current_client.arrival_time, rand())
        return 0
    balk():
        print("balk", current_client.arrival_time, rand())
        return bernoulli(0.3)
    divert():
        return P
    route():
        return P if bernoulli(0.4) else Q
""",
    """
step Q:
    servers = 2
    attend_client():
        print("other", current_client.arrival_time, rand())
        return 1
    time_to_failure():
        print("life", 0, rand())
        return 2
    repair_time():
        print("repair", 0, rand())
        return 0.1
""",
    """
simulation M:
    steps = [P, Q]
    time_limit = 60
    drain = True
    init():
        print("start", 0, rand())
    arrive(A, B):
        print("gap", time, rand())
        return exponential(mean=2)
    batch(A):
        print("batch", time, rand())
        return 2
""",
]


def load(structures):
    model = clismo.loads("".join(structures))
    runner = model.compile(trace=True).runner()

    def draws(values=None, seed=0, replication=0):
        events = []
        runner.trace(model.design(values), seed, replication, events.append)
        return [event.text for event in events if event.kind == "print"]

    return draws


@pytest.fixture(scope="module")
def draws():
    return load(STRUCTURES)


def numbers(lines):
    return [float(word) for line in lines for word in line.split()[2:]]


def test_a_client_brings_the_same_draws_to_every_design(draws):
    def split(lines):
        patience = {line for line in lines if line.startswith("patience")}
        return set(lines) - patience - {x for x in lines if x.startswith(("life", "rep"))}, patience

    (crowded, waiting), (calm, also_waiting) = split(draws()), split(draws({"P.servers": 2}))
    assert crowded == calm
    assert len(waiting & also_waiting) > 0.9 * len(also_waiting) > 10


def test_the_order_of_the_file_does_not_matter(draws):
    assert load(["client Idle:\n    pass\n", *reversed(STRUCTURES)])() == draws()


def test_no_two_calls_share_their_draws(draws):
    runs = [draws(None, seed, replication) for seed in (0, 1, 2) for replication in (0, 1, 2)]
    drawn = numbers(line for run in runs for line in run)
    assert len(set(drawn)) == len(drawn) > 5000
    assert abs(np.corrcoef(drawn[1:], drawn[:-1])[0, 1]) < 4 / len(drawn) ** 0.5
