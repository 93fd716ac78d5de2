"""Checks expressions. Runs of operators become flat sequences, so long ones need no deep stack."""

import math
from collections.abc import Sequence

from clismo.semantics import calls, members, operators
from clismo.semantics.scope import Scope, convert, described, unify
from clismo.semantics.statistics import READABLE
from clismo.semantics.typed import (
    Apply,
    Bind,
    Constant,
    Effects,
    Expression,
    If,
    Let,
    Statement,
)
from clismo.semantics.types import BOOL, FLOAT, INT, STEP, STR, ListOf, Scalar, Type
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.position import Position

CONSTANTS = {
    "never": Constant(math.inf, FLOAT),
    "unlimited": Constant(math.inf, FLOAT),
    "pi": Constant(math.pi, FLOAT),
    "exit": Constant("exit", STEP),
}
LIVE = {"time": FLOAT, "clients": INT}
MAX_COMPARISONS = 16
_LITERAL_TYPES: dict[type, Scalar] = {bool: BOOL, int: INT, float: FLOAT, str: STR}
_ELSEWHERE = {
    "None": "None is reserved; give a value",
    "self": "a helper has no self; pass it as an argument",
    "current_client": "only a function about one client has it; pass it to a helper",
    "break": "write endloop",
    "continue": "write nextloop",
    "true": "write True",
    "false": "write False",
}


def check(scope: Scope, node: tree.Expression, wanted: Type | None = None) -> Expression:
    """`wanted` only gives `[]` its type."""
    scope.depth += 1
    try:
        return _check(scope, node, wanted)
    finally:
        scope.depth -= 1


def _check(scope: Scope, node: tree.Expression, wanted: Type | None) -> Expression:
    match node:
        case tree.Literal(_, value):
            return constant(value)
        case tree.Name(at, name):
            return _name(scope, name, at)
        case tree.List():
            return _list(scope, node, wanted)
        case tree.Unary(at, operator, operand):
            return operators.unary(operator, check(scope, operand), at)
        case tree.Binary():
            return _binary(scope, node)
        case tree.Compare():
            return _compare(scope, node)
        case tree.Logical():
            return _logical(scope, node)
        case tree.Conditional():
            return _conditional(scope, node, wanted)
        case tree.Member(at, subject, name):
            return members.read(scope, check(scope, subject), name, at)
        case tree.Index(at, subject, index):
            items, position = operands(scope, [subject, index])
            return item_of(items, convert(position, INT, index.at, "an index"), at)
    assert isinstance(node, tree.Call)
    result = calls.check_call(scope, node)
    if isinstance(result, tuple):
        raise Refusal(f"{node.name}(...) gives no value", node.at, "call it on a line of its own")
    return result


def constant(value: bool | int | float | str) -> Constant:
    return Constant(value, _LITERAL_TYPES[type(value)])


def condition(scope: Scope, node: tree.Expression) -> Expression:
    return convert(check(scope, node), BOOL, node.at, "a condition")


def operands(scope: Scope, nodes: Sequence[tree.Expression]) -> list[Expression]:
    """Each keeps the value that it had when it was evaluated."""
    marked = [(check(scope, node), len(scope.changes), node.at) for node in nodes]
    return [scope.steady(value, mark, at) for value, mark, at in marked]


def item_of(items: Expression, index: Expression, at: Position) -> Expression:
    if not isinstance(items.type, ListOf) and items.type != STR:
        raise Refusal(f"{described(items.type)} has no items", at, "only lists and strings do")
    item = items.type.item if isinstance(items.type, ListOf) else STR
    return Apply("get_at", (items, index), item, at)


def is_own_statistic(scope: Scope, name: str) -> bool:
    return scope.owner is not None and name in READABLE[scope.owner.kind]


