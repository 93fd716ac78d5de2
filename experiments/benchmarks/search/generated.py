"""Six kinds of hard problem, each with an exact optimum and a feasible but poor model as written.

Arrivals are Poisson and services exponential, so every value follows from queueing theory.
"""

import math
from collections.abc import Iterable
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator
from scipy.optimize import milp

from benchmarks.search.exact import erlang_b, erlang_c
from benchmarks.search.problem import KnownProblem

PRESENT = "(steps[i].mean_queue + steps[i].mean_busy)"
_hard = partial(KnownProblem, start_as_written=True)


def block(head: str, *members: str, **attributes: object) -> str:
    lines = [f"{name} = {np.asarray(value).tolist()}" for name, value in attributes.items()]
    lines += [line for member in members for line in member.splitlines()]
    return "\n    ".join([f"{head}:", *lines]) + "\n"


def returning(head: str, value: str) -> str:
    return block(head, f"return {value}")


def station(number: int, service: str, route: str | None = None, **attributes: object) -> str:
    members = [returning("attend_client()", f"exponential({service})")]
    members += [returning("route()", route)] if route else []
    return block(f"step S{number}", *members, **attributes)


def names(numbers: Iterable[int]) -> str:
    return f"[{', '.join(f'S{number}' for number in numbers)}]"


def network(
    stations: list[str], rates: Iterable[float], *members: str, **attributes: object
) -> str:
    """A model with a stream of clients into each of its first stations."""
    streams = list(enumerate(rates))
    clients = [block(f"client To{i}", returning("entry()", f"S{i}")) for i, _ in streams]
    arrivals = [returning(f"arrive(To{i})", f"exponential(rate={rate})") for i, rate in streams]
    own = {"mode": '"optimize"', "steps": names(range(len(stations))), **attributes}
    return "\n".join([*stations, *clients, block("simulation M", *arrivals, *members, **own)])


def each_drawn(name: str, draw: str) -> str:
    loop = block(f"loop i from 0 to len({name})", f"append(items, {draw})")
    return block(f"possible({name})", "var items = []", loop, "return items")


def least_sum(term: str, over: str) -> str:
    loop = block(f"loop i from 0 to len({over})", f"cost += {term}")
    return block("minimize()", "var cost = 0.0", loop, "return cost")


def counters(rng: Generator) -> KnownProblem:
    """25 counters, each of which must serve 80% of its own clients promptly."""

    def prompt(clerks: int, load: float) -> float:
        return 1 - erlang_c(clerks, load) * math.exp((load - clerks) / 10) if clerks > load else 0

    # A run of this length is biased by a point or two, so no staffing may lie that near the edge.
    offered = rng.uniform(1, 4.5, 200).round(2).tolist()
    loads = [a for a in offered if all(not 0.76 < prompt(c, a) < 0.815 for c in range(15))][:25]
    wages = rng.uniform(1, 2, 25).round(2)
    fewest = np.array([sum(prompt(c, load) < 0.8 for c in range(15)) for load in loads])
    text = network(
        [
            station(i, "mean=1", "exit", servers=f"M.clerks[{i}]", wait_target=0.1)
            for i in range(25)
        ],
        loads,
        each_drawn("clerks", "randint(1, 14)"),
        least_sum("wages[i] * clerks[i]", "clerks"),
        *(returning(f"require(prompt{i})", f"S{i}.service_level >= 0.8") for i in range(25)),
        time_limit=50,
        warmup=10,
        wages=wages,
        clerks=fewest + rng.integers(1, 4, 25),
    )
    return _hard(
        text, lambda d: (wages @ d["M.clerks"], all(fewest <= d["M.clerks"])), wages @ fewest
    )


def machines(rng: Generator) -> KnownProblem:
    """Eight stations in a row, each with a kind of machine and a count that suits that kind."""
    speeds = rng.permuted(np.tile([1, 1.7, 2.8, 4.5], (8, 1)), axis=1)
    times = (rng.uniform(1.5, 3, (8, 1)) / speeds).round(3)
    rents = (speeds**1.5 * rng.uniform(0.75, 1.35, (8, 4))).round(2)

    def cost(place: int, kind: int, count: int) -> float:
        load = 2 * times[place, kind]
        queue = erlang_c(count, load) * load / (count - load) if count > load else math.inf
        return rents[place, kind] * count + 2 * (load + queue)

    text = network(
        [
            station(i, f"mean=M.times[{4 * i} + M.kinds[{i}]]", servers=f"M.counts[{i}]")
            for i in range(8)
        ],
        [2],
        each_drawn("kinds", "choice([0, 1, 2, 3])"),
        each_drawn("counts", "randint(1, 12)"),
        least_sum(f"rents[4 * i + kinds[i]] * counts[i] + 2 * {PRESENT}", "counts"),
        time_limit=220,
        warmup=50,
        times=times.ravel(),
        rents=rents.ravel(),
        kinds=[0] * 8,
        counts=np.ceil(2 * times[:, 0] / 0.6).astype(int),
    )
    table = np.reshape([cost(*each) for each in product(range(8), range(4), range(1, 13))], (8, -1))
    return _hard(
        text,
        lambda d: (sum(map(cost, range(8), d["M.kinds"], d["M.counts"])), True),
        table.min(axis=1).sum(),
    )


