"""The typed AST: names are resolved, conversions and copies explicit, and operations chosen."""

from dataclasses import dataclass, field
from typing import TypeAlias

from clismo.semantics.types import Scalar, Type
from clismo.syntax.position import Position


@dataclass(frozen=True, slots=True)
class Constant:
    value: int | float | bool | str
    type: Scalar


@dataclass(frozen=True, slots=True)
class Local:
    """`name` is unique in its function. One that starts with % is the checker's own."""

    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Apply:
    """An operation of the IR, or a helper. Arguments are evaluated from left to right."""

    callee: str
    args: tuple["Expression", ...]
    type: Type
    at: Position


@dataclass(frozen=True, slots=True)
class Let:
    """Runs statements, then gives a value."""

    statements: "Block"
    value: "Expression"

    @property
    def type(self) -> Type:
        return self.value.type


Expression: TypeAlias = Constant | Local | Apply | Let


@dataclass(frozen=True, slots=True)
class Bind:
    """Sets a local. A list is not copied."""

    local: Local
    value: Expression
    at: Position


@dataclass(frozen=True, slots=True)
class Do:
    """An operation or a helper, for its effect alone."""

    callee: str
    args: tuple[Expression, ...]
    at: Position


@dataclass(frozen=True, slots=True)
class If:
    """The block of the first condition that holds."""

    branches: tuple[tuple[Expression, "Block"], ...]
    otherwise: "Block"
    at: Position


@dataclass(frozen=True, slots=True)
class Count:
    counter: Local
    start: Expression
    stop: Expression | None
    stride: Expression
    body: "Block"
    at: Position


@dataclass(frozen=True, slots=True)
class Jump:
    ends_loop: bool


@dataclass(frozen=True, slots=True)
class Return:
    value: Expression | None
    at: Position


Statement: TypeAlias = Bind | Do | If | Count | Jump | Return
Block: TypeAlias = tuple[Statement, ...]


@dataclass
class Effects:
    """What a function may do, through its helpers too. Attributes are given by key."""

    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    draws: bool = False
    needs_run: bool = False
    reads_data: bool = False


@dataclass(frozen=True)
class Function:
    name: str
    owner: str | None
    specs: tuple[str, ...]
    params: tuple[Local, ...]
    result: Type | None
    body: Block
    at: Position
    effects: Effects
    variables: tuple[tuple[str, Type, Position], ...]  # those that the user declared
    relation: str | None = None


@dataclass(frozen=True)
class Attribute:
    owner: str
    name: str
    type: Type
    value: Function
    declared: bool
    at: Position


@dataclass(frozen=True)
class Structure:
    name: str
    kind: Scalar
    functions: tuple[Function, ...]
    at: Position


@dataclass(frozen=True)
class Checked:
    """A file, as one of its simulations sees it."""

    simulation: str
    structures: dict[str, Structure]
    attributes: dict[str, Attribute]  # each after those that it reads
    helpers: dict[str, Function]
    assigned: frozenset[str]
    choices: dict[str, dict[str, Function]]
