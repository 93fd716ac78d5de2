"""The periods of a validation, and the finer cells in which it notes what the log covers."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from clismo.calendars import DAY, HOUR, UNITS, WEEK, Calendar
from clismo.model.settings import PeriodSettings
from clismo_exp.array_types import Floats, Ints
from clismo_exp.errors import InputError
from clismo_exp.fitting.request import period_seconds
from clismo_exp.validating.placing import SLACK, Placed, Window
from clismo_exp.validating.request import ValidationRequest, needed
from clismo_exp.wording import number, round_step

MOST_PERIODS = 700  # a week of quarter hours
_MOST_CELLS = 20_000
_CELLS_IN_LOG = 200
_PLAIN_PERIODS = 10


@dataclass(frozen=True)
class Timeline:
    """Periods count from time 0. Those that lie a `cycle` apart are one."""

    window: Window
    period: float
    cycle: float | None
    parts: int  # cells in a period
    calendar: Calendar | None

    @property
    def cells(self) -> int:
        return math.ceil(self.window.end / self._width - SLACK) - self._first

    def cell_of(self, times: Floats) -> Ints:
        """The very end belongs to the last."""
        cells = np.floor(times / self._width + SLACK).astype(np.int64) - self._first
        return np.clip(cells, 0, self.cells - 1)

    @property
    def period_of_cell(self) -> Ints:
        periods = (self._first + np.arange(self.cells)) // self.parts
        return periods % round(self.cycle / self.period) if self.cycle else periods

    def label(self, period: int) -> str:
        start = period * self.period
        if self.calendar is None:
            return f"{number(start)} to {number(start + self.period)}"
        clock = self.calendar.clock(start, self.cycle or self.window.length)
        return clock.removesuffix(" 00:00") if self.calendar.seconds(self.period) >= DAY else clock

    @property
    def _width(self) -> float:
        return self.period / self.parts

    @property
    def _first(self) -> int:
        return math.floor(self.window.start / self._width + SLACK)


def timeline_of(
    placed: Placed,
    request: ValidationRequest,
    calendar: Calendar | None,
    reported: PeriodSettings | None,
) -> Timeline:
    assert placed.times is not None and placed.stretches is not None
    window, stretches = placed.window, int(placed.stretches.max()) + 1
    extent = min(float(placed.times.max()), window.end) - window.start or window.length
    period, cycle = _usual(extent, window, calendar, placed.is_by_date)
    if reported and not placed.is_by_date and _fits(window, reported.length, reported.cycle):
        period, cycle = reported.length, reported.cycle
    if request.period is not None:
        period = _length(request.period, calendar)
        if cycle and not _divides(period, cycle):
            cycle = None
    if request.cycle:
        cycle = needed(calendar, "--cycle").length(UNITS[request.cycle])
        if not _divides(period, cycle):
            raise InputError(f"the period must divide a {request.cycle}; give another --period")
    if placed.is_by_date and calendar and calendar.seconds(period) < DAY:
        raise InputError("the log has dates without times, so --period is at least a day")
    if not _fits(window, period, cycle):
        raise InputError(
            f"that gives {window.length / period:,.0f} periods; the limit is {MOST_PERIODS}, or "
            f"{_MOST_CELLS:,} with --cycle. Give a longer --period"
        )
    wanted = math.ceil(_CELLS_IN_LOG * period / (extent * stretches))
    parts = 1 if placed.is_by_date else min(wanted, int(_MOST_CELLS * period / window.length))
    return Timeline(window, period, cycle, parts, calendar)


def _fits(window: Window, period: float, cycle: float | None) -> bool:
    shown = min(cycle or math.inf, window.length) / period
    return shown <= MOST_PERIODS and window.length / period <= _MOST_CELLS


def _usual(
    extent: float, window: Window, calendar: Calendar | None, is_by_date: bool
) -> tuple[float, float | None]:
    """The hours of the day or the days of the week, or else up to ten round parts."""
    if calendar is not None:
        if is_by_date or calendar.unit_seconds >= DAY:
            if calendar.seconds(window.length) > DAY:
                return calendar.length(DAY), calendar.length(WEEK)
        elif calendar.seconds(extent) > 2 * HOUR:
            is_long = calendar.seconds(window.length) > DAY
            return calendar.length(HOUR), calendar.length(DAY) if is_long else None
    return round_step(extent / _PLAIN_PERIODS), None


def _length(period: str | float, calendar: Calendar | None) -> float:
    with suppress(ValueError):
        if 0 < float(period) < math.inf:
            return float(period)
    seconds = period_seconds(str(period))
    return needed(calendar, f"--period {period}").length(seconds)


def _divides(period: float, cycle: float) -> bool:
    return math.isclose(cycle / period, round(cycle / period))
