"""What a model's times mean: its unit, and the moment that is time 0. There are no time zones."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

MINUTE, HOUR, DAY, WEEK = 60, 3_600, 86_400, 604_800
UNITS = {"second": 1, "minute": MINUTE, "hour": HOUR, "day": DAY, "week": WEEK}  # in seconds
UNIT_WORDS = (*UNITS, *(f"{unit}s" for unit in UNITS))
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DEFAULT_START = "Mon 00:00"
ADD_A_UNIT = 'add, for example, time_unit = "minute" to the simulation'

_DASHES = str.maketrans("\N{EN DASH}\N{EM DASH}", "--")
_A_MONDAY = datetime(2001, 1, 1)  # the week of a calendar that has no date
_START = re.compile(r"(?:(\d{4}-\d\d-\d\d)T?|([a-z]+))?\s*(\d+:[\d:]+)?", re.I | re.ASCII)
_TIME_OF_DAY = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?", re.ASCII)


class CalendarError(ValueError):
    """Text that is no unit, day or time. The message says which part of it is wrong."""


@dataclass(frozen=True, slots=True)
class Calendar:
    unit: str  # in the singular
    start: datetime = _A_MONDAY
    has_date: bool = False  # without one, only the weekday and the time of `start` mean anything

    @classmethod
    def of(cls, time_unit: str, start_at: str = DEFAULT_START) -> "Calendar":
        """From a simulation's attributes. Raises `CalendarError`."""
        if time_unit not in UNIT_WORDS:
            raise CalendarError(f"{time_unit!r:.40} is not a unit of time")
        parts = _START.fullmatch(start_at.strip())
        if not parts or not any(parts.groups()):
            raise CalendarError(f"{start_at!r:.60} is not a time, with or without a day or a date")
        dated, weekday, time = parts.groups()
        if dated:
            day = datetime.combine(read_date(dated), datetime.min.time())
        else:
            day = _A_MONDAY + timedelta(days=read_day(weekday or "Mon"))
        start = day + timedelta(seconds=read_time_of_day(time or "00:00"))
        return cls(time_unit.removesuffix("s"), start, has_date=bool(dated))

    @property
    def unit_seconds(self) -> int:
        return UNITS[self.unit]

    @property
    def start_in_week(self) -> int:
        """The seconds from Monday 00:00 to time 0."""
        start = self.start
        return start.weekday() * DAY + start.hour * HOUR + start.minute * MINUTE + start.second

    def length(self, seconds: float) -> float:
        """That many seconds, in the model's unit."""
        return seconds / self.unit_seconds

    def seconds(self, length: float) -> float:
        return length * self.unit_seconds

    def time_of(self, moment: datetime) -> float:
        """The model's time at a date and time, if it `has_date`."""
        return self.length((moment - self.start).total_seconds())

    def moment(self, time: float) -> datetime:
        """The date and time at a time of the model, if it `has_date`."""
        return self.start + timedelta(seconds=self.seconds(time))

    def clock(self, time: float, span: float = math.inf, to_the_second: bool = False) -> str:
        """A time in words, with as much of the day as tells apart the times from 0 to `span`.

        Within a day that is `08:30`, and within a week `Tue 08:30`. Beyond it is
        `2027-01-05 08:30`, or without a date `week 2 Tue 08:30`. Any seconds are shown too.
        """
        elapsed = round(self.seconds(time))
        weeks, in_week = divmod(self.start_in_week + elapsed, WEEK)
        day, in_day = divmod(in_week, DAY)
        text = f"{in_day // HOUR:02}:{in_day % HOUR // MINUTE:02}"
        if to_the_second or in_day % MINUTE:
            text += f":{in_day % MINUTE:02}"
        if self.seconds(span) <= DAY:
            return text
        if self.seconds(span) <= WEEK:
            return f"{DAYS[day][:3]} {text}"
        if self.has_date and elapsed < (datetime.max - self.start).total_seconds():
            return f"{(self.start + timedelta(seconds=elapsed)).date()} {text}"
        return f"{f'week {weeks + 1} ' if weeks else ''}{DAYS[day][:3]} {text}"


def read_weekly_time(text: str) -> int:
    """`Mon-Fri 08:00` as one number: a bit for each of its days, times `DAY`, plus the seconds."""
    days, time = split_days(text)
    return sum(1 << day for day in days) * DAY + read_time_of_day(time)


def split_days(text: str) -> tuple[set[int], str]:
    """The days at the start of a text, as in `Mon-Wed, Sat`, and the rest. None means all."""
    text = text.translate(_DASHES).strip()
    at = next((at for at, letter in enumerate(text) if letter.isdigit()), len(text))
    days = set()
    for part in filter(str.strip, text[:at].rstrip(": ").split(",")):
        first, dash, last = (word.strip() for word in part.partition("-"))
        start, end = read_day(first), read_day(last if dash else first)
        days |= {(start + day) % 7 for day in range((end - start) % 7 + 1)}
    return days or set(range(7)), text[at:]


def read_day(name: str) -> int:
    """0 for Monday. The first three letters are enough."""
    for number, day in enumerate(DAYS):
        if len(name) >= 3 and day.lower().startswith(name.lower()):
            return number
    raise CalendarError(f"{name!r:.40} is not a day of the week")


def read_date(text: str) -> date:
    try:
        return datetime.strptime(text.strip(), "%Y-%m-%d").date()
    except ValueError:
        raise CalendarError(f"{text!r:.40} is not a date such as '2027-12-25'") from None


def read_time_of_day(text: str, may_end_the_day: bool = False) -> int:
    """In seconds since midnight."""
    if parts := _TIME_OF_DAY.fullmatch(text):
        seconds = int(parts[1]) * HOUR + int(parts[2]) * MINUTE + int(parts[3] or 0)
        if seconds < DAY or (may_end_the_day and seconds == DAY):
            return seconds
    raise CalendarError(f"{text!r:.40} is not a time of day such as '08:30'")
