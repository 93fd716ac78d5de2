"""pymoo's GA, Optuna's TPE and CMA-ES on our engine. Each yields after every design.

Every design gets the same replications, one that comes again costs nothing, and the answer is the
best design seen. CMA-ES compares only within a generation, so it can also give each generation
new replications, and answer with the mean of its distribution.

They get our repair of static requirements for nothing, judge a noisy one with our margin of a
standard error, and start from the model as written where that helps.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks.search.problem import KnownProblem
from clismo.model import Design
from clismo_exp.goal import cost_sign
from clismo_exp.search import Settings
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.repair import Repair
from clismo_exp.slacks import slacks

_TPE_TRIALS = 300  # its cost a trial grows with their number
_IDLE_DESIGNS = 300  # repeats in a row, after which a method has converged
_GA_POPULATION = 20
_PENALTY = 500  # for a unit of shortfall, as in the exact value
_REFUSED = 1e9


class Attempt:
    """One seed of one peer: what it has spent, and its answer."""

    def __init__(self, problem: KnownProblem, seed: int, replications: int) -> None:
        self.problem, self.seed = problem, seed
        self.replications = replications if problem.model.random else 1
        self.spent = 0
        self.idle = 0
        self.answer: Design | None = None
        self._best = (math.inf, math.inf)
        self._seen: dict[tuple[Design, int], tuple[float, float]] = {}

    def measure(self, individual: Individual, batch: int = 0) -> tuple[float, float]:
        """The mean cost and shortfall on a batch of common random numbers."""
        self.idle += 1
        model, count, design = self.problem.model, self.replications, individual.design
        if not individual.sound:
            return _REFUSED, _REFUSED - np.minimum(individual.spare, 0).sum()
        batch *= model.random
        if (design, batch) not in self._seen:
            replications = range(batch * count, (batch + 1) * count)
            rows = self.problem.simulate(design, self.seed, replications)
            spare = slacks(model, rows)
            margins = np.ptp(spare, axis=0).astype(bool) * spare.std(axis=0) / math.sqrt(count)
            shortfall = np.nan_to_num(margins - spare.mean(axis=0), nan=1).clip(0).sum()
            self._seen[design, batch] = cost_sign(model.goal) * rows[:, 0].mean(), shortfall
            self.spent, self.idle = self.spent + count, 0
        return self._seen[design, batch]

    def compete(self, individual: Individual) -> tuple[float, float]:
        """Measures a design, which becomes the answer if it is the best so far."""
        cost, shortfall = self.measure(individual)
        if (shortfall, cost) < self._best:
            self._best, self.answer = (shortfall, cost), individual.design
        return cost, shortfall


class Box:
    """A problem as a fixed vector: each integer or category from 0 up, each real from 0 to 1."""

    def __init__(self, known: KnownProblem) -> None:
        self._problem = problem = Problem(known.model, Settings())
        self._repair = Repair(problem)
        genomes = problem.space.stack([problem.build().genome for _ in range(200)])
        sizes = np.nanmax(genomes.sizes, axis=0)
        self.integer = np.isfinite(sizes)
        self.unordered = problem.space.unordered
        self.upper = np.where(self.integer, sizes - 1, 1.0)
        self.start = None
        if known.start_as_written:
            problem.explore()
            self.start = self.point(problem.written)

    def individual(self, point: Sequence[float]) -> Individual:
        quantiles = np.where(self.integer, (np.round(point) + 0.5) / (self.upper + 1), point)
        return self._repair.mend(self._problem.build(quantiles.clip(0, 1)))

    def point(self, individual: Individual) -> np.ndarray:
        quantiles = np.array(individual.genome.quantiles)
        return np.where(self.integer, np.floor(quantiles * (self.upper + 1)), quantiles)

    def bounds(self, objectives: int, constraints: int) -> object:
        """For pymoo. Each end of an integer's range gets as wide a cell as its other values."""
        from pymoo.core.problem import Problem as Bounds

        half = 0.499 * self.integer
        return Bounds(len(half), objectives, constraints, xl=-half, xu=self.upper + half)

    def operators(self, seed: int, size: int) -> dict[str, object]:
        """The keywords of one of pymoo's genetic algorithms, with a population of `size`."""
        from pymoo.core.repair import Repair as Correction
        from pymoo.operators.crossover.sbx import SBX
        from pymoo.operators.mutation.pm import PM

        integer, upper = self.integer, self.upper

        class Rounding(Correction):
            def _do(self, problem, points, **_):
                return np.where(integer, np.round(points).clip(0, upper), points)

        bounds = self.bounds(1, 0)
        first = np.random.default_rng(seed).uniform(bounds.xl, bounds.xu, (size, len(upper)))
        if self.start is not None:
            first[0] = self.start
        # Integers need the wider steps that pymoo's guide to discrete variables gives them.
        wide = {"crossover": SBX(prob=1.0, eta=3.0), "mutation": PM(prob=1.0, eta=3.0)}
        return {"sampling": first, "repair": Rounding(), **(wide if integer.any() else {})}


def genetic(attempt: Attempt) -> Iterator[None]:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.termination import NoTermination

    box = Box(attempt.problem)
    algorithm = GA(_GA_POPULATION, **box.operators(attempt.seed, _GA_POPULATION))
    algorithm.setup(box.bounds(1, 1), termination=NoTermination(), seed=attempt.seed)
    while (population := algorithm.ask()) is not None and attempt.idle < _IDLE_DESIGNS:
        measures = []
        for point in population.get("X"):
            measures.append(attempt.compete(box.individual(point)))
            yield
        population.set("F", np.array(measures)[:, :1], "G", np.array(measures)[:, 1:])
        algorithm.tell(infills=population)


def parzen(attempt: Attempt) -> Iterator[None]:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    box = Box(attempt.problem)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=attempt.seed))
    if box.start is not None:
        values = enumerate(box.start.tolist())
        study.enqueue_trial({str(g): int(x) if box.integer[g] else x for g, x in values})

    def suggest(trial: optuna.Trial, gene: int) -> float:
        if box.unordered[gene]:
            return trial.suggest_categorical(str(gene), range(int(box.upper[gene]) + 1))
        if box.integer[gene]:
            return trial.suggest_int(str(gene), 0, int(box.upper[gene]))
        return trial.suggest_float(str(gene), 0, 1)

    for _ in range(_TPE_TRIALS):
        trial = study.ask()
        point = [suggest(trial, gene) for gene in range(len(box.upper))]
        cost, shortfall = attempt.compete(box.individual(point))
        if attempt.problem.model.requirements:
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
    start, sigma = box.upper * rng.uniform(0.25, 0.75, len(half)), 0.25
    if box.start is not None:
        start, sigma = box.start, 0.1
    strategy = cma.CMAEvolutionStrategy(start, sigma, options)
    while attempt.idle < _IDLE_DESIGNS:
        if renewing:
            mean = strategy.result.xfavorite if strategy.countiter else start
            attempt.answer = box.individual(mean).design
        points, costs = strategy.ask(), []
        for each in map(box.individual, points):
            cost, shortfall = (
                attempt.measure(each, strategy.countiter) if renewing else attempt.compete(each)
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
