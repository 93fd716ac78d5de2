"""A folder's tables, with the names, labels and units that make them readable on their own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from clismo_exp.causes import is_run_failure
from clismo_exp.errors import InputError
from clismo_exp.places import place_name
from clismo_exp.present.answer.lists import shown_headline
from clismo_exp.present.words import Format, Words
from clismo_exp.results.reader import ResultFolder
from clismo_exp.store.arrays import from_numpy, from_values, to_numpy
from clismo_exp.wording import value_text

_USUAL = ("designs", "summary", "comparisons", "periods", "sensitivity")
_TEXT = pa.string()
_HEADINGS = {
    "label": "Measure",
    "metric": "Name in the model",
    "n": "Replications",
    "mean": "Estimate",
    "ci_low": "95% interval from",
    "ci_high": "95% interval to",
    "cause": "Why infeasible",
    "sd": "Standard deviation",
    "adjusted": "Adjusted for luck",
    "plain_mean": "Plain mean",
    "min": "Least",
    "max": "Greatest",
}
_FIRST = (
    "design",
    "name",
    "label",
    "period",
    "clock",
    "start",
    "mean",
    "ci_low",
    "ci_high",
    "unit",
)


@dataclass(frozen=True)
class Table:
    """A column that has a `metric` beside it has that one's format, if it is among `FIGURES`."""

    name: str
    rows: int
    pieces: Callable[[], Iterator[pa.Table]]  # at least one
    format_of: Callable[[str], Format]  # a metric
    headings: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, Format] = field(default_factory=dict)

    @cached_property
    def first(self) -> pa.Table:
        return next(self.pieces())


FIGURES = {"mean", "plain_mean", "sd", "ci_low", "ci_high", "min", "max", "swing"} | {
    f"{move}{end}" for move in ("down", "up") for end in ("", "_low", "_high")
}


def tables_of(results: ResultFolder, names: Sequence[str]) -> list[Table]:
    """Those that are named, or else the usual ones that have any rows."""
    maker = _TableMaker(results)
    tables = [maker.table(name) for name in dict.fromkeys(names) or _USUAL]
    for table in tables:
        if names and not table.rows:
            raise InputError(f"the table {table.name} of {place_name(results.folder)} has no rows")
    return [table for table in tables if table.rows]


