"""What the estimates say: whether a requirement holds, and which queues keep growing."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clismo_exp.array_types import Floats
from clismo_exp.stats.moments import Estimate
from clismo_exp.stats.rare import is_flat

QUEUE_STATISTICS = ("waiting", "mean_queue", "max_queue")
_NOTICEABLE_QUEUE = 10
_ENOUGH_FOR_ONE_PERCENT = 368  # replications, in which so rare an event is 97.5% sure to show
# Stands for the slack of an item of a list that has a value in no replication.
PASSED_OVER = Estimate(0, math.inf, 0.0, math.inf, math.inf)


def verdict(slack: Estimate) -> str:
    """A requirement holds on the estimates. "Probably" says that the interval reaches the limit,
    or that it rests on a guess, because a measure that could vary never did.
    """
    if math.isnan(slack.mean):
        return "undefined"
    if slack.mean >= 0:
        is_sure = (slack.low >= 0 and not _never_varied(slack)) or slack.mean == math.inf
        return "met" if is_sure else "probably met"
    return "broken" if slack.high < 0 or slack.mean == -math.inf else "probably broken"


def is_in_doubt(slacks: Sequence[Estimate], replications: int) -> bool:
    """Whether more replications could change the verdict on a design with these requirements."""
    if any(verdict(slack) == "broken" for slack in slacks):
        return False
    # More replications of something that shows no value, or one value, tell less and less.
    worth_waiting = replications < _ENOUGH_FOR_ONE_PERCENT
    if any(math.isnan(slack.mean) for slack in slacks):
        return worth_waiting
    return any(
        verdict(slack) != "met" and (worth_waiting or not slack.low >= 0) for slack in slacks
    )


def _never_varied(slack: Estimate) -> bool:
    return bool(is_flat(slack.mean, slack.sd) and not is_flat(slack.mean, slack.half_width))


def growing(figures: Mapping[str, Floats], columns: Sequence[int]) -> NDArray[np.bool_]:
    """For each design, whether the queue with these QUEUE_STATISTICS columns keeps growing.

    A settled queue ends, on average, at its mean and well below its peak. One that grows steadily
    ends at its peak, which is up to twice its mean. One that is full all along ends at both.
    """
    end, average, peak = (figures["mean"][:, column] for column in columns)
    # The errors of the two are correlated, so this overstates that of their difference.
    noise = np.nan_to_num(end - figures["ci_low"][:, columns[0]])
    grown: Any = (end >= _NOTICEABLE_QUEUE) & (end > 0.6 * peak)
    return np.asarray(grown & (end > 1.15 * average) & (end - average > noise))
