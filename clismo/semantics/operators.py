"""The operation and the type of each operator."""

from collections.abc import Sequence

from clismo.semantics.inference import Unknown
from clismo.semantics.typed import Action, Apply, Constant, Expression, Mode
from clismo.semantics.types import BOOL, FLOAT, INT, STR, ListOf, Scalar, Type, in_words
from clismo.semantics.vocabulary import NUMBER
from clismo.semantics.widening import common, structures_in, widest
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.span import Span

INT_LIMIT = 2**63

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "//": "floordiv", "%": "mod", "**": "pow"}
_BITWISE = {"&": "bit_and", "|": "bit_or", "^": "bit_xor"}
_SHIFTS = {"<<": "shl", ">>": "shr"}
_ORDER = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_EQUALITY = {"==": "eq", "!=": "ne"}


def apply(
    operation: str,
    result: Type,
    at: Span,
    arguments: Sequence[Expression],
    types: Sequence[Type] | None = None,
    order: tuple[int, ...] | None = None,
) -> Apply:
    types = types or [argument.type for argument in arguments]
    node = Apply(result, at, Action(at, operation, tuple(arguments), tuple(types), order))
    if result not in (INT, FLOAT, BOOL, STR):
        node.may_be = structures_in(arguments)
    return node


def item_of(items: Expression, what: str) -> Scalar:
    if not isinstance(items.type, ListOf):
        raise Refusal(
            f"{what} needs a list, not {in_words(items.type)}", items.at, "as in [1, 2, 3]"
        )
    if items.items_unknown and not isinstance(items, Apply):
        raise Unknown
    return items.type.item


def whole(value: Expression, what: str) -> Expression:
    if value.type is not INT:
        hint = "use //, int() or round(); a name that anywhere receives a float is a float"
        message = f"{what} must be an int, not {in_words(value.type)}"
        raise Refusal(message, value.at, hint if value.type is FLOAT else "give a whole number")
    return value


def count_bool(value: Expression) -> Expression:
    """A bool as 0 or 1, and any other value as it is."""
    return apply("to_int", INT, value.at, [value]) if value.type is BOOL else value


def condition(value: Expression) -> Expression:
    if value.type is not BOOL:
        example = "len(xs) > 0" if isinstance(value.type, ListOf) else "x != 0"
        message = f"a condition must be a bool, not {in_words(value.type)}"
        raise Refusal(message, value.at, f"write a comparison, such as '{example}'")
    return value


def index(items: Expression, position: Expression, at: Span) -> Apply:
    item = STR if items.type is STR else item_of(items, "indexing")
    return apply("get_at", item, at, [items, whole(position, "an index")])


def unary(operator: str, operand: Expression, at: Span) -> Expression:
    if operator == "not":
        return apply("not", BOOL, at, [condition(operand)])
    if operator == "~":
        return apply("invert", INT, at, [whole(operand, "the operand of '~'")])
    if operand.type not in NUMBER:
        hint = _hint([operand])
        raise Refusal(f"'{operator}' needs a number, not {in_words(operand.type)}", at, hint)
    if operator == "+":
        return operand
    match operand:
        # The least int has no negative, which the operation reports.
        case Constant(value=int(number) | float(number)) if number != -INT_LIMIT:
            return Constant(operand.type, at, -number)
    return apply("neg", operand.type, at, [operand])


def binary(operator: str, left: Expression, right: Expression, at: Span, mode: Mode) -> Apply:
    both = [left, right]
    type = widest(left.type, right.type)
    if type in NUMBER and type is not None:
        if operator == "/":
            name = "div_or_nan" if mode is Mode.MEASURE else "div"
            return apply(name, FLOAT, at, both, [FLOAT, FLOAT])
        if operator in _ARITHMETIC:
            return apply(_ARITHMETIC[operator], type, at, both, [type, type])
    if operator in _BITWISE and type in (INT, BOOL):
        return apply(_BITWISE[operator], left.type, at, both)
    if operator in _SHIFTS and type is INT:
        return apply(_SHIFTS[operator], INT, at, both)
    if operator == "+" and type is STR:
        return apply("add", STR, at, both)
    if operator == "+" and all(isinstance(side.type, ListOf) for side in both):
        type = common(both, "lists that are joined")
        return apply("concat", type, at, both, [type, type])
    if operator == "*":
        for items, times, order in ((left, right, None), (right, left, (1, 0))):
            if items.type is STR or isinstance(items.type, ListOf):
                whole(times, "the number of repeats")
                name = "mul" if items.type is STR else "repeat"
                return apply(name, items.type, at, both, order=order)
    raise _mismatch(operator, left, right, at)


def compare(operator: str, left: Expression, right: Expression, at: Span) -> Apply:
    both = [left, right]
    type = widest(left.type, right.type)
    if operator in _ORDER and type is not None and type in (*NUMBER, STR):
        return apply(_ORDER[operator], BOOL, at, both, [type, type])
    if operator in _EQUALITY and (type or left.items_unknown or right.items_unknown):
        type = common(both, "values that are compared")
        return apply(_EQUALITY[operator], BOOL, at, both, [type, type])
    if operator in ("in", "not in") and (types := _membership(left, right)):
        found = apply("contains", BOOL, at, both, types, order=(1, 0))
        return found if operator == "in" else apply("not", BOOL, at, [found])
    raise _mismatch(operator, left, right, at)


def _membership(item: Expression, items: Expression) -> list[Type] | None:
    if item.type is STR and items.type is STR:
        return [STR, STR]
    if not isinstance(items.type, ListOf):
        return None
    type = item.type if items.items_unknown else widest(item.type, items.type.item)
    return [type, ListOf(type)] if isinstance(type, Scalar) else None


def _mismatch(operator: str, left: Expression, right: Expression, at: Span) -> Refusal:
    message = f"'{operator}' cannot take {in_words(left.type)} and {in_words(right.type)}"
    hint = "a power is written '**'" if operator == "^" else _hint([left, right])
    return Refusal(message, at, hint)


def _hint(operands: list[Expression]) -> str:
    types = [operand.type for operand in operands]
    if BOOL in types:
        return "int(x) makes 0 or 1 of a bool"
    if STR in types:
        return "convert with str(x), int(x) or float(x)"
    if any(isinstance(type, ListOf) for type in types):
        return "use an item, as in xs[0], or len(xs) or sum(xs)"
    if all(type in NUMBER for type in types):
        return "it works on ints; convert with int(x)"
    return "read an attribute, as in 'Name.attribute'"
