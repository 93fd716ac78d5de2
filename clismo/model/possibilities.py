"""What can happen at each step and to each owner of servers, in any design of a model."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from clismo.model import analysis
from clismo.model.model import Model
from clismo.semantics.types import SERVER, STEP, ListOf


class Possibilities:
    """In doubt, a thing can happen."""

    def __init__(self, model: Model) -> None:
        self.steps, self._program = model.steps, model.program
        self._written = model.design()
        self._pools = {pool.owner: pool for pool in self._written.pools}
        self._variable = model.variable
        self.calls = list(analysis.calls(self._program, analysis.run_functions(self._program)))
        self.moves = any(call.callee == "move_client" for call in self.calls)

    def has_function(self, structures: Collection[str], *names: str) -> bool:
        functions = (f for each in structures for f in self._program.structures[each].functions)
        return any(function.name in names for function in functions)

    def has_attribute(self, structures: Collection[str], *names: str) -> bool:
        return any(f"{s}.{name}" in self._program.attributes for s in structures for name in names)

    def always(self, structures: Collection[str], attribute: str, *values: object) -> bool:
        """Whether each has one of these values in every design."""
        keys = [f"{structure}.{attribute}" for structure in structures]
        return all(key not in self._variable and self._written[key] in values for key in keys)

    def owners(self, name: str) -> set[str]:
        """Those whose servers count in the statistics of a step or a resource."""
        return self._taken.get(name, {name})

    def users(self, name: str) -> list[str]:
        """The steps that may take a resource's servers, or the same servers as a step."""
        return list(
            dict.fromkeys(step for owner in self.owners(name) for step in self._takers[owner])
        )

    def can_fail(self, name: str) -> bool:
        return not self._failing.isdisjoint(self.owners(name))

    def can_wait(self, step: str) -> bool:
        if self.moves:  # a moved client brings its wait along
            return True
        if self.has_attribute([step], "time_sharing") and self.always([step], "time_sharing", True):
            return False
        return (
            self.has_function([step], "ready", "pick", "needs")
            or self.is_batched([step])
            or self.has_attribute([step], "needs")
            or not self._is_unlimited(self._owner(step))
        )

    def is_batched(self, steps: Collection[str]) -> bool:
        return self.has_attribute(steps, "max_batch", "min_batch", "batch_wait", "combine")

    def can_be_preempted(self, step: str) -> bool:
        owners = self.owners(step)
        return not (self.always(owners, "shift_end", "finish") and self._seized.isdisjoint(owners))

    def most_busy(self, name: str) -> int | str | None:
        """Its number of servers; or the attribute that gives it, where designs differ in that."""
        owner = self._owner(name)
        if owner is None:
            return None
        key = f"{owner}.servers"
        return key if key in self._variable else self._pools[owner].count

    def _owner(self, name: str) -> str | None:
        """The one owner of its `servers`, if it has any."""
        settings = self._written.step_settings.get(name)
        pool = settings.pool if settings else self._pools[name]
        return None if self._is_rewired or pool.any_of or pool.is_notional else pool.owner

    def _is_unlimited(self, owner: str | None) -> bool:
        if owner is None or self.has_attribute([owner], "open_hours", "break_hours"):
            return False
        return self.most_busy(owner) is None and not self._pools[owner].rota

    @cached_property
    def _is_rewired(self) -> bool:
        """Whether designs may differ in whose servers a step takes."""
        variable = (self._program.attributes[key] for key in self._variable)
        return any(
            each.name in ("servers", "needs", "any_of") and each.type in (STEP, ListOf(STEP))
            for each in variable
        )

    @cached_property
    def _taken(self) -> dict[str, set[str]]:
        taken, every = {}, set(self._pools)
        for step, settings in self._written.step_settings.items():
            if self._is_rewired or self.has_function([step], "needs"):
                taken[step] = every
            else:
                pools = [settings.pool, *(self._pools[need] for need in settings.needs)]
                taken[step] = {member for pool in pools for member in pool.members}
        return taken

    @cached_property
    def _takers(self) -> dict[str, list[str]]:
        takers = defaultdict(list)
        for step, owners in self._taken.items():
            for owner in owners:
                takers[owner].append(step)
        return takers

    @cached_property
    def _seized(self) -> set[str]:
        """The owners whose servers a step may take by pre-empting."""
        steps = (step for step in self._taken if not self.always([step], "preempt", "no"))
        return set().union(*(self._taken[step] for step in steps))

    @cached_property
    def _failing(self) -> set[str]:
        holders = {str(f.owner) for f in analysis.functions_named(self._program, "time_to_failure")}
        servers = {name for name in holders if self._program.structures[name].kind is SERVER}
        failing = {owner for name in holders - servers for owner in self.owners(name)}
        return failing | {
            owner
            for owner, pool in self._pools.items()
            if servers
            and (f"{owner}.servers" in self._variable or servers.intersection(pool.names))
        }
