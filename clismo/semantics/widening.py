"""Which type can stand for which: an int for a float, and `[]` for any list."""

from collections.abc import Iterable, Sequence

from clismo.semantics.typed import Expression
from clismo.semantics.types import FLOAT, INT, ListOf, Type, in_words
from clismo.syntax.diagnostics import Refusal


def widest(left: Type, right: Type) -> Type | None:
    if left == right:
        return left
    if {left, right} == {INT, FLOAT}:
        return FLOAT
    return ListOf(FLOAT) if {left, right} == {ListOf(INT), ListOf(FLOAT)} else None


def serves(value: Expression, wanted: Type) -> bool:
    if value.items_unknown and isinstance(wanted, ListOf):
        return True
    return widest(value.type, wanted) == wanted


def common(values: Sequence[Expression], what: str) -> Type:
    """The one type that all the values serve as."""
    type = next((value for value in values if not value.items_unknown), values[0]).type
    for value in values:
        if not serves(value, type):
            if not (wider := widest(type, value.type)):
                both = f"{in_words(type)} and {in_words(value.type)}"
                message = f"{what} must have one type, but there is {both}"
                raise Refusal(message, value.at, "make them alike; only int and float can mix")
            type = wider
    return type


def structures_in(values: Iterable[Expression]) -> frozenset[str]:
    return frozenset().union(*[value.may_be for value in values])
