"""Problems that are not separable, because their genes share work or helpers out."""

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


def teams(rng: Generator) -> KnownProblem:
    """Seven teams each speed up three of seven stations. The optimum is by trying all sizes."""
    reach = sum(np.roll(np.eye(7), shift, axis=1) for shift in range(3))
    skills = (reach * rng.uniform(0.1, 0.5, (7, 7))).round(2)
    wages = (skills.sum(axis=0) * rng.uniform(0.4, 0.6, 7)).round(2)
    worths = np.exp(rng.uniform(0, 2, 7)).round(2)

    def costs(sizes: np.ndarray) -> np.ndarray:
        return sizes @ wages + (worths / (0.3 + sizes @ skills.T)).sum(axis=-1)

    helped = [" + ".join(f"{row[j]} * M.sizes[{j}]" for j in row.nonzero()[0]) for row in skills]
    text = network(
        [station(i, f"rate=1.3 + {helped[i]}", servers=1) for i in range(7)],
        [1],
        each_drawn("sizes", "randint(0, 7)"),
        least_sum(f"wages[i] * sizes[i] + worths[i] * {PRESENT}", "sizes"),
        time_limit=180,
        warmup=30,
        wages=wages,
        worths=worths,
        sizes=[5] * 7,
    )
    everything = np.indices([8] * 7, dtype=np.int8).reshape(7, -1).T
    optimum = min(costs(some).min() for some in np.array_split(everything, 64))
    return KnownProblem(text, lambda d: (float(costs(np.array(d["M.sizes"]))), True), optimum)


def districts(rng: Generator) -> KnownProblem:
    """Eight districts each call one of three bases, whose crews must suit the calls that they get.

    Crews do more when pooled, but a far base costs more. The optimum is by trying every way.
    """
    places, bases = rng.random((8, 1, 2)), rng.random((3, 2))
    rates = rng.uniform(0.5, 2, 8).round(2)
    travel = (2 * rates[:, None] * np.linalg.norm(places - bases, axis=-1)).round(2)

    def at_base(chosen: np.ndarray, base: int, crews: int) -> np.ndarray:
        calls = (chosen == base) @ rates
        return (chosen == base) @ travel[:, base] + crews + 6 * calls * erlang_b(crews, calls)

    def judge(design):
        chosen = np.array(design["M.base_of"])
        return float(sum(at_base(chosen, *each) for each in enumerate(design["M.crews"]))), True

    callers = [
        block(f"client From{i}", returning("entry()", f"M.steps[M.base_of[{i}]]")) for i in range(8)
    ]
    terms = [f"travel[{3 * i} + base_of[{i}]]" for i in range(8)]
    terms += [f"crews[{i}] + 6 * S{i}.rejected / 60" for i in range(3)]
    text = "".join(callers) + network(
        [station(i, "mean=1", "exit", servers=f"M.crews[{i}]", queue_limit=0) for i in range(3)],
        [],
        *(returning(f"arrive(From{i})", f"exponential(rate={rates[i]})") for i in range(8)),
        each_drawn("base_of", "choice([0, 1, 2])"),
        each_drawn("crews", "randint(1, 16)"),
        returning("minimize()", " + ".join(terms)),
        time_limit=65,
        warmup=5,
        travel=travel.ravel(),
        base_of=np.arange(8) % 3,
        crews=[6] * 3,
    )
    everything = np.indices([3] * 8).reshape(8, -1).T
    each = [np.min([at_base(everything, i, n) for n in range(1, 17)], axis=0) for i in range(3)]
    return KnownProblem(text, judge, sum(each).min())


def quarry(rng: Generator) -> KnownProblem:
    """Trucks go round between a crusher and six shovels: how many, and what share to each?

    The throughput is by mean value analysis. The optimum is by a descent for each fleet.
    """
    loading = np.exp(rng.uniform(0, 1.5, 6)).round(2)
    rent = round(rng.uniform(0.2, 0.4), 2)

    def cost(weights: np.ndarray, trucks: int) -> float:
        demands, queues = np.append(0.25, loading * weights / weights.sum()), np.zeros(7)
        for count in range(1, trucks + 1):
            stays = demands * (1 + queues)
            queues = count * stays / stays.sum()
        return float(rent * trucks + 10 * (3.5 - trucks / stays.sum()))

    crusher = station(0, "mean=0.25", "choice([S1, S2, S3, S4, S5, S6], M.weights)", servers=1)
    text = network(
        [crusher, *(station(i + 1, f"mean={loading[i]}", "S0", servers=1) for i in range(6))],
        [],
        returning("initial(DefaultClient)", "trucks"),
        returning("possible(trucks)", "randint(2, 40)"),
        each_drawn("weights", "uniform(0.02, 1)"),
        returning("minimize()", f"{rent} * trucks + 10 * (3.5 - S0.throughput)"),
        time_limit=360,
        warmup=60,
        trucks=8,
        weights=[0.5] * 6,
    )
    start, bounds = loading.min() / loading, [(0.02, 1)] * 6
    best = min(minimize(cost, start, (trucks,), bounds=bounds).fun for trucks in range(2, 41))
    return KnownProblem(text, lambda d: (cost(np.array(d["M.weights"]), d["M.trucks"]), True), best)


KINDS = {kind.__name__: kind for kind in (teams, districts, quarry)}
