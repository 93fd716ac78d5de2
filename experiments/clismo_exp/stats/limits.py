"""Cuts intervals off at the values that their measures cannot pass."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from clismo_exp.array_types import Floats


class Limits:
    """For some measures. A bound is a number, None, or the name of a varied attribute."""

    def __init__(self, measures: Sequence[str], bounds: Mapping[str, Sequence[Any]]) -> None:
        lows, highs = zip(*(bounds.get(name, (None, None)) for name in measures), strict=True)
        self.attributes = sorted({high for high in highs if isinstance(high, str)})
        self._places = [[high == key for high in highs] for key in self.attributes]
        self._low = np.array([-np.inf if low is None else low for low in lows], float)
        self._high = np.array([h if isinstance(h, int | float) else np.inf for h in highs], float)

    def cut(self, columns: dict[str, Any], values: Floats) -> dict[str, Any]:
        """Takes the summary's columns, and the values [design, attribute] of `attributes`."""
        high = np.tile(self._high, (len(values), 1))
        for places, value in zip(self._places, values.T, strict=True):
            high[:, places] = value[:, None]
        # Rounding can leave a mean just beyond its bound.
        return columns | {
            "ci_low": np.maximum(columns["ci_low"], np.fmin(self._low, columns["mean"])),
            "ci_high": np.minimum(columns["ci_high"], np.fmax(high, columns["mean"])),
        }
