"""Where values fall along a chart's side, and how that side is labelled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clismo_exp.array_types import Floats
from clismo_exp.present.words import Format
from clismo_exp.wording import round_step, shortened

_MOST_TICKS = 6
_MOST_NAMES = 12
_LARGEST = 1e300  # differences of larger values could overflow
_PLAIN = Format()


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""

    def share(self, values: ArrayLike) -> Floats:
        """From 0 at the low end to 1 at the high end."""
        return (np.asarray(values, np.float64) - self.low) / (self.high - self.low)


def finite(*values: ArrayLike) -> Floats:
    joined = np.concatenate([np.asarray(each, np.float64).ravel() for each in values])
    return np.compress(np.abs(joined) < _LARGEST, joined)


def numeric(
    *values: ArrayLike, title: str = "", margin: float = 0.04, format: Format = _PLAIN
) -> Axis:
    """An axis that covers the finite values, with round ticks; whole ones for whole values.

    A currency's sign and a percent sign stand on the ticks, and any other unit in the title.
    """
    found = finite(*values)
    low, high = (float(found.min()), float(found.max())) if found.size else (0.0, 1.0)
    if high - low <= max(1e-9 * abs(high), 1 / _LARGEST):
        low, high = _widened(low, high, max(abs(high) / 2, 1 / format.scale))
    low, high = _widened(low, high, (high - low) * margin)
    are_whole = format.scale == 1 and (found == found.round()).all()
    scale = format.scale if high - low < _LARGEST / format.scale else 1
    step = round_step(max((high - low) * scale / _MOST_TICKS, float(are_whole))) / scale
    places = [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if format.kind == "clock" and format.calendar:
        return Axis(low, high, [(place, format.figure(place)) for place in places], title)
    signs = format.short
    ticks = [(p, signs.with_unit(_tick(p * format.scale, step * format.scale))) for p in places]
    unit = format.unit if format.suffix != signs.suffix else ""
    return Axis(low, high, ticks, f"{title} ({unit})" if title and unit else title or unit)


def _widened(low: float, high: float, room: float) -> tuple[float, float]:
    """An axis from 0 still starts there."""
    return (low - room if low else low), high + room


def categories(names: Sequence[str], title: str = "") -> Axis:
    """Names at 0, 1, 2 and so on. Where they would crowd, only some are written."""
    ticks = [(place, shortened(name, 16)) for place, name in enumerate(names)]
    return Axis(-0.5, len(names) - 0.5, ticks[:: math.ceil(len(names) / _MOST_NAMES)], title)


def _tick(value: float, step: float) -> str:
    if value and not 1e-4 <= abs(value) < 1e12:
        return f"{value:.10g}"
    if abs(value) >= 1e6 and step >= 1e5:
        return f"{value / 1e6:,.10g}M"
    return f"{value + 0:,.10g}"
