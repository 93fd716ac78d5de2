"""The types of expressions."""

from clismo.semantics import operators, typed
from clismo.semantics.calls import check_call, empty_list
from clismo.semantics.families import family_in, is_member, one_member
from clismo.semantics.inference import Unknown
from clismo.semantics.names import look_up, member_of
from clismo.semantics.rows import cell_of
from clismo.semantics.scope import Scope, all_known
from clismo.semantics.types import BOOL, INT, ROW, ListOf, Scalar
from clismo.semantics.widening import common, structures_in
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal


def check_expression(scope: Scope, node: tree.Expression) -> typed.Expression:
    meaning = scope.found.meanings[node] = _meaning(scope, node)
    return meaning


def _meaning(scope: Scope, node: tree.Expression) -> typed.Expression:
    match node:
        case tree.Name():
            return look_up(scope, node)
        case tree.Literal(at, value):
            if type(value) is int and not -operators.INT_LIMIT <= value < operators.INT_LIMIT:
                raise Refusal("this int does not fit in 64 bits", at, "write a float, as in 1e19")
            return typed.Constant(Scalar(type(value).__name__), at, value)
        case tree.Call():
            outcome = check_call(scope, node)
            if not isinstance(outcome, typed.Expression):
                hint = "call it on a line of its own"
                raise Refusal(f"{node.name}() gives no value", node.at, hint)
            return outcome
        case tree.Member(at, subject, name):
            return member_of(scope, scope.value(subject), name, at)
        case tree.Binary(_, first, rest):
            result, *others = scope.values([first, *[term.operand for term in rest]])
            for term, other in zip(rest, others, strict=True):
                result = operators.binary(term.operator, result, other, term.at, scope.unit.mode)
            return result
        case tree.Compare():
            return _compare(scope, node)
        case tree.Index(at, subject, position):
            items, index = scope.values([subject, position])
            if family := family_in(scope, items):
                return one_member(family, index, at)
            if items.type is ROW:
                return cell_of(scope, items, index, at)
            return operators.index(items, index, at)
        case tree.Unary(at, "-", tree.Literal(_, int(number))) if number == operators.INT_LIMIT:
            return typed.Constant(INT, at, -number)
        case tree.Unary(at, operator, operand):
            return operators.unary(operator, scope.value(operand), at)
        case tree.Logical(at, connective, operands):
            conditions = all_known([scope.attempt(check_condition, each) for each in operands])
            return typed.Logical(BOOL, at, connective, tuple(conditions))
        case tree.Conditional():
            return _conditional(scope, node)
        case tree.Unreadable(_, parts):
            scope.values(parts)  # an editor wants their types
            raise Unknown
    assert isinstance(node, tree.List)
    return _list(scope, node)


def check_condition(scope: Scope, node: tree.Expression) -> typed.Expression:
    return operators.condition(check_expression(scope, node))


def _compare(scope: Scope, node: tree.Compare) -> typed.Expression:
    left, *others = scope.values([node.first, *[link.operand for link in node.rest]])
    tests = []
    for link, right in zip(node.rest, others, strict=True):
        simple = link is node.rest[-1] or isinstance(right, typed.Constant) or right.items_unknown
        first_use, second_use = (right, right) if simple else scope.hold(right)
        tests.append(_test(scope, link, left, first_use))
        left = second_use
    return tests[0] if len(tests) == 1 else typed.Logical(BOOL, node.at, "and", tuple(tests))


def _test(
    scope: Scope, link: tree.Link, left: typed.Expression, right: typed.Expression
) -> typed.Expression:
    family = family_in(scope, right)
    if family and left.type is family.type and link.operator in ("in", "not in"):
        found = is_member(family, left, link.at)
        return found if link.operator == "in" else operators.unary("not", found, link.at)
    return operators.compare(link.operator, left, right, link.at)


def _conditional(scope: Scope, node: tree.Conditional) -> typed.Expression:
    conditions = [scope.attempt(check_condition, option.condition) for option in node.options]
    values = scope.values([*[option.value for option in node.options], node.otherwise])
    type = common(values, "the values of an 'if ... else'")
    options = tuple(zip(all_known(conditions), values, strict=False))
    return typed.Conditional(type, node.at, options, values[-1], may_be=structures_in(values))


def _list(scope: Scope, node: tree.List) -> typed.Expression:
    if not node.items:
        return empty_list(node.at)
    items = scope.values(node.items)
    type = common(items, "the items of a list")
    if isinstance(type, ListOf):
        hint = "use one flat list, and index it with 'row * width + column'"
        raise Refusal("a list cannot hold a list", items[0].at, hint)
    return operators.apply("make_list", ListOf(type), node.at, items, [type] * len(items))
