"""Where values fall along a chart's side, and how that side is labelled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clismo_exp.array_types import Floats

_MOST_TICKS = 6
_LETTERS_ACROSS = 44  # what fits under a chart on a phone
_LARGEST = 1e300  # differences of larger values could overflow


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


def numeric(*values: ArrayLike, title: str = "", margin: float = 0.04) -> Axis:
    """An axis that covers the finite values, with round ticks; whole ones for whole values."""
    found = finite(*values)
    low, high = (float(found.min()), float(found.max())) if found.size else (0.0, 1.0)
    if high - low <= max(1e-9 * abs(high), 1 / _LARGEST):
        low, high = _widened(low, high, max(abs(high) / 2, 1.0))
    low, high = _widened(low, high, (high - low) * margin)
    least = max((high - low) / _MOST_TICKS, float((found == found.round()).all()))
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least)
    places = [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(low, high, [(place, _tick(place, step)) for place in places], title)


def _widened(low: float, high: float, room: float) -> tuple[float, float]:
    """An axis from 0 still starts there."""
    return (low - room if low else low), high + room


def categories(names: Sequence[str], title: str = "", *, most: int | None = None) -> Axis:
    """Names at 0, 1, 2 and so on. Where they would crowd, only some are written."""
    names = [shortened(name, 16) for name in names]
    most = most or _LETTERS_ACROSS // (max(map(len, names)) + 1)
    ticks = list(enumerate(names))[:: math.ceil(len(names) / most)]
    return Axis(-0.5, len(names) - 0.5, ticks, title)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _tick(value: float, step: float) -> str:
    if value and not 1e-4 <= abs(value) < 1e9:
        return f"{value:.10g}"
    for size, suffix in (1e6, "M"), (1e3, "k"):
        if value and step >= size * 2:
            return f"{value / size:,.0f}{suffix}"
    return f"{value:,.10g}"
