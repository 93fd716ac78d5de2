"""The AST. Runs of operators and of `elif` are flat, so a long one does not make a deep tree."""

import typing
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, TypeAlias

from clismo.syntax.span import Span

Identifier: TypeAlias = Annotated[str, "a name"]
Operator: TypeAlias = typing.Literal["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"]
Relation: TypeAlias = typing.Literal["<", "<=", ">", ">=", "==", "!=", "in", "not in"]
NOT_EMPTY = "at least one item"


@dataclass(eq=False, repr=False)
class Node:
    """`at` spans all of it, with its brackets and its block. Nodes compare by identity.

    Nothing changes a node. They are not frozen only because that slows every start.
    """

    at: Span
    name_at: Span | None = field(default=None, kw_only=True)

    @property
    def label_at(self) -> Span:
        """Its name if it has one, and else all of it."""
        return self.name_at or self.at

    def __repr__(self) -> str:
        # Written once, since a generated one for each class would slow every start.
        return f"{type(self).__name__}({', '.join(repr(value) for _, value in fields_of(self))})"


class Expression(Node):
    pass


class Statement(Node):
    pass


Block: TypeAlias = tuple[Statement, ...]


@dataclass(eq=False, repr=False)
class Literal(Expression):
    value: bool | int | float | str


@dataclass(eq=False, repr=False)
class Name(Expression):
    name: Identifier


@dataclass(eq=False, repr=False)
class MemberName(Name):
    """`Station[3]` in the brackets of a function."""

    which: Expression


@dataclass(eq=False, repr=False)
class List(Expression):
    items: tuple[Expression, ...]


@dataclass(eq=False, repr=False)
class Unary(Expression):
    operator: typing.Literal["+", "-", "~", "not"]
    operand: Expression


@dataclass(eq=False, repr=False)
class Term(Node):
    operator: Operator
    operand: Expression


@dataclass(eq=False, repr=False)
class Binary(Expression):
    """Operators of one precedence, applied from left to right."""

    first: Expression
    rest: Annotated[tuple[Term, ...], NOT_EMPTY]


@dataclass(eq=False, repr=False)
class Link(Node):
    operator: Relation
    operand: Expression


@dataclass(eq=False, repr=False)
class Compare(Expression):
    first: Expression
    rest: Annotated[tuple[Link, ...], NOT_EMPTY]


@dataclass(eq=False, repr=False)
class Logical(Expression):
    operator: typing.Literal["and", "or"]
    operands: Annotated[tuple[Expression, ...], NOT_EMPTY]


@dataclass(eq=False, repr=False)
class Option(Node):
    value: Expression
    condition: Expression


@dataclass(eq=False, repr=False)
class Conditional(Expression):
    options: Annotated[tuple[Option, ...], NOT_EMPTY]
    otherwise: Expression


@dataclass(eq=False, repr=False)
class Argument(Node):
    name: Identifier | None
    value: Expression


@dataclass(eq=False, repr=False)
class Call(Expression):
    name: Identifier
    arguments: tuple[Argument, ...]


@dataclass(eq=False, repr=False)
class Member(Expression):
    subject: Expression
    name: Identifier


@dataclass(eq=False, repr=False)
class Index(Expression):
    subject: Expression
    index: Expression


@dataclass(eq=False, repr=False)
class Unreadable(Expression):
    """Stands for text with a syntax error. `parts` are the pieces of it that could be read."""

    parts: tuple[Expression, ...]


@dataclass(eq=False, repr=False)
class Declaration(Statement):
    name: Identifier
    value: Expression


@dataclass(eq=False, repr=False)
class Assignment(Statement):
    target: Expression
    operator: typing.Literal["=", "+=", "-=", "*=", "/="]
    value: Expression


@dataclass(eq=False, repr=False)
class Evaluation(Statement):
    value: Expression


@dataclass(eq=False, repr=False)
class Return(Statement):
    value: Expression | None


@dataclass(eq=False, repr=False)
class Jump(Statement):
    word: typing.Literal["pass", "endloop", "nextloop"]


@dataclass(eq=False, repr=False)
class Branch(Node):
    condition: Expression
    body: Block


@dataclass(eq=False, repr=False)
class If(Statement):
    branches: Annotated[tuple[Branch, ...], NOT_EMPTY]
    otherwise: Block


@dataclass(eq=False, repr=False)
class Count(Statement):
    name: Identifier | None
    start: Expression | None
    stop: Expression | None
    stride: Expression | None
    body: Block


@dataclass(eq=False, repr=False)
class Walk(Statement):
    name: Identifier
    items: Expression
    body: Block


@dataclass(eq=False, repr=False)
class Attribute(Node):
    name: Identifier
    value: Expression


@dataclass(eq=False, repr=False)
class Function(Node):
    name: Identifier
    specs: tuple[Name, ...]
    body: Block


@dataclass(eq=False, repr=False)
class Structure(Node):
    kind: typing.Literal["client", "server", "step", "resource", "simulation"]
    name: Identifier
    members: tuple[Attribute | Function, ...]


@dataclass(eq=False, repr=False)
class CountedHead(Node):
    name: Identifier
    start: Expression | None
    stop: Expression


@dataclass(eq=False, repr=False)
class TableHead(Node):
    name: Identifier
    rows: Expression


Head: TypeAlias = CountedHead | TableHead


@dataclass(eq=False, repr=False)
class Family(Structure):
    """A structure for each value of its head's variable."""

    head: Head


@dataclass(eq=False, repr=False)
class OneMember(Structure):
    """The attributes in which one member differs from its family."""

    which: Literal


@dataclass(eq=False, repr=False)
class Helper(Node):
    name: Identifier
    parameters: tuple[Name, ...]
    body: Block


@dataclass(eq=False, repr=False)
class Caption(Node):
    """Words for readers, about the structure `owner` or about a `name` in it."""

    owner: Identifier
    word: typing.Literal["title", "description", "label"]
    name: Identifier | None
    text: str | None
    format: Identifier | None
    unit: str | None


@dataclass(eq=False, repr=False)
class Module(Node):
    """Captions are kept apart from their structures, since they are no part of the code."""

    definitions: tuple[Structure | Helper, ...]
    captions: tuple[Caption, ...] = ()


_NESTING = Expression, Statement


def simulations_in(module: Module) -> list[Structure]:
    structures = (each for each in module.definitions if isinstance(each, Structure))
    return [each for each in structures if each.kind == "simulation"]


def searched_in(members: Iterable[Attribute | Function]) -> set[str]:
    """The attributes that have a `possible` among these."""
    functions = (each for each in members if isinstance(each, Function))
    return {spec.name for each in functions if each.name == "possible" for spec in each.specs}


def fields_of(node: Node) -> Iterator[tuple[str, object]]:
    """A node's fields apart from its spans."""
    names: tuple[str, ...] = node.__match_args__
    for name in names[1:]:
        yield name, getattr(node, name)


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    for value in vars(node).values():
        if type(value) is tuple:  # and so no span
            found += value
        elif isinstance(value, Node):
            found.append(value)
    return found


def descendants(root: Node) -> Iterator[tuple[Node, int]]:
    """Every node in the order of the text, with its depth in statements and expressions."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        if isinstance(node, _NESTING):
            depth += 1
        for child in reversed(children(node)):
            pending.append((child, depth))
