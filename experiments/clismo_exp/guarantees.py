"""What `--guarantee` makes of a model, in a sweep and in a search alike."""

import math
from collections.abc import Sequence

import numpy as np

from clismo.model import Model
from clismo.model.controls import in_order_of_use
from clismo.model.measures import measures_of
from clismo.native.run.histograms import GROUPS
from clismo_exp.array_types import Floats
from clismo_exp.goal import cost_sign
from clismo_exp.slacks import list_items, slacks
from clismo_exp.stats.good_selection import GoodSelection


def selection_among(
    designs: int, model: Model, delta: float, counts: Sequence[int]
) -> GoodSelection:
    """It is to be told `cost_and_slacks`, and `controls_in` the same rows."""
    measures = measures_of(model)
    pairs = zip(model.columns, measures, strict=True)
    sides = [measure for column, measure in pairs if column.role == "require"]
    exact = [measures[0].constant]
    exact += [a.constant and b.constant for a, b in zip(sides[::2], sides[1::2], strict=True)]
    if not model.random:
        counts, exact = counts[:1], [True] * len(exact)
    pooled = any(each.percentile for each in (measures[0], *sides))
    freedom, optional = GROUPS - 1 if pooled else math.inf, [False, *list_items(model)]
    return GoodSelection(designs, delta, counts, exact, freedom, optional)


def controls_in(model: Model, rows: Floats) -> Floats:
    """Of rows without their statistics, which end with any control variates."""
    controls = rows[:, len(model.objectives) + len(model.metrics) + 2 * len(model.requirements) :]
    return controls[:, in_order_of_use(range(controls.shape[1]))]


def cost_and_slacks(model: Model, rows: Floats) -> Floats:
    return np.hstack([cost_sign(model.goal) * rows[:, :1], slacks(model, rows)])
