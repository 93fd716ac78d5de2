"""Tells the engine which statistics to keep by period or by type, and which to pool."""

from clismo.engine.observe import own
from clismo.engine.observe.series import SUMS_OF_A_MEAN, SUMS_OF_A_RATIO
from clismo.engine.records import plans
from clismo.engine.records.plans import NOBODY, Subject
from clismo.ir.faults import Fault, RunError
from clismo.model.design import Design
from clismo.model.kept_series import kept_series
from clismo.model.lists import periods_in
from clismo.model.model import Model
from clismo.model.series import Series
from clismo.native.codegen.layout import Placement
from clismo.native.codegen.statistics import source_of
from clismo.semantics.statistics import REPORTED
from clismo.semantics.types import CLIENT, SIMULATION


class SeriesPlans:
    """`first_histogram` is the number of those that a replication fills for the whole run."""

    def __init__(self, model: Model, layout: Placement, first_histogram: int) -> None:
        self.records: list[plans.Series] = []
        self.histograms = first_histogram
        self.sums = 0  # for each period
        self._model, self._layout = model, layout
        self._has_histograms: set[Series] = set()
        self._has_totals = False
        every = kept_series(model)
        # The totals come first, since the types' histograms are then parts of theirs.
        for kept in every:
            if kept.series.owner == model.name and kept.histogram is not None:
                self._add(kept.series, pooled=kept.histogram)
        for kept in every:
            sums = SUMS_OF_A_RATIO if kept.is_ratio else SUMS_OF_A_MEAN
            sums = sums if kept.is_reported and not kept.copy_of else 0
            self._add(kept.series, kept.histogram, sums, kept.is_count)

    def _add(
        self, series: Series, pooled: int | None, sums: int = 0, is_count: bool = False
    ) -> None:
        layout = self._layout
        owner = layout.program.structures[series.owner]
        is_own = series.statistic not in REPORTED[owner.kind]
        subject, which, owners = source_of(layout, owner.type, series.statistic, is_own)
        histogram = NOBODY
        if pooled is None or series.distribution in self._has_histograms:
            pooled = NOBODY
        else:
            self._has_histograms.add(series.distribution)
            histogram = self._reserve(series, subject)
        self.sums += sums
        self.records.append(
            plans.Series.create(
                subject=subject,
                owner=owners[layout.numbers[series.owner]],
                client_type=layout.numbers[series.client_type] if series.client_type else NOBODY,
                is_by_period=series.by_period,
                which=which,
                is_count=is_count,
                sums=sums,
                histogram=histogram,
                pooled=pooled,
            )
        )

    def _reserve(self, series: Series, subject: Subject) -> int:
        """The first of the histograms that it fills, or NOBODY if it needs none of its own."""
        kind, each = self._layout.program.structures[series.owner].type, 1
        if subject == Subject.BUSY or (kind is CLIENT and self._has_totals):
            return NOBODY
        if subject == Subject.OBSERVATION:
            each = own.RANGES
        elif kind is SIMULATION:
            each, self._has_totals = len(self._layout.tables[CLIENT].names), True
        first = self.histograms
        self.histograms += each * (self._model.most_periods if series.by_period else 1)
        return first

    def check_room(self, design: Design) -> None:
        model = self._model
        if self._has_histograms and (count := periods_in(design)) > model.most_periods:
            message = (
                f"this design has {count:,} periods, but percentiles have room for "
                f"{model.most_periods:,}; write the model with its largest number of periods"
            )
            raise RunError(Fault.BAD_VALUE, message, model.program.structures[model.name].at)
