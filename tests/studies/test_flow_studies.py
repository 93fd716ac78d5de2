"""The studies of stock, batches and assembly, against answers that use none of the engine."""

import itertools
import random
from functools import cache

import numpy as np
import pytest
from scipy import stats

from .test_studies import check, check_stated, long_run, simulate, standard_error

LEVELS = np.arange(-120, 121)


@cache
def demand_by(months):
    """The distribution of the items asked for, from 0 to 119."""
    total, of_orders = np.zeros(120), np.eye(1, 120)[0]
    for orders in range(60):
        total += stats.poisson.pmf(orders, 10 * months) * of_orders
        of_orders = np.convolve(of_orders, np.array([0, 1, 2, 2, 1]) / 6)[:120]
    return total


@cache
def carrying_costs():
    """A month's cost of each level, split into the parts before and after a delivery."""
    left = LEVELS[:, None] - np.arange(120)
    cost, before, after = np.maximum(left, -5 * left), 0, 0
    for moment in (np.arange(100) + 0.5) / 100:
        delivered, now = max(2 * moment - 1, 0), cost @ demand_by(moment) / 100
        before, after = before + (1 - delivered) * now, after + delivered * now
    return before, after


def stock_cost(s, up_to):
    """Each order arrives within its month, so the level at a review is a Markov chain."""
    before, after = carrying_costs()
    orders, shares, total = s > LEVELS, 1.0 * (LEVELS == 60), 0
    ordering = 32 + 3 * (up_to - LEVELS) + after[up_to == LEVELS]
    for _ in range(120):
        total += shares @ (before + np.where(orders, ordering, after))
        shares = np.where(orders, 0, shares) + shares[orders].sum() * (up_to == LEVELS)
        shares = np.convolve(shares, demand_by(1)[::-1])[119:]
    return total / 120


def test_stock():
    for s, up_to, simulated_elsewhere in (20, 40, 125.5), (20, 60, 118.7), (60, 80, 143.9):
        exact = stock_cost(s, up_to)
        assert exact == pytest.approx(simulated_elsewhere, abs=0.4)
        check("stock", {"objective": exact}, 1000, {"Shelf.s": s, "Shelf.S": up_to})
    best = min(itertools.product(range(20, 30), range(58, 70)), key=lambda pair: stock_cost(*pair))
    assert best == (26, 62)
    check_stated("stock", {"objective": stock_cost(20, 40), "which costs": stock_cost(*best)})


def factory(trays, places, least):
    """A state: the press; casings queued, baking and baked; motors; whether a unit is in hand."""

    def settle(press, queued, baking, baked, motors, building):
        """The states that follow at once, with their chances."""
        if press == "waiting" and not building:
            press = "setting up"
        building = building or (press != "setting up" and baked > 0 and motors > 0)
        if not baking and queued >= least:
            queued, baking = max(queued - 4, 0), min(queued, 4)
        rest = (queued, baking, baked, motors, building)
        if press != "idle" or queued + baking + baked == trays:
            return [(1, (press, *rest))]
        return [(0.5, ("pressing", *rest)), (0.5, ("waiting" if building else "setting up", *rest))]

    def moves(press, queued, baking, baked, motors, building):
        pressing = {"pressing": 1 / 2, "setting up": 1 / 5}.get(press, 0)
        events = [
            (pressing, ("idle", queued + 1, baking, baked, motors, building)),
            (bool(baking) / 16, (press, queued, 0, baked + baking, motors, building)),
            ((motors < places) / 4, (press, queued, baking, baked, motors + 1, building)),
            (building / 3, (press, queued, baking, baked - 1, motors - 1, False)),
        ]
        return [(rate * p, to) for rate, state in events if rate for p, to in settle(*state)]

    states, pending = set(), [("pressing", 0, 0, 0, 0, False)]
    while pending:
        if (state := pending.pop()) not in states:
            states.add(state)
            pending += [to for _, to in moves(*state)]
    mean = long_run(sorted(states), moves)
    units, loads = mean(lambda *state: state[5]) / 3, mean(lambda *state: state[2] > 0) / 16
    return {
        "objective": 60 * (20 * units - 10 * loads) - 3 * (trays + places),
        "Operator.utilization": mean(lambda *state: state[5] or state[0] == "setting up"),
    }


