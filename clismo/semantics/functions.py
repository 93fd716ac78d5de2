"""Checks whole functions: what they are given, and what they must return."""

from collections.abc import Sequence
from dataclasses import replace

from clismo.semantics import expressions
from clismo.semantics.declarations import Declared
from clismo.semantics.scope import Phase, Reported, Scope, common_type, convert, own_copy, widened
from clismo.semantics.statements import Body, falls_through
from clismo.semantics.typed import Apply, Bind, Block, Constant, Expression, Function, Local, Return
from clismo.semantics.types import BOOL, CLIENT, FLOAT, INT, SERVER, ListOf, Type
from clismo.semantics.vocabulary import ENGINE_FUNCTIONS
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.position import Position


def check_value(
    scope: Scope, owner: Declared, name: str, node: tree.Expression, wanted: Type | None
) -> Function:
    """An attribute's value, as a function."""
    scope.predefined["self"] = Constant(owner.name, owner.kind)
    value = expressions.check(scope, node, wanted)
    body = (Return(value, node.at),)
    return Function(name, owner.name, (), (), value.type, body, node.at, scope.effects, ())


def giving(function: Function, type: Type, what: str) -> Function:
    """An attribute's value, converted to the attribute's type."""
    (only,) = function.body
    assert isinstance(only, Return) and only.value
    return replace(
        function, result=type, body=(Return(convert(only.value, type, only.at, what), only.at),)
    )


def check_function(scope: Scope, owner: Declared, node: tree.Function) -> Function:
    known = ENGINE_FUNCTIONS[owner.kind][node.name]
    params = []
    scope.predefined["self"] = Constant(owner.name, owner.kind)
    if owner.kind in (CLIENT, SERVER) and scope.phase == Phase.RUN:
        params.append(Local("self", owner.kind))
        scope.predefined["self"] = params[0]
    if known.about_client:
        if owner.kind != CLIENT:
            params.append(Local("current_client", CLIENT))
        scope.predefined["current_client"] = params[-1]
    returns = _Returns(scope, owner, node, known.result)
    body = _checked_body(Body(scope, returns.check), node, returns.result is not None)
    specs = tuple(spec.name for spec in node.specs)
    return Function(
        node.name,
        owner.name,
        specs,
        tuple(params),
        returns.result,
        body,
        node.at,
        scope.effects,
        tuple(scope.variables),
        returns.relation,
    )


def _checked_body(body: Body, node: tree.Function | tree.Helper, gives_value: bool) -> Block:
    block = body.block(node.body)
    if gives_value and falls_through(node.body):
        message = f"{node.name}() can end without returning a value"
        body.scope.checker.refusals.append(Refusal(message, node.at, "return one on every path"))
    return block


class _Returns:
    def __init__(
        self, scope: Scope, owner: Declared, node: tree.Function, result: Type | None
    ) -> None:
        self.scope, self.name, self.result = scope, node.name, result
        self.relation: str | None = None
        if node.name == "require":
            self.result = ListOf(FLOAT)
        elif node.name == "possible":
            self.key = f"{owner.name}.{node.specs[0].name}"
            self.result = scope.checker.attribute_type(owner, node.specs[0].name)

    def check(self, node: tree.Return) -> Expression | None:
        if self.result is None:
            if node.value:
                raise Refusal(f"{self.name}() returns no value", node.at, "write a bare `return`")
            return None
        if not node.value:
            raise Refusal(f"{self.name}() must return a value", node.at, "write it after `return`")
        if self.name == "require":
            return self._sides(node.value)
        value, at = expressions.check(self.scope, node.value, self.result), node.value.at
        if self.name == "possible" and value.type == widened(self.result) != self.result:
            self.scope.checker.widened.add(self.key)
            return value
        if self.name == "metric" and value.type == BOOL:
            value = Apply("to_int", (value,), INT, at)
        return convert(value, self.result, at, f"what {self.name}() returns")

    def _sides(self, node: tree.Expression) -> Expression:
        match node:
            case tree.Compare(at, left, (tree.Link(_, "<=" | ">=" as relation, right),)):
                if self.relation not in (None, relation):
                    raise Refusal(
                        "a require compares the same way on every path", at, "swap the sides"
                    )
                self.relation = relation
                sides = (expressions.check(self.scope, side) for side in (left, right))
                floats = tuple(convert(side, FLOAT, at, "each side") for side in sides)
                return Apply("make_list", floats, ListOf(FLOAT), at)
        hint = "write `return a <= b` or `return a >= b`, and one require for each condition"
        raise Refusal("a require returns one comparison, with <= or >=", node.at, hint)


def check_helper(scope: Scope, node: tree.Helper, types: Sequence[Type]) -> Function:
    origin = (scope.key, "result")
    results: list[Type] = []

    def check_return(statement: tree.Return) -> Expression | None:
        if not statement.value:
            if gives_value:
                raise Refusal(f"{node.name}() must return a value", statement.at, "give one")
            return None
        value = expressions.check(scope, statement.value, results[0] if results else None)
        if not results:
            results.append(widened(value.type) if origin in scope.checker.widened else value.type)
        if common_type([results[0], value.type]) not in (None, results[0]):
            scope.checker.widened.add(origin)
            return value
        return convert(value, results[0], statement.value.at, f"what {node.name}() returns")

    gives_value = any(isinstance(n, tree.Return) and n.value for n, _ in tree.descendants(node))
    body, params = Body(scope, check_return), tuple(scope.temporary(type) for type in types)
    given = [
        body.declare(p.name, value, p.at) for p, value in zip(node.parameters, params, strict=True)
    ]
    block = _checked_body(body, node, gives_value)
    if gives_value and not results:
        raise Reported
    block = (*(_own_argument(scope, each, node.at) for each in given), *block)
    result = results[0] if results else None
    return Function(
        node.name, None, (), params, result, block, node.at, scope.effects, tuple(scope.variables)
    )


def _own_argument(scope: Scope, given: Bind, at: Position) -> Bind:
    """A list is the caller's own, unless the helper could change it."""
    if given.local in scope.changes or None in scope.changes:
        return Bind(given.local, own_copy(given.value, at), at)
    return given
