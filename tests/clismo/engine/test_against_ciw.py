"""On generated networks with the same inputs, every client's times equal those that Ciw gives.

Features are combined only where the two tools define them alike. Times have many digits, since
Ciw breaks ties at random.
"""

import math
import random
from collections import defaultdict

import pytest

import clismo

ciw = pytest.importorskip("ciw")

STEPS, TYPES = ["A", "B", "C"], ["High", "Low"]
ARRIVALS, HOPS, END = 25, 4, 1000
CLIENT = """
client {0}:
    rank = 0
    gaps = [1.0]
    batches = [1]
    start = A
    at = 0
    init():
        at = M.made * 4
        M.made += 1
    entry():
        return start
"""
STEP = """
step {0}:
    servers = {1}
    shift_length = [1.0, 1.0]
    shift_end = "finish"
    preempt = "no"
    queue_limit = unlimited
    balk_from = unlimited
    attend_client():
        return M.works[current_client.at]
    priority():
        return current_client.rank
    patience():
        return M.patiences[current_client.at]
    balk():
        return current_client.at % 4 == 0 and self.waiting + self.busy >= balk_from
    route():
        current_client.at += 1
        return M.routes[current_client.at - 1]
"""
SIMULATION = """
simulation M:
    steps = [A, B, C]
    time_limit = 1000
    made = 0
    works = [1.0]
    patiences = [1.0]
    routes = [A]
"""
SOURCE = """
    {0}_count = 0
    arrive({0}):
        {0}_count += 1
        return {0}.gaps[{0}_count - 1]
    batch({0}):
        return {0}.batches[{0}_count - 1]
"""


@pytest.fixture(scope="module")
def engine():
    steps = [STEP.format("A", "[1, 1]"), STEP.format("B", "[1, 1]"), STEP.format("C", "1.0")]
    parts = [*map(CLIENT.format, TYPES), *steps, SIMULATION, *map(SOURCE.format, TYPES)]
    model = clismo.loads("".join(parts))
    return model, model.compile(log=True).runner()


