"""Whether a warm-up is long enough, by the marginal standard error rule on batches of five."""

from typing import NamedTuple

import numpy as np

from clismo_exp.store.arrays import Floats

BATCH = 5
_NOTICEABLE_BIAS = 0.02
_STANDARD_ERRORS = 3


class Advice(NamedTuple):
    """`settles` is false where the rule would drop all that it may: half of the run."""

    warmup: float
    settles: bool


def mser5(series: Floats) -> int:
    """How many of the first points to drop, so that the mean of the rest has the least error."""
    batches = series[: len(series) // BATCH * BATCH].reshape(-1, BATCH).mean(axis=1)
    errors = [batches[d:].var() / (len(batches) - d) for d in range(len(batches) // 2 + 1)]
    return BATCH * int(np.argmin(errors))


def advise(times: Floats, queues: Floats, warmup: float) -> Advice | None:
    """From queue lengths [replication, interval], a longer warm-up if the present one biases them.

    The rule also trims mere noise, so the bias must be both noticeable and alike in the
    replications.
    """
    drop = mser5(queues.mean(axis=0))
    measured = int(np.searchsorted(times, warmup, side="right"))
    if drop <= measured:
        return None
    steady = queues[:, drop:].mean(axis=1)
    biases = queues[:, measured:].mean(axis=1) - steady
    noise = biases.std(ddof=1) / np.sqrt(len(biases)) if len(biases) > 1 else 0.0
    if abs(biases.mean()) <= max(_NOTICEABLE_BIAS * steady.mean(), _STANDARD_ERRORS * noise):
        return None
    return Advice(float(times[drop - 1]), settles=drop < len(times) // BATCH // 2 * BATCH)
