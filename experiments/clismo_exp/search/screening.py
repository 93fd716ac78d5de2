"""Turns genomes into designs, and turns away those that are infeasible without any simulation."""

from collections import deque
from collections.abc import Container, Iterable, Sequence

import numpy as np

from clismo.model import Design, Model
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause, requirement_label
from clismo_exp.search.archive import Archive
from clismo_exp.search.genes import Genome, Genomes, Space
from clismo_exp.search.records import HUGE
from clismo_exp.slacks import static_slacks

_REMEMBERED = 256


class Screening:
    def __init__(self, model: Model, space: Space, archive: Archive) -> None:
        self._model = model
        self._space = space
        self._archive = archive
        self._static = any(each.static for each in model.requirements)
        self._checked: deque[tuple[Genome, list[float]]] = deque(maxlen=_REMEMBERED)
        self.failed: deque[Genome] = deque(maxlen=_REMEMBERED // 4)  # with no slack to learn from

    def fill(
        self,
        brood: dict[int, Genome],
        size: int,
        candidates: Iterable[Sequence[float]],
        known: Container[int] = (),
    ) -> None:
        """Adds new designs, by number, until there are `size` or the candidates run out."""
        for quantiles in candidates:
            if len(brood) >= size:
                return
            design, genome = self._space.build(quantiles)
            if design is None:
                draws = tuple(each for each in genome.quantiles if each == each)
                self._archive.failures[draws] = str(Cause.INVALID)
                self.failed.append(genome)
            elif self._admits(design, genome):
                number = self._archive.number(design)
                if number not in known:
                    brood.setdefault(number, genome)

    def admit_all(self, designs: Sequence[Design | None]) -> list[int]:
        """The numbers of those that are worth simulating, each once."""
        numbers = []
        for place, design in enumerate(designs):
            if design is None:
                self._archive.failures[place] = str(Cause.INVALID)
            elif self._admits(design):
                numbers.append(self._archive.number(design))
        return list(dict.fromkeys(numbers))

    def _admits(self, design: Design, genome: Genome | None = None) -> bool:
        """Whether a design is worth simulating."""
        if self._static:
            slacks = static_slacks(self._model, design)
            if genome is not None:
                self._checked.append((genome, list(slacks.values())))
            for name, slack in slacks.items():
                if not slack >= 0:
                    self._archive.failures[design] = requirement_label(name)
                    return False
        if design in self._archive.failures:
            return False
        return self._model.random or not self._archive.was_run(design)

    def checked(self) -> tuple[Genomes, Floats] | None:
        """Recent genomes with their static slacks, if any of them breaks a requirement."""
        slacks = np.array([slacks for _, slacks in self._checked])
        if (slacks >= 0).all():
            return None
        genomes = self._space.stack([genome for genome, _ in self._checked])
        return genomes, np.nan_to_num(slacks, nan=-HUGE).clip(-HUGE, HUGE)
