"""The typed AST: names are resolved, and each operator and built-in has become an operation."""

from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from clismo.semantics.types import Scalar, Type
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.position import Position


class Mode(Enum):
    """When a piece of code runs, which decides what it may do."""

    ATTRIBUTE = "an attribute's value"
    POSSIBLE = "possible()"
    RUN = "a run"
    MEASURE = "a measure"

    @property
    def in_run(self) -> bool:
        return self in (Mode.RUN, Mode.MEASURE)


@dataclass(eq=False, slots=True)
class Slot:
    """A variable, attribute or result. Its type only widens, and `may` only grows."""

    name: str
    type: Type | None = None
    may: frozenset[str] = frozenset()  # the structures that it, or its items, may be
    open: bool = False  # it has held only `[]`, so its item type is still a guess
    readers: "dict[Unit, None]" = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Attribute:
    owner: str
    name: str
    slot: Slot
    at: Position
    engine: bool
    declared: bool

    @property
    def key(self) -> str:
        return f"{self.owner}.{self.name}"


@dataclass(eq=False, slots=True)
class Structure:
    name: str
    kind: Scalar
    at: Position
    attributes: dict[str, Attribute] = field(default_factory=dict)
    functions: list[tree.Function] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Expression:
    type: Type
    at: Position
    may: frozenset[str] = field(default=frozenset(), kw_only=True)
    open: bool = field(default=False, kw_only=True)


@dataclass(eq=False, slots=True)
class Constant(Expression):
    value: bool | int | float | str


@dataclass(eq=False, slots=True)
class Local(Expression):
    slot: Slot


@dataclass(eq=False, slots=True)
class Bind(Expression):
    """Declares a variable, and gives its value."""

    slot: Slot
    value: Expression


@dataclass(eq=False, slots=True)
class Field(Expression):
    """`subject.name`. `certain` means that it is the one case, whatever the subject is."""

    subject: Expression
    name: str
    attributes: tuple[Attribute, ...]
    statistic: Scalar | None
    certain: bool


@dataclass(eq=False, slots=True)
class Action:
    """`arguments` are evaluated in order, converted to `types`, and passed as `order` says."""

    at: Position
    callee: "str | Unit"
    arguments: tuple[Expression, ...]
    types: tuple[Type, ...]
    order: tuple[int, ...] | None = None


@dataclass(eq=False, slots=True)
class Apply(Expression):
    action: Action


@dataclass(eq=False, slots=True)
class Logical(Expression):
    operator: str
    operands: tuple[Expression, ...]


@dataclass(eq=False, slots=True)
class Conditional(Expression):
    options: tuple[tuple[Expression, Expression], ...]  # a condition and its value
    otherwise: Expression


@dataclass(eq=False, slots=True)
class Change:
    """`operation` is "store", "append" or "set_at"; the last argument is the new value."""

    at: Position
    operation: str
    place: Local | Field
    arguments: tuple[Expression, ...]


@dataclass(eq=False, slots=True)
class Appended(Expression):
    change: Change


@dataclass(eq=False, slots=True)
class If:
    at: Position
    branches: "tuple[tuple[Expression, Block], ...]"
    otherwise: "Block"


@dataclass(eq=False, slots=True)
class Count:
    at: Position
    counter: Slot | None
    start: Expression
    stop: Expression | None
    stride: Expression
    body: "Block"


@dataclass(eq=False, slots=True)
class Walk:
    at: Position
    item: Slot
    items: Expression
    body: "Block"


@dataclass(eq=False, slots=True)
class Return:
    at: Position
    value: Expression | None


Statement: TypeAlias = Expression | Action | Change | If | Count | Walk | Return | tree.Jump
Block: TypeAlias = tuple[Statement, ...]


@dataclass(eq=False, slots=True)
class Findings:
    """What the latest check of a unit found."""

    body: Block = ()
    errors: list[Refusal] = field(default_factory=list)
    complete: bool = True
    depth: int = 0
    calls: "list[tuple[Unit, int, Position]]" = field(default_factory=list)  # with their depths
    reads: set[Attribute] = field(default_factory=set)
    writes: set[Attribute] = field(default_factory=set)
    type_reads: list[tuple[Attribute, Position]] = field(default_factory=list)  # as `Job.size`
    returns: list[Expression] = field(default_factory=list)
    relation: str | None = None


@dataclass(eq=False, slots=True)
class Unit:
    """A function, an attribute's value, or a helper at one set of argument types.

    Its returns go to `result`, whose type is `wanted` if that is set. Without either it gives no
    value. It `declares` its result when its first return may set the type.
    """

    name: str
    at: Position
    mode: Mode
    statements: tree.Block
    owner: Structure | None = None
    specs: tuple[str, ...] = ()
    result: Slot | None = None
    wanted: Type | None = None
    declares: bool = False
    role: str | None = None  # the engine function that it is
    origin: str | None = None  # where its text came from, if not from the file
    parameters: dict[str, Slot] = field(default_factory=dict)
    passed: tuple[Type, ...] = ()  # a helper's argument types, which its parameters may outgrow
    variables: dict[tuple[int, str], Slot] = field(default_factory=dict)  # by the declaring node
    found: Findings = field(default_factory=Findings)
