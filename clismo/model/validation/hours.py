"""`open_hours` and `break_hours`."""

from functools import lru_cache

from clismo.calendars import ADD_A_UNIT, DAY, WEEK, CalendarError, read_time_of_day, split_days
from clismo.model.settings import Hours, Spans
from clismo.model.validation.reading import Reading

HOURS = "open_hours break_hours"
MAX_SPANS = 1_000
_FORM = 'write it as "08:00-16:00", or with days as "Mon-Fri 08:00-16:00; Sat 09:00-12:00"'


def read_hours(reading: Reading, holder: str) -> Hours | None:
    """Those of a named server, or of an owner of servers."""
    keys = [f"{holder}.{name}" for name in HOURS.split()]
    if not any(key in reading.program.attributes for key in keys):
        return None
    opening, pausing = (reading[key].strip() for key in keys)
    if reading.program.calendar is None:
        reading.refuse_all(holder, HOURS, "needs a time_unit", ADD_A_UNIT)
        return None
    hours = Hours(_spans(reading, keys[0]), _merged(_spans(reading, keys[1])), opening, pausing)
    if any(length >= WEEK for _, length in hours.breaks):
        reading.report(keys[1], f"{keys[1]} never ends", _FORM)
    return hours if hours.open or hours.breaks else None


def _spans(reading: Reading, key: str) -> Spans:
    try:
        return _read_spans(reading[key])
    except CalendarError as problem:
        reading.report(key, f"in {key}, {problem}", _FORM)
        return ()


@lru_cache(4096)
def _read_spans(text: str) -> Spans:
    spans = set()
    for part in filter(str.strip, text.replace("\n", ";").split(";")):
        days, ranges = split_days(part)
        for start, length in map(_read_range, ranges.split(",")):
            spans |= {(day * DAY + start, length) for day in days}
    if len(spans) > MAX_SPANS:
        raise CalendarError(f"a week has more than {MAX_SPANS:,} ranges")
    return tuple(sorted(spans))


def _read_range(text: str) -> tuple[int, int]:
    """One that ends when it starts lasts a whole day."""
    first, dash, last = (word.strip() for word in text.partition("-"))
    if not dash or not first[:1].isdigit():
        raise CalendarError(f"{text.strip()!r:.40} is not a range of times such as '08:00-16:00'")
    start, end = read_time_of_day(first), read_time_of_day(last, may_end_the_day=True)
    return start, (end - start) % DAY or DAY


def _merged(spans: Spans) -> Spans:
    """Breaks that touch are one, also across the end of the week."""
    merged: list[list[int]] = []
    for start, length in spans:
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], start + length)
        else:
            merged.append([start, start + length])
    while len(merged) > 1 and merged[0][0] + WEEK <= merged[-1][1]:
        merged[-1][1] = max(merged[-1][1], merged[0][1] + WEEK)
        del merged[0]
    return tuple((start, end - start) for start, end in merged)
