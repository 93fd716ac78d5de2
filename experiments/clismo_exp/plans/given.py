"""Run mode: the model as written, a sweep or scenarios, or the first of those that will do."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import count

from clismo.model import Design
from clismo_cluster import Echo, Node, State, Track, and_sequence, or_sequence
from clismo_exp.causes import requirement_label
from clismo_exp.errors import StudyFailed
from clismo_exp.goal import cost_sign
from clismo_exp.plans.plan import DesignRow, Plan
from clismo_exp.plans.precision import Tally
from clismo_exp.plans.replicator import by_cause
from clismo_exp.plans.sampling import Sample
from clismo_exp.results.findings import Findings
from clismo_exp.slacks import static_slacks
from clismo_exp.study import values_of
from clismo_exp.wording import counted, number


class GivenDesigns(Plan):
    """wait: the designs; and_parallel: one design; leaf: a block of its replications."""

    begun = 0
    concluded = False
    _lowest_cost = math.inf

    @cached_property
    def causes(self) -> dict[int, str]:
        return {}

    def root(self) -> Node:
        size = self.study.grid.size
        each = partial(self._follow, count()) if self._can_lead else None
        return self.sampler.track(map(self._begin, range(size)), size, self.study.kind, each)

    @property
    def planned(self) -> int:
        return self.study.grid.size * self.study.replications + self.sampler.asked

    def design(self, number: int) -> Design:
        return self.study.design(number)

    def design_rows(self) -> Iterator[DesignRow]:
        causes = self.causes | self.work.failures_by_cause()
        for design in range(self.begun):
            name, sample = self._sample(design)
            feasible = False if design in causes else self.concluded or None
            yield DesignRow(name, sample.values, feasible, causes.get(design))

    def conclude(self, findings: Findings) -> None:
        failed = self.work.failures_by_cause()
        self.causes.update(findings.causes | failed)
        self.concluded = True
        self._choose(findings)
        self.manifest.infeasible = by_cause(self.causes)
        if request := next(iter(self.work.failures.values()), None):
            assert request.failure is not None
            if len(failed) == self.study.grid.size:
                raise StudyFailed(self.work.describe(request, request.failure))
            self.manifest.warnings.append(
                f"{counted(len(failed), 'design')} could not be run to the end. The first:\n"
                + self.work.describe(request, request.failure, "warning")
            )

    def _choose(self, findings: Findings) -> None:
        self.manifest.best = findings.best
        if self.study.kind == "sweep":
            self.manifest.best_designs = findings.front()
            self.manifest.ties = findings.ties()
            self.manifest.warnings += findings.doubts(findings.rivals())

    @property
    def _can_lead(self) -> bool:
        model = self.study.model
        by_its_mean = (
            bool(model.goal) and self.manifest.headline[0] not in self.manifest.percentiles
        )
        return self.study.kind == "sweep" and by_its_mean and not model.requirements

    def _follow(self, numbers: Iterator[int], echo: Echo) -> None:
        design = next(numbers)
        if echo.state and echo.stats and echo.stats.n:
            cost = echo.stats.mean * cost_sign(self.study.model.goal)
            if cost < self._lowest_cost:
                self._lowest_cost = cost
                self.leader = f"{number(echo.stats.mean)} (design {design})"

    def _begin(self, design: int) -> Sample:
        self.begun = design + 1
        return self._sample(design)[1]

    def _sample(self, design: int) -> tuple[str | None, Sample]:
        name, chosen = self.study.given(design)
        values = tuple(chosen.values())
        if len(chosen) < len(self.manifest.varied):
            values = values_of(self.study.model.design(chosen), self.manifest.varied)
        return name, Sample(design, chosen, values)


class FirstFeasible(GivenDesigns):
    """or_sequence: the designs; and_sequence: a design's constraints, then its simulation."""

    _found: int | None = None

    def root(self) -> Node:
        return or_sequence(map(self._attempt, range(self.study.grid.size)), label="first")

    def _choose(self, findings: Findings) -> None:
        self.manifest.best = self._found
        self.manifest.warnings += findings.doubts(list(findings.nearly_feasible))
        if self._found is None:
            self.manifest.error = "No design is feasible: none meets every require."

    def _attempt(self, design: int) -> Track:
        return and_sequence(self._stages(self._begin(design)), label=f"try design {design}")

    def _stages(self, sample: Sample) -> Iterator[Node]:
        model = self.study.model
        yield self._judge(sample, static_slacks(model, model.design(sample.chosen)))
        sample.tally = Tally()
        yield self.sampler.track([sample], 1, "simulation")
        if sample.design in self.work.failures:
            yield Echo(State.FALSE)
        slacks = zip(model.requirements, self.sampler.estimates(sample).slacks, strict=True)
        yield self._judge(sample, {each.name: slack.mean for each, slack in slacks})
        self._found = sample.design

    def _judge(self, sample: Sample, slacks: dict[str, float]) -> Echo:
        for name, slack in slacks.items():
            if not slack >= 0:
                self.causes[sample.design] = requirement_label(name)
                return Echo(State.FALSE)
        return Echo()
