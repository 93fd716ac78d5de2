"""One reading of a design's values, and the problems that it finds."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from clismo.ir.nodes import Function, Program
from clismo.ir.operations.limits import MAX_INT
from clismo.model.analysis import functions_named
from clismo.model.settings import PoolSettings
from clismo.semantics.types import RESOURCE
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, EXIT, EngineAttribute
from clismo.syntax.diagnostics import Diagnostic, error, suggest


class Reading:
    """Settings mean nothing if there are `problems`. `keys` are the attributes that were read."""

    def __init__(self, program: Program, values: Mapping[str, Any]) -> None:
        self.program = program
        self.problems: list[Diagnostic] = []
        self.keys: set[str] = set()
        self.pools: dict[str, PoolSettings] = {}
        self._values = values
        self.steps: tuple[str, ...] = values[f"{program.simulation}.steps"]

    def __getitem__(self, key: str) -> Any:
        """An attribute that is not given has its default."""
        if key not in self.program.attributes:
            return self._known(key).default
        self.keys.add(key)
        return self._values[key]

    @cached_property
    def listed_steps(self) -> frozenset[str]:
        return frozenset(self.steps)

    @cached_property
    def anything_fails(self) -> bool:
        return bool(functions_named(self.program, "time_to_failure"))

    def gives(self, key: str) -> bool:
        """An optional attribute that only a study adds is not given while it has its default."""
        attribute = self.program.attributes.get(key)
        if not (attribute and attribute.declared):
            return False
        is_in_file = attribute.at != self.program.structures[attribute.owner].at
        return is_in_file or not self._known(key).optional or self[key] != self._known(key).default

    def functions(self, structure: str, name: str) -> list[Function]:
        return [each for each in self.program.structures[structure].functions if each.name == name]

    def is_resource(self, name: str) -> bool:
        return name != EXIT and self.program.structures[name].kind is RESOURCE

    def is_used(self, key: str, name: str) -> bool:
        """Whether the attribute names a resource, or one of the design's steps."""
        if name == EXIT:
            self.report(key, f"{key} cannot name exit, which has no servers")
        elif name not in self.listed_steps and not self.is_resource(name):
            self.report(key, f"{key} names {name}, which is not in steps", "add it to steps")
        else:
            return True
        return False

    def word(self, key: str) -> str:
        known, word = self._known(key), str(self[key])
        if word not in known.words:
            self.refuse(key, f"must be {known.wanted}", suggest(word[:100], known.words))
        return word

    def amount(self, key: str, most: float = math.inf) -> float:
        if not 0 <= self[key] <= most:
            self.refuse(key, "must be 0 or more" if most == math.inf else f"must be 0 to {most}")
        return float(self[key])

    def limit(self, key: str, value: float, least: int, most: int) -> int | None:
        return None if value == math.inf else self.whole(key, value, least, most)

    def whole(self, key: str, value: float, least: int, most: int) -> int:
        if least <= value <= most and value == int(value):
            return int(value)
        bounds = f"from {least} to {most:,}" if most < MAX_INT or value > most else f"from {least}"
        self.report(key, f"{key} takes whole numbers {bounds}, not {value}")
        return least

    def refuse_all(self, owner: str, members: str, reason: str, hint: str) -> None:
        """Refuses each of these attributes that is given, and each `function()` that is there."""
        for member in members.split():
            key = f"{owner}.{member}"
            if self.gives(key):
                self.report(key, f"{key} {reason}", hint)
            if member.endswith("()"):
                for function in self.functions(owner, member.removesuffix("()")):
                    self.problems.append(error(f"{key} {reason}", function.at, hint))

    def refuse(self, key: str, rule: str, hint: str | None = None) -> None:
        self.report(key, f"{key} {rule}, but is {self[key]!r:.80}", hint)

    def report(self, key: str, message: str, hint: str | None = None) -> None:
        """`key` is an attribute or a structure."""
        attributes, structures = self.program.attributes, self.program.structures
        place = attributes.get(key) or structures.get(key) or structures[key.rpartition(".")[0]]
        if (problem := error(message, place.at, hint)) not in self.problems:
            self.problems.append(problem)

    def _known(self, key: str) -> EngineAttribute:
        owner, _, name = key.rpartition(".")
        return ENGINE_ATTRIBUTES[self.program.structures[owner].kind][name]
