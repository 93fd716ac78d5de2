"""Regression on control variates: figures of a replication's luck, whose true means are 0.

Each replication's value is replaced by one with the same expectation and less spread. In the rows
that are fitted it is the jackknife's pseudo-value, which takes out the fit's bias and carries the
fit's own error (Lavenberg, Moeller and Welch 1982). Later rows are independent of the fit, and only
have its prediction taken off.

Arrays are [measure or control, row]. There is no matrix product, since BLAS rounds differently from
one machine to the next, and by how many measures it is given.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from clismo_exp.array_types import Floats

FITTED_ROWS = 2048  # more would improve 64 slopes by 3% of the variance at most
ROWS_PER_CONTROL = 8
LEAST_ROWS = 30
_LEAST_NEW_SHARE = 1e-6  # of a control's spread, that those before it must leave unexplained
_MOST_ERRORS = 4.0  # by which a control's mean may miss 0; more says that a rare draw was unseen
_MOST_OF_ONE_ROW = 0.5  # of a control's sum of squares
_VALUES_AT_ONCE = 32_768  # the many passes over them stay within the processor's cache


class Adjuster:
    """Takes one design's rows in order. Its first controls are preferred, where rows are few.

    What cannot be adjusted is infinite, since the moments would pass over a NaN.
    """

    def __init__(self) -> None:
        self._held: list[tuple[Floats, Floats]] = []
        self._count = 0
        self._slopes: Floats | None = None

    def add(self, values: Floats, controls: Floats) -> Floats:
        """The next adjusted rows. The first are held back until there are enough to fit."""
        if self._slopes is not None:
            return _less_prediction(values, controls, self._slopes)
        room = FITTED_ROWS - self._count
        self._held.append((values[:, :room].copy(), controls[:, :room].copy()))
        self._count += values.shape[1]
        if self._count < FITTED_ROWS:
            return values[:, :0]
        (fitted, self._slopes), self._held = self._fit(), []
        return np.hstack([fitted, self.add(values[:, room:], controls[:, room:])])

    def held_back(self) -> Floats | None:
        """Those rows, adjusted as they would be if no more came."""
        return self._fit()[0] if self._held else None

    def _fit(self) -> tuple[Floats, Floats]:
        values, controls = (np.hstack(blocks) for blocks in zip(*self._held, strict=True))
        return _fit(np.ascontiguousarray(values), np.ascontiguousarray(controls))


def adjusted(pieces: Iterable[Floats], measures: int) -> Iterator[Floats]:
    """Of all the rows of one design, in pieces that have the measures and then the controls."""
    adjuster = Adjuster()
    for piece in pieces:
        if (ready := adjuster.add(piece[:measures], piece[measures:])).size:
            yield ready
    if (rest := adjuster.held_back()) is not None:
        yield rest


def infinite_if_null(values: Floats) -> Floats:
    return np.where(np.isnan(values), np.inf, values)


class _Direction(NamedTuple):
    """A mix of the controls. Over the rows it has a mean of 0, and a length of 1."""

    rows: Floats
    recipe: Floats
    truth: float  # its value where the controls are at their true means


@np.errstate(all="ignore")
def _fit(values: Floats, controls: Floats) -> tuple[Floats, Floats]:
    """The pseudo-values, and the slopes [control, measure]."""
    count, slopes = values.shape[1], np.zeros((len(controls), len(values)))
    if count < LEAST_ROWS:
        return np.full_like(values, np.inf), slopes
    is_known = np.asarray(np.isfinite(values).all(axis=1) & np.isfinite(controls).all())
    found = np.where(is_known[:, None], values, np.inf)
    varying = np.flatnonzero(is_known & (np.ptp(values, axis=1) > 0))
    directions = _directions(controls) if len(varying) else []
    weights = 1 / count + sum(each.truth * each.rows for each in directions)
    leverages = 1 / count + sum(each.rows * each.rows for each in directions)
    influences = (count - 1) * weights / (1 - leverages) if directions else 1.0
    step = _VALUES_AT_ONCE // count
    for some in (varying[at : at + step] for at in range(0, len(varying), step)):
        estimates = values[some].mean(axis=1)
        residuals = values[some] - estimates[:, None]
        own = np.zeros((len(controls), len(some)))
        for rows, recipe, truth in directions:
            along = (residuals * rows).sum(axis=1)
            residuals -= along[:, None] * rows
            estimates += along * truth
            own += recipe[:, None] * along
        found[some], slopes[:, some] = estimates[:, None] + residuals * influences, own
    return infinite_if_null(found), slopes


def _directions(controls: Floats) -> list[_Direction]:
    """Gram and Schmidt's, of the controls that can be trusted.

    The choice never looks at the measures, so it cannot flatter a fit.
    """
    count, centre = controls.shape[1], controls.mean(axis=1)
    rests, recipes = controls - centre[:, None], np.eye(len(controls))
    sizes = np.sqrt((controls * controls).sum(axis=1))
    found: list[_Direction] = []
    for at, size in enumerate(sizes.tolist()):
        if len(found) == count // ROWS_PER_CONTROL:
            break
        length = math.sqrt((rests[at] * rests[at]).sum())
        if not length > _LEAST_NEW_SHARE * size:
            continue
        rows, recipe = rests[at] / length, recipes[at] / length
        truth = -float((recipe * centre).sum())
        if abs(truth) * count <= _MOST_ERRORS and (rows * rows).max() <= _MOST_OF_ONE_ROW:
            found.append(_Direction(rows, recipe, truth))
            shares = (rests[at + 1 :] * rows).sum(axis=1)[:, None]
            rests[at + 1 :] -= shares * rows
            recipes[at + 1 :] -= shares * recipe
    return found


@np.errstate(all="ignore")
def _less_prediction(values: Floats, controls: Floats, slopes: Floats) -> Floats:
    found = np.where(np.isfinite(controls).all(axis=0), values, np.inf)
    step = max(1, _VALUES_AT_ONCE // len(values))
    used = np.flatnonzero(slopes.any(axis=1)).tolist()
    for some in (slice(at, at + step) for at in range(0, values.shape[1], step)):
        for control in used:
            found[:, some] -= slopes[control, :, None] * controls[control, some]
    return infinite_if_null(found)
