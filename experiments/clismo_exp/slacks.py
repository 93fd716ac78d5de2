"""How far a design is within its requirements: a slack of 0 or more meets one."""

import math

import numpy as np
from numpy.typing import ArrayLike

from clismo.model import Design, Model
from clismo_exp.array_types import Floats

_SIGNS = {">=": (1,), "<=": (-1,), "==": (1, -1)}
_ROUNDING = 1e-12  # of the larger side: a sum of reals cannot hit a total more closely


def slacks(model: Model, rows: Floats) -> Floats:
    """By how much each row meets each requirement: negative where it is broken."""
    first = len(model.objectives) + len(model.metrics)
    sides = rows[:, first : first + 2 * len(model.requirements)]
    relations = np.array([each.relation for each in model.requirements], dtype=str)
    static = np.array([each.static for each in model.requirements], dtype=bool)
    excess = _excess(sides[:, 0::2], sides[:, 1::2], static)
    slack = np.where(relations == ">=", excess, np.where(relations == "<=", -excess, -abs(excess)))
    return slack + 0.0  # which turns -0.0 into 0.0


def list_items(model: Model) -> list[bool]:
    """Which requirements are items of a list, and so are passed over where they have no value."""
    return [each.list_name is not None for each in model.requirements]


def static_limits(model: Model, design: Design) -> tuple[list[str], Floats]:
    """The requirements that need no simulation, and their slacks. `==` is two: one on each side."""
    limits = [
        (each, sign) for each in model.requirements if each.static for sign in _SIGNS[each.relation]
    ]
    sides = model.static_sides(design)
    left, right, signs = np.reshape([(*sides[each.name], sign) for each, sign in limits], (-1, 3)).T
    excess = signs * _excess(left, right, True)
    if model.lists:
        is_item = np.array([bool(each.list_name) for each, _ in limits], bool)
        excess[np.isnan(excess) & is_item] = 0.0
    return [each.name for each, _ in limits], excess


def static_slacks(model: Model, design: Design) -> dict[str, float]:
    """The slack of each requirement that needs no simulation."""
    found: dict[str, float] = {}
    for name, slack in zip(*static_limits(model, design), strict=True):
        found[name] = min(float(slack), found.get(name, math.inf))
    return found


@np.errstate(invalid="ignore")
def _excess(left: Floats, right: Floats, rounded: ArrayLike) -> Floats:
    excess = left - right
    close = np.abs(excess) < _ROUNDING * np.maximum(np.abs(left), np.abs(right))
    return np.where(np.logical_and(close, rounded), 0.0, excess)
