"""How far a design is within its requirements: a slack of 0 or more meets one."""

import numpy as np

from clismo.model import Design, Model
from clismo_exp.array_types import Floats


def slacks(model: Model, rows: Floats) -> Floats:
    """By how much each row meets each requirement: negative where it is broken."""
    first = (model.goal is not None) + len(model.metrics)
    sides = rows[:, first : first + 2 * len(model.requirements)]
    signs = [1.0 if each.relation == ">=" else -1.0 for each in model.requirements]
    with np.errstate(invalid="ignore"):
        return np.asarray((sides[:, 0::2] - sides[:, 1::2]) * signs)


def static_slacks(model: Model, design: Design) -> dict[str, float]:
    """The slack of each requirement that needs no simulation."""
    sides = model.static_sides(design)
    found = {}
    for each in model.requirements:
        if each.static:
            left, right = sides[each.name]
            found[each.name] = left - right if each.relation == ">=" else right - left
    return found
