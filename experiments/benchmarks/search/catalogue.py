"""The problems, their optima, and how a design is simulated and judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import clismo
from benchmarks.search import exact
from clismo import Model
from clismo.model import Design
from clismo.native import Runner
from clismo_exp.array_types import Floats
from clismo_exp.search import Search, SearchResult, Settings

FOLDER = Path(__file__).parent / "problems"


@dataclass
class Problem:
    file: str
    value: Callable[[Design], float]
    optimum: float
    held_out: bool = False  # never run while the search was being tuned
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.file}.csm"

    @cached_property
    def model(self) -> Model:
        return clismo.load(self.path, settings=self.settings)

    @cached_property
    def runner(self) -> Runner:
        return self.model.compile().runner()

    def simulate(self, design: Design, seed: int, replications: range) -> Floats:
        return self.runner.run(design, seed, replications, statistics=False)

    def gap(self, design: Design) -> float:
        """How far the design's exact value is from the optimum, in percent."""
        return 100 * abs(self.value(design) - self.optimum) / self.optimum

    def search(self, seed: int, budget: int) -> SearchResult:
        search = Search(self.model, Settings(seed=seed, budget=budget))
        while trials := search.ask():
            search.tell([self.simulate(each.design, seed, each.replications) for each in trials])
        return search.outcome()


# The optima of rota and lanes are where descents on the exact value end, from several starts.
PROBLEMS = {
    "flow20": Problem("flow", exact.flow, 5.776121751),
    "staff": Problem("staff", exact.staff, 131.383974),
    "rates": Problem("rates", exact.rates, 56.312464),
    "desks": Problem("desks", exact.desks, 36),
    "rota": Problem("rota", exact.rota, 8.349548643),
    "presses": Problem("presses", exact.presses, 27.349380924, held_out=True),
    "lanes": Problem("lanes", exact.lanes, 27.113612337, held_out=True),
}
FLOW50 = Problem("flow", exact.flow, 15.697584823, settings={"Line.total": "50"})
