"""Writing the summary tables, and noting meanwhile what they say about each design."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.causes import Cause, requirement_label
from clismo_exp.goal import cost_sign
from clismo_exp.results.derived import Derived
from clismo_exp.results.summary import Figures, Rows
from clismo_exp.stats.pareto import undominated
from clismo_exp.stats.verdicts import QUEUE_STATISTICS, growing
from clismo_exp.store.files import table_writer, writing_meanwhile
from clismo_exp.store.manifest import Manifest
from clismo_exp.store.schemas import COMPARISONS, HISTOGRAMS, PERIODS, SUMMARY, with_adjustments
from clismo_exp.wording import listed

_NAMED = 5
_FEW_VALUES = 30


class Findings:
    """Which designs are infeasible on their estimates, which is the best, and what to warn of."""

    def __init__(self, derived: Derived, manifest: Manifest, failed: Collection[int]) -> None:
        self.causes: dict[int, str] = {}
        self.best: int | None = None
        self.nearly_feasible: dict[int, float] = {}  # costs; their intervals reach every limit
        self._growing: dict[str, list[int]] = {}  # the designs, by step
        self._with_nulls: dict[str, str] = {}  # of a list, only its first such item
        # For each require: its name or its item's, the values, the replications and the design.
        self._scarce: dict[str, tuple[str, int, int, int]] = {}
        self._costs: list[Floats] = []  # each feasible design, and its several objectives
        self._derived = derived
        self._manifest = manifest
        self._failed = failed
        self._lowest_cost = math.inf
        self._places = {name: place for place, name in enumerate(manifest.measures)}

    def note(self, figures: Figures) -> None:
        manifest, designs = self._manifest, figures.designs
        sound = np.array([design not in self._failed for design in designs.tolist()])
        self._judge(figures, sound)
        for step in manifest.steps:
            places = [self._places[manifest.column(step, name)] for name in QUEUE_STATISTICS]
            if found := designs[sound & growing(figures.columns, places)].tolist():
                self._growing.setdefault(step, []).extend(found)
        self._note_nulls(figures, sound)

    def ties(self) -> list[int]:
        """The feasible designs whose paired difference from the best could be 0, nearest first."""
        if self.best is None:
            return []
        gaps: dict[int, float] = {}
        for schema, (designs, columns) in self._derived.summarise(
            self._manifest.headline[:1], self.best
        ):
            if schema is COMPARISONS:
                apart = ((columns["ci_low"] > 0) | (columns["ci_high"] < 0))[:, 0]
                gaps.update(
                    zip(designs[~apart].tolist(), abs(columns["mean"][~apart, 0]), strict=True)
                )
        feasible = [each for each in gaps if each not in self.causes and each not in self._failed]
        return sorted(feasible, key=gaps.__getitem__)

    def front(self) -> list[int]:
        """With several objectives, the feasible designs that no other beats on its estimates."""
        if not self._costs:
            return []
        table = np.concatenate(self._costs)
        return [int(design) for design in table[undominated(table[:, 1:]), 0]]

    def rivals(self) -> list[int]:
        """The designs that may be feasible after all, and would then be the best."""
        return [each for each, cost in self.nearly_feasible.items() if cost < self._lowest_cost]

    def doubts(self, designs: Sequence[int]) -> list[str]:
        """A warning about designs that were passed over, though they are not clearly infeasible."""
        if not designs:
            return []
        return [
            f"{_designs(designs)} may be feasible after all: a require looks broken, but its "
            "interval reaches the limit. More replications could change the answer."
        ]

    def warnings(self) -> list[str]:
        found = [
            f"the queue at {step} is still growing at the end of the runs{self._where(designs)}, "
            "so its waits depend on the length of the run. It is overloaded, or not yet settled."
            for step in self._manifest.steps
            if (designs := self._growing.get(step))
        ]
        found += [
            f"{name} has no value in some replications, which its mean leaves out."
            for name in self._manifest.headline
            if name in self._with_nulls.values()
        ]
        return found + [
            f"require({name}) has a value in only {values:,} of {replications:,} "
            f"replications{self._where([design])}, so its verdict rests on little."
            for name, values, replications, design in self._scarce.values()
        ]

    def _judge(self, figures: Figures, sound: NDArray[np.bool_]) -> None:
        manifest, designs, means = self._manifest, figures.designs, figures.columns["mean"]
        slacks = [self._places[each["slack"]] for each in manifest.requirements]
        is_item = np.array(["list" in each for each in manifest.requirements], bool)
        passed_over = is_item & (figures.columns["n"][:, slacks] == 0)
        met = passed_over | (means[:, slacks] >= 0)
        tests: dict[str, Any] = {}
        for each, column in zip(manifest.requirements, met.T, strict=True):
            label = requirement_label(each["name"])
            tests[label] = column & tests.get(label, True)
        objectives = means[:, : len(manifest.objectives)]
        tests[Cause.NAN_OBJECTIVE.value] = ~np.isnan(objectives).any(axis=1)
        feasible = sound.copy()
        for cause, passed in tests.items():
            self.causes.update(dict.fromkeys(designs[feasible & ~passed].tolist(), cause))
            feasible &= passed
        costs = means[:, 0] * cost_sign(manifest.goal) if manifest.goal else np.zeros(len(designs))
        reached = passed_over | (figures.columns["ci_high"][:, slacks] >= 0)
        near = sound & ~feasible & reached.all(axis=1)
        near &= ~np.isnan(costs)
        self.nearly_feasible.update(zip(designs[near].tolist(), costs[near].tolist(), strict=True))
        if len(manifest.objectives) > 1:
            signs = [cost_sign(goal) for goal in manifest.objectives.values()]
            self._costs.append(np.column_stack([designs, objectives * signs])[feasible])
        if manifest.goal and feasible.any():
            designs, costs = designs[feasible], costs[feasible]
            if self.best is None or costs.min() < self._lowest_cost:
                self.best, self._lowest_cost = int(designs[costs.argmin()]), costs.min()

    def _note_nulls(self, figures: Figures, sound: NDArray[np.bool_]) -> None:
        manifest, counts = self._manifest, figures.columns["n"]
        always = counts[:, self._places[manifest.column(manifest.simulation, "end_time")]]
        for name in manifest.headline:
            values = counts[:, self._places[name]]
            lacking = (
                sound & (values < always) & ((values > 0) | (name not in manifest.metric_items))
            )
            if name not in manifest.percentiles and lacking.any():
                self._with_nulls.setdefault(manifest.metric_items.get(name, name), name)
        for each in manifest.requirements:
            values = counts[:, self._places[each["slack"]]]
            few = np.maximum(always / 2, np.minimum(0.9 * always, _FEW_VALUES))
            scarce = sound & (values < few) & ((values > 0) | ("list" not in each))
            if scarce.any():
                at = scarce.argmax()
                first = each["name"], int(values[at]), int(always[at]), int(figures.designs[at])
                self._scarce.setdefault(each.get("list", each["name"]), first)

    def _where(self, designs: Sequence[int]) -> str:
        return "" if self._manifest.kind == "run" else f" of {_designs(designs)}"


def _designs(designs: Sequence[int]) -> str:
    noun = "designs" if len(designs) > 1 else "design"
    return f"{noun} {listed(list(map(str, designs)), _NAMED)}"


def write_summaries(
    folder: Path, manifest: Manifest, failed: Collection[int], rows: Rows | None = None
) -> Findings:
    derived = Derived(folder, manifest, rows)
    findings = Findings(derived, manifest, failed)
    keys = ["design", "metric", "n"]
    own, paired = (with_adjustments(s) if manifest.controls else s for s in (SUMMARY, COMPARISONS))
    with (
        table_writer(folder / "summary.parquet", own, repetitive=keys) as summary,
        table_writer(folder / "comparisons.parquet", paired, repetitive=keys) as comparisons,
        writing_meanwhile() as write,
    ):
        for schema, figures in derived.summarise(manifest.measures):
            writer = summary if schema is SUMMARY else comparisons
            write(writer, figures.table(manifest.measures, schema))
            if schema is SUMMARY:
                findings.note(figures)
    if manifest.distributions:
        path, keys = folder / "histograms.parquet", ["design", "distribution", "share"]
        with (
            table_writer(path, HISTOGRAMS, repetitive=keys) as writer,
            writing_meanwhile() as write,
        ):
            for table in derived.histograms():
                write(writer, table)
    if manifest.periods:
        path, keys = folder / "periods.parquet", PERIODS.names[:5]
        with table_writer(path, PERIODS, repetitive=keys) as writer:
            for table in derived.periods():
                writer.write_table(table)
    return findings
