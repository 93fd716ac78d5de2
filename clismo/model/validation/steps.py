"""A step's settings."""

import math
from collections import Counter
from collections.abc import Iterator

from clismo.ir.operations.limits import MAX_INT
from clismo.model.analysis import reads_client
from clismo.model.settings import BatchSettings, PoolSettings, StepSettings
from clismo.model.validation.pools import owner_of, pool_of, refuse_unlimited, taken_from
from clismo.model.validation.reading import Reading
from clismo.syntax.diagnostics import error

_MOST_FED_AT_ONCE = 1_000_000
_BATCH_LIMITS = ("max_batch", "min_batch", "batch_wait")
_NOT_WITH_TIME_SHARING = (
    "needs overtake keep releases preempt queue_limit when_full choose shift_length shift_end "
    "open_hours break_hours "
    "prefers fails_by repaired_by max_batch min_batch batch_wait combine becomes always_fed "
    "needs() pick() ready() priority() patience() turnaround() time_to_failure() repair_time()"
)


def read_step(reading: Reading, name: str) -> StepSettings:
    pool, key = pool_of(reading, name), f"{name}.needs"
    if pool.owner != name:
        taken_from(reading, f"{name}.servers", reading[f"{name}.servers"])
    needs = [each for need in reading[key] if (each := taken_from(reading, key, need))]
    settings = StepSettings(
        pool,
        needs=tuple(each.owner for each in needs),
        overtake=reading[f"{name}.overtake"],
        keep=_keep(reading, name, [pool, *needs]),
        releases=_releases(reading, name),
        preempt=reading.word(f"{name}.preempt"),
        queue_limit=reading.limit(
            f"{name}.queue_limit", reading[f"{name}.queue_limit"], 0, MAX_INT
        ),
        when_full=reading.word(f"{name}.when_full"),
        wait_target=reading.amount(f"{name}.wait_target"),
        time_sharing=reading[f"{name}.time_sharing"],
        batch=_batch(reading, name),
        becomes=reading[f"{name}.becomes"],
        always_fed=reading[f"{name}.always_fed"],
    )
    if owner_of(reading, name):
        _check_functions(reading, name, pool)
        _check_enough(reading, name, [pool, *needs])
        _check_mixes(reading, name, settings)
    return settings


def _members(reading: Reading, pool: PoolSettings) -> list[PoolSettings]:
    return [pool_of(reading, member) for member in pool.any_of] or [pool]


def _check_functions(reading: Reading, step: str, pool: PoolSettings) -> None:
    members = _members(reading, pool)
    if not reading.functions(step, "attend_client"):
        names = {name for member in members for name in member.names}
        are_named = all(member.names for member in members)
        if not (are_named and all(reading.functions(name, "attend_client") for name in names)):
            hint = "add attend_client(), which returns the length of a service"
            reading.report(step, f"step {step} needs attend_client()", hint)
    ways = {each.specs for each in reading.functions(step, "time_to_failure")}
    if ways:
        for member in members:
            refuse_unlimited(reading, member)
    for repair in reading.functions(step, "repair_time"):
        if pool.owner != step and repair.specs not in ways:
            message = f"{step}.repair_time() has no effect: {step} has no such time_to_failure()"
            hint = (
                f"breakdowns belong to the servers; give it on {pool.owner}, or on a named server"
            )
            reading.problems.append(error(message, repair.at, hint))


def _check_enough(reading: Reading, step: str, wanted: list[PoolSettings]) -> None:
    """Each need, with those that can be met only by its members, against what these ever have."""
    if len(wanted) == 1:
        return
    counts = Counter(wanted)
    for need in counts:
        asked = sum(n for other, n in counts.items() if set(other.members) <= set(need.members))
        sizes = [member.count for member in _members(reading, need)]
        most = sum(math.inf if size is None else size for size in sizes)
        if asked > max(most, 1):
            message = f"{step} needs {asked:,} of {need.owner}, which never has more than {most:,}"
            reading.report(f"{step}.needs", message, f"need fewer, or give {need.owner} more")


def _keep(reading: Reading, step: str, wanted: list[PoolSettings]) -> bool | tuple[str, ...]:
    key = f"{step}.keep"
    if isinstance(reading[key], bool):
        return bool(reading[key])
    kept = [each.owner for name in reading[key] if (each := taken_from(reading, key, name))]
    taken = {name for need in wanted for name in (need.owner, *need.members)}
    for name in kept:
        if name not in taken and not reading.functions(step, "needs"):
            hint = f"add {name} to its needs, or leave it out here"
            reading.report(key, f"{key} names {name}, which {step} does not take", hint)
    return tuple(kept)


def _keepers(reading: Reading, step: str) -> Iterator[str]:
    """From this step backwards, since the one that is looked for is usually just before it."""
    place = reading.steps.index(step) if step in reading.listed_steps else 0
    steps = (reading.steps[place - back] for back in range(len(reading.steps)))
    return (each for each in steps if _declares_keep(reading, each))


def _declares_keep(reading: Reading, step: str) -> bool:
    """It may be False, so that a study can try both ways."""
    return step in reading.listed_steps and reading.gives(f"{step}.keep")


