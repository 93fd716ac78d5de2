"""What to fit: the options of `clismo-exp fit`, checked against each other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from clismo.calendars import DAY, HOUR, MINUTE, UNITS
from clismo_exp.errors import InputError

CYCLE_DAYS = {"day": 1, "week": 7}
_PERIOD = re.compile(r"(\d+\.?\d*|\.\d+) ?(m|mins?|minutes?|h|hours?|d|days?)")
_SECONDS = {"m": MINUTE, "h": HOUR, "d": DAY}


@dataclass(frozen=True)
class FitRequest:
    column: str | None = None
    start: str | None = None  # --from
    end: str | None = None  # --to
    arrivals: str | None = None
    censored: str | None = None
    by: str | None = None
    where: Sequence[str] = ()
    time: str | None = None
    date: str | None = None
    dates: Literal["dmy", "mdy"] | None = None
    unit: str | None = None
    period: str | None = None
    cycle: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if (self.start is None) != (self.end is None):
            raise InputError("--from and --to go together")
        if [self.column, self.start, self.arrivals].count(None) != 2:
            raise InputError("give one of --column, --from with --to, and --arrivals")
        if self.arrivals is None and (self.period or self.cycle):
            raise InputError("--period and --cycle go with --arrivals")
        if self.arrivals is not None and (self.censored or self.time):
            raise InputError("--censored and --time are for durations, and not for --arrivals")
        if self.unit is not None and self.time_unit not in UNITS:
            raise InputError(f"--unit is one of {', '.join(UNITS)}, not {self.unit!r}")
        if self.cycle not in (None, *CYCLE_DAYS):
            raise InputError(f"--cycle is day or week, not {self.cycle!r}")
        if self.dates not in (None, "dmy", "mdy"):
            raise InputError(f"--dates is dmy or mdy, not {self.dates!r}")

    @property
    def subject(self) -> str:
        return self.column or self.arrivals or f"{self.start} to {self.end}"

    @property
    def time_unit(self) -> str:
        return (self.unit or "minute").removesuffix("s")


def period_seconds(period: str) -> int:
    found = _PERIOD.fullmatch(period)
    seconds = round(float(found[1]) * _SECONDS[found[2][0]]) if found else 0
    if seconds < MINUTE or seconds % MINUTE or DAY % seconds:
        raise InputError(
            "--period is a number of minutes or hours that divides a day, such as 15m, 30m "
            f"or 1h, not {period!r}"
        )
    return seconds
