"""What the parts of one search share: the designs that can be built, and those that were tried."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clismo.model import Design, Model
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause, requirement_label
from clismo_exp.search.archive import Archive
from clismo_exp.search.genes import Genome, Space
from clismo_exp.search.records import HUGE
from clismo_exp.search.recovery import recover
from clismo_exp.search.settings import Settings
from clismo_exp.slacks import static_limits

_SAMPLES = 8  # random genomes: enough to show most lists at more than one length
_REMEMBERED = 4096  # individuals: a leader's neighbours come again in each generation


class Individual(NamedTuple):
    """A genome, and its design unless that is invalid. `spare` has the static slacks."""

    genome: Genome
    design: Design | None
    spare: Floats

    @property
    def sound(self) -> bool:
        """Whether it is worth simulating."""
        return self.design is not None and bool((self.spare >= 0).all())


class Problem:
    """`written` is the model as written, where the `possible` functions can return it."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self.model = model
        self.settings = settings
        self.noisy = model.random
        self.least_trial = settings.least_trial(model.random)
        self.rng = np.random.default_rng(settings.seed)
        self.space = Space(model, self.rng.random)
        self.archive = Archive(model)
        self.genomes: dict[int, Genome] = {}  # by the number of the design
        self.stopping = False  # the generations are to end
        self.written: Individual | None = None
        self.inherited: list[int] = []
        self._built: dict[tuple[float, ...], Individual] = {}
        self._limits = static_limits(model, self.archive.designs[0])[0]

    def explore(self) -> None:
        """Meets the genes, and looks among them for the model as written and inherited designs."""
        for _ in range(_SAMPLES):
            self.build()
        design = self.archive.designs[0]
        if genome := recover(self.space, design):
            self.written = Individual(genome, design, self._spare(design))
        for values in self.settings.inherited:
            design = self.model.design({key: values[key] for key in self.model.genes})
            if (number := self._admit(design, self._spare(design))) is not None:
                self.inherited.append(number)
                if genome := recover(self.space, design):
                    self.genomes[number] = genome

    def untried(self) -> list[int]:
        """The inherited designs that this search has had no replications for."""
        return [number for number in self.inherited if number not in self.archive.asked]

    def build(self, quantiles: ArrayLike = ()) -> Individual:
        """Genes that are missing or NaN are drawn afresh."""
        given: list[float] = np.asarray(quantiles, dtype=float).tolist()
        if given and (known := self._built.get(_key(given))):
            return known
        design, genome = self.space.build(given)
        key = _key(genome.quantiles)
        if self.written and key == _key(self.written.genome.quantiles):
            return self.written  # rebuilt, its reals could differ in the last digit
        if len(self._built) >= _REMEMBERED:
            self._built.clear()
        self._built[key] = individual = Individual(genome, design, self._spare(design))
        return individual

    def individual(self, number: int) -> Individual:
        design = self.archive.designs[number]
        return Individual(self.genomes[number], design, self._spare(design))

    def admit(self, individual: Individual) -> int | None:
        """The number of a design that is to be tried. One that is refused is counted by cause."""
        if individual.design is None:
            self.archive.failures[_key(individual.genome.quantiles)] = str(Cause.INVALID)
            return None
        number = self._admit(individual.design, individual.spare)
        if number is not None:
            self.genomes.setdefault(number, individual.genome)
        return number

    def admit_all(self, designs: Sequence[Design | None]) -> list[int]:
        """The numbers of those designs of a whole space that are worth simulating, each once."""
        numbers = []
        for place, design in enumerate(designs):
            if design is None:
                self.archive.failures[place] = str(Cause.INVALID)
            else:
                numbers.append(self._admit(design, self._spare(design)))
        return [number for number in dict.fromkeys(numbers) if number is not None]

    def _admit(self, design: Design, spare: Floats) -> int | None:
        if len(spare) and spare.min() < 0:
            self.archive.failures[design] = requirement_label(self._limits[(spare < 0).argmax()])
        return None if design in self.archive.failures else self.archive.number(design)

    def _spare(self, design: Design | None) -> Floats:
        if design is None or not self._limits:
            return np.full(len(self._limits), -HUGE)
        return np.fmin(np.fmax(static_limits(self.model, design)[1], -HUGE), HUGE)


def _key(quantiles: Sequence[float]) -> tuple[float, ...]:
    """NaN does not equal itself, and genomes grow longer as new draws are met."""
    key = [-1.0 if math.isnan(each) else each for each in quantiles]
    while key and key[-1] < 0:
        key.pop()
    return tuple(key)
