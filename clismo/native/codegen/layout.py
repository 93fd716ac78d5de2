"""Gives numbers to a program's structures, and places to the attributes that a run reads."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from clismo.engine import hooks
from clismo.ir.nodes import Attribute, Call, Const, Program, calls_in
from clismo.ir.operations import LIST_CHANGERS
from clismo.model.analysis import calls, functions_named, helpers_of, run_functions
from clismo.semantics.statistics import READABLE, Statistics
from clismo.semantics.types import CLIENT, RESOURCE, STRUCTURE_KINDS, ListOf, Scalar, Type
from clismo.semantics.vocabulary import EXIT, ITS_ENTRY


class FieldKey(NamedTuple):
    """All the attributes of one kind of structure that have this name and type."""

    name: str
    type: Type


@dataclass(frozen=True)
class Rows:
    """The design's values for one kind of structure, as `engine.state.Shape` describes them."""

    names: tuple[str, ...]
    start: int
    columns: dict[FieldKey, int]
    scalars: int
    variables: int

    @property
    def end(self) -> int:
        return self.start + len(self.names) * len(self.columns)


class Placement:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.tables: dict[Scalar, Rows] = {}
        self.numbers = {EXIT: hooks.EXIT, ITS_ENTRY: hooks.DEFAULT}
        self.size = 0
        used = dict.fromkeys(_fields_used(program))
        self.assigned = {
            (program.structures[attribute.owner].type, FieldKey(attribute.name, attribute.type))
            for attribute in program.attributes.values()
            if attribute.assigned
        }
        self.changing = self._changing()
        self.tracks = {key: number for number, key in enumerate(program.tracked)}
        gates = functions_named(program, "ready")
        read = (
            field_of(call) for call in calls(program, gates) if call.callee == "get" and call.target
        )
        self.watched = self.changing.intersection(read)  # what ready() reads, if it can change
        for kind in STRUCTURE_KINDS:
            names = tuple(name for name, each in program.structures.items() if each.type == kind)
            self.numbers |= {name: number for number, name in enumerate(names)}
            fields = [field for owner, field in used if owner == kind]
            variables = [field for field in fields if (kind, field) in self.assigned]
            scalars = [field for field in variables if not isinstance(field.type, ListOf)]
            in_order = dict.fromkeys([*scalars, *variables, *fields])
            columns = {field: column for column, field in enumerate(in_order)}
            self.tables[kind] = Rows(names, self.size, columns, len(scalars), len(variables))
            self.size = self.tables[kind].end

    def _changing(self) -> set[tuple[Scalar, FieldKey]]:
        """The assigned attributes, but for those that a client only sets in its own `init()`."""
        changing = {
            (kind, field)
            for kind, field in self.assigned
            if kind is not CLIENT or isinstance(field.type, ListOf)
        }
        functions = run_functions(self.program)
        for function in (*functions, *helpers_of(self.program, functions).values()):
            own = function.params[:1] if function.owner and function.name == "init" else ()
            sets = (call for call in calls_in(function.body) if call.callee == "set")
            changing |= {field_of(call) for call in sets if call.args[0] not in own}
        return changing

    def holders(self, kind: Scalar, field: FieldKey) -> list[Attribute | None]:
        """For each structure of a kind, its attribute in this field."""
        found = (self.program.attributes.get(f"{n}.{field.name}") for n in self.tables[kind].names)
        return [each if each and each.type == field.type else None for each in found]

    def may_wake(self, call: Call) -> bool:
        """Whether an operation may change something that `ready()` reads."""
        if call.callee in LIST_CHANGERS:
            return any(isinstance(field.type, ListOf) for _, field in self.watched)
        return call.callee == "set" and field_of(call) in self.watched

    def statistics_of(self, structure: str) -> Statistics:
        """Those of the engine."""
        kind = self.program.structures[structure].kind
        is_any_of = kind is RESOURCE and f"{structure}.any_of" in self.program.attributes
        return {} if is_any_of else READABLE[kind]

    def place_of(self, attribute: Attribute) -> int | None:
        """Its index among a design's values, if a run reads it."""
        table = self.tables[self.program.structures[attribute.owner].type]
        column = table.columns.get(FieldKey(attribute.name, attribute.type))
        if column is None:
            return None
        return table.start + self.numbers[attribute.owner] * len(table.columns) + column


def key_of(name: str) -> int:
    """What a name adds to the keys of random draws."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


def field_of(call: Call) -> tuple[Scalar, FieldKey]:
    """What a `get` or a `set` is about."""
    owner, name = call.args[:2]
    assert isinstance(owner.type, Scalar) and isinstance(name, Const)
    return owner.type, FieldKey(str(name.value), (call.target or call.args[2]).type)


def _fields_used(program: Program) -> Iterator[tuple[Scalar, FieldKey]]:
    for call in calls(program, run_functions(program)):
        if call.callee == "set" or (call.callee == "get" and call.target):
            yield field_of(call)
