"""Clock times and days as times of a run. Within this file, times are minutes since a Monday."""

import datetime
import functools
from fractions import Fraction
from typing import NamedTuple

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
DAY = 24 * 60
MINUTES_IN = {"minute": 1, "hour": 60, "day": DAY}
FOLLOWED_DAYS = range(-1, 40)  # a range may have begun on the day before the first


class Calendar(NamedTuple):
    unit: int
    start: int
    holidays: frozenset  # as numbers of days

    def minute_at(self, time):
        return self.start + time * self.unit

    def time_at(self, minute):
        time = Fraction(minute - self.start, self.unit)
        return int(time) if time.denominator == 1 else time

    def names_at(self, time):
        """What a model's functions can read."""
        day, minute = divmod(self.minute_at(time), DAY)
        return {
            "hour_of_day": Fraction(minute, 60),
            "day_of_week": day % 7,
            "until": lambda text: self.next_time(text, time) - time,
        }

    def next_time(self, text, after):
        days, _, clock = text.rpartition(" ")
        today = self.minute_at(after) // DAY
        minutes = [day * DAY + minute_of(clock) for day in among(days, range(today, today + 8))]
        return next(time for time in map(self.time_at, minutes) if time > after)


def calendar_of(values):
    if "time_unit" not in values:
        return None
    day, _, clock = values.get("start_at", "00:00").rpartition(" ")
    if "-" not in day:
        weekday, holidays = DAYS.index(day or "Mon"), []
    else:
        date = datetime.date.fromisoformat(day)
        weekday = date.weekday()
        dates = map(datetime.date.fromisoformat, values.get("holidays", []))
        holidays = [weekday + (holiday - date).days for holiday in dates]
    unit = MINUTES_IN[values["time_unit"]]
    return Calendar(unit, weekday * DAY + minute_of(clock), frozenset(holidays))


def minute_of(clock):
    hours, minutes = clock.split(":")
    return int(hours) * 60 + int(minutes)


def among(text, days):
    """Those of the days that the text names."""
    weekdays = set()
    for part in (text or "Mon-Sun").split(","):
        names = part.strip().split("-")
        first, last = DAYS.index(names[0][:3]), DAYS.index(names[-1][:3])
        weekdays |= {(first + later) % 7 for later in range((last - first) % 7 + 1)}
    return [day for day in days if day % 7 in weekdays]


def ranges_in(text, holidays):
    for clause in text.split(";"):
        first_digit = clause.index(":") - 2
        for day in set(among(clause[:first_digit].strip(), FOLLOWED_DAYS)) - holidays:
            for clocks in clause[first_digit:].split(","):
                begin, end = map(minute_of, clocks.split("-"))
                yield day * DAY + begin, day * DAY + end + (DAY if end <= begin else 0)


@functools.lru_cache(maxsize=100)
def spans_of(calendar, text, has_holidays):
    """The beginning and the end of each, in order. Ranges that touch or overlap are one span."""
    spans = []
    for begin, end in sorted(ranges_in(text, calendar.holidays if has_holidays else set())):
        if spans and begin <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([begin, end])
    return [(calendar.time_at(begin), calendar.time_at(end)) for begin, end in spans]
