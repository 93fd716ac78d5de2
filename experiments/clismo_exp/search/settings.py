"""What the user asks of a search."""

from dataclasses import dataclass
from typing import Any, Self

from clismo.model import Model
from clismo.model.validation.runs import LEAST_COUNTS
from clismo_exp.search.records import Ending

MAX_POPULATION = 100_000
LARGEST_ROUND = 200_000  # replications, unless the settings ask for more: it bounds the memory
_OF_THE_MANUAL = ("pop_size", "max_iter", "mut_prob", "best_sel", "new_rand")


@dataclass(frozen=True, slots=True)
class Settings:
    """Without a `budget` the search runs until it has converged.

    `replications` is for each design in each generation, and `least_replications` the fewest from
    which the model's measures mean anything. `timed` says that a clock will end the search, which
    must then have a finished answer at all times, and needs no limit on its work.
    """

    seed: int = 0
    budget: int | None = None
    replications: int | None = None
    pop_size: int | None = None
    max_iter: int | None = None
    mut_prob: float | None = None
    best_sel: int | None = None
    new_rand: int | None = None
    least_replications: int = 1
    timed: bool = False
    inherited: tuple[dict[str, Any], ...] = ()  # the values of an earlier search's best designs
    closing: Ending | None = None  # why it is only to choose among those, with any budget from 0

    def __post_init__(self) -> None:
        for name, least in LEAST_COUNTS.items():
            value = getattr(self, name)
            if value is not None and value < least and not self.closing:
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
        **others: Any,
    ) -> Self:
        """The settings that the model declares, under those given here."""
        written = model.design()
        values: dict[str, Any] = {}
        for name in (*LEAST_COUNTS, "mut_prob"):
            key = f"{model.name}.{name}"
            if model.program.attributes[key].declared:
                values[name] = written[key] if name == "mut_prob" else int(written[key])
        given = {"seed": seed, "budget": budget, "replications": replications}
        values |= {name: value for name, value in given.items() if value is not None}
        return cls(**values, **others)

    @property
    def shapes_generations(self) -> bool:
        """Whether any of the manual's settings is given, which only a population can honour."""
        return any(getattr(self, name) is not None for name in _OF_THE_MANUAL)

    @property
    def least_population(self) -> int:
        return max(self.pop_size or 1, (self.best_sel or 0) + (self.new_rand or 0))

    def least_trial(self, noisy: bool) -> int:
        """The fewest replications of a design in a generation."""
        return (self.replications or self.least_replications) if noisy else 1

    def check_budget(self, noisy: bool) -> None:
        least = self.least_population * self.least_trial(noisy)
        if self.budget is not None and least > self.budget and not self.closing:
            raise ValueError(
                f"the budget is {self.budget:,} replications, but one generation needs {least:,}:"
                " raise budget, or lower pop_size, best_sel, new_rand or replications"
            )
