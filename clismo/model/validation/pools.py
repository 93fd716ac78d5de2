"""The settings of the servers that a step or a resource owns."""

import math
from dataclasses import replace

from clismo.model.settings import PoolSettings
from clismo.model.validation.hours import HOURS, read_hours
from clismo.model.validation.reading import Reading
from clismo.semantics.types import SERVER, STEP, ListOf

MAX_SERVERS = 1_000_000
_OF_A_POOL = f"shift_length shift_end {HOURS} prefers fails_by repaired_by repair_priority"
_OF_A_STEP = "needs overtake keep releases preempt queue_limit when_full time_sharing"
_OF_SERVERS = "turnaround() time_to_failure() repair_time()"


def pool_of(reading: Reading, name: str) -> PoolSettings:
    """That of the step at the end of a chain of sharing."""
    owner = owner_of(reading, name)
    if owner != name:
        hint = f"give it on {owner or 'the step that owns them'}"
        reason = f"has no effect: {name} shares its servers"
        reading.refuse_all(name, f"choose {_OF_A_POOL}", reason, hint)
    if owner is None:
        return PoolSettings(name)
    if owner not in reading.pools:
        reading.pools[owner] = PoolSettings(owner)  # so that a circle of repairers ends
        reading.pools[owner] = _read(reading, owner)
    return reading.pools[owner]


def owner_of(reading: Reading, name: str) -> str | None:
    chain, attributes = [name], reading.program.attributes
    while (key := f"{chain[-1]}.servers") in attributes and attributes[key].type is STEP:
        other = reading[key]
        if other in chain:
            circle = " -> ".join([*chain, other])
            hint = "one of these steps needs servers of its own"
            reading.report(key, f"servers are shared in a circle: {circle}", hint)
            return None
        if not reading.is_used(key, other):
            return None
        chain.append(other)
    return chain[-1]


def taken_from(reading: Reading, key: str, name: str) -> PoolSettings | None:
    """The servers that an attribute names, if others can take them."""
    if not reading.is_used(key, name):
        return None
    pool = pool_of(reading, name)
    if pool.is_notional:
        reading.report(key, f"{key} names {name}, which has no servers", "name a resource")
    elif not reading.is_resource(pool.owner) and reading[f"{pool.owner}.time_sharing"]:
        message = f"{key} names {name}, whose servers are for time_sharing alone"
        reading.report(key, message, "give the other steps servers of their own")
    else:
        return pool
    return None


def _is_any_of(reading: Reading, name: str | None) -> bool:
    """On a step, `any_of` is an attribute of the user's."""
    return name is not None and reading.is_resource(name) and reading.gives(f"{name}.any_of")


def _read(reading: Reading, owner: str) -> PoolSettings:
    if reading.is_resource(owner):
        reason, hint = f"has no effect: {owner} is a resource", "give it on the steps that use it"
        reading.refuse_all(owner, _OF_A_STEP, reason, hint)
    if _is_any_of(reading, owner):
        return _any_of(reading, owner)
    if not reading.gives(f"{owner}.servers"):
        reason, hint = f"has no effect: {owner} has no 'servers'", "give it on the resource"
        reading.refuse_all(owner, f"choose pick() {_OF_A_POOL} {_OF_SERVERS}", reason, hint)
        return PoolSettings(owner, None, is_notional=True)
    if reading.is_resource(owner):
        reading.refuse_all(owner, "overflow", "needs any_of", "list the members in any_of")
    key = f"{owner}.prefers"
    for step in reading[key]:
        if reading.is_resource(step):
            reading.report(key, f"{key} names {step}, which is a resource", "it lists steps")
    pool = replace(
        _servers(reading, owner),
        hours=read_hours(reading, owner),
        choose=reading.word(f"{owner}.choose"),
        shift_end=reading.word(f"{owner}.shift_end"),
        prefers=tuple(step for step in reading[key] if reading.is_used(key, step)),
    )
    return _with_breakdowns(reading, pool)


def _servers(reading: Reading, owner: str) -> PoolSettings:
    key = f"{owner}.servers"
    value, of = reading[key], reading.program.attributes[key].type
    if not isinstance(of, ListOf):
        return PoolSettings(owner, reading.limit(key, value, 0, MAX_SERVERS))
    if not value:
        reading.report(key, f"{key} is an empty list", "for no servers, write servers = 0")
        return PoolSettings(owner)
    if of.item is SERVER:
        if len(value) > MAX_SERVERS:
            reading.report(key, f"{key} has {len(value):,} servers; the limit is {MAX_SERVERS:,}")
        hours = {name: read_hours(reading, name) for name in dict.fromkeys(value)}
        return PoolSettings(owner, len(value), names=value, own_hours=tuple(map(hours.get, value)))
    rota = tuple(reading.limit(key, count, 0, MAX_SERVERS) for count in value)
    most = None if None in rota else max(count or 0 for count in rota)
    return PoolSettings(owner, most, (), rota, _shift_lengths(reading, owner, len(rota)))


