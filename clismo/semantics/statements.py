"""The types of statements. Each gives the typed statements that it stands for."""

from dataclasses import replace

from clismo.semantics import operators, typed
from clismo.semantics.calls import check_call
from clismo.semantics.changes import change
from clismo.semantics.expressions import check_condition, check_expression
from clismo.semantics.returns import check_ending, check_return
from clismo.semantics.rows import pass_texts
from clismo.semantics.scope import Scope, SharedState, all_known, known
from clismo.semantics.types import INT, ListOf
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal

_Statements = list[typed.Statement]


def check_unit(shared: SharedState, unit: typed.Unit) -> None:
    scope = Scope(shared, unit, check_expression)
    unit.found.body = _block(scope, unit.statements)
    scope.attempt(check_ending, unit.statements)


def _block(scope: Scope, block: tree.Block, counter: typed.Slot | None = None) -> typed.Block:
    scope.variables = scope.variables.new_child({counter.name: counter} if counter else {})
    statements: _Statements = []
    for node in block:
        statements += scope.attempt(_statement, node) or ()
    scope.variables = scope.variables.parents
    return tuple(statements)


def _statement(scope: Scope, node: tree.Statement) -> _Statements:
    match node:
        case tree.Return():
            return [check_return(scope, node)]
        case tree.Declaration():
            return [_declaration(scope, node)]
        case tree.Assignment():
            return _assignment(scope, node)
        case tree.Evaluation(_, tree.Call() as call):
            return [check_call(scope, call)]
        case tree.Evaluation(at, value):
            scope.value(value)
            hint = "assign it with '=', or give it back with 'return'"
            raise Refusal("this value is not used", at, hint)
        case tree.If(at, branches, otherwise):
            conditions = [scope.attempt(check_condition, branch.condition) for branch in branches]
            *bodies, rest = [_block(scope, b) for b in (*[b.body for b in branches], otherwise)]
            return [typed.If(at, tuple(zip(all_known(conditions), bodies, strict=True)), rest)]
        case tree.Count():
            return [_count(scope, node)]
        case tree.Walk():
            items = scope.attempt(_walked, node)
            item = scope.variable(node, node.name)
            body = _loop_body(scope, node.body, item)
            return [typed.Walk(node.at, item, known(items), body)]
    assert isinstance(node, tree.Jump)
    if node.word != "pass" and not scope.loops:
        raise Refusal(f"'{node.word}' is outside a loop", node.at, "leave a function with 'return'")
    return [] if node.word == "pass" else [node]


def _declaration(scope: Scope, node: tree.Declaration) -> typed.Bind:
    slot = scope.variable(node, node.name)
    attempted = scope.attempt(check_expression, node.value)
    scope.variables[node.name] = slot
    value = known(attempted)
    scope.shared.inference.give(slot, value, node.at, declares=True)
    pass_texts(scope, slot, value)
    return typed.Bind(scope.type_of(slot), node.at, slot, value)


def _assignment(scope: Scope, node: tree.Assignment) -> _Statements:
    target = node.target
    parts = [target.subject, target.index] if isinstance(target, tree.Index) else [target]
    place, *position, value = scope.values([*parts, node.value])
    before: _Statements = []
    if node.operator == "+=" and not position and (item := _only_item(place, value)):
        return [change(scope, "append", place, [item], node.at)]
    if node.operator != "=":
        if isinstance(place, typed.Member):
            place = replace(place, subject=_once(scope, place.subject, before))
        position = [_once(scope, index, before) for index in position]
        old = operators.index(place, position[0], node.at) if position else place
        value = operators.binary(node.operator[0], old, value, node.at, scope.unit.mode)
    if not position and isinstance(value, typed.Appended) and _same(place, value.change.place):
        return [value.change]  # `xs = append(xs, v)` is just the append
    operation = "set_at" if position else "store"
    return [*before, change(scope, operation, place, [*position, value], node.at)]


def _once(scope: Scope, value: typed.Expression, before: _Statements) -> typed.Expression:
    if isinstance(value, typed.Constant | typed.Local):
        return value
    first_use, later_use = scope.hold(value)
    before.append(first_use)
    return later_use


def _only_item(place: typed.Expression, value: typed.Expression) -> typed.Expression | None:
    """The `v` of `xs += [v]`, which needs no copy. `v` cannot change a local `xs` unseen."""
    match value:
        case typed.Apply(action=typed.Action(callee="make_list", arguments=(item,))):
            plain = isinstance(item, typed.Constant | typed.Local)
            return item if plain and isinstance(place.type, ListOf) else None
    return None


def _same(one: typed.Expression, other: typed.Expression) -> bool:
    match one, other:
        case typed.Local(), typed.Local():
            return one.slot is other.slot
        case typed.Constant(), typed.Constant():
            return one.value == other.value
        case typed.Member(), typed.Member():
            plain = isinstance(one.subject, typed.Local | typed.Constant)
            return plain and one.name == other.name and _same(one.subject, other.subject)
    return False


def _count(scope: Scope, node: tree.Count) -> typed.Count:
    nodes = (node.start or tree.Literal(node.at, 0), node.stride or tree.Literal(node.at, 1))
    bounds = [scope.attempt(_bound, bound) for bound in (*nodes, node.stop) if bound]
    counter = scope.variable(node, node.name or "_") if node.name or node.stop else None
    if counter:
        scope.shared.inference.give(counter, typed.Expression(INT, node.at), node.at, declares=True)
    body = _loop_body(scope, node.body, counter)
    start, stride, *stop = all_known(bounds)
    if isinstance(stride, typed.Constant) and stride.value == 0:
        raise Refusal("a loop cannot count by 0", stride.at, "leave out 'by' to count by 1")
    return typed.Count(node.at, counter, start, stop[0] if stop else None, stride, body)


def _bound(scope: Scope, node: tree.Expression) -> typed.Expression:
    return operators.whole(check_expression(scope, node), "a loop's 'from', 'to' or 'by'")


def _walked(scope: Scope, node: tree.Walk) -> typed.Expression:
    items = check_expression(scope, node.items)
    item = typed.Expression(operators.item_of(items, "'loop ... in'"), node.at, may_be=items.may_be)
    scope.shared.inference.give(scope.variable(node, node.name), item, node.at, declares=True)
    return items


def _loop_body(scope: Scope, body: tree.Block, counter: typed.Slot | None) -> typed.Block:
    scope.loops += 1
    block = _block(scope, body, counter)
    scope.loops -= 1
    return block
