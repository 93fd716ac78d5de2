"""A design: values for some attributes, and all that follows from them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from clismo.model.settings import PoolSettings, RunSettings, StepSettings
from clismo.syntax.diagnostics import ModelError

Value: TypeAlias = int | float | bool | str | tuple[int | float | bool | str, ...]


class DesignError(ModelError):
    """Values that the model cannot take, or that the engine cannot run."""


class Design:
    """`chosen` holds what was given or drawn, and `changed` also the attributes derived from it.

    `design[key]` is the value of any attribute; that of a `column` is a read-only memoryview.
    """

    __slots__ = (
        "_written",
        "changed",
        "chosen",
        "resource_settings",
        "run_settings",
        "step_settings",
    )

    def __init__(
        self,
        chosen: dict[str, Value],
        changed: dict[str, Any],
        written: Mapping[str, Any],
        run_settings: RunSettings,
        step_settings: Mapping[str, StepSettings],
        resource_settings: Mapping[str, PoolSettings],
    ) -> None:
        self.chosen = chosen
        self.changed = changed
        self._written = written
        self.run_settings = run_settings
        self.step_settings = step_settings
        self.resource_settings = resource_settings

    @property
    def pools(self) -> list[PoolSettings]:
        """Those of the steps that own servers, in their order, and then of the resources."""
        owned = [step.pool for name, step in self.step_settings.items() if step.owner == name]
        return [*owned, *self.resource_settings.values()]

    def __getitem__(self, key: str) -> Any:
        return self.changed[key] if key in self.changed else self._written[key]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Design) and self.chosen == other.chosen

    def __hash__(self) -> int:
        return hash(frozenset(self.chosen.items()))

    def __repr__(self) -> str:
        return f"Design({self.chosen!r})"


class Overlay(dict[str, Any]):
    """Changed values, in front of those of the model as written."""

    __slots__ = ("_written",)

    def __init__(self, written: Mapping[str, Any], changed: Mapping[str, Any]) -> None:
        self.update(changed)
        self._written = written

    def __missing__(self, key: str) -> Any:
        return self._written[key]
