"""Lengths of time in cells, such as 00:03:20."""

import re

from clismo.calendars import DAY, HOUR, MINUTE
from clismo.data.sheets import Cell

# Python and pandas write whole days in front, as in "1 day, 2:00:00" and "-1 days +23:00:00".
_LENGTH = re.compile(
    r"(?:(-?\d{1,6}) days?,? \+?)?(-?)(\d{1,6}):([0-5]\d):([0-5]\d(?:[.,]\d+)?)", re.ASCII
)
# A spreadsheet in the United States saves 00:03:20 so, unless the cell is formatted as a duration.
_TWELVE_HOURS = re.compile(r"(0?[1-9]|1[0-2]):([0-5]\d)(?::([0-5]\d))?\s*([AaPp])[Mm]")
_WITHOUT_SECONDS = re.compile(r"\d+:\d\d", re.ASCII)


def seconds_in(cell: Cell) -> float | None:
    """None if the cell holds no length of time."""
    if not isinstance(cell, str) or ":" not in cell:
        return None
    if parts := _TWELVE_HOURS.fullmatch(cell):
        hour = int(parts[1]) % 12 + (12 if parts[4] in "Pp" else 0)
        return hour * HOUR + int(parts[2]) * MINUTE + int(parts[3] or 0)
    if not (parts := _LENGTH.fullmatch(cell)):
        return None
    days, minus, hours, minutes, seconds = parts.groups()
    clock = int(hours) * HOUR + int(minutes) * MINUTE + float(seconds.replace(",", "."))
    return int(days or 0) * DAY + (-clock if minus else clock)


def why_no_length(cell: Cell) -> str:
    if _WITHOUT_SECONDS.fullmatch(str(cell)):
        return "could be in hours or in minutes; write it as 00:03:20"
    return "is neither a number nor a length of time such as 00:03:20"
