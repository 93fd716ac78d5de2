"""Fronts of costs [design, objective], of which less is better, and the volume they dominate."""

from functools import cache

import numpy as np

from clismo_exp.array_types import Floats, Ints

_DIRECTIONS = 512  # five for each design of the largest front
_BEYOND = 1.1  # the reference point, on the front's scale; at 1 its ends would count for nothing


def undominated(costs: Floats) -> Ints:
    """The rows that no other equals or beats in every column and beats in one, by their first."""
    distinct, kinds = np.unique(costs, axis=0, return_inverse=True)
    # In this order a row can be dominated only by an earlier one.
    keep = np.zeros(len(distinct), bool)
    if costs.shape[1] == 2:
        keep[:1] = True
        keep[1:] = distinct[1:, 1] < np.minimum.accumulate(distinct[:-1, 1])
    else:
        left = np.arange(len(distinct))
        while len(left):
            keep[left[0]] = True
            left = left[(distinct[left] < distinct[left[0]]).any(axis=1)]
    rows = np.flatnonzero(keep[kinds])
    return rows[np.argsort(kinds[rows], kind="stable")]


class Volume:
    """The hypervolume of sets of designs, as a mean over rays from the reference point.

    The identity is that of Deng and Zhang (2019), and holds for any number of objectives. Costs
    are scaled by `front`: half by its range and half by its order, so that one overloaded design at
    its end does not make all the others look alike.
    """

    def __init__(self, front: Floats) -> None:
        self._levels = [np.unique(column) for column in front.T]
        self._directions = _directions(front.shape[1])

    def along_rays(self, costs: Floats) -> Floats:
        """[design, ray]. The hypervolume of a set is the mean of the largest of each column."""
        lengths = np.full((len(costs), _DIRECTIONS), np.inf)
        for column, levels, steps in zip(costs.T, self._levels, self._directions.T, strict=True):
            lengths = np.minimum(lengths, (_BEYOND - _scaled(column, levels))[:, None] / steps)
        return np.asarray(np.maximum(lengths, 0) ** costs.shape[1])

    def of(self, costs: Floats) -> float:
        return float(self.along_rays(costs).max(axis=0, initial=0).mean())

    def best_additions(
        self, costs: Floats, count: int, held: Floats, considered: int | None = None
    ) -> list[int]:
        """Rows of `costs`, each the one that adds most to `held` and to those before it.

        Where none adds anything, it is the one that comes nearest to doing so. `considered`
        saves time, by looking only at so many rows: those that add most on their own.
        """
        rays = self.along_rays(costs)
        reached = self.along_rays(held).max(axis=0, initial=0)
        rows = np.argsort(-_merits(rays - reached), kind="stable")[:considered]
        rays = rays[rows]
        picked: list[int] = []
        merits = np.full(len(rows), np.inf)
        for _ in range(min(count, len(rows))):
            # Merits only fall, so a row whose last one is below the leader's need not be looked at.
            leader = merits.argmax()
            rivals = merits >= _merits(rays[leader, None] - reached)[0]
            merits[rivals] = _merits(rays[rivals] - reached)
            picked.append(int(merits.argmax()))
            merits[picked[-1]] = -np.inf
            reached = np.maximum(reached, rays[picked[-1]])
        return [int(row) for row in rows[picked]]


def spread_over(front: Floats, count: int) -> list[int]:
    """Rows that stand for a front: the best in each objective, then those that add most volume."""
    if len(front) <= count:
        return list(range(len(front)))
    ends = list(dict.fromkeys(front.argmin(axis=0).tolist()))[:count]
    others = np.delete(np.arange(len(front)), ends)
    picks = Volume(front).best_additions(front[others], count - len(ends), front[ends])
    return sorted([*ends, *others[picks].tolist()])


def _merits(beyond: Floats) -> Floats:
    gains = np.maximum(beyond, 0).sum(axis=1)
    return np.asarray(np.where(gains > 0, gains, beyond.max(axis=1)))


def _scaled(values: Floats, levels: Floats) -> Floats:
    """0 at the front's best level, and 1 at its worst."""
    span = levels[-1] - levels[0] or abs(levels[0]) or 1.0
    by_order = np.interp(values, levels, np.linspace(0, 1, len(levels)))
    return np.asarray(((values - levels[0]) / span + by_order).clip(-1e3, 1e3) / 2)


@cache
def _directions(objectives: int) -> Floats:
    """Spread evenly over the positive part of the unit sphere; for two objectives, exactly so."""
    if objectives == 2:
        angles = (np.arange(_DIRECTIONS) + 0.5) * np.pi / 2 / _DIRECTIONS
        return np.column_stack([np.cos(angles), np.sin(angles)])
    normals = np.abs(np.random.default_rng(0).standard_normal((_DIRECTIONS, objectives)))
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True))