def network(family, rng):
    def times(count, most):
        return [round(rng.uniform(0.01, most), 7) for _ in range(count)]

    visits = 2 * ARRIVALS * 3 * HOPS
    values = {"M.works": times(visits, 3), "M.patiences": [math.inf] * visits}
    if family in ("blocking", "revisits") and rng.random() < 0.7:
        values["M.patiences"] = times(visits, 8)
    for rank, name in enumerate(TYPES):
        sizes = [1] if family == "preemption" else [1, 1, 2, 3]
        values |= {
            f"{name}.rank": 0 if family == "schedules" else rank,
            f"{name}.gaps": [*times(ARRIVALS, rng.choice([4, 8])), math.inf],
            f"{name}.batches": rng.choices(sizes, k=ARRIVALS),
            f"{name}.start": "A" if family == "blocking" else rng.choice(STEPS),
        }
    # Blocking only goes forwards, which rules out deadlock.
    forwards = [["B", "C", "exit", "exit"], ["C", "exit", "exit", "exit"], ["B", *["exit"] * 3]]
    values["M.routes"] = [
        step
        for _ in range(visits // HOPS)
        for step in (
            rng.choice(forwards) if family == "blocking" else [*rng.choices(STEPS, k=3), "exit"]
        )
    ]
    for step in STEPS:
        settings = step_settings(family, step, rng)
        values |= {f"{step}.{name}": value for name, value in settings.items()}
    return values


def step_settings(family, step, rng):
    count = rng.randint(1, 3)
    settings = {"servers": count if step == "C" else [count, count], "shift_length": [END, END]}
    if family == "blocking":
        settings |= {"queue_limit": rng.choice([0, 1, 3]), "balk_from": rng.randint(2, 6)}
    elif family == "revisits" and step == "C" and rng.random() < 0.5:
        settings["servers"] = math.inf
    elif family == "preemption":
        settings["preempt"] = rng.choice(["resume", "restart"])
    elif family == "schedules" and step != "C":
        # Ciw brings new servers with each shift, which is the same only after a break.
        settings |= {"servers": [count, 0], "shift_length": [rng.randint(6, 12), 4]}
        settings["shift_end"] = rng.choice(["finish", "resume", "restart"])
    return settings


def position(individual):
    served = sum(record.record_type == "service" for record in individual.data_records)
    return (individual.id_number - 1) * HOPS + served


class ByVisit(ciw.dists.Distribution):
    def __init__(self, values):
        self.values = values

    def sample(self, t=None, ind=None):
        return self.values[position(ind)]


def ciw_servers(values, step):
    servers, (on, off) = values[f"{step}.servers"], values[f"{step}.shift_length"]
    if not isinstance(servers, list) or servers[1]:
        return servers[0] if isinstance(servers, list) else servers
    manner = values[f"{step}.shift_end"]
    return ciw.Schedule(servers, [on, on + off], manner != "finish" and manner)


def ciw_network(values):
    def at_start(make, otherwise):
        return {
            name: [make(name) if step == values[f"{name}.start"] else otherwise for step in STEPS]
            for name in TYPES
        }

    def everywhere(make):
        return {name: [make(step) for step in STEPS] for name in TYPES}

    def route(individual, simulation):
        steps = values["M.routes"][position(individual) :][:HOPS]
        return [STEPS.index(step) + 1 for step in steps[: steps.index("exit")]]

    def balking(step):
        return lambda present, **_: float(present >= values.get(f"{step}.balk_from", math.inf))

    sequence = ciw.dists.Sequential
    return ciw.create_network(
        arrival_distributions=at_start(lambda name: sequence(values[f"{name}.gaps"]), None),
        batching_distributions=at_start(
            lambda name: sequence(values[f"{name}.batches"]), ciw.dists.Deterministic(1)
        ),
        service_distributions=everywhere(lambda step: ByVisit(values["M.works"])),
        reneging_time_distributions=everywhere(lambda step: ByVisit(values["M.patiences"])),
        baulking_functions=everywhere(balking),
        routing={name: ciw.routing.ProcessBased(route) for name in TYPES},
        number_of_servers=[ciw_servers(values, step) for step in STEPS],
        queue_capacities=[values.get(f"{step}.queue_limit", math.inf) for step in STEPS],
        priority_classes=(
            {name: values[f"{name}.rank"] for name in TYPES},
            [values.get(f"{step}.preempt", False) for step in STEPS],
        ),
    )


def ciw_visits(values):
    simulation = ciw.Simulation(ciw_network(values))
    simulation.simulate_until_max_time(END)
    visits, first_starts = defaultdict(list), {}
    for record in simulation.get_all_records():
        client, kind = record.id_number, record.record_type
        started = first_starts.pop(client, record.service_start_date)
        if kind == "interrupted service":
            first_starts[client] = started
            continue
        times = (record.arrival_date, started, record.service_end_date, record.exit_date)
        outcome = {"service": "served", "renege": "reneged"}.get(kind, "refused")
        visits[client].append((STEPS[record.node - 1], outcome, *times))
    return visits


def our_visits(model, runner, values):
    visits = defaultdict(list)
    for chunk in runner.visits(model.design(values), 0, range(1)):
        names = ("client", "step", "outcome", "joined", "started", "ended", "left")
        for client, step, code, *times in zip(*(chunk[name] for name in names), strict=True):
            outcome = runner.labels["outcome"][code]
            outcome = "refused" if outcome in ("balked", "rejected") else outcome
            visits[client].append((runner.labels["step"][step], outcome, *times))
    return visits


@pytest.mark.parametrize("family", ["blocking", "revisits", "preemption", "schedules"])
def test_every_visit_equals_ciws(engine, family):
    for seed in range(20):
        values = network(family, random.Random(seed))
        ours, theirs = our_visits(*engine, values), ciw_visits(values)
        assert sorted(ours) == sorted(theirs)
        assert len(ours) >= 2 * ARRIVALS
        for client, visits in sorted(theirs.items()):
            expected = [pytest.approx(visit, abs=1e-8, nan_ok=True) for visit in visits]
            assert ours[client] == expected, (seed, client)
