"""Which figures take their adjusted means, and with what intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clismo_exp.stats import rare
from clismo_exp.stats.moments import Moments

# A fit can fail where no replication has been yet, and the closer the fit, the more that weighs.
# So an interval allows for one more row of which it explains nothing, and for so many more that
# miss it by as much as the worst one did.
_FURTHER_MISSES = 3
_MOST_SPREAD = 0.9  # of the plain rows'; a smaller gain is as likely to be luck


@np.errstate(all="ignore")
def with_adjusted(
    plain: dict[str, Any], moments: Moments, barred: Sequence[int], linked: Sequence[Sequence[int]]
) -> dict[str, Any]:
    """The summary's columns, given also the moments of the adjusted rows.

    The measures that are `barred` stay plain, and each set that is `linked` is adjusted as one.
    """
    own, count = moments.columns(exact=False), plain["n"]
    mean = own["mean"]
    furthest, worst_miss = (np.maximum(*rare.distances(each)) for each in (plain, own))
    unexplained = np.maximum(rare.unseen_share(count) * plain["sd"], furthest / count)
    allowance = np.hypot(unexplained, _FURTHER_MISSES * worst_miss / count)
    half = np.hypot(own["ci_high"] - mean, allowance)
    is_flat = rare.is_flat(plain["mean"], plain["sd"])
    # The allowances have no say, or a fit that warns of a long tail would be the one passed over.
    pays = (own["sd"] <= _MOST_SPREAD * plain["sd"]) & ~is_flat
    pays &= (plain["min"] < mean) & (mean < plain["max"]) & ~rare.is_rare(plain)
    pays[:, barred] = False
    for places in linked:
        pays[:, places] &= (pays | is_flat)[:, places].all(axis=1, keepdims=True)
    figures = {"mean": mean, "ci_low": mean - half, "ci_high": mean + half}
    return {
        **plain,
        **{name: np.where(pays, figure, plain[name]) for name, figure in figures.items()},
        "adjusted": pays,
        "plain_mean": np.where(pays, plain["mean"], np.nan),
    }
