"""The shortest step that meets linear inequalities."""

import numpy as np

from clismo_exp.array_types import Floats

_ROUNDING = 1e-9


def shortest_step(slopes: Floats, needs: Floats) -> Floats | None:
    """The z of least length with `slopes @ z >= needs`, or None if there is none.

    This is least distance programming, as in Lawson and Hanson, Solving Least Squares Problems.
    """
    lengths = np.linalg.norm(slopes, axis=1)
    movable = lengths > 0
    if (needs[~movable] > 0).any():
        return None
    slopes, needs = slopes[movable] / lengths[movable, None], needs[movable] / lengths[movable]
    if not (needs > 0).any():
        return np.zeros(slopes.shape[1])
    worst = needs.max()
    step: Floats = slopes[needs.argmax()] * worst
    if (slopes @ step >= needs - _ROUNDING * worst).all():
        return step
    system = np.vstack([slopes.T, needs / worst])
    wanted = np.append(np.zeros(slopes.shape[1]), 1.0)
    misses = system @ positive_fit(system, wanted) - wanted
    return None if abs(misses[-1]) < _ROUNDING else -misses[:-1] / misses[-1] * worst


def positive_fit(columns: Floats, wanted: Floats) -> Floats:
    """Least squares with no weight below 0."""
    if columns.shape[1] == 1:
        return np.asarray(np.linalg.lstsq(columns, wanted)[0].clip(0))
    from scipy.optimize import nnls  # slow to import, and most searches never come here

    try:
        return np.asarray(nnls(columns, wanted)[0])
    except RuntimeError:  # it ran out of iterations
        return np.zeros(columns.shape[1])


def within_bounds(slopes: Floats, needs: Floats, start: Floats, axes: Floats) -> Floats | None:
    """The shortest step along `axes` that also keeps the quantiles `start` between 0 and 1."""
    step = shortest_step(
        np.vstack([slopes @ axes, axes, -axes]), np.concatenate([needs, -start, start - 1])
    )
    return None if step is None else axes @ step
