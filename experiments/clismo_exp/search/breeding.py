"""Makes each generation: elites, immigrants, and children screened before they are simulated."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.search.genes import Genome, Genomes, Space
from clismo_exp.search.lengths import Lengths
from clismo_exp.search.population import Population
from clismo_exp.search.screening import Screening
from clismo_exp.search.settings import Schedule
from clismo_exp.search.variation import Strength, offspring
from clismo_exp.search.vetoes import Veto, beyond_planes, nearer_to

_ROUNDS = 3  # of evolution on the surrogate alone, in each generation
_LITTER = 64
_PARENTS = 11
_FAVOURITES = 1 / 3  # of the children; the others scatter, or the surrogate would learn nothing
_SCATTERED_GENES = 5.5
_FIRST_STEP, _LAST_STEP = 0.12, 0.018
_VETO = 1e9
_FOUNDING_ROUNDS = 200
_FOUNDING = Strength(2, 0.03, 0.5)


class Breeder:
    def __init__(
        self,
        rng: np.random.Generator,
        space: Space,
        screening: Screening,
        population: Population,
        schedule: Schedule,
        mut_prob: float | None,
    ) -> None:
        self._rng = rng
        self._space = space
        self._screening = screening
        self._population = population
        self._schedule = schedule
        self._mut_prob = mut_prob

    def next_generation(self, progress: float) -> dict[int, Genome]:
        """Designs by number. Mutations get finer as `progress` goes from 0 to 1."""
        population, plan = self._population, self._schedule
        if not population.numbers:
            return self._founders()
        if population.genomes.sizes.shape[1] < len(self._space.unordered):
            population.rank()  # a design that was turned away drew new genes
        elites = population.genomes.take(range(min(plan.elites, len(population.numbers))))
        genomes = map(Genome, elites.quantiles.tolist(), elites.sizes.tolist())
        brood = dict(zip(population.numbers, genomes, strict=False))
        known = set(population.numbers)
        room = plan.population - plan.immigrants - len(brood)
        if room > 0:
            step = _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** progress
            favourites, scattered = self._children(room, step)
            share = max(1, round(room * _FAVOURITES))
            self._screening.fill(brood, len(brood) + share, _rows(favourites), known)
            self._screening.fill(brood, plan.population - plan.immigrants, _rows(scattered), known)
        if plan.immigrants:
            tries = 3 * (plan.population - len(brood))
            self._screening.fill(brood, plan.population, repeat((), tries), known)
        return brood

    def _founders(self) -> dict[int, Genome]:
        """Random designs. Where static requirements refuse most, the nearest misses are bred."""
        brood: dict[int, Genome] = {}
        size = self._schedule.population
        self._screening.fill(brood, size, repeat((), 10 * size))
        for _ in range(_FOUNDING_ROUNDS):
            checked = self._screening.checked()
            if len(brood) == size or (brood and checked is None):
                break
            if checked is None:
                self._screening.fill(brood, size, repeat((), _LITTER))
                continue
            genomes, slacks = checked
            shortfall = np.minimum(slacks, 0) / (np.abs(slacks).mean(axis=0) + 1e-100)
            nearest = np.argsort(-shortfall.sum(axis=1), kind="stable")[:_PARENTS]
            children = self._offspring(genomes.take(nearest), _LITTER, _FOUNDING)
            self._screening.fill(brood, size, _rows(children))
        return brood

    def _children(self, room: int, step: float) -> tuple[Genomes, Genomes]:
        """The surrogate's favourites, and their own children; each in the order to try them."""
        known = self._population.genomes
        vetoes, lengths = self._vetoes(), Lengths(known)

        def litter(parents: Genomes, count: int, strength: Strength, seen: Genomes) -> Genomes:
            return _unseen(
                lengths.apply(self._rng, self._offspring(parents, count, strength)), seen
            )

        parents = min(max(self._schedule.population // 2, 4), len(known))
        pool = known.take(range(parents))
        merits = self._merits(pool, vetoes)
        size = max(_LITTER, room // 2)
        for _ in range(_ROUNDS):
            best = pool.take(np.argsort(merits, kind="stable")[:_PARENTS])
            children = litter(best, size, Strength(1.5, step / 2, 0.3), known + pool)
            pool, merits = pool + children, np.concatenate([merits, self._merits(children, vetoes)])
        favourites = pool.take(parents + np.argsort(merits[parents:], kind="stable"))

        best = (favourites + pool).take(range(min(_PARENTS, len(pool))))
        strength = Strength(_SCATTERED_GENES, step, 6 * step)
        scattered = litter(best, max(_LITTER, 2 * room), strength, known)
        merits = self._merits(scattered, vetoes)
        # A lottery that favours the better ones only a little.
        standing = np.argsort(np.argsort(merits, kind="stable")) / max(len(merits), 1)
        tickets = standing - self._rng.gumbel(size=len(merits)) + _VETO * (merits > _VETO / 2)
        return favourites, scattered.take(np.argsort(tickets, kind="stable"))

    def _offspring(self, ranked: Genomes, count: int, strength: Strength) -> Genomes:
        unordered = np.array(self._space.unordered, dtype=bool)
        return offspring(self._rng, ranked, count, unordered, strength, self._mut_prob)

    def _vetoes(self) -> list[Veto]:
        place, vetoes = self._population.coordinates.place, []
        if checked := self._screening.checked():
            vetoes.append(beyond_planes(place(checked[0]), checked[1]))
        if self._screening.failed:
            failed = self._space.stack(self._screening.failed)
            vetoes.append(nearer_to(place(failed), place(self._population.genomes)))
        return vetoes

    def _merits(self, genomes: Genomes, vetoes: list[Veto]) -> Floats:
        if not len(genomes):
            return np.empty(0)
        points = self._population.coordinates.points(genomes)
        merits = self._population.merit(self._population.predict(points))
        return merits + _VETO * sum(veto(points.place) for veto in vetoes)


def _rows(genomes: Genomes) -> Iterator[list[float]]:
    return (row.tolist() for row in genomes.quantiles)


def _unseen(children: Genomes, seen: Genomes) -> Genomes:
    """Without repeats. Genomes are told apart by a sum with irrational weights."""
    quantiles = np.concatenate([seen.quantiles, children.quantiles])
    weights = np.sqrt(np.arange(quantiles.shape[1]) + np.pi)
    _, firsts = np.unique((np.fmax(quantiles, -1) * weights).sum(axis=1), return_index=True)
    return children.take(np.sort(firsts[firsts >= len(seen)]) - len(seen))
