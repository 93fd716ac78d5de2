"""What a call means: a helper, a built-in with a rule of its own, or one with a signature."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import TypeAlias

from clismo.semantics.actions import check_move, check_observe, check_send
from clismo.semantics.by_period import check_by_period, check_of_type
from clismo.semantics.changes import change
from clismo.semantics.clock_words import LENGTHS, check_length, check_until
from clismo.semantics.columns import read_beforehand
from clismo.semantics.families import family_in, is_member, size_of
from clismo.semantics.helpers import call_helper
from clismo.semantics.names import member_of
from clismo.semantics.operators import apply, count_bool, item_of
from clismo.semantics.overloads import call_builtin, positional
from clismo.semantics.rows import check_table
from clismo.semantics.scope import Scope
from clismo.semantics.signatures import Builtins
from clismo.semantics.typed import Action, Appended, Apply, Change, Expression, Local, Member, Mode
from clismo.semantics.types import FLOAT, INT, ListOf, Scalar, type_of_kind
from clismo.semantics.widening import common
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.span import Span

CallResult: TypeAlias = Expression | Action | Change
# What other simulation tools call these things.
_FOREIGN = {
    **dict.fromkeys(
        ("wait_until", "wait", "wait_for"),
        "a client waits for a condition with ready(), a function of its step",
    ),
    **dict.fromkeys(("create", "spawn", "generate"), "make a client with send(Type, Step)"),
    **dict.fromkeys(("seize", "acquire", "request"), "a step takes resources with 'needs = [...]'"),
    "release": "a step gives back kept servers with 'releases = [...]'",
}


def check_call(scope: Scope, call: tree.Call) -> CallResult:
    name, mode, builtins = call.name, scope.unit.mode, scope.shared.builtins
    if name in scope.shared.helpers:
        return call_helper(scope, call)
    if name in _SPECIAL:
        return _SPECIAL[name](scope, call)
    if name not in builtins:
        known = chain(scope.shared.helpers, builtin_names(builtins))
        hint = f"define it at top level, as in 'function {name}(x):'"
        message = f"unknown function '{name}'"
        refusal = Refusal(
            message, call.label_at, lambda: _FOREIGN.get(name) or suggest(name, known, hint)
        )
        scope.found.errors.append(refusal)
        _values(scope, call)
        raise refusal
    if builtins[name].draws and mode is Mode.ATTRIBUTE:
        hint = "draw in init() for each client or replication, or in possible() for each design"
        raise Refusal(f"an attribute's value cannot be random, as {name}() is", call.at, hint)
    if builtins[name].draws and mode is Mode.CONDITION:
        hint = "draw in a timer or in init(), and keep the result in an attribute"
        raise Refusal(f"ready() cannot be random, as {name}() is", call.at, hint)
    return call_builtin(builtins, call, _values(scope, call))


def builtin_names(builtins: Builtins) -> list[str]:
    return list(dict.fromkeys([*builtins, *_SPECIAL]))


def empty_list(at: Span) -> Expression:
    """`[]`, which serves as a list of any type."""
    empty = apply("make_list", ListOf(INT), at, [])
    empty.items_unknown = True
    return empty


def _values(scope: Scope, call: tree.Call) -> list[Expression]:
    return scope.values(argument.value for argument in call.arguments)


def _positional(call: tree.Call, usage: str, count: int | None = None) -> list[tree.Expression]:
    return positional(call, f"write {call.name}({usage})", count)


def _attribute_name(node: tree.Expression) -> str:
    match node:
        case tree.Name(_, name) | tree.Literal(_, str(name)):
            return name
    hint = 'write the name itself, as in get(self, "total")'
    raise Refusal("an attribute's name cannot be computed", node.at, hint)


def _get(scope: Scope, call: tree.Call) -> CallResult:
    subject, name = _positional(call, 'x, "attribute"', 2)
    return member_of(scope, scope.value(subject), _attribute_name(name), call.at)


def _set(scope: Scope, call: tree.Call) -> CallResult:
    subject, name, value = _positional(call, 'x, "attribute", value', 3)
    place, new = scope.values([tree.Member(call.at, subject, _attribute_name(name)), value])
    return change(scope, "store", place, [new], call.at)


def _set_at(scope: Scope, call: tree.Call) -> CallResult:
    place, *arguments = scope.values(_positional(call, "xs, index, value", 3))
    return change(scope, "set_at", place, arguments, call.at)


def _append(scope: Scope, call: tree.Call) -> CallResult:
    items, item = scope.values(_positional(call, "xs, value", 2))
    if isinstance(items, Local | Member) or not isinstance(item.type, Scalar):
        appended = change(scope, "append", items, [item], call.at)
        may_be = items.may_be | item.may_be
        return Appended(
            items.type, call.at, appended, may_be=may_be, items_unknown=items.items_unknown
        )
    item_of(items, "append()")
    both = [items, apply("make_list", ListOf(item.type), call.at, [item])]
    type = common(both, "the items of a list")
    return apply("concat", type, call.at, both, [type, type])


def _list(scope: Scope, call: tree.Call) -> CallResult:
    if not call.arguments:
        return empty_list(call.at)
    (node,) = _positional(call, '"int"', 1)
    if not isinstance(node, tree.Literal):
        items = scope.value(node)
        return apply("copy", ListOf(item_of(items, "list()")), call.at, [items])
    names = [type.value for type in Scalar]
    if node.value not in names:
        raise Refusal("this is not a type", node.at, f"in quotes, name one of {', '.join(names)}")
    return apply("make_list", ListOf(type_of_kind(Scalar(node.value))), call.at, [])


def _print(scope: Scope, call: tree.Call) -> CallResult:
    values = scope.values(_positional(call, "a, b, ..."))
    return Action(call.at, "print", tuple(values), tuple(value.type for value in values))


def _extreme(scope: Scope, call: tree.Call) -> CallResult:
    values = scope.values(_positional(call, "a, b, ..."))
    pair = replace(call, arguments=call.arguments[:2])
    result = call_builtin(scope.shared.builtins, pair, values[:2])
    for value in values[2:]:
        result = call_builtin(scope.shared.builtins, pair, [result, value])
    return result


def _log(scope: Scope, call: tree.Call) -> CallResult:
    values = _values(scope, call)
    if len(values) != 2 or call.arguments[1].name not in (None, "base"):
        return call_builtin(scope.shared.builtins, call, values)
    single = replace(call, arguments=call.arguments[:1])
    logarithms = [call_builtin(scope.shared.builtins, single, [value]) for value in values]
    return apply("div", FLOAT, call.at, logarithms)


def _float(scope: Scope, call: tree.Call) -> CallResult:
    values = _values(scope, call)
    return call_builtin(scope.shared.builtins, call, [count_bool(value) for value in values])


def _len(scope: Scope, call: tree.Call) -> CallResult:
    values = _values(scope, call)
    length = call_builtin(scope.shared.builtins, call, values)
    return size_of(family, call.at) if (family := family_in(scope, values[0])) else length


def _is_a(scope: Scope, call: tree.Call) -> CallResult:
    values = _values(scope, call)
    is_plain = len(values) == 2 and call.arguments[0].name is None
    family = family_in(scope, values[1]) if is_plain else None
    if family and values[0].type is family.type:
        return is_member(family, values[0], call.at)
    return call_builtin(scope.shared.builtins, call, values)


def _column(scope: Scope, call: tree.Call) -> CallResult:
    column = call_builtin(scope.shared.builtins, call, _values(scope, call))
    assert isinstance(column, Apply)
    is_direct = scope.unit.mode is Mode.ATTRIBUTE or scope.unit.is_uncalled
    return column if is_direct else read_beforehand(scope, call, column)


_SPECIAL: dict[str, Callable[[Scope, tree.Call], CallResult]] = {
    "get": _get,
    "set": _set,
    "set_at": _set_at,
    "append": _append,
    "list": _list,
    "print": _print,
    "min": _extreme,
    "max": _extreme,
    "log": _log,
    "float": _float,
    "len": _len,
    "is_a": _is_a,
    "column": _column,
    "table": check_table,
    "send": check_send,
    "move": check_move,
    "observe": check_observe,
    "by_period": check_by_period,
    "of_type": check_of_type,
    "until": check_until,
    **dict.fromkeys(LENGTHS, check_length),
}
