"""A model as plain data, and its Clismo text."""

import json
import math
from dataclasses import dataclass, field

NEVER = math.inf


class Name(str):
    """A structure's name in an attribute's value, as opposed to a string."""


@dataclass
class Function:
    """Its lines mean the same in Clismo and in Python, so they write `self.a` for an attribute."""

    name: str
    lines: list[str]
    about: tuple[str, ...] = ()


@dataclass
class Structure:
    kind: str
    name: str
    attributes: dict = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)

    def define(self, name, *lines, about=()):
        self.functions.append(Function(name, list(lines), tuple(about)))

    def all_named(self, name):
        return [function for function in self.functions if function.name == name]

    def has(self, name):
        return name in self.attributes or bool(self.all_named(name))


@dataclass
class Model:
    structures: list[Structure]

    def of_kind(self, *kinds):
        return [structure for structure in self.structures if structure.kind in kinds]

    def lines(self):
        return [
            line
            for structure in self.structures
            for function in structure.functions
            for line in function.lines
        ]

    def values(self):
        return {
            f"{structure.name}.{name}": value
            for structure in self.structures
            for name, value in structure.attributes.items()
        }

    def text(self):
        return "".join(structure_text(structure) for structure in self.structures)


def structure_text(structure):
    lines = [f"{name} = {value_text(value)}" for name, value in structure.attributes.items()]
    for function in structure.functions:
        lines.append(f"{function.name}({', '.join(function.about)}):")
        lines += [f"    {line}" for line in function.lines]
    body = "".join(f"    {line}\n" for line in lines or ["pass"])
    return f"{structure.kind} {structure.name}:\n{body}"


def value_text(value):
    if isinstance(value, list):
        return f"[{', '.join(value_text(item) for item in value)}]"
    if isinstance(value, Name):
        return value
    if isinstance(value, str):
        return json.dumps(value)
    return "never" if value == NEVER else repr(value)
