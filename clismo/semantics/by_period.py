"""`by_period` and `of_type`, which take a statistic itself and not its value."""

from clismo.semantics.families import family_in
from clismo.semantics.operators import apply
from clismo.semantics.overloads import positional
from clismo.semantics.scope import Scope
from clismo.semantics.statistics import declared
from clismo.semantics.typed import Apply, Constant, Expression, Member, Mode
from clismo.semantics.types import CLIENT, FLOAT, RESOURCE, SERVER, STEP, STR, ListOf, in_words
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal

_BY_PERIOD = "write by_period(Desk.mean_wait), or by_period(of_type(Desk.mean_wait, Type))"
_OF_TYPE = "write of_type(Desk.mean_wait, Type)"


def check_by_period(scope: Scope, call: tree.Call) -> Expression:
    if scope.unit.mode is Mode.CONDITION:
        hint = "let a timer read it and set an attribute, and read that"
        raise Refusal("ready() cannot call by_period()", call.at, hint)
    [value] = scope.values(positional(call, _BY_PERIOD, 1))
    if isinstance(value, Apply) and value.action.callee == "of_type":
        operation, arguments = "by_period_of_type", value.action.arguments
    else:
        operation, arguments = "by_period", _statistic(value, call.name, _BY_PERIOD)
    owner, name = arguments[:2]
    assert isinstance(name, Constant)
    if owner.type is SERVER:
        message = "a named server's statistics are not kept by period"
        raise Refusal(message, value.at, "take those of its step or its resource")
    statistic = declared(owner.type, str(name.value))
    if statistic and not statistic.has_periods:
        nearest = statistic.nearest if operation == "by_period" else None
        hint = f"take '{nearest}'" if nearest else "take a count, a mean or a share"
        message = f"'{name.value}' is of one moment, so a period has no value of it"
        raise Refusal(message, value.at, hint)
    values = apply(operation, ListOf(FLOAT), call.at, arguments)
    values.may_be = frozenset()  # its items are numbers
    return values


def check_of_type(scope: Scope, call: tree.Call) -> Expression:
    value, client_type = scope.values(positional(call, _OF_TYPE, 2))
    if isinstance(value, Apply) and value.action.callee == "by_period":
        raise Refusal("of_type() goes inside by_period()", call.at, _BY_PERIOD)
    owner, name = _statistic(value, call.name, _OF_TYPE)
    kinds = {each.kind for each in map(scope.shared.structures.get, owner.may_be) if each}
    if owner.type is not STEP or kinds == {RESOURCE}:
        hint = "a client type has its own statistics, as in Type.mean_time"
        raise Refusal("of_type() takes a statistic of a step", value.at, hint)
    statistic = declared(STEP, str(name.value))
    if not (statistic and statistic.by_type):
        hint = "take a count of clients, a statistic of their waits, or service_level"
        raise Refusal(f"'{name.value}' is not kept for each client type", value.at, hint)
    if client_type.type is not CLIENT:
        message = f"of_type() needs a client type here, not {in_words(client_type.type)}"
        family = family_in(scope, client_type)
        hint = f"name one member, as in {family.name}[0]" if family else _OF_TYPE
        raise Refusal(message, client_type.at, hint)
    return apply("of_type", value.type, call.at, [owner, name, client_type])


def _statistic(value: Expression, function: str, usage: str) -> tuple[Expression, Constant]:
    """Its owner and its name."""
    if not isinstance(value, Member):
        message = f"{function}() takes a statistic itself, not a value that is worked out"
        raise Refusal(message, value.at, usage)
    if value.attributes:
        key = value.attributes[0].key
        hint = f'for its mean over time, add tracked = ["{value.name}"] and take mean_{value.name}'
        raise Refusal(f"{function}() takes a statistic, and {key} is an attribute", value.at, hint)
    return value.subject, Constant(STR, value.at, value.name)
