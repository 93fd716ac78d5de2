"""Every design that a search has met: its number, its totals, and why it is infeasible."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from clismo.model import Design, Model
from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause, requirement_label
from clismo_exp.goal import cost_sign
from clismo_exp.search.records import HUGE
from clismo_exp.slacks import slacks


class Archive:
    """A design's measures are its cost, which is to be lowered, then each simulated slack."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.sign = cost_sign(model.goal)
        self.simulated = [at for at, each in enumerate(model.requirements) if not each.static]
        self.requirements = [model.requirements[at].name for at in self.simulated]
        written = model.design()
        written = model.design({key: written[key] for key in model.genes})
        self.designs = [written]
        self.numbers = {written: 0}
        self.failures: dict[object, str] = {}  # by design, or by the draws of an invalid one
        self._totals = np.zeros((1, 2 + len(self.requirements)))  # replications, then measures

    def number(self, design: Design) -> int:
        number = self.numbers.setdefault(design, len(self.designs))
        if number == len(self.designs):
            self.designs.append(design)
            if number == len(self._totals):
                self._totals = np.concatenate([self._totals, np.zeros_like(self._totals)])
        return number

    def was_run(self, design: Design) -> bool:
        return design in self.numbers and bool(self._totals[self.numbers[design], 0])

    def record(
        self, numbers: Sequence[int], replications: int, results: Sequence[Floats | Cause]
    ) -> tuple[list[int], Floats]:
        """The places of the designs that gave usable rows, and [design, replication, measure]."""
        causes = {at: str(each) for at, each in enumerate(results) if isinstance(each, Cause)}
        width = 1 + len(self._model.metrics) + 2 * len(self._model.requirements)
        rows = np.zeros((len(results), replications, width))
        for at, result in enumerate(results):
            if not isinstance(result, Cause):
                if len(result) != replications:
                    raise ValueError(f"a trial has {replications} rows, not {len(result)}")
                rows[at] = result[:, :width]
        measures = self._measures(rows.reshape(-1, width)).reshape(len(results), replications, -1)
        for at in np.flatnonzero(np.isnan(measures).any(axis=(1, 2))).tolist():
            if cause := self._mend(measures[at]):
                causes[at] = cause
        for at, cause in causes.items():
            self.failures[self.designs[numbers[at]]] = cause
        usable = [at for at in range(len(results)) if at not in causes]
        ran = [numbers[at] for at in usable]
        self._totals[ran, 0] += replications
        self._totals[ran, 1:] += measures[usable].sum(axis=1)
        return usable, measures[usable]

    def objective(self, number: int) -> float:
        """The mean of all its replications."""
        return self.sign * float(self._totals[number, 1] / self._totals[number, 0])

    def means(self, numbers: list[int]) -> Floats:
        totals = self._totals[numbers]
        return totals[:, 1:] / totals[:, :1]

    def safest(self, numbers: list[int]) -> int | None:
        """The design whose tightest requirement has most to spare, if it meets them all."""
        numbers = [each for each in numbers if self.feasible(each)]
        if not numbers or not self.requirements:
            return None
        spare = self.means(numbers)[:, 1:]
        return numbers[int((spare / (spare.mean(axis=0) + 1 / HUGE)).min(axis=1).argmax())]

    def failed(self, number: int) -> bool:
        return bool(self.failures) and self.designs[number] in self.failures

    def feasible(self, number: int) -> bool | None:
        if self.failed(number):
            return False
        totals = self._totals[number].tolist()
        return all(slack >= 0 for slack in totals[2:]) if totals[0] else None

    def infeasible(self) -> dict[str, int]:
        """Each design counts once: for its failure, or for the first requirement it breaks."""
        counts = Counter(self.failures.values())
        short = self._totals[:, 2:] < 0
        for number in np.flatnonzero(short.any(axis=1)).tolist():
            if not self.failed(number):
                counts[requirement_label(self.requirements[short[number].argmax()])] += 1
        return dict(counts.most_common())

    def tried(self) -> int:
        ran = np.flatnonzero(self._totals[:, 0]).tolist()
        return len(self.failures) + sum(not self.failed(each) for each in ran)

    def _measures(self, rows: Floats) -> Floats:
        cost = self.sign * rows[:, :1]
        measures = np.hstack([cost, slacks(self._model, rows)[:, self.simulated]])
        # An infinite value still ranks last or first, and sums of its squares stay finite.
        return np.clip(measures, -HUGE, HUGE)

    def _mend(self, measures: Floats) -> str | None:
        """Leaves nulls out of a slack's mean, or says why the design is infeasible."""
        if np.isnan(measures[:, 0]).any():
            return str(Cause.NAN_OBJECTIVE)
        for name, slack in zip(self.requirements, measures.T[1:], strict=True):
            null = np.isnan(slack)
            if null.all():
                return requirement_label(name)
            slack[null] = slack[~null].mean()
        return None
