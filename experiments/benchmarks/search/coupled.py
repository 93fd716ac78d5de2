"""Problems that are not separable, because one gene changes the work that others must do."""

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from benchmarks.search.exact import erlang_b
from benchmarks.search.generated import (
    PRESENT,
    block,
    each_drawn,
    least_sum,
    network,
    returning,
    station,
)
from benchmarks.search.problem import KnownProblem


def rework(rng: Generator) -> KnownProblem:
    """Eight machines in a row. The faster one runs, the more jobs it sends back to the first."""
    faults, prices = rng.uniform(0.005, 0.025, 8).round(3), rng.uniform(0.1, 0.6, 8).round(2)

    def cost(speeds: np.ndarray) -> float:
        flows = 1 / np.cumprod((1 - faults * speeds)[::-1])[::-1]
        present = flows / (speeds - flows)
        return float((prices * speeds + present).sum()) if (flows < speeds).all() else np.inf

    stations = [
        block(
            f"step S{i}",
            returning("attend_client()", f"exponential(rate=M.speeds[{i}])"),
            block(
                "route()",
                block(f"if rand() < {faults[i]} * M.speeds[{i}]", "return S0"),
                f"return {f'S{i + 1}' if i < 7 else 'exit'}",
            ),
            servers=1,
        )
        for i in range(8)
    ]
    text = network(
        stations,
        [1],
        each_drawn("speeds", "uniform(1.5, 9)"),
        least_sum(f"prices[i] * speeds[i] + {PRESENT}", "speeds"),
        time_limit=130,
        warmup=30,
        prices=prices,
        speeds=[6.0] * 8,
    )
    best = minimize(cost, np.full(8, 4.0), method="SLSQP", bounds=[(2.2, 9)] * 8, tol=1e-12)
    return KnownProblem(text, lambda d: (cost(np.array(d["M.speeds"])), True), best.fun)


def depots(rng: Generator) -> KnownProblem:
    """Calls are shared by whole weights between five depots, whose vans must suit their shares.

    The optimum is by trying all weights.
    """
    trips, rents = rng.uniform(0.8, 1.3, 5).round(2), rng.uniform(0.8, 1.3, 5).round(2)

    def costs(weights: np.ndarray, vans: int, depot: int) -> np.ndarray:
        calls = 20 * weights[..., depot] / weights.sum(axis=-1)
        return rents[depot] * vans + 5 * calls * erlang_b(vans, calls * trips[depot])

    def judge(design):
        weights = np.array(design["M.weights"])
        return float(sum(costs(weights, n, i) for i, n in enumerate(design["M.vans"]))), True

    entry = returning("entry()", "choice(M.steps, M.weights)")
    text = block("client Call", entry) + network(
        [
            station(i, f"mean={trips[i]}", "exit", servers=f"M.vans[{i}]", queue_limit=0)
            for i in range(5)
        ],
        [],
        returning("arrive(Call)", "exponential(rate=20)"),
        each_drawn("weights", "randint(1, 8)"),
        each_drawn("vans", "randint(1, 14)"),
        least_sum("rents[i] * vans[i] + 5 * steps[i].rejected / 50", "vans"),
        time_limit=55,
        warmup=5,
        rents=rents,
        weights=[4] * 5,
        vans=[5] * 5,
    )
    everything = 1 + np.indices([8] * 5).reshape(5, -1).T
    each = [np.min([costs(everything, n, i) for n in range(1, 15)], axis=0) for i in range(5)]
    return KnownProblem(text, judge, sum(each).min())


def triage(rng: Generator) -> KnownProblem:
    """Ten kinds of job each get one of three priorities. The waits are by Cobham's formula."""
    times, worths = np.exp(rng.uniform(-1, 1, (2, 10))).round(2)
    rates = (0.8 * rng.dirichlet([8] * 10) / times).round(3)

    def costs(levels: np.ndarray) -> np.ndarray:
        ahead, total = 0.0, 0.0
        for level in range(3):
            through = ahead + (levels == level) @ (rates * times)
            wait = rates @ times**2 / (1 - ahead) / (1 - through)
            ahead, total = through, total + wait * ((levels == level) @ (worths * rates))
        return total

    kinds = [block(f"client Kind{i}", work=times[i], number=i) for i in range(10)]
    desk = block(
        "step S0",
        returning("attend_client()", "exponential(mean=current_client.work)"),
        returning("priority()", "M.levels[current_client.number]"),
        servers=1,
    )
    waiting = " + ".join(f"{worths[i] * rates[i]:.5f} * Kind{i}.mean_wait" for i in range(10))
    text = "".join(kinds) + network(
        [desk],
        [],
        *(returning(f"arrive(Kind{i})", f"exponential(rate={rates[i]})") for i in range(10)),
        each_drawn("levels", "choice([0, 1, 2])"),
        returning("minimize()", waiting),
        time_limit=2200,
        warmup=200,
        levels=[1] * 10,
    )
    everything = np.indices([3] * 10, dtype=np.int8).reshape(10, -1).T
    return KnownProblem(
        text, lambda d: (float(costs(np.array(d["M.levels"]))), True), costs(everything).min()
    )


KINDS = {kind.__name__: kind for kind in (rework, depots, triage)}
