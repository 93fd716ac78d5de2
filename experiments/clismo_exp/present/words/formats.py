"""A figure with its unit: £3,474,800, 3.2 min, 84%."""

import math
import re
import unicodedata
from typing import NamedTuple

from clismo.calendars import Calendar
from clismo_exp.stats.moments import Estimate
from clismo_exp.wording import NOTHING, interval, number, value_text

_LEAST_WHOLE_MONEY = 1000  # from here on, nobody wants the pence
_SMALLER_UNITS = {
    "week": ("day", 7),
    "day": ("hour", 24),
    "hour": ("minute", 60),
    "minute": ("second", 60),
}
_SYMBOLS = {"second": "s", "minute": "min", "hour": "h", "day": "days", "week": "weeks"}


class Format(NamedTuple):
    """`kind` is one of the language's formats. A clock tells apart the times from 0 to `span`."""

    kind: str = "number"
    prefix: str = ""
    suffix: str = ""
    calendar: Calendar | None = None
    span: float = math.inf
    factor: int = 1  # from the model's unit of time to the one that is shown

    @classmethod
    def of_unit(cls, unit: str) -> "Format":
        """A currency's sign goes before the figure, and any other words after it."""
        first = re.split(r"(?=[\s/])", unit.strip(), maxsplit=1)[0]
        if first and unicodedata.category(first[-1]) == "Sc":
            return cls("money", first, unit.strip().removeprefix(first))
        return cls("number", "", unit.strip() if unit.strip() == "%" else f" {unit.strip()}")

    @classmethod
    def of_time(cls, time_unit: str) -> "Format":
        return cls("duration", suffix=f" {_SYMBOLS[time_unit]}")

    @property
    def time_unit(self) -> str | None:
        """Such as "minute", for a duration in a unit that the language knows."""
        units = (unit for unit in _SYMBOLS if self.suffix == f" {_SYMBOLS[unit]}")
        return next(units, None) if self.kind == "duration" else None

    def suiting(self, size: float) -> "Format":
        """For durations of about this size: 20 s reads better than 0.333 min."""
        if not (0 < size * self.factor < 1 and self.time_unit in _SMALLER_UNITS):
            return self
        unit, factor = _SMALLER_UNITS[self.time_unit]
        return self.of_time(unit)._replace(factor=self.factor * factor).suiting(size)

    @property
    def scale(self) -> int:
        """What a stored value is multiplied by before it is shown."""
        return 100 if self.kind == "share" else self.factor

    @property
    def unit(self) -> str:
        """For the head of a column or an axis: "min", "%", "£ an hour", or nothing."""
        return f"{self.prefix}{self.suffix}".strip()

    @property
    def short(self) -> "Format":
        """Without the words after the figure, for where they have just been said."""
        return self._replace(suffix="%" if self.suffix == "%" else "")

    @property
    def of_changes(self) -> "Format":
        """That of a difference between two such values, which is scaled alike."""
        if self.kind == "share":
            return self._replace(suffix=" points")
        return self._replace(kind="duration") if self.kind == "clock" else self

    def figure(self, value: float | None, *, signed: bool = False) -> str:
        """A mean or a limit, to three digits or to its whole part. A `signed` one is a change."""
        if value is None or math.isnan(value):
            return NOTHING
        if signed:
            return ("+" if value > 0 else "") + self.of_changes.figure(value)
        if math.isinf(value):
            return number(value)
        if self.kind == "clock" and self.calendar and value >= 0:
            minute = self.calendar.length(60)
            return self.calendar.clock(round(value / minute) * minute, self.span)
        return self.with_unit(self._digits(value * self.scale))

    def interval(self, estimate: Estimate, *, signed: bool = False) -> str:
        """With its 95% interval: "3.21 ± 0.05 min". A `signed` one is a change."""
        shown = self.of_changes if signed else self
        if shown.kind == "clock" and self.calendar and math.isfinite(estimate.mean):
            spread = f" ± {self.figure(estimate.half_width, signed=True)[1:]}"
            return self.figure(estimate.mean) + (spread if estimate.half_width > 0 else "")
        if self.kind == "money" and not estimate.half_width > 0:
            return self.figure(estimate.mean, signed=signed)
        return interval(estimate, signed=signed, scale=self.scale, with_unit=shown.with_unit)

    def exact(self, value: object) -> str:
        """An attribute's value, which may be a list, a word or a bool."""
        if self == Format() or isinstance(value, str | bool) or value == math.inf:
            return value_text(value)
        if isinstance(value, int | float):
            if self.kind in ("clock", "money") or math.isnan(value):
                return self.figure(value)
            return self.with_unit(value_text(value * self.scale))
        if isinstance(value, list | tuple) and self.kind in ("clock", "money", "share"):
            return value_text(value, self.exact)
        return value_text(value) + self.suffix

    def with_unit(self, digits: str) -> str:
        sign = digits[:1] if digits[:1] in "+-" else ""
        return f"{sign}{self.prefix}{digits.removeprefix(sign)}{self.suffix}"

    def _digits(self, value: float) -> str:
        size = abs(value)
        if self.kind == "money" and 0.1 <= size < 1e12:
            is_whole = size >= _LEAST_WHOLE_MONEY or value == round(value)
            return f"{value:,.0f}" if is_whole else f"{value:.2f}"
        if self.kind == "share" and 99.5 < value < 100:  # which must not read as all
            return f"{min(value, 99.99):.4g}"
        return f"{value:,.0f}" if 100 <= size < 1e12 else f"{value + 0:.3g}"


PERCENT = Format("share", suffix="%")
