"""The study that a report is about, and the one design that it looks at closely."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.causes import is_run_failure
from clismo_exp.present.answer.headline import chosen_design
from clismo_exp.present.answer.measures import statistic
from clismo_exp.present.words import Format, Words, in_sentence
from clismo_exp.results.reader import ResultFolder, stored_values
from clismo_exp.stats.moments import Estimate, Estimates
from clismo_exp.store.arrays import to_numpy
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import shortened

STARTING_DESIGN = "the starting design"
_LONGEST_NAME = 90


class _SuitedWords(Words):
    """Gives each duration in a unit that suits its size, the same all over the page."""

    def __init__(self, manifest: Manifest, designs: Sequence[Estimates]) -> None:
        super().__init__(manifest)
        self._designs = designs

    def format(self, column: str) -> Format:
        sizes = [abs(each[column].mean) for each in self._designs if column in each]
        return super().format(column).suiting(max(sizes, default=0))


class Subject:
    """`baseline` holds the figures of design 0 where the design is compared with it."""

    def __init__(self, results: ResultFolder) -> None:
        self.results, self.manifest = results, results.manifest
        self.design = chosen_design(self.manifest) or 0
        found = results.estimates({0, self.design})
        if not found:  # design 0 failed, or was passed over
            for batch in islice(results.batches("summary", ["design"]), 1):
                self.design = int(to_numpy(batch.column("design"))[0])
                found = results.estimates([self.design])
        self.estimates: Estimates = found.get(self.design, {})
        self.rows = self.rows_of({0, self.design})
        # The replications before a deadlock are the lucky ones, so their means mislead.
        is_sound = not is_run_failure(self.rows.get(0, {}).get("cause"))
        is_compared = self.design and is_sound and not self.manifest.has_several_answers
        self.baseline: Estimates = found.get(0, {}) if is_compared else {}
        # The options of a sweep or a front may be far apart, and so keep the model's unit.
        is_alone = not (self.compares_options or self.manifest.has_several_answers)
        suited_to = [self.estimates, self.baseline] if is_alone else []
        self.words = _SuitedWords(self.manifest, suited_to)

    @property
    def compares_options(self) -> bool:
        return self.manifest.kind == "sweep" and not self.manifest.options.sensitivity

    @property
    def is_recommended(self) -> bool:
        """Whether the study chose this design, and only this, from among others."""
        manifest = self.manifest
        return manifest.best is not None and (manifest.kind == "search" or self.compares_options)

    @cached_property
    def name(self) -> str:
        manifest = self.manifest
        if self.is_recommended:
            return "the recommended design"
        if self.design == 0 and not (self.compares_options or manifest.options.varies):
            return STARTING_DESIGN
        name, row = self.option_names([self.design])[self.design], self.rows.get(self.design, {})
        if row.get("name"):
            return f"“{name}”"
        return name if name == f"design {self.design}" else f"the design with {name}"

    @cached_property
    def baseline_name(self) -> str:
        if not self.compares_options:
            return STARTING_DESIGN
        name = self.option_names([0])[0]
        return f"“{name}”" if self.rows.get(0, {}).get("name") else name

    @cached_property
    def changes(self) -> Estimates:
        """The paired differences from the baseline."""
        paired = self.results.estimates([self.design], paired=True) if self.baseline else {}
        return paired.get(self.design, {})

    @cached_property
    def headline(self) -> list[str]:
        return self.manifest.single_headline

    @cached_property
    def requirements(self) -> list[dict[str, Any]]:
        return self.manifest.single_requirements

    @cached_property
    def main_measures(self) -> list[str]:
        """The columns that the study is about."""
        return [*self.headline, *(each["left"] for each in self.requirements)]

    def rows_of(self, designs: Collection[int]) -> dict[int, dict[str, Any]]:
        return {row["design"]: row for row in self.results.rows("designs", designs)}

    def option_names(self, designs: Collection[int]) -> dict[int, str]:
        """A scenario's name, or else a design's values if they are short."""
        manifest, names = self.manifest, {design: f"design {design}" for design in designs}
        for design, row in self.rows_of(designs).items():
            keys = list(manifest.options.sweep) if row["name"] else manifest.varied
            values = self.words.assignments(stored_values(row, keys))
            if len(values) > _LONGEST_NAME:
                values = names[design]
            parts = [row["name"] and shortened(row["name"], _LONGEST_NAME), values]
            names[design] = ", ".join(filter(None, parts)) or names[design]
        return names

    def scenario_labels(self, scenarios: Collection[int]) -> dict[int, str]:
        """Of a search for each scenario: its name, or else what is swept."""
        labels = {}
        for design, row in self.rows_of(scenarios).items():
            swept = self.words.assignments(stored_values(row, list(self.manifest.options.sweep)))
            labels[design] = ", ".join(filter(None, [row["name"], swept])) or f"scenario {design}"
        return labels

    def noun(self, measure: str) -> str:
        """A measure, for the middle of a sentence."""
        text = in_sentence(self.words.measure(measure))
        return "the objective" if text == "objective" else text

    def figure(self, structure: str, name: str) -> str:
        """A statistic's mean, with its unit."""
        return self.words.format(f"{structure}.{name}").figure(self.statistic(structure, name))

    def estimate(self, structure: str, name: str) -> Estimate:
        return statistic(self.manifest, self.estimates, structure, name)

    def statistic(self, structure: str, name: str) -> float:
        return self.estimate(structure, name).mean

    @cached_property
    def steps(self) -> list[str]:
        """Those that the design uses."""
        return [s for s in self.manifest.steps if not np.isnan(self.statistic(s, "arrived"))]

    @cached_property
    def steps_by_waiting(self) -> list[str]:
        """Those at which anybody waits, from the one with the longest queue."""
        queues = {step: self.statistic(step, "mean_queue") for step in self.steps}
        return sorted((step for step in queues if queues[step] > 0), key=lambda s: -queues[s])

    @cached_property
    def slowest_step(self) -> str | None:
        """The one with the longest mean wait."""
        waits = {step: self.statistic(step, "mean_wait") for step in self.steps_by_waiting}
        return max((step for step in waits if waits[step] > 0), key=waits.__getitem__, default=None)

    @cached_property
    def unlimited_resources(self) -> list[str]:
        """Those in use. A model has them to find out how many are needed."""
        used = (name for name in self.manifest.resources if self.statistic(name, "p95_busy") > 0)
        return [name for name in used if np.isnan(self.statistic(name, "utilization"))]

    @cached_property
    def histograms(self) -> dict[tuple[int, str], Floats]:
        """By design and distribution, an array [(lowest, highest, share), bin]."""
        bins: dict[tuple[int, str], list[tuple[float, float, float]]] = {}
        designs = {self.design, 0} if self.baseline else {self.design}
        for row in self.results.rows("histograms", designs):
            own = bins.setdefault((row["design"], row["distribution"]), [])
            own.append((row["lowest"], row["highest"], row["share"]))
        return {key: np.array(sorted(each)).T for key, each in bins.items()}

    def numbers(self, table: str, columns: Sequence[str], up_to: float = np.inf) -> Floats:
        """Numeric columns of a table, as an array [column, row].

        Reading may stop once the first column, which is then sorted, has passed `up_to`.
        """
        pieces = []
        for batch in self.results.batches(table, columns):
            pieces.append([to_numpy(batch.column(name)) for name in columns])
            if len(batch) and pieces[-1][0][-1] > up_to:
                break
        return np.concatenate([np.empty((len(columns), 0)), *pieces], axis=1)

    def intervals(self, table: str, measures: Sequence[str]) -> Floats:
        """From summary or comparisons, an array [measure, (mean, low, high), design]."""
        every = self.manifest.measures
        found = np.full((len(measures), 3, self.results.count_designs()), np.nan)
        seen = 0
        for batch in self.results.batches(table, ["design", "mean", "ci_low", "ci_high"]):
            designs, *figures = map(to_numpy, batch.columns)
            for place, name in enumerate(measures):
                # Every design has a row for every measure, in the manifest's order.
                rows = np.arange((every.index(name) - seen) % len(every), len(batch), len(every))
                rows = rows[designs[rows] < found.shape[2]]
                found[place][:, designs[rows]] = [column[rows] for column in figures]
            seen += len(batch)
        return found

    def without_failures(self, intervals: Floats) -> Floats:
        """With NaN for each design whose replications were cut short."""
        causes = self.results.designs["cause"].to_pylist()[: intervals.shape[2]]
        intervals[:, :, [at for at, cause in enumerate(causes) if is_run_failure(cause)]] = np.nan
        return intervals[:, :, : len(causes)]