def _releases(reading: Reading, step: str) -> tuple[str, ...]:
    key = f"{step}.releases"
    names = tuple(dict.fromkeys(reading[key]))
    for name in names:
        if not reading.is_used(key, name) or _declares_keep(reading, name):
            continue
        members = set(pool_of(reading, name).members) if owner_of(reading, name) == name else set()
        is_resource = reading.is_resource(name)
        keepers = _keepers(reading, step)
        if not any(_may_take(reading, keeper, members, is_resource) for keeper in keepers):
            if is_resource:
                hint = f"add keep = [{name}] to the step that takes it"
                reading.report(key, f"{key} names {name}, which no step keeps", hint)
            else:
                hint = f"add keep = True to {name}"
                reading.report(key, f"{key} names {name}, which keeps no server", hint)
    return names


def _may_take(reading: Reading, step: str, owners: set[str], also_as_servers: bool) -> bool:
    key = f"{step}.needs"
    needs = [need for need in reading[key] if reading.is_used(key, need)]
    needs += [step] if also_as_servers else []
    taken = {member for name in needs for member in pool_of(reading, name).members}
    return bool(owners and reading.functions(step, "needs")) or not owners.isdisjoint(taken)


def _batch(reading: Reading, step: str) -> BatchSettings | None:
    key = f"{step}.combine"
    if reading.gives(key):
        hint = "a batch is then exactly the types listed"
        reading.refuse_all(
            step, f"{' '.join(_BATCH_LIMITS)} size()", "cannot go with combine", hint
        )
        if not reading[key]:
            reading.report(key, f"{key} is empty", "list the types of client that go together")
        return BatchSettings(combine=reading[key])
    if not any(reading.gives(f"{step}.{name}") for name in _BATCH_LIMITS):
        reading.refuse_all(step, "size() batch_by()", "needs batches", "add max_batch")
        return None
    most, least, wait = (reading.amount(f"{step}.{name}") for name in _BATCH_LIMITS)
    smallest = math.ulp(0) if reading.functions(step, "size") else 1
    if most < smallest:
        reading.refuse(f"{step}.max_batch", "must have room for a client")
    if least == math.inf:
        least = most if smallest < 1 or most == math.inf else math.floor(most)
    elif least > most:
        reading.refuse(f"{step}.min_batch", f"cannot be above max_batch, {most:g}")
    elif smallest == 1 and math.ceil(round(least, 9)) > round(most, 9):  # without float noise
        rule = f"must leave a whole number of clients up to max_batch, {most:g}"
        reading.refuse(f"{step}.min_batch", rule)
    return BatchSettings(least, most, wait)


def _check_mixes(reading: Reading, step: str, settings: StepSettings) -> None:
    pool = settings.pool
    if settings.time_sharing:
        hint = "it goes with route() and balk()"
        reading.refuse_all(step, _NOT_WITH_TIME_SHARING, "cannot go with time_sharing", hint)
        if pool.owner != step or pool.names or pool.rota or pool.count is None:
            message = f"time_sharing needs {step} to have a number of servers of its own"
            reading.report(f"{step}.time_sharing", message, "write, for example, servers = 2")
    if settings.preempt != "no":
        hint = "pick() prices only idle servers; interrupt at a step without it"
        reading.refuse_all(step, "pick()", "cannot go with preempt", hint)
    if settings.batch and settings.keep and not settings.becomes:
        message = f"{step}.keep cannot go with batches: their servers belong to no one client"
        reading.report(f"{step}.keep", message, "keep them at an earlier step, or add 'becomes'")
    if settings.batch:
        _check_filling(reading, step, settings, settings.batch)
    if settings.always_fed:
        _check_feeding(reading, step, settings)


def _check_filling(
    reading: Reading, step: str, settings: StepSettings, batch: BatchSettings
) -> None:
    """A step that could never start a batch would serve nobody, without a word."""
    drains = not batch.combine and reading[f"{reading.program.simulation}.drain"]
    if drains or batch.wait < math.inf:
        return
    needed, places = len(batch.combine) or batch.least, settings.queue_limit
    if needed == math.inf:
        message = f"a batch at {step} can never fill, since it has no limit"
        reading.report(step, message, "give it a max_batch, a min_batch or a batch_wait")
    elif places is not None and places + 1 < needed and not reading.functions(step, "size"):
        # A client that frees one of the step's servers joins even a full queue.
        others, members = set(reading.steps) - {step}, set(settings.pool.members)
        if not any(_may_take(reading, other, members, True) for other in others):
            message = f"a batch at {step} can never fill: it needs {math.ceil(needed):,} clients"
            hint = f"they gather in the queue, so it needs {math.ceil(needed) - 1:,} places or more"
            reading.report(f"{step}.queue_limit", message, hint)


def _check_feeding(reading: Reading, step: str, settings: StepSettings) -> None:
    key, pool = f"{step}.always_fed", settings.pool
    wanted = [pool_of(reading, need) for need in settings.needs] if pool.is_notional else [pool]
    if all(any(member.count is None for member in _members(reading, need)) for need in wanted):
        hint = "give it a number of servers"
        reading.report(key, f"{key} would never stop, since {step}'s servers are unlimited", hint)
    if any(map(reads_client, reading.functions(step, "ready"))):
        hint = "ready() is asked before the client is made"
        reading.report(key, f"{key} cannot go with a ready() that reads current_client", hint)
    reason, hint = "cannot go with always_fed", "feed the parts at a step before this one"
    reading.refuse_all(step, "combine size() batch_by()", reason, hint)
    if settings.batch and not settings.batch.combine and settings.batch.most > _MOST_FED_AT_ONCE:
        message = f"{key} needs a max_batch of at most {_MOST_FED_AT_ONCE:,}"
        reading.report(key, message, "it brings a full batch each time")
