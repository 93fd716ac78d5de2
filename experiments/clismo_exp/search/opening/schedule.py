"""The sizes of an opening's generations, from its replications and the manual's settings."""

import math
from dataclasses import dataclass

from clismo_exp.search.settings import LARGEST_ROUND, MAX_POPULATION, Settings

# More budget makes generations larger, not more numerous, so that it can use more workers.
_GENERATIONS = 40
_SMALL_POPULATION = 7  # the fewest that hold an elite and both kinds of children
_LARGE_POPULATION = 128  # the most of one generation that the surrogate looks at


@dataclass(frozen=True, slots=True)
class Schedule:
    budget: int
    generations: int
    population: int
    elites: int
    immigrants: int

    def progress(self, spent: int, least_trial: int) -> float:
        """From 0 to 1. A short opening is the start of a full one, so more budget carries it on."""
        return spent / max(self.budget, _GENERATIONS * _SMALL_POPULATION * least_trial)

    def replications_for(self, generation: int, spent: int) -> float:
        """Each design's part of an even share of what is left."""
        share = (self.budget - spent) / max(self.generations - generation, 1)
        return min(share, LARGEST_ROUND) / self.population


def designs_needed(settings: Settings) -> int:
    """The trials that the manual's settings call for."""
    population = _least_population(settings)
    if settings.pop_size is None:
        population = max(population, 2 * _SMALL_POPULATION)
    return population * (settings.max_iter or _GENERATIONS // 4)


def schedule(settings: Settings, noisy: bool, budget: int, least_round: float) -> Schedule:
    trials = budget // settings.least_trial(noisy)
    fixed = settings.replications or not noisy
    generations = min(_GENERATIONS, math.ceil(budget / max(least_round, 1)))
    generations = settings.max_iter or max(generations, math.ceil(budget / LARGEST_ROUND))
    population = trials // generations
    if not fixed:  # designs and their replications grow alike
        population = min(population, round(math.sqrt(trials)), _LARGE_POPULATION)
    population = max(population, _least_population(settings))
    population = settings.least_population if settings.pop_size else min(population, trials)
    population = min(max(population, 1), MAX_POPULATION)
    if fixed and settings.max_iter is None:
        generations = trials  # the budget ends it
    generations = max(1, min(generations, trials // population))
    return Schedule(budget, generations, population, *_shares(settings, population))


def _least_population(settings: Settings) -> int:
    """Unless its size is given, it leaves room for as many children as others."""
    if settings.pop_size:
        return settings.least_population
    return max(2 * settings.least_population, _SMALL_POPULATION)


def _shares(settings: Settings, population: int) -> tuple[int, int]:
    """The numbers of elites and of immigrants: a seventh and a twentieth, unless they are given."""
    immigrants = settings.new_rand
    if immigrants is None:
        immigrants = min(round(population / 20), population - (settings.best_sel or 0))
    elites = settings.best_sel
    if elites is None:
        elites = min(max(1, population // _SMALL_POPULATION), population - immigrants)
    return elites, immigrants
