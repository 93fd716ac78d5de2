"""Writing the summary tables, and noting meanwhile what they say about each design."""

import math
from collections.abc import Collection
from pathlib import Path

import numpy as np

from clismo_exp.causes import Cause, requirement_label
from clismo_exp.goal import cost_sign
from clismo_exp.results.summary import Figures, summarise
from clismo_exp.stats.verdicts import QUEUE_STATISTICS, growing
from clismo_exp.store.files import parts_of, table_writer
from clismo_exp.store.manifest import Manifest
from clismo_exp.store.schemas import COMPARISONS, SUMMARY

_NAMED = 5


class Findings:
    """Which designs are infeasible on their means, which is the best, and which queues grow."""

    def __init__(self, manifest: Manifest, failed: Collection[int]) -> None:
        self.causes: dict[int, str] = {}
        self.best: int | None = None
        self._growing: dict[str, list[int]] = {}  # the designs, by step
        self._with_nulls: set[str] = set()
        self._manifest = manifest
        self._failed = failed
        self._lowest_cost = math.inf
        self._places = {name: place for place, name in enumerate(manifest.measures)}

    def note(self, figures: Figures) -> None:
        manifest, designs, means = self._manifest, figures.designs, figures.columns["mean"]
        sound = np.array([design not in self._failed for design in designs.tolist()])
        tests = {
            requirement_label(each["name"]): means[:, self._places[each["slack"]]] >= 0
            for each in manifest.requirements
        }
        if manifest.goal:
            tests[Cause.NAN_OBJECTIVE.value] = ~np.isnan(means[:, 0])
        feasible = sound.copy()
        for cause, passed in tests.items():
            self.causes.update(dict.fromkeys(designs[feasible & ~passed].tolist(), cause))
            feasible &= passed
        if manifest.goal and feasible.any():
            costs = means[feasible, 0] * cost_sign(manifest.goal)
            if self.best is None or costs.min() < self._lowest_cost:
                self.best, self._lowest_cost = int(designs[feasible][costs.argmin()]), costs.min()
        for step in manifest.steps:
            places = [self._places[manifest.column(step, name)] for name in QUEUE_STATISTICS]
            if found := designs[sound & growing(figures.columns, places)].tolist():
                self._growing.setdefault(step, []).extend(found)
        counts = figures.columns["n"]
        always = counts[:, self._places[manifest.column(manifest.simulation, "end_time")]]
        for name in manifest.headline:
            if (sound & (counts[:, self._places[name]] < always)).any():
                self._with_nulls.add(name)

    def warnings(self) -> list[str]:
        found = [
            f"the queue at {step} is still growing at the end of the runs{self._where(designs)}, "
            "so its waits depend on the length of the run. It is overloaded, or not yet settled."
            for step in self._manifest.steps
            if (designs := self._growing.get(step))
        ]
        return found + [
            f"{name} has no value in some replications, which its mean leaves out."
            for name in self._manifest.headline
            if name in self._with_nulls
        ]

    def _where(self, designs: list[int]) -> str:
        if self._manifest.kind == "run":
            return ""
        more = f" and {len(designs) - _NAMED:,} more" if len(designs) > _NAMED else ""
        return f" of design{'s' * (len(designs) > 1)} {', '.join(map(str, designs[:_NAMED]))}{more}"


def write_summaries(folder: Path, manifest: Manifest, failed: Collection[int]) -> Findings:
    findings = Findings(manifest, failed)
    keys = ["design", "metric", "n"]
    with (
        table_writer(folder / "summary.parquet", SUMMARY, repetitive=keys) as summary,
        table_writer(folder / "comparisons.parquet", COMPARISONS, repetitive=keys) as comparisons,
    ):
        parts = parts_of(folder / "replications")
        for schema, figures in summarise(parts, manifest.measures, not manifest.random):
            writer = summary if schema is SUMMARY else comparisons
            writer.write_table(figures.table(manifest.measures, schema))
            if schema is SUMMARY:
                findings.note(figures)
    return findings
