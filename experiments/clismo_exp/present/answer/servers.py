"""How servers spend their time on duty, and which of them hold the system back.

A step's `utilization` misleads twice: it counts only that step's use of servers that are shared,
and it counts servers that do no work, because their client is blocked or waits somewhere else.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from clismo_exp.stats.moments import Estimate

Statistic: TypeAlias = Callable[[str, str], Estimate]  # of a step, by name


class ServerUse(NamedTuple):
    """One owner's servers over all the `steps` that use them, in shares of their time on duty."""

    owner: str
    steps: Sequence[str]
    utilization: float
    kept_idle: float  # kept by a client who waits, or is blocked, at another step
    working: float  # with repairs, and without the blocked and the kept idle


def blocked_share(statistic: Statistic, step: str) -> Estimate:
    """The part of a step's utilisation in which its servers hold a blocked client."""
    blocked, on_duty = statistic(step, "mean_blocked"), _on_duty(statistic, [step])
    names = "mean", "sd", "low", "high"
    return blocked._replace(**{name: getattr(blocked, name) / on_duty for name in names})


def server_uses(
    statistic: Statistic,
    owners: Mapping[str, str],
    keeping: Mapping[tuple[str, str], float],
) -> list[ServerUse]:
    """Those that do the most work come first; the unused and the unlimited are left out.

    `owners` has the owner of each step's servers. `keeping[owner, step]` is the share of the delay
    at a step that is borne by clients who keep a server of that owner.
    """

    def total(name: str, steps: Sequence[str]) -> float:
        return sum(statistic(step, name).mean for step in steps)

    uses = []
    for owner in dict.fromkeys(owners.values()):
        steps = [step for step in owners if owners[step] == owner]
        on_duty = _on_duty(statistic, steps)
        if math.isnan(on_duty):
            continue
        kept_idle = sum(
            share * (total("mean_queue", [step]) + total("mean_blocked", [step]))
            for (kept, step), share in keeping.items()
            if kept == owner and step not in steps
        )
        working = max(total("mean_busy", steps) - total("mean_blocked", steps) - kept_idle, 0)
        utilization = total("utilization", steps)
        uses.append(ServerUse(owner, steps, utilization, kept_idle / on_duty, working / on_duty))
    return sorted(uses, key=lambda use: -use.working)


def _on_duty(statistic: Statistic, steps: Sequence[str]) -> float:
    """The mean number of these steps' common servers on duty, which utilisation divides by."""
    utilization = sum(statistic(step, "utilization").mean for step in steps)
    up = sum(statistic(s, "mean_busy").mean - statistic(s, "mean_down").mean for s in steps)
    return up / utilization if utilization > 0 and up > 0 else math.nan
