"""The IR: one operation a statement, every value named, one kind of loop and one of call.

Operands have exactly the types that their operation takes; `to_float` is the only conversion.

A list operand is a reference. The list belongs to the attribute that holds it, or to the
statement that made it, and lasts until that statement runs again. So lowering binds a user's
list variable once, to a new list, and changes it only in place (`assign`, `append`, `set_at`);
it copies a helper's result at once, and any reference that must outlive a change.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from clismo.calendars import Calendar
from clismo.semantics.cells import Table
from clismo.semantics.membership import Family
from clismo.semantics.types import Scalar, Type, type_of_kind
from clismo.syntax.span import Span


@dataclass(frozen=True, slots=True)
class Const:
    """A scalar. A structure is given by its name, and the step `exit` too; a row by its number."""

    value: int | float | bool | str
    type: Scalar


@dataclass(frozen=True, slots=True)
class Var:
    """A local, which may be set many times. Its name is unique in its function."""

    name: str
    type: Type


Operand: TypeAlias = Const | Var


@dataclass(frozen=True, slots=True)
class Call:
    """`callee` is a key of `OPERATIONS` or of `Program.helpers`."""

    target: Var | None
    callee: str
    args: tuple[Operand, ...]
    at: Span


@dataclass(frozen=True, slots=True)
class If:
    condition: Operand
    then: "Block"
    otherwise: "Block"


@dataclass(frozen=True, slots=True)
class Loop:
    """Repeats its body until a `Break` or a `Return`."""

    body: "Block"
    at: Span


@dataclass(frozen=True, slots=True)
class Break:
    pass


@dataclass(frozen=True, slots=True)
class Continue:
    pass


@dataclass(frozen=True, slots=True)
class Return:
    value: Operand | None
    at: Span


Statement: TypeAlias = Call | If | Loop | Break | Continue | Return
Block: TypeAlias = tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Function:
    """A structure's function, an attribute's value, or a helper at one set of argument types.

    In a run, a client's or a server's function has the parameter `self`, and a step's or a
    server's function about one client has `current_client`. Any other `self` is a constant.
    `current_server`, `current_resource` and `current_step` follow, where they are read.
    A `require` returns the list [left, right], and its `relation` is "<=", ">=" or "==".
    """

    name: str
    owner: str | None
    specs: tuple[str, ...]
    params: tuple[Var, ...]
    result: Type | None
    body: Block
    at: Span
    relation: str | None = None

    @property
    def subjects(self) -> tuple[str, ...]:
        """The client types of a function such as `arrive`: in its brackets, or else its owner."""
        return self.specs or (str(self.owner),)


@dataclass(frozen=True, slots=True)
class Attribute:
    """`declared` is false for an engine attribute left at its default."""

    owner: str
    name: str
    type: Type
    value: Function
    reads: frozenset[str]  # the keys of all the attributes that `value` may read
    declared: bool
    assigned: bool  # whether any function may change it in a run
    at: Span

    @property
    def key(self) -> str:
        return f"{self.owner}.{self.name}"


@dataclass(frozen=True, slots=True)
class Structure:
    name: str
    kind: Scalar
    functions: tuple[Function, ...]  # in file order
    at: Span

    @property
    def type(self) -> Scalar:
        return type_of_kind(self.kind)


@dataclass(frozen=True, slots=True)
class Program:
    """A file, as one of its simulations sees it: the others keep only their attributes."""

    simulation: str
    structures: Mapping[str, Structure]  # in file order, then DefaultClient
    attributes: Mapping[str, Attribute]  # by key, each after those that it reads
    helpers: Mapping[str, Function]  # by name and argument types, as in "middle(int, int)"
    client_types: tuple[str, ...] = ()  # those that may occur
    tracked: tuple[str, ...] = ()  # keys of attributes
    observed: tuple[str, ...] = ()
    calendar: Calendar | None = None  # as written; a design's own may start at another time
    families: Mapping[str, Family] = field(default_factory=dict)  # their members are structures
    tables: tuple[Table, ...] = ()

    def spelt_out(self, names: Iterable[str]) -> tuple[str, ...]:
        """These names of structures, with its members in place of each family."""
        found: list[str] = []
        for name in names:
            found += self.families[name].members if name in self.families else [name]
        return tuple(found)


def walk(block: Block) -> Iterator[Statement]:
    """Every statement of a block, nested ones included, in order."""
    for statement in block:
        yield statement
        match statement:
            case If(_, then, otherwise):
                yield from walk(then)
                yield from walk(otherwise)
            case Loop(body):
                yield from walk(body)


def calls_in(block: Block) -> Iterator[Call]:
    return (statement for statement in walk(block) if isinstance(statement, Call))
