"""pymoo's GA, Optuna's TPE and CMA-ES on our engine. Each yields after every design.

Every design gets the same replications, one that comes again costs nothing, and the answer is the
best design seen. CMA-ES compares only within a generation, so it can also give each generation
new replications, and answer with the mean of its distribution.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks.search.catalogue import Problem
from clismo.model import Design, Draw
from clismo_exp.goal import cost_sign
from clismo_exp.search.genes import Space
from clismo_exp.slacks import slacks

_TPE_TRIALS = 300  # its cost a trial grows with their number
_IDLE_DESIGNS = 300  # repeats in a row, after which a method has converged
_GA_POPULATION = 20
_PENALTY = 500  # for a unit of shortfall, as in the exact value


class Attempt:
    """One seed of one peer: what it has spent, and its answer."""

    def __init__(self, problem: Problem, seed: int, replications: int) -> None:
        self.problem, self.seed, self.replications = problem, seed, replications
        self.spent = 0
        self.idle = 0
        self.answer: Design | None = None
        self._best = (math.inf, math.inf)
        self._seen: dict[tuple[Design, int], tuple[float, float]] = {}

    def measure(self, design: Design, batch: int = 0) -> tuple[float, float]:
        """The mean cost and shortfall on a batch of common random numbers."""
        self.idle += 1
        if (design, batch) not in self._seen:
            model, count = self.problem.model, self.replications
            rows = self.problem.simulate(
                design, self.seed, range(batch * count, (batch + 1) * count)
            )
            cost = rows[:, 0].mean() * cost_sign(model.goal)
            shortfall = np.maximum(-slacks(model, rows).mean(axis=0), 0).sum()
            self._seen[design, batch] = float(cost), float(shortfall)
            self.spent, self.idle = self.spent + count, 0
        return self._seen[design, batch]

    def compete(self, design: Design) -> tuple[float, float]:
        """Measures a design, which becomes the answer if it is the best so far."""
        cost, shortfall = self.measure(design)
        if (shortfall, cost) < self._best:
            self._best, self.answer = (shortfall, cost), design
        return cost, shortfall


class Box:
    """A problem as a fixed vector: each integer or category from 0 up, each real from 0 to 1."""

    def __init__(self, problem: Problem) -> None:
        self._space = Space(problem.model, np.random.default_rng(0).random)
        sizes = np.nanmax(self._space.stack([self._space.build()[1] for _ in range(200)]).sizes, 0)
        self.integer = np.isfinite(sizes)
        self.upper = np.where(self.integer, sizes - 1, 1.0)

    def design(self, point: Sequence[float]) -> Design:
        quantiles = np.where(self.integer, (np.round(point) + 0.5) / (self.upper + 1), point)
        design, _ = self._space.build(quantiles.clip(0, 1).tolist())
        assert design is not None
        return design


def genetic(attempt: Attempt) -> Iterator[None]:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem as Bounds
    from pymoo.core.repair import Repair
    from pymoo.core.termination import NoTermination
    from pymoo.operators.crossover.sbx import SBX
    from pymoo.operators.mutation.pm import PM

    box = Box(attempt.problem)

    class Rounding(Repair):
        def _do(self, problem, points, **_):
            return np.where(box.integer, np.round(points).clip(0, box.upper), points)

    # Integers need the wider steps that pymoo's guide to discrete variables gives them.
    wide = {"crossover": SBX(prob=1.0, eta=3.0), "mutation": PM(prob=1.0, eta=3.0)}
    algorithm = GA(_GA_POPULATION, repair=Rounding(), **(wide if box.integer.any() else {}))
    half = 0.499 * box.integer
    bounds = Bounds(len(half), n_obj=1, n_ieq_constr=1, xl=-half, xu=box.upper + half)
    algorithm.setup(bounds, termination=NoTermination(), seed=attempt.seed)
    while (population := algorithm.ask()) is not None and attempt.idle < _IDLE_DESIGNS:
        measures = []
        for point in population.get("X"):
            measures.append(attempt.compete(box.design(point)))
            yield
        population.set("F", np.array(measures)[:, :1], "G", np.array(measures)[:, 1:])
        algorithm.tell(infills=population)


def parzen(attempt: Attempt) -> Iterator[None]:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    model = attempt.problem.model
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=attempt.seed))
    for _ in range(_TPE_TRIALS):
        trial = study.ask()

        def choose(draw: Draw, trial: optuna.Trial = trial) -> int | float:
            name = f"gene {len(trial.params)}"
            if draw.kind == "integer":
                return trial.suggest_int(name, draw.low, draw.high)
            if draw.kind == "category":
                return trial.suggest_categorical(name, range(draw.high + 1))
            return trial.suggest_float(name, 0, 1)

        cost, shortfall = attempt.compete(model.draw_design(choose))
        if model.requirements:
            trial.set_constraint("shortfall", shortfall)
        study.tell(trial, cost)
        yield


def evolution_strategy(attempt: Attempt, renewing: bool = True) -> Iterator[None]:
    import cma

    box = Box(attempt.problem)
    rng = np.random.default_rng(attempt.seed)
    half = 0.499 * box.integer
    options = {
        "bounds": [-half, box.upper + half],
        "CMA_stds": box.upper + 2 * half,
        "integer_variables": np.flatnonzero(box.integer).tolist(),
        "randn": lambda *shape: rng.standard_normal(shape),
        "seed": math.nan,
        "verbose": -9,
    }
    np.random.seed(attempt.seed)  # cma's handling of integers draws from the global stream
    start = box.upper * rng.uniform(0.25, 0.75, len(half))
    strategy = cma.CMAEvolutionStrategy(start, 0.25, options)
    while attempt.idle < _IDLE_DESIGNS:
        if renewing:
            attempt.answer = box.design(strategy.result.xfavorite if strategy.countiter else start)
        points, costs = strategy.ask(), []
        for design in map(box.design, points):
            cost, shortfall = (
                attempt.measure(design, strategy.countiter) if renewing else attempt.compete(design)
            )
            costs.append(cost + _PENALTY * shortfall)
            yield
        strategy.tell(points, costs)


Variant = tuple[Callable[[Attempt], Iterator[None]], int]  # with its replications per design
_REPLICATIONS = (1, 4, 16, 64)
# Each peer's variants, from the one that suits the smallest budgets.
PEERS: dict[str, list[Variant]] = {
    "pymoo": [(genetic, each) for each in _REPLICATIONS],
    "tpe": [(parzen, each) for each in _REPLICATIONS],
    "cma": [(partial(evolution_strategy, renewing=False), 1)]
    + [(evolution_strategy, each) for each in _REPLICATIONS],
}
