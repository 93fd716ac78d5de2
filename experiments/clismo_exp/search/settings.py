"""What the user asks of a search, and the sizes that follow from it."""

import math
from dataclasses import dataclass, fields
from typing import Any, Self

from clismo.model import Model

DEFAULT_BUDGET = 2000
SELECTION_SHARE = 0.2  # of the budget; half as much where no requirement is left to judge
MAX_POPULATION = 100_000
LARGEST_ROUND = 200_000  # replications, unless the settings ask for more
# More budget makes generations larger, not more numerous, so that it can use more workers.
_GENERATIONS = 40
_FEWEST_GENERATIONS = 10
_SMALL_POPULATION = 7
_LARGE_POPULATION = 160
_ENUMERATION_COST = 10  # the replications a design, on average, that halving needs
_LEAST = {
    "budget": 1,
    "replications": 1,
    "pop_size": 1,
    "max_iter": 1,
    "best_sel": 0,
    "new_rand": 0,
}


@dataclass(frozen=True, slots=True)
class Settings:
    """Those that are None follow from the budget. `replications` is per design and generation."""

    seed: int = 0
    budget: int = DEFAULT_BUDGET
    replications: int | None = None
    pop_size: int | None = None
    max_iter: int | None = None
    mut_prob: float | None = None
    best_sel: int | None = None
    new_rand: int | None = None

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is not None and value < least:
                raise ValueError(f"{name} must be at least {least}, not {value}")
        if self.mut_prob is not None and not 0 <= self.mut_prob <= 1:
            raise ValueError(f"mut_prob must be from 0 to 1, not {self.mut_prob}")
        if self.least_population > MAX_POPULATION:
            raise ValueError(f"a generation can hold at most {MAX_POPULATION:,} designs")

    @classmethod
    def of(
        cls,
        model: Model,
        seed: int | None = None,
        budget: int | None = None,
        replications: int | None = None,
    ) -> Self:
        """The settings that the model declares, under those given here."""
        written = model.design()
        values: dict[str, Any] = {}
        for field in fields(cls):
            key = f"{model.name}.{field.name}"
            if model.program.attributes[key].declared:
                value: Any = written[key]
                values[field.name] = value if field.name == "mut_prob" else int(value)
        given = {"seed": seed, "budget": budget, "replications": replications}
        values |= {name: value for name, value in given.items() if value is not None}
        values.setdefault("budget", max(DEFAULT_BUDGET, cls(**values).needed(model.random)))
        return cls(**values)

    @property
    def least_population(self) -> int:
        return max(self.pop_size or 1, (self.best_sel or 0) + (self.new_rand or 0))

    @property
    def roomy_population(self) -> int:
        """The least population that leaves room for children, unless the size is given."""
        return self.least_population if self.pop_size else 2 * self.least_population

    def needed(self, noisy: bool) -> int:
        """The budget that the other settings call for."""
        population = self.roomy_population
        if self.pop_size is None:
            population = max(population, 2 * _SMALL_POPULATION)
        designs = population * (self.max_iter or _FEWEST_GENERATIONS)
        if not noisy:
            return designs
        return math.ceil(designs * (self.replications or 1) / (1 - SELECTION_SHARE))


@dataclass(frozen=True, slots=True)
class Schedule:
    budget: int  # for the generations; the final selection has the rest
    generations: int
    population: int
    elites: int
    immigrants: int
    replications: int | None  # None where they grow from one generation to the next
    enumerable: int  # the size up to which a space is tried whole

    def affords_another(self, spent: int) -> bool:
        return self.population * (self.replications or 1) <= self.budget - spent

    def replications_for(self, generation: int, spent: int) -> int:
        """Later generations get more, because their designs differ by less."""
        if self.replications is not None:
            return self.replications
        left = self.generations - generation
        weight = self.generations / 3 + generation
        share = weight / (left * (weight + (left - 1) / 2))
        # Rounds at most double, so that a time budget is not overshot by much.
        most = min(max(spent, 8 * self.population), LARGEST_ROUND)
        wanted = int(min((self.budget - spent) * share, most) / self.population + 0.3)
        return max(1, min(wanted, (self.budget - spent) // self.population))


def schedule(settings: Settings, noisy: bool, constrained: bool) -> Schedule:
    """Raises ValueError if the budget does not pay for one generation."""
    fixed = settings.replications if noisy else 1
    each = fixed or 1
    least = settings.least_population * each
    if least > settings.budget:
        raise ValueError(
            f"the budget is {settings.budget:,} replications, but one generation needs {least:,}:"
            " raise budget, or lower pop_size, best_sel, new_rand or replications"
        )
    reserve = SELECTION_SHARE / (1 if constrained else 2) if noisy else 0
    budget = max(least, settings.budget - int(settings.budget * reserve))
    trials = budget // each
    generations = settings.max_iter or max(_GENERATIONS, math.ceil(budget / LARGEST_ROUND))
    population = trials // generations
    if fixed is None:
        population = min(population, round(1.1 * math.sqrt(trials)), _LARGE_POPULATION)
    population = max(population, _SMALL_POPULATION, settings.roomy_population)
    population = settings.least_population if settings.pop_size else min(population, trials)
    population = min(population, MAX_POPULATION)
    if fixed is not None and settings.max_iter is None:
        generations = trials  # the budget ends it
    elites, immigrants = _shares(settings, population)
    generations = min(generations, trials // population) if fixed is None else generations
    enumerable = min(trials, settings.budget // _ENUMERATION_COST) if noisy else trials
    if settings.max_iter is not None:
        enumerable = min(enumerable, population * generations)
    return Schedule(budget, generations, population, elites, immigrants, fixed, enumerable)


def _shares(settings: Settings, population: int) -> tuple[int, int]:
    """The numbers of elites and of immigrants."""
    immigrants = settings.new_rand
    if immigrants is None:
        immigrants = min((population + 10) // 20, population - (settings.best_sel or 0))
    elites = settings.best_sel
    if elites is None:
        elites = min(max(1, population // 7), population - immigrants)
    return elites, immigrants
