"""Assignments and the list functions that change a variable or an attribute."""

from clismo.semantics.operators import whole
from clismo.semantics.rows import pass_texts
from clismo.semantics.scope import Scope
from clismo.semantics.typed import Change, Constant, Expression, Local, Member, Slot
from clismo.semantics.types import CLIENT, ListOf, Scalar, in_words
from clismo.semantics.widening import widest
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.span import Span


def change(
    scope: Scope, operation: str, place: Expression, arguments: list[Expression], at: Span
) -> Change:
    if not isinstance(place, Local | Member) or scope.is_given(place):
        hint = "only a variable, an attribute or an item of one can be changed"
        raise Refusal("this cannot be assigned", place.at, hint)
    value = arguments[-1]
    if operation != "store":
        value = _as_item(place, value, operation)
    if operation == "set_at":
        whole(arguments[0], "an index")
    for slot in _slots(scope, place):
        scope.shared.inference.give(slot, value, at)
        pass_texts(scope, slot, value)
    return Change(at, operation, place, tuple(arguments))


def _as_item(place: Expression, item: Expression, operation: str) -> Expression:
    """A stand-in for the list that the place must be able to hold."""
    if not isinstance(place.type, ListOf):
        what = "append()" if operation == "append" else "changing an item"
        raise Refusal(
            f"{what} needs a list, not {in_words(place.type)}", place.at, "as in [1, 2, 3]"
        )
    if not isinstance(item.type, Scalar):
        raise Refusal("a list cannot hold a list", item.at, "join two lists with '+'")
    if not place.items_unknown and not widest(place.type.item, item.type):
        message = f"{in_words(place.type)} cannot hold {in_words(item.type)}"
        raise Refusal(message, item.at, "all the items of a list have one type")
    return Expression(ListOf(item.type), item.at, may_be=item.may_be)


def _slots(scope: Scope, place: Local | Member) -> list[Slot]:
    if isinstance(place, Local):
        return [place.slot]
    name, at = place.name, place.at
    if not place.attributes:
        hint = "declare an attribute of your own, and count in that"
        raise Refusal(f"the statistic '{name}' cannot be assigned", at, hint)
    if not scope.unit.mode.may_assign:
        message = f"{scope.unit.mode.value} cannot change the attribute '{name}'"
        if scope.unit.mode.in_run:
            raise Refusal(message, at, "it may be asked many times; assign in attend_client()")
        raise Refusal(message, at, "copy it with 'var', or make a new list with 'xs + [x]'")
    if place.attributes[0].engine:
        message = f"'{name}' configures the engine, and cannot be assigned in a run"
        raise Refusal(message, at, "vary it between designs, with possible(), --set or --sweep")
    if isinstance(place.subject, Constant) and place.subject.type is CLIENT:
        message = f"{place.subject.value} is a type, and each client has its own '{name}'"
        hint = f"assign 'current_client.{name}', or keep the value in the simulation"
        raise Refusal(message, at, hint)
    scope.found.writes.update(place.attributes)
    return [attribute.slot for attribute in place.attributes]
