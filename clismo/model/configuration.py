"""The engine's settings for each design, read again only where a value is new."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar

from clismo.ir.nodes import Program
from clismo.model.analysis import configures_engine
from clismo.model.design import DesignError, Overlay
from clismo.model.settings import PoolSettings, RunSettings, StepSettings
from clismo.model.validation.pools import pool_of
from clismo.model.validation.reading import Reading
from clismo.model.validation.runs import read_run
from clismo.model.validation.steps import read_step
from clismo.semantics.types import RESOURCE, SERVER, STEP, ListOf
from clismo.semantics.vocabulary import EXIT
from clismo.syntax.source import Source

REMEMBERED = 512  # sets of values, for each step


class Settings(NamedTuple):
    run: RunSettings
    steps: dict[str, StepSettings]
    resources: dict[str, PoolSettings]


Reader: TypeAlias = Callable[[Mapping[str, Any]], Settings]
T = TypeVar("T")


class Configuration:
    """`steps` are all those that a design may use."""

    def __init__(
        self, source: Source, program: Program, written: Mapping[str, Any], steps: Collection[str]
    ) -> None:
        self.source = source
        self.program = program
        self.written = written
        self.steps = frozenset(steps)
        self._looked_at: dict[object, set[str]] = {}  # structures, by what reads them
        self.as_written = self._checked(written, self._read_all)

    def reader(self, keys: Collection[str]) -> Reader:
        """What gives the settings of a design from the values of its changed attributes, `keys`."""
        in_order = (key for key in self.program.attributes if key in keys)
        changed = [key for key in in_order if configures_engine(self.program, key)]
        if any(map(self._reaches_far, changed)):
            return self._memo(changed, self._read_all)
        run, steps, resources = self.as_written
        by_owner: dict[str, list[str]] = {}
        for key in changed:
            by_owner.setdefault(self.program.attributes[key].owner, []).append(key)
        of_run = self._rereader(by_owner, read_run)
        of_steps = {n: self._rereader(by_owner, read_step, n) for n in steps}
        of_resources = {n: self._rereader(by_owner, pool_of, n) for n in resources}
        step_readers = [(name, read) for name, read in of_steps.items() if read]
        resource_readers = [(name, read) for name, read in of_resources.items() if read]

        def reader(values: Mapping[str, Any]) -> Settings:
            return Settings(
                of_run(values) if of_run else run,
                _updated(steps, step_readers, values),
                _updated(resources, resource_readers, values),
            )

        return reader

    def _reaches_far(self, key: str) -> bool:
        """Whether any structure's settings may depend on it."""
        attribute = self.program.attributes[key]
        is_of_server = self.program.structures[attribute.owner].kind is SERVER
        return is_of_server or attribute.type in (STEP, ListOf(STEP))

    def _rereader(
        self, changed: Mapping[str, list[str]], reader: Callable[..., T], *name: str
    ) -> Callable[[Mapping[str, Any]], T] | None:
        """None if nothing has changed in the structures that `reader` looks at."""
        if not changed:
            return None

        def read(reading: Reading) -> T:
            return reader(reading, *name)

        if (reader, name) not in self._looked_at:
            reading = Reading(self.program, self.written)
            read(reading)
            self._looked_at[reader, name] = {key.rpartition(".")[0] for key in reading.keys}
        keys = [key for owner in self._looked_at[reader, name] for key in changed.get(owner, ())]
        return self._memo(keys, read) if keys else None

    def _memo(
        self, keys: list[str], read: Callable[[Reading], T]
    ) -> Callable[[Mapping[str, Any]], T]:
        @lru_cache(REMEMBERED)
        def settings(values: Any) -> T:
            changed = dict(zip(keys, values if len(keys) > 1 else [values], strict=True))
            return self._checked(Overlay(self.written, changed), read)

        pick = itemgetter(*keys)
        return lambda changed: settings(pick(changed))

    def _checked(self, values: Mapping[str, Any], read: Callable[[Reading], T]) -> T:
        reading = Reading(self.program, values)
        settings = read(reading)
        if reading.problems:
            raise DesignError(self.source, reading.problems)
        return settings

    def _read_all(self, reading: Reading) -> Settings:
        key = f"{self.program.simulation}.steps"
        steps = [step for step in reading.steps if step != EXIT and not reading.is_resource(step)]
        if strangers := [step for step in steps if step not in self.steps]:
            message = f"the model was loaded without {strangers[0]} among its steps"
            reading.report(key, message, f"load it with {key} in `settings` or `varied`")
        resources = [
            each.name for each in self.program.structures.values() if each.kind is RESOURCE
        ]
        return Settings(
            read_run(reading),
            {step: read_step(reading, step) for step in steps},
            {resource: pool_of(reading, resource) for resource in resources},
        )


def _updated(
    written: dict[str, T],
    readers: list[tuple[str, Callable[[Mapping[str, Any]], T]]],
    values: Mapping[str, Any],
) -> dict[str, T]:
    return written | {name: read(values) for name, read in readers} if readers else written
