"""The engine's settings for each design, read again only where a value is new."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from operator import itemgetter, methodcaller
from typing import Any, TypeAlias, TypeVar

from clismo.ir.nodes import Program
from clismo.model.design import DesignError, Overlay
from clismo.model.settings import RunSettings, StepSettings
from clismo.model.validation import OF_THE_OWNER, Validation
from clismo.semantics.types import SIMULATION, STEP
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, EXIT
from clismo.syntax.diagnostics import error
from clismo.syntax.source import Source

REMEMBERED = 512  # sets of values, for each step

Settings: TypeAlias = tuple[RunSettings, dict[str, StepSettings]]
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
        self.steps = steps
        self.as_written = self._checked(written, self._read_all)

    def reader(self, keys: Collection[str]) -> Reader:
        """What gives the settings of a design from the values of its changed attributes, `keys`."""
        run, steps = self.as_written
        of_run = self._changed(keys, self.program.simulation, ENGINE_ATTRIBUTES[SIMULATION])
        links = [f"{step}.servers" for step in steps]
        links = [key for key in links if self.program.attributes[key].type is STEP]
        if any(key in keys for key in [f"{self.program.simulation}.steps", *links]):
            of_steps = [self._changed(keys, step, ENGINE_ATTRIBUTES[STEP]) for step in self.steps]
            return self._memo([key for some in [of_run, *of_steps] for key in some], self._read_all)
        read_run = self._memo(of_run, Validation.run) if of_run else None
        read_steps = []
        for name, settings in steps.items():
            own = self._changed(keys, name, ENGINE_ATTRIBUTES[STEP])
            shared = self._changed(keys, settings.owner, ("servers", *OF_THE_OWNER))
            if own or shared:
                read = self._memo([*dict.fromkeys(own + shared)], methodcaller("step", name))
                read_steps.append((name, read))

        def reader(changed: Mapping[str, Any]) -> Settings:
            updated = steps.copy() if read_steps else steps
            for name, read in read_steps:
                updated[name] = read(changed)
            return read_run(changed) if read_run else run, updated

        return reader

    @staticmethod
    def _changed(keys: Collection[str], owner: str, names: Collection[str]) -> list[str]:
        return [key for name in names if (key := f"{owner}.{name}") in keys]

    def _memo(
        self, keys: list[str], read: Callable[[Validation], T]
    ) -> Callable[[Mapping[str, Any]], T]:
        @lru_cache(REMEMBERED)
        def settings(values: Any) -> T:
            changed = dict(zip(keys, values if len(keys) > 1 else [values], strict=True))
            return self._checked(Overlay(self.written, changed), read)

        pick = itemgetter(*keys)
        return lambda changed: settings(pick(changed))

    def _checked(self, values: Mapping[str, Any], read: Callable[[Validation], T]) -> T:
        validation = Validation(self.program, values)
        settings = read(validation)
        if validation.problems:
            raise DesignError(self.source, validation.problems)
        return settings

    def _read_all(self, validation: Validation) -> Settings:
        key = f"{self.program.simulation}.steps"
        steps = [step for step in validation.steps if step != EXIT]
        if strangers := [step for step in steps if step not in self.steps]:
            message = f"the model was loaded without {strangers[0]} among its steps"
            hint = f"load it with {key} in `settings` or `varied`"
            validation.problems.append(error(message, self.program.attributes[key].at, hint))
        return validation.run(), {step: validation.step(step) for step in steps}