def split(rng: Generator) -> KnownProblem:
    """A fixed total of speed for three tiers of four stations; Kleinrock's square root rule."""
    shares = rng.uniform(1, 5, (3, 4)).round(2)
    flows = (4 * shares / shares.sum(axis=1, keepdims=True)).ravel()
    holding = np.exp(rng.uniform(-1, 1.5, 12)).round(2)
    onward = [f"choice({names(range(4 * t, 4 * t + 4))}, {shares[t].tolist()})" for t in (1, 2)]
    text = network(
        [
            station(i, f"rate=M.speeds[{i}]", [*onward, "exit"][i // 4], servers=1)
            for i in range(12)
        ],
        flows[:4].tolist(),
        each_drawn("speeds", "uniform(slowest[i], 6)"),
        least_sum(f"holding[i] * {PRESENT}", "speeds"),
        returning("require(total)", "sum(speeds) == 24"),
        time_limit=240,
        warmup=40,
        holding=holding,
        slowest=(flows + 0.1).round(2),
        speeds=2 * flows,
    )

    def judge(design):
        speeds = np.array(design["M.speeds"])
        return holding @ (flows / (speeds - flows)), math.isclose(speeds.sum(), 24)

    return _hard(text, judge, np.sqrt(holding * flows).sum() ** 2 / 12)


def spread(rng: Generator) -> KnownProblem:
    """320 servers for 80 stations that turn clients away. Each further server saves less."""
    loads, worths = rng.uniform(0.5, 4.5, 80).round(2), np.exp(rng.uniform(0, 2, 80)).round(2)
    losses = (worths * loads)[:, None] * [[erlang_b(c, load) for c in range(13)] for load in loads]
    text = network(
        [station(i, "mean=1", "exit", servers=f"M.stock[{i}]", queue_limit=0) for i in range(80)],
        loads.tolist(),
        each_drawn("stock", "randint(0, 12)"),
        least_sum("worths[i] * steps[i].rejected / 12", "stock"),
        returning("require(total)", "sum(stock) <= 320"),
        time_limit=16,
        warmup=4,
        worths=worths,
        stock=[4] * 80,
    )
    return _hard(
        text,
        lambda d: (losses[range(80), d["M.stock"]].sum(), sum(d["M.stock"]) <= 320),
        losses[:, 0].sum() + np.sort(np.diff(losses), axis=None)[:320].sum(),
    )


def cover(rng: Generator) -> KnownProblem:
    """Staff for 51 shifts, to cover a day of 28 periods with two peaks. Nothing in it is random."""
    periods = np.arange(28)[:, None]
    starts, lengths = np.array([(s, n) for n in (8, 12, 16) for s in range(29 - n)]).T
    at_work = (starts <= periods) & (periods < starts + lengths)
    peaks = np.exp(-((periods - rng.uniform([6, 16], [10, 20])) ** 2) / 25) @ rng.uniform(16, 26, 2)
    needs = peaks.round().astype(int) + rng.integers(2, 6, 28)
    pay = ((1.2 + 0.425 * lengths) * rng.uniform(0.9, 1.1, 51)).round(2)
    staff = np.zeros(51, dtype=int)
    while (short := at_work @ staff < needs).any():
        staff[rng.choice(np.flatnonzero(at_work[short.argmax()] & (staff < 10)))] += 1
    sums = [" + ".join(f"staff[{shift}]" for shift in np.flatnonzero(row)) for row in at_work]
    text = network(
        [block("step S0", returning("attend_client()", "1"), servers=1)],
        [],
        returning("arrive(DefaultClient)", "1"),
        each_drawn("staff", "randint(0, 10)"),
        least_sum("pay[i] * staff[i]", "staff"),
        *(returning(f"require(period{t})", f"{sums[t]} >= {needs[t]}") for t in range(28)),
        time_limit=1,
        pay=pay,
        staff=staff,
    )
    best = milp(pay, constraints=(1.0 * at_work, needs, np.inf), integrality=1, bounds=(0, 10))
    return _hard(
        text, lambda d: (pay @ d["M.staff"], all(at_work @ d["M.staff"] >= needs)), best.fun
    )


def ridge(rng: Generator) -> KnownProblem:
    """Twelve dials each move the speeds of twelve stations, 30 times more one way than another.

    A station with drive z has a spare speed s = (z + sqrt(z² + 4)) / 2, and costs s + 1 / s.
    """
    axes = np.linalg.qr(rng.standard_normal((12, 12)))[0]
    gains = (axes @ np.diag(np.geomspace(3, 90, 12)) @ axes.T).round(2)
    ideal, prices = rng.uniform(0.3, 0.7, 12).round(2), rng.uniform(0.5, 2, 12).round(2)
    offset = np.linalg.solve(gains, rng.choice([-1.5, 1.5], 12))
    spare = block(
        "function spare_of(i)",
        "var z = 0.0",
        block("loop j from 0 to 12", "z += M.gains[12 * i + j] * (M.dials[j] - M.ideal[j])"),
        "return (z + sqrt(z * z + 4)) / 2",
    )
    text = spare + network(
        [station(i, "rate=1 + spare", servers=1, spare=f"spare_of({i})") for i in range(12)],
        [1],
        each_drawn("dials", "uniform(0, 1)"),
        least_sum(f"prices[i] * (steps[i].spare + {PRESENT})", "dials"),
        time_limit=260,
        warmup=60,
        gains=gains.ravel(),
        ideal=ideal,
        prices=prices,
        dials=(ideal + offset / max(np.abs(offset).max() / 0.29, 1)).round(3),
    )
    return _hard(
        text,
        lambda d: (prices @ np.hypot(gains @ (d["M.dials"] - ideal), 2), True),
        2 * prices.sum(),
    )


KINDS = {kind.__name__: kind for kind in (counters, machines, split, spread, cover, ridge)}
