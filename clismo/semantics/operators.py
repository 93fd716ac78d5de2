"""The types of the operators, and the operation that each becomes."""

from clismo.semantics.scope import Scope, convert, described, unify
from clismo.semantics.typed import Apply, Constant, Expression
from clismo.semantics.types import BOOL, FLOAT, INT, STR, ListOf
from clismo.semantics.vocabulary import NUMBER
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.position import Position

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "//": "floordiv", "%": "mod", "**": "pow"}
_SHIFTS = {"<<": "shl", ">>": "shr"}
_BITWISE = {"&": "bit_and", "|": "bit_or", "^": "bit_xor"}
_ORDERS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def unary(operator: str, value: Expression, at: Position) -> Expression:
    if operator == "not":
        return Apply("not", (convert(value, BOOL, at, "what follows 'not'"),), BOOL, at)
    if operator == "~":
        return Apply("invert", (convert(value, INT, at, "what follows '~'"),), INT, at)
    if value.type not in NUMBER:
        raise Refusal(f"cannot apply '{operator}' to {described(value.type)}", at, "give a number")
    if operator == "+":
        return value
    if isinstance(value, Constant) and not isinstance(value.value, str):
        return Constant(-value.value, value.type)
    return Apply("neg", (value,), value.type, at)


def divide(scope: Scope, a: Expression, b: Expression, at: Position) -> Expression:
    operands = (convert(a, FLOAT, at), convert(b, FLOAT, at))
    return Apply("div_or_nan" if scope.measures else "div", operands, FLOAT, at)


def binary(scope: Scope, operator: str, a: Expression, b: Expression, at: Position) -> Expression:
    types = (a.type, b.type)
    if a.type in NUMBER and b.type in NUMBER:
        if operator == "/":
            return divide(scope, a, b, at)
        if operator in _ARITHMETIC:
            a, b = unify([a, b], at, "operands")
            return Apply(_ARITHMETIC[operator], (a, b), a.type, at)
    if operator in _SHIFTS and types == (INT, INT):
        return Apply(_SHIFTS[operator], (a, b), INT, at)
    if operator in _BITWISE and types in ((INT, INT), (BOOL, BOOL)):
        return Apply(_BITWISE[operator], (a, b), a.type, at)
    if operator == "+" and types == (STR, STR):
        return Apply("add", (a, b), STR, at)
    if operator == "+" and isinstance(a.type, ListOf) and isinstance(b.type, ListOf):
        a, b = unify([a, b], at, "lists that are joined")
        return Apply("concat", (a, b), a.type, at)
    for items, times in ((a, b), (b, a)):
        is_sequence = items.type == STR or isinstance(items.type, ListOf)
        if operator == "*" and is_sequence and times.type in NUMBER:
            times = convert(times, INT, at, "the number of repeats")
            return Apply("mul" if items.type == STR else "repeat", (items, times), items.type, at)
    raise _mismatch(operator, a, b, at)


def compare(operator: str, a: Expression, b: Expression, at: Position) -> Expression:
    if operator in ("in", "not in"):
        found = _contains(b, a, at)
        return found if operator == "in" else Apply("not", (found,), BOOL, at)
    if operator in _ORDERS and not all(each.type in (*NUMBER, STR) for each in (a, b)):
        raise _mismatch(operator, a, b, at)
    a, b = unify([a, b], at, f"the two sides of '{operator}'")
    return Apply(_ORDERS.get(operator) or ("eq" if operator == "==" else "ne"), (a, b), BOOL, at)


def _contains(items: Expression, item: Expression, at: Position) -> Expression:
    if (items.type, item.type) == (ListOf(INT), FLOAT):
        items = convert(items, ListOf(FLOAT), at)
    if isinstance(items.type, ListOf):
        item = convert(item, items.type.item, at, "what is looked for")
    elif (items.type, item.type) != (STR, STR):
        raise _mismatch("in", item, items, at)
    return Apply("contains", (items, item), BOOL, at)


def _mismatch(operator: str, a: Expression, b: Expression, at: Position) -> Refusal:
    hint = "convert one with int(...), float(...) or str(...)"
    return Refusal(
        f"cannot apply '{operator}' to {described(a.type)} and {described(b.type)}", at, hint
    )