def _shift_lengths(reading: Reading, owner: str, shifts: int) -> tuple[float, ...]:
    key = f"{owner}.shift_length"
    value = reading[key]
    lengths = tuple(map(float, value if isinstance(value, tuple) else [value] * shifts))
    if not reading.gives(key) and shifts > 1:
        message = f"{owner}.servers is a rota, which needs a shift_length"
        reading.report(f"{owner}.servers", message, "add, for example, shift_length = 60")
    elif len(lengths) != shifts:
        message = f"{key} has {len(lengths)} lengths, but the rota has {shifts} shifts"
        reading.report(key, message, "give one length, or one for each shift")
    elif not all(length > 0 for length in lengths):
        reading.refuse(key, "must be above 0")
    return lengths


def _any_of(reading: Reading, owner: str) -> PoolSettings:
    reason, hint = f"has no effect: {owner} is an any_of", "give it on the members"
    reading.refuse_all(owner, f"servers {_OF_A_POOL} {_OF_SERVERS}", reason, hint)
    key, members = f"{owner}.any_of", []
    if not reading[key]:
        reading.report(key, f"{key} is empty", "list the resources that can serve")
    for name in reading[key]:
        if reading.is_used(key, name) and _is_any_of(reading, owner_of(reading, name)):
            message = f"{key} names {name}, which is itself an any_of"
            reading.report(key, message, f"list the members of {name} in its place")
        elif pool := taken_from(reading, key, name):
            if pool.owner in members:
                reading.report(key, f"{pool.owner} stands twice in {key}", "list each once")
            members.append(pool.owner)
    delays = f"{owner}.overflow"
    overflow = tuple(map(float, reading[delays]))
    if reading.gives(delays) and len(overflow) != len(reading[key]):
        reading.refuse(delays, f"needs a wait for each of the {len(reading[key])} in any_of")
    elif not all(wait >= 0 for wait in overflow):
        reading.refuse(delays, "must hold waits of 0 or more")
    choose = reading.word(f"{owner}.choose") if reading.gives(f"{owner}.choose") else "first"
    return PoolSettings(owner, choose=choose, any_of=tuple(members), overflow=overflow)


def _with_breakdowns(reading: Reading, pool: PoolSettings) -> PoolSettings:
    owner = pool.owner
    can_fail = any(reading.functions(name, "time_to_failure") for name in {owner, *pool.names})
    if can_fail:
        refuse_unlimited(reading, pool)
        for server in dict.fromkeys(pool.names or [owner]):
            _check_repairs(reading, {server, owner})
    else:
        reason = f"has no effect: {owner} has no time_to_failure()"
        hint = "add time_to_failure() and repair_time()"
        reading.refuse_all(owner, "fails_by", reason, hint)
        if reading.gives(f"{owner}.repaired_by") and not reading.anything_fails:
            reading.refuse_all(owner, "repaired_by", reason, hint)
    key = f"{owner}.repaired_by"
    if not reading.gives(key):
        reading.refuse_all(owner, "repair_priority", "needs repaired_by", "name who repairs")
    repairer = taken_from(reading, key, reading[key]) if reading.gives(key) else None
    if repairer and repairer.members == (owner,):
        reading.report(key, f"{owner} cannot repair itself", "name another resource")
    if math.isnan(priority := float(reading[f"{owner}.repair_priority"])):
        reading.refuse(f"{owner}.repair_priority", "must be a number")
    return replace(
        pool,
        fails_by=reading.word(f"{owner}.fails_by"),
        repaired_by=repairer.owner if repairer else None,
        repair_priority=priority,
    )


def _check_repairs(reading: Reading, holders: set[str]) -> None:
    """The repair of a named way to fail must stand with the same servers."""
    mended = {each.specs for name in holders for each in reading.functions(name, "repair_time")}
    for name in sorted(holders):
        for failure in reading.functions(name, "time_to_failure"):
            if failure.specs and failure.specs not in mended:
                way = failure.specs[0]
                message = f"{name}.time_to_failure({way}) has no repair_time({way})"
                reading.report(name, message, f"add it to {name}")


def refuse_unlimited(reading: Reading, pool: PoolSettings) -> None:
    if pool.count is None and not pool.is_notional:
        hint = "give a number of servers, or remove time_to_failure()"
        message = f"{pool.owner}'s unlimited servers cannot fail"
        reading.report(f"{pool.owner}.servers", message, hint)