def _name(scope: Scope, name: str, at: Position) -> Expression:
    owner, structures = scope.owner, scope.checker.declarations.structures
    if local := scope.find(name):
        return local
    if not (owner and owner.declares(name)):
        if name in structures:
            return Constant(name, structures[name].kind)
        if found := scope.predefined.get(name) or CONSTANTS.get(name):
            return found
        if name in LIVE:
            scope.require(Effects(needs_run=True), f"'{name}'", at)
            return Apply(name, (), LIVE[name], at)
    if owner and (name in owner.attributes or is_own_statistic(scope, name)):
        return members.read(scope, scope.predefined["self"], name, at)
    known = [*scope.visible(), *(owner.attributes if owner else ()), *scope.predefined]

    def hint() -> str | None:
        homes = [each.name for each in structures.values() if each.declares(name)]
        if name in _ELSEWHERE or homes:
            return _ELSEWHERE.get(name) or f"did you mean '{homes[0]}.{name}'?"
        names = [*known, *structures, *CONSTANTS, *LIVE]
        return suggest(name, names, f"declare it with `var {name} = ...`, or as an attribute")

    raise Refusal(f"'{name}' is not defined here", at, hint)


def _list(scope: Scope, node: tree.List, wanted: Type | None) -> Expression:
    if not node.items:
        if not isinstance(wanted, ListOf):
            hint = 'write list("int"), list("float"), list("server") or the like'
            raise Refusal("an empty list needs a type", node.at, hint)
        return Apply("make_list", (), wanted, node.at)
    items = unify([check(scope, item) for item in node.items], node.at, "a list's items")
    if isinstance(items[0].type, ListOf):
        raise Refusal("a list cannot hold lists", node.at, "join them with +, or use several lists")
    return Apply("make_list", tuple(items), ListOf(items[0].type), node.at)


def _binary(scope: Scope, node: tree.Binary) -> Expression:
    before: list[Statement] = []
    value = check(scope, node.first)
    for term in node.rest:
        mark = len(scope.changes)
        right = check(scope, term.operand, value.type)
        left = scope.hold(scope.steady(value, mark, term.at), before, term.at)
        value = operators.binary(scope, term.operator, left, right, term.at)
    return _after(before, value)


def _after(before: Sequence[Statement], value: Expression) -> Expression:
    return Let(tuple(before), value) if before else value


def _compare(scope: Scope, node: tree.Compare) -> Expression:
    if len(node.rest) > MAX_COMPARISONS:
        message = f"a chain has at most {MAX_COMPARISONS} comparisons"
        raise Refusal(message, node.at, "split it with `and`")
    links: list[Expression] = []
    value = check(scope, node.first)
    for link in node.rest:
        before: list[Statement] = []
        mark = len(scope.changes)
        right = check(scope, link.operand, value.type)
        left = scope.hold(scope.steady(value, mark, link.at), before, link.at)
        value = scope.hold(right, before, link.at)
        links.append(_after(before, operators.compare(link.operator, left, value, link.at)))
    # The links nest, since each uses an operand of the one before.
    result = links.pop()
    while links:
        result = _first_of(scope, [(links.pop(), result)], Constant(False, BOOL), node.at)
    return result


def _logical(scope: Scope, node: tree.Logical) -> Expression:
    *tests, last = (condition(scope, operand) for operand in node.operands)
    if node.operator == "and":
        tests = [Apply("not", (test,), BOOL, node.at) for test in tests]
    decided = Constant(node.operator == "or", BOOL)
    return _first_of(scope, [(test, decided) for test in tests], last, node.at)


def _conditional(scope: Scope, node: tree.Conditional, wanted: Type | None) -> Expression:
    tests = [condition(scope, option.condition) for option in node.options]
    nodes = [*(option.value for option in node.options), node.otherwise]
    *values, last = unify([check(scope, each, wanted) for each in nodes], node.at, "the choices")
    return _first_of(scope, list(zip(tests, values, strict=True)), last, node.at)


def _first_of(
    scope: Scope, options: Sequence[tuple[Expression, Expression]], last: Expression, at: Position
) -> Expression:
    result = scope.temporary(last.type)
    branches = tuple((test, (Bind(result, value, at),)) for test, value in options)
    return Let((If(branches, (Bind(result, last, at),), at),), result)
