"""The durations or the arrival times that a request picks out of a file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from clismo.calendars import UNITS
from clismo.data.headings import fold
from clismo.data.logs import Log, read_log
from clismo.data.times import DAY, SECOND, Times
from clismo_exp.array_types import Bools, Floats, Ints
from clismo_exp.errors import InputError
from clismo_exp.fitting.conditions import Condition
from clismo_exp.fitting.request import FitRequest
from clismo_exp.systems import quote

MAX_GROUPS = 100
MONDAY = 4  # days after 1 January 1970
_HOUR = DAY / 24
_LATEST_NUMBER = 366 * DAY


class Observations(NamedTuple):
    """An item for each row that has a value; in order of time if the times are known."""

    values: Floats  # durations in `unit`, or arrivals in microseconds
    is_censored: Bools
    hours: Ints | None  # of the day
    groups: dict[str, Ints]  # the places of each one's values
    unit: str | None  # None for plain numbers
    has_dates: bool
    source: str
    empty_rows: int


def observe(path: Path, request: FitRequest) -> Observations:
    """Raises `TableError` and `InputError`."""
    log = chosen_rows(path, request)
    times: Times | None
    unit: str | None
    if request.arrivals is not None:
        times, unit = _arrivals(log, request.arrivals, request), request.time_unit
        values, moments = times.clock, None
    else:
        values, unit = durations_in(log, request)
        times, moments = _timing(log, request)
    has_value = ~np.isnan(values)
    if not has_value.any():
        raise InputError(f"{log.layout.sheet} has no values for {request.subject!r}")
    log = log.only(has_value)
    order = np.arange(len(log)) if moments is None else moments[has_value].argsort(kind="stable")
    places = np.flatnonzero(has_value)[order]
    censored = np.zeros(len(log), np.bool_)
    if request.censored is not None:
        censored = Condition.read(request.censored).holds(log, request.dates)
    hours = None
    if times and not np.isnan(times.clock[places]).any():
        hours = times.clock[places].astype(np.int64) // int(_HOUR) % 24
    return Observations(
        values[places],
        censored[order],
        hours,
        _groups(log, request.by, order),
        unit,
        has_dates=bool(times and times.has_dates),
        source=str(log.layout.sheet),
        empty_rows=len(values) - len(places),
    )


def chosen_rows(path: Path, request: FitRequest) -> Log:
    conditions = [Condition.read(text) for text in request.where]
    censored = [] if request.censored is None else [Condition.read(request.censored)]
    names = [request.column, request.start, request.end, request.arrivals, request.time]
    names += [request.date, request.by]
    names += [name for each in conditions + censored for name in each.columns]
    whole = read_log(path, [name for name in names if name is not None], request.sheet)
    if not conditions:
        return whole
    chosen = whole.only(np.all([each.holds(whole, request.dates) for each in conditions], axis=0))
    if not len(chosen):
        raise InputError(f"{whole.layout.sheet} has no row where {' and '.join(request.where)}")
    return chosen


def durations_in(log: Log, request: FitRequest) -> tuple[Floats, str | None]:
    name, unit = str(request.column or request.start), request.time_unit
    is_plain = log.holds_numbers(name)
    if is_plain and request.unit is not None:
        raise InputError(
            f"column {name!r} holds plain numbers, which are fitted in their own unit; drop --unit"
        )
    if request.end is None:
        values = log.numbers(name) if is_plain else log.lengths(name)
    elif is_plain:
        values = log.numbers(request.end) - log.numbers(name)
    else:
        values = _between(log, name, request.end, request)
    if (negative := values < 0).any():
        cause = f"{request.end!r} is before {name!r}" if request.end else f"{name!r} is negative"
        zero = "0" if is_plain else "0:00"
        condition = f"{request.end}>={name}" if request.end else f"{name}>={zero}"
        raise log.error(
            int(negative.argmax()),
            f"{cause}, so it is no duration (rows like this: {negative.sum():,}); "
            f"correct them, or leave them out with --where {quote(condition)}",
        )
    return (values, None) if is_plain else (values / (UNITS[unit] * SECOND), unit)


def _between(log: Log, first: str, last: str, request: FitRequest) -> Floats:
    start, end = log.times(first, request.dates), log.times(last, request.dates)
    lengths = (end.clock - end.zone) - (start.clock - start.zone)
    if start.has_dates and end.has_dates:
        return lengths
    if start.has_dates or end.has_dates:
        lengths = end.clock % DAY - start.clock % DAY
    # From 23:58 to 00:03 passes midnight, but from 10:05 to 10:04 is a slip.
    return np.where(lengths < -DAY / 2, lengths + DAY, lengths)


def _timing(log: Log, request: FitRequest) -> tuple[Times | None, Floats | None]:
    """When each duration began, and what to sort the rows by, as far as the log says."""
    name = request.time or request.start or request.date
    if name is None:
        return None, None
    if log.holds_numbers(name):
        return None, log.numbers(name)
    times = times_in(log, name, request)
    return times, times.clock if times.has_dates else None  # clock times alone would mix the days


def times_in(log: Log, name: str, request: FitRequest) -> Times:
    times = log.times(name, request.dates)
    if request.date is None:
        return times
    dates = log.times(request.date, request.dates)
    if not dates.has_dates:
        raise InputError(f"--date: column {request.date!r} holds no dates")
    return Times(np.floor(dates.clock / DAY) * DAY + times.clock % DAY, times.zone, has_dates=True)


def _arrivals(log: Log, name: str, request: FitRequest) -> Times:
    if not log.holds_numbers(name):
        times = times_in(log, name, request)
        known = np.flatnonzero(~np.isnan(times.clock))
        if not times.has_dates and (back := np.diff(times.clock[known]) < -_HOUR).any():
            raise log.error(
                int(known[back.argmax() + 1]),
                f"column {name!r} goes back in time and has no dates; name their column with "
                "--date, or if this is all one day, sort it",
            )
        return times
    if request.unit is None:
        raise InputError(f"column {name!r} holds numbers; give their --unit, as in --unit minute")
    clock = log.numbers(name) * UNITS[request.time_unit] * SECOND
    if (clock < 0).any() or not (clock < _LATEST_NUMBER).any():
        raise InputError(
            f"column {name!r} holds numbers, which must count from a Monday 00:00 near the "
            "start of the log; write dates and times as 2027-01-05 08:30:00"
        )
    return Times(np.round(clock) + MONDAY * DAY, np.zeros(len(clock)), has_dates=True)


def _groups(log: Log, by: str | None, order: Ints) -> dict[str, Ints]:
    if by is None:
        return {"": np.arange(len(log))}
    labels, codes = log.labels(by)
    spellings: dict[str, list[int]] = {}
    for code, label in enumerate(labels):
        spellings.setdefault(fold(label), []).append(code)
    if len(spellings) > MAX_GROUPS:
        raise InputError(f"--by {by} gives {len(spellings):,} groups; the limit is {MAX_GROUPS}")
    codes = codes[order]
    by_size = sorted(spellings, key=lambda key: (len(key) if key.isdigit() else np.inf, key))
    return {
        labels[spellings[key][0]] or "(empty)": np.flatnonzero(np.isin(codes, spellings[key]))
        for key in by_size
    }
