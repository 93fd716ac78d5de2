"""What a design's steps take and do, and the words for it in the diagrams."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

from clismo.ir.nodes import Const
from clismo.model import Design, Model, analysis
from clismo.model.reach import members_returned
from clismo.model.settings import PoolSettings, StepSettings
from clismo.semantics.vocabulary import ITS_ENTRY
from clismo_exp.wording import counted, listed, value_text

Naming = Callable[[str], str]  # from a structure's name to what a reader calls it

_MOST_NAMES = 4


class Wiring:
    """A need is an owner of servers, or a resource that is an `any_of`."""

    def __init__(self, model: Model, design: Design) -> None:
        self._program, self._reach, self._design = model.program, model.reach, design
        self.steps = {name: design.step_settings[name] for name in design.run_settings.steps}
        self.pools = {pool.owner: pool for pool in design.pools if not pool.is_notional}

    def has(self, structure: str, function: str) -> bool:
        return (structure, function) in self._reach.returned

    def returned(self, structure: str, function: str) -> list[str]:
        """The structures that a function may return."""
        return members_returned(self._program, self._reach, structure, function, self._fixed)

    @cached_property
    def _fixed(self) -> dict[str, Any]:
        attributes = self._program.attributes.items() if self._program.families else ()
        return {key: self._design[key] for key, each in attributes if not each.assigned}

    def always_takes(self, step: str) -> list[str]:
        """Its `servers` and its `needs`."""
        settings = self.steps[step]
        return [need for need in (settings.owner, *settings.needs) if need in self.pools]

    def may_take(self, step: str) -> list[str]:
        """What its `needs()` may add."""
        owners = [
            self.steps[n].owner if n in self.steps else n for n in self.returned(step, "needs")
        ]
        return [need for need in dict.fromkeys(owners) if need in self.pools]

    def keeps(self, step: str) -> list[str]:
        keep, taken = self.steps[step].keep, self.always_takes(step)
        if isinstance(keep, bool):
            return taken if keep else []
        return [need for need in keep for _ in range(taken.count(need) or 1)]

    def users(self, owner: str) -> list[str]:
        """The steps at which its servers may serve."""
        return list(self._users.get(owner, ()))

    def sharers(self, owner: str) -> list[str]:
        """The steps whose `servers` are just its servers."""
        return [step for step in self.users(owner) if self.steps[step].owner == owner]

    @cached_property
    def _users(self) -> dict[str, dict[str, None]]:
        users: dict[str, dict[str, None]] = {}
        for step in self.steps:
            for need in (*self.always_takes(step), *self.may_take(step)):
                for owner in self.pools[need].members:
                    users.setdefault(owner, {})[step] = None
        return users

    def links(self, resources: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        """From these, and the `any_of`s that list them, to what takes them, with a word on how."""
        choices = [name for name, pool in self.pools.items() if {*pool.any_of} & {*resources}]
        for name in choices:
            pool = self.pools[name]
            for member, wait in zip_longest(pool.any_of, pool.overflow):
                if member in resources:
                    yield member, name, f"after {value_text(wait)}" if wait else ""
        needs = {*resources, *choices}
        for step in self.steps:
            taken, kept = self.always_takes(step), self.keeps(step)
            for need in dict.fromkeys([*taken, *self.may_take(step)]):
                if need in needs:
                    count = {0: "at times", 1: ""}.get(taken.count(need), str(taken.count(need)))
                    words = [count, "kept" if need in kept else ""]
                    yield need, step, ", ".join(filter(None, words))
        for owner, pool in self.pools.items():
            if pool.repaired_by in needs:
                yield pool.repaired_by, owner, "repairs"

    def has_turnaround(self, owner: str) -> bool:
        sharers = [name for name in self.users(owner) if owner in self.steps[name].pool.members]
        names = owner, *self.pools[owner].names, *sharers
        return any(self.has(name, "turnaround") for name in names)

    def transfers(self, structure: str, named: Naming = str) -> Iterator[tuple[str, str]]:
        """Where its functions put clients, each with words such as "sends Van" or "sends"."""
        for call in analysis.calls(self._program, self._program.structures[structure].functions):
            if call.callee not in ("send", "move_client"):
                continue
            who, where = call.args[:2]
            words = "moves clients" if call.callee == "move_client" else "sends"
            if isinstance(who, Const):
                words += f" {named(str(who.value))}"
            anywhere = self._reach.destinations[structure]
            for place in [where.value] if isinstance(where, Const) else anywhere:
                if place != ITS_ENTRY:
                    yield str(place), words
                elif isinstance(who, Const):
                    yield from ((entry, words) for entry in self.entries(str(who.value)))

    def entries(self, client: str) -> list[str]:
        return self.returned(client, "entry") or list(self.steps)[:1]


def servers_in_words(pool: PoolSettings, named: Naming = str) -> str:
    if pool.any_of:
        return f"any of {names_in_words(pool.any_of, named)}"
    if pool.rota:
        fewest = min((count for count in pool.rota if count is not None), default=0)
        return f"{fewest} to {'unlimited' if pool.count is None else pool.count} servers"
    return "unlimited" if pool.count is None else counted(pool.count, "server")


def names_in_words(names: Sequence[str], named: Naming = str) -> str:
    """As in "Berths, 2 Cranes"."""
    counts = {named(name): names.count(name) for name in names}
    return listed([f"{n} {name}" if n > 1 else name for name, n in counts.items()], _MOST_NAMES)


def rules_in_words(wiring: Wiring, step: str, named: Naming = str) -> Iterator[str]:
    """What a step takes besides its `servers`, and how it starts and gathers clients."""
    settings = wiring.steps[step]
    if settings.needs:
        yield f"needs {names_in_words(settings.needs, named)}"
    if wiring.has(step, "needs"):
        yield f"may need {names_in_words(wiring.may_take(step), named) or 'more'}"
    if settings.time_sharing:
        yield "time sharing"
    if wiring.has(step, "ready"):
        yield "waits until ready()"
    if settings.always_fed:
        yield f"always fed with {named(settings.always_fed)}"
    yield from _batch_in_words(settings, named)


def _batch_in_words(settings: StepSettings, named: Naming) -> Iterator[str]:
    if (batch := settings.batch) and batch.combine:
        yield f"combines {names_in_words(batch.combine, named)}"
    elif batch and math.isfinite(batch.most):
        if batch.least == batch.most and batch.wait == math.inf:
            yield f"batches of {value_text(batch.most)}"
        else:
            yield f"batches of up to {value_text(batch.most)}"
    elif batch:
        yield "batches of any size"
    if settings.becomes:
        yield f"makes {named(settings.becomes)}"
