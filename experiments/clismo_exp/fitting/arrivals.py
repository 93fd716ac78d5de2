"""The expected arrivals in each period of a day or a week, and how much the days vary."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from scipy import special

from clismo.data.times import DAY, SECOND
from clismo_exp.array_types import Bools, Floats, Ints
from clismo_exp.errors import InputError
from clismo_exp.fitting.goodness import LEVEL
from clismo_exp.fitting.observations import MONDAY
from clismo_exp.wording import counted, listed

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MAX_DAYS = 3_660
_SURELY_SOME = 10  # where this many arrivals are expected, none come once in 22,000 times


class Variation(NamedTuple):
    """Of the days' totals around what is expected of them."""

    dispersion: float  # their variance over Poisson's
    p_value: float
    factor_sd: float  # of a factor with mean 1 that would explain the excess

    @property
    def exceeds_poisson(self) -> bool:
        return self.p_value < LEVEL


@dataclass(frozen=True)
class ArrivalFit:
    """`counts` and `days` have an item for each period, from 00:00 (in a week, on Monday)."""

    counts: Floats
    days: Ints  # on which the period was observed
    slot: float  # a period's length in the model's unit
    cycle_days: int
    starts: list[str]
    arrivals: int
    variation: Variation | None  # None unless some day of the cycle was seen twice
    totals: Floats  # of each day of the log; NaN for one that was left out
    expected_totals: Floats
    warnings: dict[str, str]

    @property
    def rates(self) -> Floats:
        return self.counts / self.slot

    @property
    def listed_counts(self) -> str:
        return f"[{', '.join(f'{count:.5g}' for count in self.counts)}]"

    @property
    def expression(self) -> str:
        return self.gap_of(self.listed_counts)

    def gap_of(self, counts: str) -> str:
        return f"poisson_gap({counts}, {self.slot:.15g}, counts=True)"

    @property
    def daily_factor(self) -> str | None:
        if self.variation and self.variation.exceeds_poisson:
            return f"gamma(mean=1, sd={self.variation.factor_sd:.3g})"
        return None


class Coverage:
    """The days and periods that a log covers. All the groups of one log share them."""

    def __init__(self, times: Floats, period_seconds: int, cycle_days: int) -> None:
        self._period, self._cycle_days = int(period_seconds * SECOND), cycle_days
        self._first_day = int(times.min() // DAY)
        size = int(times.max() // DAY) - self._first_day + 1
        if size > MAX_DAYS:
            raise InputError(
                f"the arrivals run from {self._date(0)} to {self._date(size - 1)}, and the limit "
                f"is {MAX_DAYS:,} days; correct a wrong date, or choose a stretch with --where"
            )
        self._places = (np.arange(size) + self._first_day - MONDAY) % cycle_days  # in the cycle
        self._observed: Bools = np.ones((size, int(DAY) // self._period), np.bool_)
        self._warnings: dict[str, str] = {}
        counts = self._count(times)
        self._leave_out_closed_days(counts)
        self._leave_out_ends(counts)
        if unseen := [WEEKDAYS[day] for day in range(cycle_days) if day not in self._places]:
            self._warnings["unseen"] = (
                f"The log covers no {listed(unseen)}, so the table has no arrivals then."
            )

    def fit(self, times: Floats, unit_seconds: int) -> ArrivalFit:
        counts = self._count(times) * self._observed
        days = self._by_place(self._observed)
        means = self._by_place(counts) / np.maximum(days, 1)
        is_used = self._observed.any(axis=1)
        expected = (means[self._places] * self._observed).sum(axis=1)
        totals = np.where(is_used, counts.sum(axis=1), np.nan)
        return ArrivalFit(
            means.ravel(),
            days.ravel().astype(np.int64),
            self._period / SECOND / unit_seconds,
            self._cycle_days,
            [self._start(index) for index in range(means.size)],
            len(times),
            _variation(totals, expected, self._places),
            totals,
            np.where(is_used, expected, np.nan),
            dict(self._warnings),
        )

    def _count(self, times: Floats) -> Ints:
        """[day, period]"""
        periods = (times - self._first_day * DAY).astype(np.int64) // self._period
        return np.bincount(periods, minlength=self._observed.size).reshape(self._observed.shape)

    def _by_place(self, values: Ints | Bools) -> Floats:
        days = range(self._cycle_days)
        return np.array([values[self._places == day].sum(axis=0) for day in days], np.float64)

    def _leave_out_closed_days(self, counts: Ints) -> None:
        totals = counts.sum(axis=1)
        open_days = np.bincount(self._places, totals > 0)
        usual = np.bincount(self._places, totals) / np.maximum(open_days, 1)
        # Where a day of the week is mostly closed, being open is the exception.
        is_usually_open = (2 * open_days >= np.bincount(self._places)) | (self._cycle_days == 1)
        is_closed = (totals == 0) & ((usual >= _SURELY_SOME) & is_usually_open)[self._places]
        self._observed[is_closed] = False
        if dates := [self._date(int(day)) for day in np.flatnonzero(is_closed)]:
            self._warnings["closed"] = (
                f"Left out as closed or not logged: {counted(len(dates), 'day')} without "
                f"arrivals ({listed(dates, 5)})."
            )

    def _leave_out_ends(self, counts: Ints) -> None:
        """A log may begin and end in the middle of a day."""
        notes = []
        for day, step, word in (0, 1, "begins"), (len(counts) - 1, -1, "ends"):
            others = (self._places == self._places[day]) & self._observed.all(axis=1)
            others[day] = False
            edge = int((counts[day, ::step] > 0).argmax())
            if others.any() and counts[others].mean(axis=0)[::step][:edge].sum() >= _SURELY_SOME:
                self._observed[day, ::step][: edge + 1] = False
                notes.append(f"{word} in the middle of {self._date(day)}")
        if notes:
            self._warnings["partial"] = (
                f"The log {' and '.join(notes)}. Only the periods that it covers are counted."
            )

    def _date(self, day: int) -> str:
        return str(date(1970, 1, 1) + timedelta(self._first_day + day))

    def _start(self, index: int) -> str:
        day, minutes = divmod(index * self._period // int(60 * SECOND), 24 * 60)
        clock = f"{minutes // 60:02}:{minutes % 60:02}"
        return f"{WEEKDAYS[day]} {clock}" if self._cycle_days > 1 else clock


def _variation(totals: Floats, expected: Floats, places: Ints) -> Variation | None:
    """Pearson's test. With a factor of variance v, a total of mean m has variance m + v m²."""
    is_used = expected > 0
    repeats = np.bincount(places, is_used)[places]
    is_used &= repeats > 1
    if not is_used.any():
        return None
    squares, expected = (totals - expected)[is_used] ** 2, expected[is_used]
    freedoms = 1 - 1 / repeats[is_used]  # each day is part of the mean that it is compared with
    statistic, freedom = float((squares / expected).sum()), float(freedoms.sum())
    variance = max(statistic - freedom, 0) / float(freedoms @ expected)
    p_value = float(special.chdtrc(freedom, statistic))
    return Variation(statistic / freedom, p_value, math.sqrt(variance))
