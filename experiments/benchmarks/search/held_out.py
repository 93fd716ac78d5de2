"""Three problems that are not separable, written after the algorithm's last change.

Whoever changes it with these in view must write new ones.
"""

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from benchmarks.search.exact import erlang_b
from benchmarks.search.generated import block, each_drawn, least_sum, network, returning, station
from benchmarks.search.problem import KnownProblem


def tariffs(rng: Generator) -> KnownProblem:
    """Eight garages set their fees. Drivers choose by a logit, or stay away, and a full garage
    loses them. The cost is what the takings lack of 100; its optimum is by a descent."""
    appeals, places = rng.uniform(1, 4, 8).round(2), rng.integers(2, 7, 8)

    def cost(fees: np.ndarray) -> float:
        pulls = np.exp(appeals - fees / 2)
        drivers = 20 * pulls / (1 + pulls.sum())
        lost = np.array([erlang_b(*each) for each in zip(places, drivers / 2, strict=True)])
        return float(100 - fees @ (drivers * (1 - lost)) / 2)

    garages = [station(i, "mean=0.5", "exit", servers=places[i], queue_limit=0) for i in range(8)]
    pulls = ", ".join(f"exp({appeals[i]} - fees[{i}] / 2)" for i in range(8))
    text = block("client Driver", returning("entry()", "choice(M.steps, M.pulls)")) + network(
        [*garages, station(8, "mean=0.01", "exit", servers=20)],
        [],
        returning("arrive(Driver)", "exponential(rate=20)"),
        each_drawn("fees", "uniform(1, 14)"),
        least_sum("12.5 - fees[i] * steps[i].throughput / 2", "fees"),
        time_limit=54,
        warmup=4,
        fees=[4.0] * 8,
        pulls=f"[{pulls}, 1.0]",
    )
    best = minimize(cost, np.full(8, 7.0), bounds=[(1, 14)] * 8)
    return KnownProblem(text, lambda d: (cost(np.array(d["M.fees"])), True), best.fun)


def loops(rng: Generator) -> KnownProblem:
    """Five products each have a machine and some pallets, and all queue for one oven.

    Mean value analysis gives the throughputs for all numbers of pallets at once.
    """
    times, worths = rng.uniform(1.5, 4, 5).round(2), rng.uniform(6, 14, 5).round(2)
    pallets = np.indices([9] * 5).reshape(5, -1).T
    totals, strides = pallets.sum(axis=1), 9 ** np.arange(5)[::-1]
    flows, at_machines = np.zeros((2, *pallets.shape))
    at_oven = np.zeros(len(pallets))
    for total in range(1, 41):
        rows = np.flatnonzero(totals == total)
        one_fewer = rows[:, None] - strides * (pallets[rows] > 0)
        machine = times * (1 + at_machines[one_fewer, range(5)])
        oven = 0.7 * (1 + at_oven[one_fewer])
        flows[rows] = pallets[rows] / (machine + oven)
        at_machines[rows], at_oven[rows] = flows[rows] * machine, (flows[rows] * oven).sum(axis=1)
    costs = 25 + 0.15 * totals - flows @ worths

    products = [block(f"client P{i}", returning("entry()", f"S{i}"), number=i) for i in range(5)]
    text = "".join(products) + network(
        [
            *(station(i, f"mean={times[i]}", "S5", servers=1) for i in range(5)),
            station(5, "mean=0.7", "M.steps[current_client.number]", servers=1),
        ],
        [],
        *(returning(f"initial(P{i})", f"pallets[{i}]") for i in range(5)),
        each_drawn("pallets", "randint(0, 8)"),
        least_sum("5 + 0.15 * pallets[i] - worths[i] * steps[i].throughput", "pallets"),
        time_limit=560,
        warmup=60,
        worths=worths,
        pallets=[6] * 5,
    )
    return KnownProblem(text, lambda d: (float(costs[strides @ d["M.pallets"]]), True), costs.min())


def grades(rng: Generator) -> KnownProblem:
    """Twenty pallets go round eight machines, each of one of four makes. A fast one pays only if
    the others keep up. The throughput is by Buzen's convolution; the optimum, by trying all."""
    speeds = rng.permuted(np.tile([1, 1.4, 2, 2.8], (8, 1)), axis=1)
    times = (rng.uniform(0.7, 1.3, (8, 1)) / speeds).round(3)
    rents = (0.6 * speeds**1.5 * rng.uniform(0.8, 1.2, (8, 4))).round(2)

    def costs(makes: np.ndarray) -> np.ndarray:
        weights = np.zeros((21, len(makes)))
        weights[0] = 1
        for demand in times[range(8), makes].T:
            for count in range(1, 21):
                weights[count] += demand * weights[count - 1]
        return rents[range(8), makes].sum(axis=1) + 16 * (2 - weights[19] / weights[20])

    text = network(
        [
            station(i, f"mean=M.times[{4 * i} + M.makes[{i}]]", f"S{(i + 1) % 8}", servers=1)
            for i in range(8)
        ],
        [],
        returning("initial(DefaultClient)", "20"),
        each_drawn("makes", "choice([0, 1, 2, 3])"),
        least_sum("rents[4 * i + makes[i]] + 2 * (2 - steps[i].throughput)", "makes"),
        time_limit=240,
        warmup=40,
        times=times.ravel(),
        rents=rents.ravel(),
        makes=[0] * 8,
    )
    optimum = costs(np.indices([4] * 8).reshape(8, -1).T).min()
    return KnownProblem(text, lambda d: (float(costs(np.array([d["M.makes"]]))[0]), True), optimum)


KINDS = {kind.__name__: kind for kind in (tariffs, loops, grades)}
