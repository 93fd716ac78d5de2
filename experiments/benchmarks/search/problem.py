"""A problem with a known optimum, and how a design of it is simulated and judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import clismo
import clismo_exp
from clismo.model import Design, Model
from clismo.native import Runner
from clismo_exp.array_types import Floats
from clismo_exp.search import Search, Settings


@dataclass
class KnownProblem:
    """`judge` gives a design's exact objective, and whether it is truly feasible."""

    text: str
    judge: Callable[[Design], tuple[float, bool]]
    optimum: float
    settings: Mapping[str, str] = field(default_factory=dict)
    start_as_written: bool = False  # whether the peers do better to start there

    @cached_property
    def model(self) -> Model:
        return clismo.loads(self.text, settings=self.settings)

    @cached_property
    def runner(self) -> Runner:
        return self.model.compile().runner()

    def simulate(self, design: Design, seed: int, replications: range) -> Floats:
        return self.runner.run(design, seed, replications, statistics=False)

    def gap(self, design: Design | None) -> float:
        """In percent of the optimum, up to 100. An infeasible answer counts as no change."""
        value, feasible = self.judge(design) if design else (0.0, False)
        if not feasible:
            value = self.judge(self.model.design())[0]
        return min(100 * abs(float(value / self.optimum) - 1), 100.0)

    def gap_of_search(self, seed: int, budget: int) -> float:
        """That of the winner of our search, before any confirmation."""
        search = Search(self.model, Settings(seed=seed, budget=budget))
        while trials := search.ask():
            search.tell([self.simulate(each.design, seed, each.replications) for each in trials])
        return self.gap(search.outcome().finalists[0].design)

    def answer(self, seed: int, budget: int | None) -> tuple[Design | None, int]:
        """The best design of a whole study, and the replications that it took."""
        with TemporaryDirectory() as scratch:
            model = Path(scratch, "problem.csm")
            model.write_text(self.text)
            options = {"seed": seed, "budget": budget, "set": self.settings, "workers": 1}
            results = clismo_exp.optimize(
                model, out=Path(scratch, "out"), report=False, progress=False, **options
            )
            best = results.best
            return best and self.model.design(best), results.manifest.done
