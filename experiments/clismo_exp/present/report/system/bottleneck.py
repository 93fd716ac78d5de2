"""Which servers hold the system back.

A step's `utilization` misleads twice: it counts only that step's use of servers that are shared,
and it counts servers that do no work, because their client is blocked or waits somewhere else.
`working` leaves out too much: a turnaround, a repair and a bed that is kept during an operation
cannot be done without.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clismo.model.settings import PoolSettings
from clismo_exp.present.answer.servers import Statistic, mean_on_duty, total
from clismo_exp.present.report.system.keeping import Keeping
from clismo_exp.present.wiring import Wiring


class ServerUse(NamedTuple):
    """One owner's servers over all the `steps` that use them, in shares of their time on duty."""

    owner: str
    steps: Sequence[str]
    utilization: float
    kept_idle: float  # kept by a client who waits, or is blocked, at another step
    blocked: float
    down: float
    at_work: float
    on_duty: float  # the mean number of servers


class Bottleneck(NamedTuple):
    """An owner of servers or an `any_of`, and the steps that take it."""

    need: str
    steps: Sequence[str]
    at_work: float


def find_bottleneck(wiring: Wiring, uses: Mapping[str, ServerUse]) -> Bottleneck | None:
    """The first member of an `any_of` is busy by design, so it is judged with the others."""
    takers: dict[str, list[str]] = defaultdict(list)
    for step in wiring.steps:
        for need in dict.fromkeys([*wiring.always_takes(step), *wiring.may_take(step)]):
            takers[need].append(step)
    repairers = [pool.repaired_by for pool in wiring.pools.values() if pool.repaired_by]
    found = []
    for need in dict.fromkeys([*takers, *repairers]):
        members = [wiring.pools[name] for name in wiring.pools[need].members]
        used = [uses[each.owner] for each in members if each.owner in uses]
        if used and all(each.count is not None for each in members):
            on_duty = sum(use.on_duty for use in used)
            on_duty += sum(_usual_count(each) for each in members if each.owner not in uses)
            at_work = sum(use.at_work * use.on_duty for use in used) / on_duty
            found.append(Bottleneck(need, takers[need], at_work))
    if len(found) < 2 and len(wiring.steps) < 2:
        return None
    return max((each for each in found if each.at_work > 0), key=lambda b: b.at_work, default=None)


def _usual_count(pool: PoolSettings) -> float:
    return sum(filter(None, pool.rota)) / len(pool.rota) if pool.rota else pool.count or 0


def server_uses(statistic: Statistic, wiring: Wiring, keeping: Keeping) -> list[ServerUse]:
    """Those that do the most work come first; the unused and the unlimited are left out."""
    accounts = _Accounts(statistic, wiring, keeping)
    uses = [accounts.use(owner) for owner, pool in wiring.pools.items() if not pool.any_of]
    return sorted(filter(None, uses), key=lambda use: -use.at_work)


class _Accounts:
    def __init__(self, statistic: Statistic, wiring: Wiring, keeping: Keeping) -> None:
        self._statistic, self._wiring, self._keeping = statistic, wiring, keeping
        self._kept: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by owner
        for need, step in keeping:
            for owner in wiring.pools[need].members:
                self._kept[owner].append((need, step))
        self._down: dict[str, float] = defaultdict(float)  # servers, by their repairer
        for owner, pool in wiring.pools.items():
            if pool.repaired_by:
                self._down[pool.repaired_by] += self._total(owner, "mean_down")

    def use(self, owner: str) -> ServerUse | None:
        wiring, pool = self._wiring, self._wiring.pools[owner]
        own_use = self._total(owner, "utilization")
        everywhere = self._statistic(owner, "total_utilization").mean
        utilization = own_use if math.isnan(everywhere) else everywhere
        on_duty = (
            mean_on_duty(self._statistic, self._reporters(owner)) if pool.has_shifts else pool.count
        )
        if not (utilization > 0 and on_duty):
            return None
        if math.isnan(on_duty):  # only other steps' needs take it
            on_duty = _usual_count(pool)
        kept_idle = min(self._kept_idle(owner) / on_duty, utilization)
        resting = own_use - self._total(owner, "working")
        if math.isnan(resting) or self._is_kept(owner) or wiring.has_turnaround(owner):
            resting = self._total(owner, "mean_blocked") / on_duty + kept_idle
        resting += self._empty_room(owner)
        at_work = max(utilization - resting + self._under_repair(owner) / on_duty, 0)
        blocked, down = (self._total(owner, n) / on_duty for n in ("mean_blocked", "mean_down"))
        shares = utilization, kept_idle, min(blocked, utilization - kept_idle), down, at_work
        return ServerUse(owner, wiring.users(owner), *shares, on_duty)

    def _reporters(self, owner: str) -> list[str]:
        """The structures whose statistics are about this owner's servers."""
        return self._wiring.sharers(owner) if owner in self._wiring.steps else [owner]

    def _total(self, owner: str, which: str) -> float:
        return total(self._statistic, self._reporters(owner), which)

    def _empty_room(self, owner: str) -> float:
        """An oven that always runs, half full, is at work for half of its time."""
        share, wiring = 0.0, self._wiring
        for name in wiring.sharers(owner):
            batch = wiring.steps[name].batch
            most = batch.most if batch and not wiring.has(name, "size") else math.inf
            filled = self._statistic(name, "mean_batch").mean / most
            if filled > 0:
                share += self._statistic(name, "working").mean * (1 - filled)
        return share

    def _is_kept(self, owner: str) -> bool:
        wiring = self._wiring
        kept = (need for step in wiring.users(owner) for need in wiring.keeps(step))
        return any(owner in wiring.pools[need].members for need in kept)

    def _kept_idle(self, owner: str) -> float:
        """A mean number of servers."""
        count, users = 0.0, set(self._wiring.users(owner))
        for need, step in self._kept.get(owner, ()):
            shares = self._keeping[need, step]
            clients = shares.waiting * self._statistic(step, "mean_queue").mean
            if step not in users:  # there it counts as blocked
                clients += shares.blocked * self._statistic(step, "mean_blocked").mean
            count += clients * self._part(owner, self._wiring.pools[need].members)
        return count

    def _part(self, owner: str, members: Sequence[str]) -> float:
        """The log does not say which member of an `any_of` was kept, so it goes by their use."""
        busy = sum(self._total(member, "mean_busy") for member in members)
        return self._total(owner, "mean_busy") / busy if busy > 0 else 0

    def _under_repair(self, owner: str) -> float:
        """A mean number of servers, without those that wait for a repairer."""
        pools, down = self._wiring.pools, self._total(owner, "mean_down")
        repairer = pools[owner].repaired_by
        if not repairer or not down or self._wiring.steps.keys() & pools[repairer].members:
            return down
        repairing = sum(self._total(member, "mean_busy") for member in pools[repairer].members)
        return down * min(repairing / self._down[repairer], 1)
