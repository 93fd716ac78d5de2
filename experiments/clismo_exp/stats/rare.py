"""Intervals that allow for what the replications have seldom or never shown."""

from typing import Any

import numpy as np

from clismo_exp.array_types import Floats

_ROUNDING = 1e-12  # of the mean; a smaller spread is that of the arithmetic
# An event in a fifth of the replications has a spread of twice its mean.
_LOPSIDED = 2.0


@np.errstate(all="ignore")
def unseen_share(count: Any) -> Any:
    """The largest chance, at 95%, of something that none of so many replications showed."""
    return 1 - 0.025 ** (1 / np.asarray(count, float))


def is_flat(mean: Any, sd: Any) -> Any:
    """Whether every replication gave the same value."""
    return sd <= _ROUNDING * np.abs(mean)


@np.errstate(all="ignore")
def unseen_effect(mean: Any, count: Any) -> Any:
    """Nothing tells how far off an unseen value is. We take it to be by the mean, or by 1."""
    return unseen_share(count) * np.maximum(np.abs(mean), 1)


@np.errstate(all="ignore")
def score_reach(half: Any, distance: Any) -> Any:
    """Of an interval, away from a point where the variance grows with the distance from it."""
    shift = half**2 / (2 * distance)
    return shift + np.hypot(half, shift)


def distances(columns: dict[str, Any]) -> tuple[Floats, Floats]:
    """From the mean to the highest value, and to the lowest."""
    return columns["max"] - columns["mean"], columns["mean"] - columns["min"]


@np.errstate(all="ignore")
def _lopsided(columns: dict[str, Any]) -> list[Any]:
    """Whether nearly all values lie at the highest, and whether at the lowest."""
    return [(columns["sd"] > _LOPSIDED * each) & (each > 0) for each in distances(columns)]


def is_rare(columns: dict[str, Any]) -> Any:
    """Whether nearly all values lie at one extreme."""
    return np.logical_or(*_lopsided(columns))


@np.errstate(all="ignore")
def widened(columns: dict[str, Any]) -> tuple[Floats, Floats]:
    """The ends of Student's intervals, moved outwards where events are rare.

    Where nearly all values lie at one extreme, the variance grows with the mean's distance from it.
    The far end is then that of the score interval for a count, as Wilson's is for a share.
    """
    mean, sd, count = columns["mean"], columns["sd"], columns["n"]
    half = columns["ci_high"] - mean
    reaches, flat = np.full((2, *mean.shape), np.nan), is_flat(mean, sd)
    for reach, distance, where in zip(reaches, distances(columns), _lopsided(columns), strict=True):
        reach[where] = score_reach(half[where], distance[where])
    reaches[:, flat] = unseen_effect(mean[flat], count[flat])
    down, up = reaches
    return (
        np.where(np.isnan(down), columns["ci_low"], mean - down),
        np.where(np.isnan(up), columns["ci_high"], mean + up),
    )
