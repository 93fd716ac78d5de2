"""Guesses which children would be refused or would fail, so that few of those are built."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.search.features import squared_distances

Veto: TypeAlias = Callable[[Floats], NDArray[np.bool_]]


def beyond_planes(places: Floats, slacks: Floats) -> Veto:
    """Static requirements are mostly sums, which a plane through known slacks fits exactly."""
    centre, level = places.mean(axis=0), slacks.mean(axis=0)
    centred = places - centre
    slopes = np.linalg.lstsq(centred, slacks - level, rcond=1e-8)[0]
    doubt = (centred @ slopes + level - slacks).std(axis=0) + 1e-6 * slacks.std(axis=0)

    def veto(points: Floats) -> NDArray[np.bool_]:
        return np.asarray(((points - centre) @ slopes + level < -0.5 * doubt).any(axis=1))

    return veto


def nearer_to(failed: Floats, working: Floats) -> Veto:
    known = np.concatenate([working, failed])

    def veto(points: Floats) -> NDArray[np.bool_]:
        nearest = squared_distances(points, known, points @ known.T).argmin(axis=1)
        return np.asarray(nearest >= len(working))

    return veto
