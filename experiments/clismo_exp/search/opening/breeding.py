"""Makes each generation: elites, immigrants, and children screened before they are simulated."""

from collections import deque
from collections.abc import Iterable
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from clismo_exp.array_types import Floats
from clismo_exp.search.genes import Genome, Genomes
from clismo_exp.search.opening.features import squared_distances
from clismo_exp.search.opening.lengths import Lengths
from clismo_exp.search.opening.population import Population
from clismo_exp.search.opening.schedule import Schedule
from clismo_exp.search.opening.variation import Strength, offspring
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.repair import Repair, shortfall, units_of

# Evolution on the surrogate alone costs no replications, but more of it only exploits its errors.
_ROUNDS, _LITTER, _PARENTS = 3, 64, 11
_FAVOURITES = 1 / 3  # of the children; the others scatter, or the surrogate would learn nothing
_FAVOURED_GENES, _SCATTERED_GENES = 1.5, 5.5  # that mutate: few where the surrogate is to judge
_FIRST_STEP = 0.12  # of a range: the spacing of the founders
_HALVING = 0.2  # the progress at which steps are half as long; at twice that, a third
_VETO = 1e9  # a merit behind all others
_FOUNDING_ROUNDS = 50  # litters that break a static requirement, before none is taken to meet it
_FOUNDING = Strength(2, 0.03, 0.5)  # steps of every size, since nothing is known yet


class Breeder:
    """`failed` has recent genomes that were invalid, or whose replications ended in an error."""

    def __init__(
        self,
        problem: Problem,
        repair: Repair,
        population: Population,
        schedule: Schedule,
        founders: list[Individual],
    ) -> None:
        self.failed: deque[Genome] = deque(maxlen=_LITTER)
        self._problem, self._space, self._rng = problem, problem.space, problem.rng
        self._repair, self._population, self._schedule = repair, population, schedule
        self._given = founders
        self._refused: deque[Individual] = deque(maxlen=4 * _LITTER)

    def next_generation(self, progress: float) -> list[int]:
        """The numbers of its designs. Mutations get finer as `progress` goes from 0 to 1."""
        population, plan = self._population, self._schedule
        if not population.numbers:
            return self._founders()
        if population.genomes.sizes.shape[1] < len(self._space.unordered):
            population.rank()  # a design that was turned away drew new genes
        brood = population.numbers[: plan.elites]
        room = plan.population - plan.immigrants - len(brood)
        if room > 0:
            step = _FIRST_STEP / (1 + progress / _HALVING)
            favourites, scattered = self._children(room, step)
            self._fill(brood, len(brood) + max(1, round(room * _FAVOURITES)), favourites.quantiles)
            self._fill(brood, plan.population - plan.immigrants, scattered.quantiles)
        if plan.immigrants:
            self._fill(brood, plan.population, repeat((), 3 * (plan.population - len(brood))))
        return brood

    def _founders(self) -> list[int]:
        """Random designs. Where repair cannot meet a requirement, the nearest misses are bred."""
        size = self._schedule.population
        given = dict.fromkeys(map(self._problem.admit, self._given))
        brood = [number for number in given if number is not None][:size]
        self._fill(brood, size, repeat((), 10 * size))
        for _ in range(_FOUNDING_ROUNDS):
            if brood:
                break
            children: Iterable[ArrayLike] = repeat((), _LITTER)
            if self._refused:
                spare = np.array([each.spare for each in self._refused])
                nearest = np.argsort(shortfall(spare, units_of(spare)), kind="stable")[:_PARENTS]
                parents = self._space.stack([self._refused[at].genome for at in nearest])
                children = self._offspring(parents, _LITTER, _FOUNDING).quantiles
            self._fill(brood, size, children)
        return brood

    def _fill(self, brood: list[int], size: int, candidates: Iterable[ArrayLike]) -> None:
        """Adds new designs until there are `size`, or the candidates run out."""
        problem, known = self._problem, {*self._population.numbers, *brood}
        for quantiles in candidates:
            if len(brood) >= size:
                return
            individual = self._repair.mend(problem.build(quantiles))
            number = problem.admit(individual)
            if individual.design is None:
                self.failed.append(individual.genome)
            elif not individual.sound:
                self._refused.append(individual)
            elif number is not None and number not in known:
                known.add(number)
                brood.append(number)

    def _children(self, room: int, step: float) -> tuple[Genomes, Genomes]:
        """The surrogate's favourites, and their own children; each in the order to try them."""
        known = self._population.genomes
        lengths = Lengths(known)

        def litter(parents: Genomes, count: int, strength: Strength, seen: Genomes) -> Genomes:
            return unseen(lengths.apply(self._rng, self._offspring(parents, count, strength)), seen)

        parents = min(max(self._schedule.population // 2, 4), len(known))
        pool = known.take(range(parents))
        merits = self._merits(pool)
        size = max(_LITTER, room // 2)
        for _ in range(_ROUNDS):
            best = pool.take(np.argsort(merits, kind="stable")[:_PARENTS])
            children = litter(best, size, Strength(_FAVOURED_GENES, step / 2, 0.3), known + pool)
            pool, merits = pool + children, np.concatenate([merits, self._merits(children)])
        favourites = pool.take(parents + np.argsort(merits[parents:], kind="stable"))

        best = (favourites + pool).take(range(min(_PARENTS, len(pool))))
        strength = Strength(_SCATTERED_GENES, step, 6 * step)
        scattered = litter(best, max(_LITTER, 2 * room), strength, known)
        merits = self._merits(scattered)
        # A lottery that favours the better ones only a little.
        standing = np.argsort(np.argsort(merits, kind="stable")) / max(len(merits), 1)
        tickets = standing - self._rng.gumbel(size=len(merits)) + _VETO * (merits > _VETO / 2)
        return favourites, scattered.take(np.argsort(tickets, kind="stable"))

    def _offspring(self, ranked: Genomes, count: int, strength: Strength) -> Genomes:
        unordered = np.array(self._space.unordered, dtype=bool)
        return offspring(
            self._rng, ranked, count, unordered, strength, self._problem.settings.mut_prob
        )

    def _merits(self, genomes: Genomes) -> Floats:
        """The surrogate's, but last come those that lie nearer to a failure than to any result."""
        if not len(genomes):
            return np.empty(0)
        coordinates = self._population.coordinates
        points = coordinates.points(genomes)
        merits = self._population.merit(self._population.predict(points))
        if not self.failed:
            return merits
        working = self._population.genomes
        known = coordinates.place(working + self._space.stack(self.failed))
        nearest = squared_distances(points.place, known, points.place @ known.T).argmin(axis=1)
        return np.asarray(merits + _VETO * (nearest >= len(working)))


def unseen(children: Genomes, seen: Genomes) -> Genomes:
    """Without repeats. Genomes are told apart by a sum with irrational weights."""
    quantiles = np.concatenate([seen.quantiles, children.quantiles])
    weights = np.sqrt(np.arange(quantiles.shape[1]) + np.pi)
    _, firsts = np.unique((np.fmax(quantiles, -1) * weights).sum(axis=1), return_index=True)
    return children.take(np.sort(firsts[firsts >= len(seen)]) - len(seen))
