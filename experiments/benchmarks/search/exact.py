"""The exact objective of any design of each problem, from queueing theory."""

import math
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import expm
from scipy.sparse import coo_array
from scipy.sparse.linalg import spsolve

Values = Any  # a Design, or a dict with the same keys


def flow(design: Values) -> float:
    speeds = [design[f"{name}.speed"] for name in ("Cut", "Drill", "Polish")]
    return line_throughput(*speeds, design["Drill.places"], design["Polish.places"])


@cache
def line_throughput(first: int, second: int, third: int, middle: int, last: int) -> float:
    """A state counts the jobs past the first machine but not the second, and those past both."""
    states = [
        (a, b) for a in range(middle + 2) for b in range(last + 2) if a <= middle or b <= last
    ]
    index = {state: at for at, state in enumerate(states)}
    entries = []
    for (a, b), at in index.items():
        for rate, state in ((first, (a + 1, b)), (second, (a - 1, b + 1)), (third, (a, b - 1))):
            if state in index:
                entries += [(rate, index[state], at), (-rate, at, at)]
    # The balance equations are dependent, so adding the total to one of them normalises them.
    entries += [(1, 0, at) for at in range(len(states))]
    rates, rows, columns = zip(*entries, strict=True)
    total = np.zeros(len(states))
    total[0] = 1
    shares = spsolve(coo_array((rates, (rows, columns)), dtype=float).tocsc(), total)
    return third * float(sum(shares[at] for (_, b), at in index.items() if b))


def erlang_b(servers: int, load: float) -> float:
    blocked = 1.0
    for count in range(1, servers + 1):
        blocked = load * blocked / (count + load * blocked)
    return blocked


def erlang_c(servers: int, load: float) -> float:
    blocked = erlang_b(servers, load)
    return blocked / (1 - load / servers * (1 - blocked))


def staff(design: Values) -> float:
    total = 0.0
    for counter in design["Office.steps"]:
        servers = design[f"{counter}.servers"]
        load = design["Office.demand"] * design[f"{counter}.work"]
        queue = erlang_c(servers, load) * load / (servers - load)
        total += design[f"{counter}.wage"] * servers + 4 * queue
    return total


def rates(design: Values) -> float:
    machines = [(design[f"{m}.price"], design[f"{m}.speed"]) for m in design["Shop.steps"]]
    return float(sum(price * speed + 2 / (speed - 1) for price, speed in machines))


def desks(design: Values) -> float:
    """The number of agents, plus 500 times any shortfall in the service level."""
    agents, level = 0, 0.0
    for desk in design["Switchboard.steps"]:
        servers, calls = design[f"{desk}.servers"], design[f"{desk}.calls"]
        late = erlang_c(servers, 3 * calls) * math.exp(-(servers / 3 - calls) / 3)
        agents, level = agents + servers, level + calls / 8.1 * (1 - late)
    return agents + 500 * max(0.0, 0.8 - level)


_MOST_IN_SHOP = 200  # only a hopeless rota gets there, and its cost is then understated


@cache
def _hour(demand: float, servers: int) -> Any:
    """Carries the distribution of the number present, and the queue's area, through an hour."""
    present = np.arange(_MOST_IN_SHOP)
    generator = np.zeros((_MOST_IN_SHOP + 1, _MOST_IN_SHOP + 1))
    generator[present[:-1], present[1:]] = demand
    generator[present[1:], present[:-1]] = np.minimum(present[1:], servers)
    generator -= np.diag(generator.sum(axis=1))
    generator[present, -1] = np.maximum(present - servers, 0)
    return expm(20 * generator)


def rota(design: Values) -> float:
    state = np.zeros(_MOST_IN_SHOP + 1)
    state[0] = 1
    for demand, servers in zip(design["Day.demand"], design["Tills.servers"], strict=True):
        state = state @ _hour(demand, servers)
    return float(np.mean(design["Tills.servers"]) + state[-1] / 480)


def presses(design: Values) -> float:
    """With a random choice among idle servers, the chain is reversible and has a product form."""
    names, demand = design["Pressing.servers"], design["Shop.demand"]
    speeds = np.array([design[f"{name}.speed"] for name in names])
    sums = np.poly(-demand / speeds)  # of the products of every k of the loads
    weights = [each * math.factorial(len(names) - busy) for busy, each in enumerate(sums)]
    weights += [weights[-1] * (demand / speeds.sum()) ** waiting for waiting in range(1, 13)]
    present, full = _occupancy(np.array(weights))
    return float(sum(design[f"{name}.rent"] for name in names) + 1.5 * present + 4 * demand * full)


def lanes(design: Values) -> float:
    names, total = design["Yard.steps"], 0.0
    weights = np.array([design[f"{lane}.weight"] for lane in names])
    for lane, demand in zip(names, design["Yard.demand"] * weights / weights.sum(), strict=True):
        speed = design[f"{lane}.speed"]
        present, full = _occupancy((demand / speed) ** np.arange(16))
        total += design[f"{lane}.price"] * speed**2 + present + 5 * demand * full
    return float(total)


def _occupancy(weights: Any) -> tuple[float, float]:
    """The mean number present, and the share of time that the system is full."""
    shares = weights / weights.sum()
    return shares @ np.arange(len(shares)), shares[-1]
