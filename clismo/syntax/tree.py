"""The AST. Runs of operators and of `elif` are flat, so a long one does not make a deep tree."""

import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from clismo.syntax.position import Position

Identifier: TypeAlias = Annotated[str, "a name"]
Operator: TypeAlias = typing.Literal["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"]
Relation: TypeAlias = typing.Literal["<", "<=", ">", ">=", "==", "!=", "in", "not in"]
NOT_EMPTY = "at least one item"


@dataclass(frozen=True, slots=True)
class Node:
    at: Position


class Expression(Node):
    __slots__ = ()


class Statement(Node):
    __slots__ = ()


Block: TypeAlias = tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Literal(Expression):
    value: bool | int | float | str


@dataclass(frozen=True, slots=True)
class Name(Expression):
    name: Identifier


@dataclass(frozen=True, slots=True)
class List(Expression):
    items: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Unary(Expression):
    operator: typing.Literal["+", "-", "~", "not"]
    operand: Expression


@dataclass(frozen=True, slots=True)
class Term(Node):
    operator: Operator
    operand: Expression


@dataclass(frozen=True, slots=True)
class Binary(Expression):
    """Operators of one precedence, applied from left to right."""

    first: Expression
    rest: Annotated[tuple[Term, ...], NOT_EMPTY]


@dataclass(frozen=True, slots=True)
class Link(Node):
    operator: Relation
    operand: Expression


@dataclass(frozen=True, slots=True)
class Compare(Expression):
    first: Expression
    rest: Annotated[tuple[Link, ...], NOT_EMPTY]


@dataclass(frozen=True, slots=True)
class Logical(Expression):
    operator: typing.Literal["and", "or"]
    operands: Annotated[tuple[Expression, ...], NOT_EMPTY]


@dataclass(frozen=True, slots=True)
class Option(Node):
    value: Expression
    condition: Expression


@dataclass(frozen=True, slots=True)
class Conditional(Expression):
    options: Annotated[tuple[Option, ...], NOT_EMPTY]
    otherwise: Expression


@dataclass(frozen=True, slots=True)
class Argument(Node):
    name: Identifier | None
    value: Expression


@dataclass(frozen=True, slots=True)
class Call(Expression):
    name: Identifier
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, slots=True)
class Member(Expression):
    subject: Expression
    name: Identifier


@dataclass(frozen=True, slots=True)
class Index(Expression):
    subject: Expression
    index: Expression


@dataclass(frozen=True, slots=True)
class Declaration(Statement):
    name: Identifier
    value: Expression


@dataclass(frozen=True, slots=True)
class Assignment(Statement):
    target: Expression
    operator: typing.Literal["=", "+=", "-=", "*=", "/="]
    value: Expression


@dataclass(frozen=True, slots=True)
class Evaluation(Statement):
    value: Expression


@dataclass(frozen=True, slots=True)
class Return(Statement):
    value: Expression | None


@dataclass(frozen=True, slots=True)
class Jump(Statement):
    word: typing.Literal["pass", "endloop", "nextloop"]


@dataclass(frozen=True, slots=True)
class Branch(Node):
    condition: Expression
    body: Block


@dataclass(frozen=True, slots=True)
class If(Statement):
    branches: Annotated[tuple[Branch, ...], NOT_EMPTY]
    otherwise: Block


@dataclass(frozen=True, slots=True)
class Count(Statement):
    name: Identifier | None
    start: Expression | None
    stop: Expression | None
    stride: Expression | None
    body: Block


@dataclass(frozen=True, slots=True)
class Walk(Statement):
    name: Identifier
    items: Expression
    body: Block


@dataclass(frozen=True, slots=True)
class Attribute(Node):
    name: Identifier
    value: Expression


@dataclass(frozen=True, slots=True)
class Function(Node):
    name: Identifier
    specs: tuple[Name, ...]
    body: Block


@dataclass(frozen=True, slots=True)
class Structure(Node):
    kind: typing.Literal["client", "server", "step", "simulation"]
    name: Identifier
    members: tuple[Attribute | Function, ...]


@dataclass(frozen=True, slots=True)
class Helper(Node):
    name: Identifier
    parameters: tuple[Name, ...]
    body: Block


@dataclass(frozen=True, slots=True)
class Module(Node):
    definitions: tuple[Structure | Helper, ...]


def fields_of(node: Node) -> Iterator[tuple[str, object]]:
    """A node's fields apart from its position."""
    names: tuple[str, ...] = node.__match_args__
    for name in names[1:]:
        yield name, getattr(node, name)


def children(node: Node) -> Iterator[Node]:
    for _, value in fields_of(node):
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from value


def descendants(root: Node) -> Iterator[tuple[Node, int]]:
    """Every node in the order of the text, with its depth in statements and expressions."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        depth += isinstance(node, Expression | Statement)
        pending += [(child, depth) for child in children(node)][::-1]