class _TableMaker:
    def __init__(self, results: ResultFolder) -> None:
        self._results, self._manifest = results, results.manifest
        self._words = Words(results.manifest)
        self._terms: dict[str, tuple[str, str]] = {}

    def table(self, name: str) -> Table:
        results, words = self._results, self._words
        rows = results.count_rows(name)
        extend = self._with_estimates if name == "designs" else self._with_words

        def pieces() -> Iterator[pa.Table]:
            left = rows  # a study that is running may have added some since
            for batch in results.batches(name):
                columns = extend(dict(zip(batch.schema.names, batch[:left].columns, strict=True)))
                yield pa.table({key: _flat(column) for key, column in columns.items()})
                if (left := left - len(batch)) <= 0:
                    return

        headings = _HEADINGS | ({"mean": "Less design 0"} if name == "comparisons" else {})
        formats = {}
        if name in ("designs", "replications", "search"):
            measures = self._chief_measures if name == "designs" else self._manifest.measures
            formats = {key: words.attribute_format(key) for key in self._manifest.varied}
            formats |= {measure: words.format(measure) for measure in measures}
            headings |= {key: words.attribute(key) for key in self._manifest.varied}
            headings |= {measure: words.measure(measure) for measure in measures}
            for key, format in formats.items():
                if format.unit and format.kind != "share":
                    headings[key] += f" ({format.unit})"
        return Table(name, rows, pieces, words.format, headings, formats)

    def _with_words(self, columns: dict[str, Any]) -> dict[str, Any]:
        if "metric" not in columns:
            return columns
        coded = columns["metric"].dictionary_encode()
        terms = [self._term(metric) for metric in coded.dictionary.to_pylist()]
        for place, key in enumerate(("label", "unit")):
            columns[key] = from_values([term[place] for term in terms], _TEXT).take(coded.indices)
        if "design" in columns:
            for key, of_design in self._design_words.items():
                columns[key] = of_design.take(columns["design"])
        if "start" in columns and self._manifest.calendar:
            coded = columns["start"].dictionary_encode()
            clocks = [self._clock.figure(start) for start in coded.dictionary.to_pylist()]
            columns["clock"] = from_values(clocks, _TEXT).take(coded.indices)
        order = [key for key in (*_FIRST, *columns) if key in columns and key != "metric"]
        return {key: columns[key] for key in [*order, "metric"]}

    def _term(self, metric: str) -> tuple[str, str]:
        if metric not in self._terms:
            format = self._words.format(metric)
            unit = "share" if format.kind == "share" else format.unit  # it is stored as 0 to 1
            self._terms[metric] = self._words.measure(metric), unit
        return self._terms[metric]

    @cached_property
    def _clock(self) -> Format:
        starts = self._results.batches("periods", ["start"])
        latest = max(float(to_numpy(batch.column(0)).max()) for batch in starts)
        return self._words.clock(latest * (1 + 1e-9))

    @cached_property
    def _design_words(self) -> dict[str, pa.Array]:
        """By design: its name, and what cut its replications short; each if any design has one."""
        rows = self._results.batches("designs", ["name", "cause"])
        names, causes = [], []
        for batch in rows:
            names += batch.column("name").to_pylist()
            causes += [c if is_run_failure(c) else None for c in batch.column("cause").to_pylist()]
        if self._manifest.status != "done":  # the summary may be ahead of the table of designs
            known = self._results.batches("replications", ["design"])
            count = max((int(to_numpy(each.column(0)).max()) + 1 for each in known), default=0)
            names, causes = (each + [None] * (count - len(each)) for each in (names, causes))
        words = {"name": names, "cut_short_by": causes}
        return {key: from_values(texts, _TEXT) for key, texts in words.items() if any(texts)}

    @cached_property
    def _chief_measures(self) -> list[str]:
        manifest = self._manifest
        return [*shown_headline(manifest), *(each["left"] for each in manifest.single_requirements)]

    @cached_property
    def _chief_estimates(self) -> Any:
        """[design, measure]"""
        means = np.full((self._results.count_designs(), len(self._chief_measures)), np.nan)
        places = {name: place for place, name in enumerate(self._chief_measures)}
        for batch in self._results.batches("summary", ["design", "metric", "mean"]):
            coded = batch.column("metric").dictionary_encode()
            known = np.array([places.get(name, -1) for name in coded.dictionary.to_pylist()])
            columns, designs = known[to_numpy(coded.indices)], to_numpy(batch.column("design"))
            kept = (columns >= 0) & (designs < len(means))
            means[designs[kept], columns[kept]] = to_numpy(batch.column("mean"))[kept]
        return means

    def _with_estimates(self, columns: dict[str, Any]) -> dict[str, Any]:
        """The replications before a failure are a design's lucky ones, so it gets no estimates."""
        means = self._chief_estimates[to_numpy(columns["design"])]
        means[list(map(is_run_failure, columns["cause"].to_pylist()))] = np.nan
        causes = [cause and self._words.cause(cause) for cause in columns["cause"].to_pylist()]
        columns["cause"] = from_values(causes, _TEXT)
        if "name" not in self._design_words:
            del columns["name"]
        for measure, column in zip(self._chief_measures, means.T, strict=True):
            columns[f"metric.{measure}" if measure in columns else measure] = from_numpy(column)
        return columns


def _flat(column: pa.Array) -> pa.Array:
    """A cell holds a list as text, in full."""
    if not pa.types.is_list(column.type):
        return column
    lists = column.to_pylist()
    texts = [None if xs is None else f"[{', '.join(map(_item_text, xs))}]" for xs in lists]
    return from_values(texts, _TEXT)


def _item_text(item: object) -> str:
    return repr(item).removesuffix(".0") if isinstance(item, float) else value_text(item)