def test_factory():
    check("factory", factory(4, 1, 4))
    check_stated("factory", factory(4, 1, 4))
    keys, best = ("Trays.servers", "Shelf.servers", "Oven.min_batch"), (11, 4, 4)
    check("factory", factory(*best), values=dict(zip(keys, best, strict=True)))
    check_stated("factory", {"which earns": factory(*best)["objective"]})
    check("factory", factory(7, 2, 1), values=dict(zip(keys, (7, 2, 1), strict=True)))


def next_load(boats, now):
    """Of the sides that may go, the one whose first boat came first."""
    loads = []
    for side in (0, 1):
        load, room = [], 40
        for boat in boats:
            if boat[1] == side and boat[2] <= room:
                load.append(boat)
                room -= boat[2]
        if load and (room <= 10 or now >= load[0][0] + 15):
            loads.append(load)
    return min(loads, default=[])


def plain_lock(seed, lockings):
    rng = random.Random(seed)
    boats, waits, now, open_to, turns, arrival = [], [], 0.0, 0, 0, 0.0
    for _ in range(lockings):
        while True:
            while arrival <= now:
                length = rng.choices([8, 12, 18, 22], [3, 4, 2, 1])[0]
                boats.append((arrival, rng.randrange(2), length))
                arrival += rng.expovariate(1 / 10)
            if load := next_load(boats, now):
                break
            now = min(arrival, boats[0][0] + 15) if boats else arrival
        waits += [now - boat[0] for boat in load]
        boats = [boat for boat in boats if boat not in load]
        must_turn, open_to = load[0][1] != open_to, 1 - load[0][1]
        turns += must_turn
        now += 6 * must_turn + 10 + 2 * len(load)
    return np.mean(waits), len(waits) / lockings, turns / lockings


def test_canal_lock():
    results = simulate("canal_lock", 200)
    plain = np.array([plain_lock(seed, 2500) for seed in range(20)]).T
    names = ("Lock.mean_wait", "Lock.mean_batch", "Canal.mean_turned")
    for name, other, stated in zip(names, plain, (18.6, 1.86, 0.29), strict=True):
        ours = results[name]
        assert abs(ours.mean() - other.mean()) < 4 * standard_error(other), name
        assert ours.mean() == pytest.approx(stated, rel=0.015), name
        check_stated("canal_lock", {name: stated})


def test_stroke_pathway():
    admitted = 1 / np.array([1.2, 9.3, 3.6, 3.2])
    acute = admitted @ [0.13 * 4.6 + 0.87 * 7.4, 1.8, 4.0, 3.8]
    referred = admitted * [0.24, 0.01, 0.11, 0.05] + [1 / 21.8, 0, 1 / 31.7, 1 / 28.6]
    rehab = referred @ [0.4 * 30.3 + 0.6 * 28.4, 18.7, 27.6, 16.1]
    exact = {
        "AcuteBeds.mean_busy": acute,
        "RehabBeds.mean_busy": rehab,
        "Pathway.mean_over_ten": stats.poisson.sf(10, acute),
    }
    check("stroke_pathway", exact, 200)
    beds = {
        "AcuteBeds.p95_busy": stats.poisson.ppf(0.95, acute),
        "RehabBeds.p95_busy": stats.poisson.ppf(0.95, rehab),
    }
    long = simulate("stroke_pathway", 1, {"Pathway.time_limit": 300_000})
    assert {name: long[name][0] for name in beds} == beds
    check_stated("stroke_pathway", exact | beds)
