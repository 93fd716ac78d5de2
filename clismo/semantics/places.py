"""Checks whatever changes a variable or an attribute. One that receives a float is widened."""

from collections.abc import Callable

from clismo.semantics import expressions, members, operators
from clismo.semantics.scope import Scope, convert, described, own_copy, widened
from clismo.semantics.typed import Apply, Bind, Block, Do, Expression, Let, Local, Statement
from clismo.semantics.types import INT, ListOf, Scalar, Type
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.position import Position
from clismo.syntax.writer import write_expression


class Place:
    """A variable or an attribute. What must be evaluated first gathers in `before`."""

    def __init__(self, scope: Scope, node: tree.Expression) -> None:
        self.scope, self.at, self.text = scope, node.at, write_expression(node)
        self.before: list[Statement] = []
        self.target = self._resolve(node)

    def _resolve(self, node: tree.Expression) -> Local | members.Member:
        scope = self.scope
        match _as_member(scope, node):
            case tree.Member(at, subject, name):
                held = scope.hold(expressions.check(scope, subject), self.before, at)
                return members.for_writing(scope, held, name, at)
            case tree.Name(_, name) if local := scope.find(name):
                scope.changes.append(local)
                return local
            case tree.Name(at, name):
                known = [*scope.visible(), *(scope.owner.attributes if scope.owner else ())]
                hint = suggest(name, known, f"declare it with `var {name} = ...`")
                raise Refusal(f"'{name}' is not a variable or an attribute", at, hint)
        raise Refusal("only a variable or an attribute can be changed", node.at, "use a `var`")

    def read(self) -> Expression:
        if isinstance(self.target, Local):
            return self.target
        return members.read(self.scope, self.target.subject, self.target.name, self.at)

    def hold(self, value: Expression) -> Expression:
        return self.scope.hold(value, self.before, self.at)

    def receive(self, type: Type) -> Type:
        """The place's type once it has received this one. If it widens, checking starts again."""
        if not isinstance(self.target, Local):
            return members.receive(self.scope, self.target, type)
        if type != self.target.type and type == widened(self.target.type):
            self.scope.widen(self.target)
            return type
        return self.target.type

    def item_for(self, value: Expression, at: Position) -> tuple[Type, Expression]:
        """The list's type and the item, once the list has received it."""
        type = self.read().type
        if not isinstance(type, ListOf):
            raise Refusal(f"'{self.text}' is {described(type)}, not a list", self.at, "give a list")
        if isinstance(value.type, Scalar):
            type = self.receive(ListOf(value.type))
        assert isinstance(type, ListOf)
        return type, self.hold(convert(value, type.item, at, f"an item of '{self.text}'"))

    def change(self, type: Type, action: Callable[[Expression], Statement]) -> Block:
        if isinstance(self.target, Local):
            return (*self.before, action(self.target))
        return (*self.before, *members.change(self.target, type, action))


def _as_member(scope: Scope, node: tree.Expression) -> tree.Expression:
    """The other ways to write an attribute, as `subject.name`."""
    match node:
        case tree.Name(at, name) if scope.owner and not scope.find(name):
            if name in scope.owner.attributes or expressions.is_own_statistic(scope, name):
                return tree.Member(at, tree.Name(at, "self"), name)
        case tree.Call(at, "get", (subject, tree.Argument(_, None, attribute))):
            match attribute:
                case tree.Name(_, name) | tree.Literal(_, str(name)):
                    return tree.Member(at, subject.value, name)
    return node


def assign(scope: Scope, target: tree.Expression, operator: str, node: tree.Expression) -> Block:
    if isinstance(target, tree.Index):
        return _assign_item(scope, target, operator, node)
    place = Place(scope, target)
    current, at = place.read(), target.at
    mark = len(scope.changes)
    value = expressions.check(scope, node, current.type)
    if operator != "=":
        value = operators.binary(scope, operator[0], scope.steady(current, mark, at), value, at)
    elif isinstance(value, Let) and value.value == current and isinstance(current.type, ListOf):
        return (*place.before, *value.statements)  # as in `xs = append(xs, v)`
    type = place.receive(value.type)
    value = convert(value, type, node.at, f"a value of '{place.text}'")
    if isinstance(place.target, Local) and isinstance(type, Scalar):
        return (Bind(place.target, value, at),)
    held = place.hold(value)

    def store(own: Expression) -> Statement:
        if isinstance(own, Apply) and isinstance(type, Scalar):
            return Do("set", (*own.args, held), at)
        return Do("assign", (own, held), at)

    return place.change(type, store)


def _assign_item(scope: Scope, target: tree.Index, operator: str, node: tree.Expression) -> Block:
    place, at = Place(scope, target.subject), target.at
    index = place.hold(
        convert(expressions.check(scope, target.index), INT, target.index.at, "an index")
    )
    value = expressions.check(scope, node)
    if operator != "=":
        current = expressions.item_of(place.read(), index, at)
        value = operators.binary(scope, operator[0], current, value, at)
    type, item = place.item_for(value, node.at)
    return place.change(type, lambda items: Do("set_at", (items, index, item), at))


def append(
    scope: Scope, target: tree.Expression, node: tree.Expression, at: Position
) -> Expression:
    if not isinstance(_as_member(scope, target), tree.Name | tree.Member):
        # A list without a name gets one, as in `append([1], 2)`.
        items, name = (
            own_copy(expressions.check(scope, target), at),
            f"list at {at.line}:{at.column}",
        )
        local = scope.declare(name, items.type, at)
        first = Bind(local, convert(items, local.type, at), at)
        return Let((first,), append(scope, tree.Name(at, name), node, at))
    place = Place(scope, target)
    type, item = place.item_for(expressions.check(scope, node), node.at)
    changed = place.change(type, lambda items: Do("append", (items, item), at))
    return Let(changed, place.read())
