"""`manifest.json`: what was run, how far it got, and what was concluded."""

import json
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict

from clismo.calendars import Calendar
from clismo_exp.errors import InputError
from clismo_exp.options import Kind, Options
from clismo_exp.store.atomic import replacing

FORMAT = 2
MANIFEST = "manifest.json"
LOCK = ".lock"
_MOST_INDENTED_ITEMS = 200

Status: TypeAlias = Literal["running", "done", "interrupted", "failed"]


class Handover(TypedDict):
    """How a search went on from stored designs. Replications are counted for each scenario."""

    spent: int  # before it, in all
    total: int | None  # the budget of the whole study
    budget: int | None  # that of the new search
    deadline: float | None  # in the manifest's `seconds`
    closing: Literal["budget", "time"] | None  # what is too nearly used up to search on
    designs: list[list[dict[str, Any]]]  # by scenario


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(kw_only=True)
class Manifest:
    """Its fields are described in docs/results/folder.md."""

    format: int = FORMAT
    version: str
    engine: str = ""
    status: Status = "running"
    error: str | None = None
    study: str
    simulation: str
    kind: Kind
    seed: int
    options: Options
    source: str
    data: dict[str, str]
    inputs: dict[str, str]

    goal: str | None
    random: bool
    varied: list[str]
    metrics: list[str]
    requirements: list[dict[str, Any]]
    measures: list[str]
    steps: list[str]
    client_types: list[str]
    resources: list[str] = field(default_factory=list)
    families: list[str] = field(default_factory=list)
    tracked: list[str] = field(default_factory=list)  # keys of attributes
    observed: list[str] = field(default_factory=list)
    objectives: dict[str, str] = field(default_factory=dict)  # the goal of each, by its column
    title: str = ""
    description: str = ""
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    same_as: dict[str, str] = field(default_factory=dict)  # what a measure merely returns
    lists: dict[str, dict[str, Any]] = field(default_factory=dict)  # metrics and requirements
    periods: dict[str, Any] | None = None
    time_unit: str | None = None
    start_at: str | None = None  # None also if the designs differ in it
    # Format 1 has none of these: it pooled and adjusted nothing, and took zero spread to be exact.
    constant: list[str] = field(default_factory=list)
    bounds: dict[str, list[Any]] = field(default_factory=dict)  # the lowest and the highest
    percentiles: dict[str, list[int]] = field(default_factory=dict)  # a histogram and a percent
    distributions: dict[str, int] = field(default_factory=dict)  # a histogram
    buckets_per_bin: list[int] = field(default_factory=list)  # by histogram
    controls: list[str] = field(default_factory=list)  # columns; a fit prefers the first

    started: str = field(default_factory=now)
    updated: str = field(default_factory=now)
    seconds: float = 0.0
    executor: str = ""
    workers: int = 0
    done: int = 0
    planned: int | None = None
    leader: str = ""
    out_of_time_after: int | None = None
    later_budgets: list[int] = field(default_factory=list)  # less `spent_earlier`
    handovers: list[Handover] = field(default_factory=list)
    is_clearing: bool = False  # any tables are left over from before the latest handover

    best: int | None = None
    best_designs: list[int] = field(default_factory=list)  # where the answer is several
    guarantees: list[dict[str, Any]] = field(default_factory=list)
    finalists: list[int] = field(default_factory=list)
    ties: list[int] = field(default_factory=list)
    written_is_better: bool = False
    ended_by: str | None = None
    neighbours: dict[str, int] | None = None
    infeasible: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.goal and not self.objectives:  # as in format 1
            self.objectives = {"objective": self.goal}

    @property
    def calendar(self) -> Calendar | None:
        """None unless the times of all designs can be told by one clock."""
        if self.time_unit is None or self.start_at is None:
            return None
        return Calendar.of(self.time_unit, self.start_at)

    @property
    def handover(self) -> Handover | None:
        """The one that began the search which the tables hold."""
        return self.handovers[-1] if self.handovers else None

    @property
    def spent_earlier(self) -> int:
        return self.handover["spent"] if self.handover else 0

    @property
    def deadline(self) -> float | None:
        """The `seconds` at which `--time-budget` ends the search."""
        return self.handover["deadline"] if self.handover else self.options.time_budget

    @property
    def raised_budget(self) -> int | None:
        """The whole study's budget, if a resume has had to do with it."""
        if self.later_budgets:
            return self.spent_earlier + self.later_budgets[-1]
        return self.handover["total"] if self.handover else None

    @property
    def has_several_answers(self) -> bool:
        """Whether it seeks a front or a design for each scenario, and so no one `best`."""
        if self.options.first or self.options.sensitivity or self.kind == "run":
            return False
        return len(self.objectives) > 1 or (self.kind == "search" and self.options.varies)

    @property
    def headline(self) -> list[str]:
        """The main measures: the objective and the metrics, or else the mean time in the system."""
        own = [*self.objectives, *self.metrics]
        return own or [self.column(self.simulation, "mean_time")]

    @property
    def single_headline(self) -> list[str]:
        """The main measures that are not items of a list, or else the mean time in the system."""
        own = [name for name in self.headline if name not in self.metric_items]
        return own or [self.column(self.simulation, "mean_time")]

    @property
    def single_requirements(self) -> list[dict[str, Any]]:
        """Those that compare two numbers."""
        return [each for each in self.requirements if "list" not in each]

    @cached_property
    def metric_items(self) -> dict[str, str]:
        """The column of each item of a metric, and the metric's name."""
        return {
            f"{each['name']}[{index}]": each["name"]
            for each in self.lists.values()
            if each["role"] == "metric"
            for index in range(each["count"])
        }

    @property
    def chosen(self) -> list[int]:
        """The designs that are marked as best."""
        return self.best_designs if self.best is None else [self.best]

    @property
    def search_has_controls(self) -> bool:
        """Whether `search/` has the columns of the `controls` too, as a guarantee needs them."""
        return bool(self.controls and self.options.guarantee)

    def design_or_best(self, design: int | None) -> int:
        """The design given, or else the best, or else design 0."""
        return (self.best or 0) if design is None else design

    def is_of_family(self, key: str) -> bool:
        """Whether an attribute's key stands for that of all the members of a family."""
        return key.rpartition(".")[0] in self.families

    def column(self, structure: str, statistic: str) -> str:
        """The name of a statistic's column, which gives way to a varied attribute's."""
        name = f"{structure}.{statistic}"
        return f"statistic.{name}" if name in self.varied else name

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            why = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder} is not a result folder: {why}")
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] in range(1, FORMAT + 1):
                return cls(**{**stored, "options": Options(**stored["options"])})
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path} is damaged, or is not a study's manifest: {error}") from None
        raise InputError(
            f"{folder} has result format {stored['format']}, and this version reads 1 to {FORMAT}; "
            f"use clismo-exp {stored.get('version', 'of the version that wrote it')}"
        )

    def write(self, folder: Path) -> None:
        self.updated = now()
        with replacing(folder / MANIFEST) as temporary:
            temporary.write_text(self._text(), encoding="utf-8")

    def _text(self) -> str:
        """A long field stands on one line, since indenting is many times slower."""
        lines = []
        for name in (each.name for each in fields(self)):
            value = asdict(self.options) if name == "options" else getattr(self, name)
            is_long = isinstance(value, list | dict) and len(value) > _MOST_INDENTED_ITEMS
            text = json.dumps(value, indent=None if is_long else 2).replace("\n", "\n  ")
            lines.append(f'  "{name}": {text}')
        return "{\n" + ",\n".join(lines) + "\n}\n"
