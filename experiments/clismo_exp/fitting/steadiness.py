"""Whether values are independent, and alike over time, as a model's draws are.

Both tests use rank scores, so that no outlier decides them, and allow for censoring.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import special

from clismo_exp.array_types import Floats, Ints
from clismo_exp.fitting.sample import Sample
from clismo_exp.wording import number

_LEVEL = 0.001
_LEAST_VALUES = 20
_LAGS = 5
_MOST_PARTS, _LEAST_IN_PART = 10, 25
_NOTICEABLE = 0.05  # a correlation, or a part's mean score in standard deviations


def doubts(sample: Sample, hours: Ints | None) -> dict[str, str]:
    """What is amiss, by kind. The sample is in order of time; `hours` are its hours of the day."""
    if sample.events < _LEAST_VALUES or len(sample.seen) < 2:
        return {}
    steps = np.diff(sample.values)
    if hours is None and ((steps >= 0).all() or (steps <= 0).all()):
        return {"sorted": "The values are sorted, so their course over time cannot be checked."}
    scores = _scores(sample)
    return dict([*_dependence(scores), *_changes(sample, scores, hours)])


def _scores(sample: Sample) -> Floats:
    """Peto and Peto's: the chance that another value is smaller, less that of its being larger."""
    survival = np.append(1, sample.survival)
    order = np.argsort(sample.values)
    above = np.empty(len(order), np.int64)
    above[order] = np.searchsorted(sample.seen, sample.values[order], side="right")
    scores = 1 - survival[above] - np.where(sample.is_censored, 0, survival[above - 1])
    return np.asarray(scores - scores.mean())


def _dependence(scores: Floats) -> Iterator[tuple[str, str]]:
    statistic, correlations = 0.0, []
    for lag in range(1, _LAGS + 1):
        products = scores[lag:] * scores[:-lag]
        statistic += products.sum() ** 2 / max(products @ products, 1e-300)
        correlations.append(float(products.sum() / (scores @ scores)))
    strongest = max(correlations, key=abs)
    if special.chdtrc(_LAGS, statistic) < _LEVEL and abs(strongest) > _NOTICEABLE:
        lag = correlations.index(strongest) + 1
        which = "one value and the next" if lag == 1 else f"values {lag} apart"
        effect = "too short" if strongest > 0 else "too long"
        yield (
            "dependent",
            f"The values are not independent: the rank correlation between {which} is "
            f"{strongest:.2f}. Independent draws may make the model's queues {effect}.",
        )


def _changes(sample: Sample, scores: Floats, hours: Ints | None) -> Iterator[tuple[str, str]]:
    count = int(np.clip(len(scores) // _LEAST_IN_PART, 2, _MOST_PARTS))
    parts = np.arange(len(scores)) * count // len(scores)
    if text := _contrast(sample, scores, parts, lambda part: f"in part {part + 1} of {count}"):
        yield "drifting", f"The values are not alike over time: {text}. Fit a steady stretch."
    if hours is not None and (
        text := _contrast(sample, scores, hours, lambda hour: f"in the hour from {hour:02}:00")
    ):
        yield "hourly", f"The values are not alike over the day: {text}."


def _contrast(sample: Sample, scores: Floats, parts: Ints, name: Callable[[int], str]) -> str:
    """The lowest and the highest part in words, if the parts differ."""
    sizes, sums, squares = (np.bincount(parts, each) for each in (None, scores, scores**2))
    used = np.flatnonzero((sizes >= _LEAST_VALUES / 2) & (squares > 0))
    if len(used) < 2:
        return ""
    means = sums[used] / sizes[used]
    statistic = (sums[used] ** 2 / squares[used]).sum()
    if special.chdtrc(len(used), statistic) >= _LEVEL:
        return ""
    if np.sqrt(np.average(means**2, weights=sizes[used])) < _NOTICEABLE * scores.std():
        return ""
    low, high = int(used[means.argmin()]), int(used[means.argmax()])
    if len(sample.cut_at):
        return f"they are shortest {name(low)} and longest {name(high)}"
    least, most = (number(float(sample.values[parts == part].mean())) for part in (low, high))
    return f"their mean is {least} {name(low)} and {most} {name(high)}"
