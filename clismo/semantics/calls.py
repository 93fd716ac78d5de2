"""Checks calls of helpers and built-ins."""

from collections.abc import Sequence

from clismo.semantics import expressions, members, places
from clismo.semantics.builtins import BUILTINS, SPECIAL, Signature
from clismo.semantics.scope import Scope, convert, own_copy, unify, widened
from clismo.semantics.typed import (
    Apply,
    Block,
    Constant,
    Do,
    Effects,
    Expression,
    Let,
    Statement,
)
from clismo.semantics.types import FLOAT, ListOf, Scalar
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.position import Position
from clismo.syntax.writer import write_expression


def check_call(scope: Scope, call: tree.Call) -> Expression | Block:
    """A block is a call that gives no value."""
    helpers = scope.checker.declarations.helpers
    if call.name in helpers:
        return _helper(scope, call, helpers[call.name])
    if call.name in SPECIAL:
        return _special(scope, call)
    if call.name not in BUILTINS:
        known = [*helpers, *BUILTINS, *SPECIAL]
        otherwise = f"define it at the top level, as `function {call.name}(...):`"
        hint = lambda: suggest(call.name, known, otherwise)  # noqa: E731
        raise Refusal(f"there is no function '{call.name}'", call.at, hint)
    values = expressions.operands(scope, [argument.value for argument in call.arguments])
    if call.name in ("min", "max") and len(values) > 2:
        return _fold(scope, call, values)
    return _builtin(scope, call, values)


def _match(call: tree.Call, names: Sequence[str], optional: Sequence[str] = ()) -> list[str] | None:
    """The parameter that each argument is for, if they fit."""
    given = [argument.name for argument in call.arguments]
    by_place = next((at for at, name in enumerate(given) if name), len(given))
    found = [*names[:by_place], *(name or "" for name in given[by_place:])]
    fits = len(set(found)) == len(given) and set(found) <= set(names) <= {*found, *optional}
    return found if fits else None


def _in_order(
    scope: Scope, given: dict[str, Expression], names: Sequence[str], at: Position
) -> tuple[Block, tuple[Expression, ...]]:
    """Arguments are evaluated as they are written, whatever the order of the parameters."""
    before: list[Statement] = []
    if list(given) != list(names):
        given = {name: scope.hold(value, before, at) for name, value in given.items()}
    return tuple(before), tuple(given[name] for name in names)


def _helper(scope: Scope, call: tree.Call, helper: tree.Helper) -> Expression | Block:
    names = [parameter.name for parameter in helper.parameters]
    values = expressions.operands(scope, [argument.value for argument in call.arguments])
    if (found := _match(call, names)) is None:
        usage = f"call it as {call.name}({', '.join(names)})"
        raise Refusal(f"these arguments do not fit {call.name}", call.at, usage)
    before, args = _in_order(scope, dict(zip(found, values, strict=True)), names, call.at)
    key, function = scope.checker.helper(scope, helper, tuple(each.type for each in args), call.at)
    scope.require(function.effects, f"{call.name}(...)", call.at)
    if function.effects.writes:
        scope.changes.append(None)
    if function.result is None:
        return (*before, Do(key, args, call.at))
    value = own_copy(Apply(key, args, function.result, call.at), call.at)
    return Let(before, value) if before else value


def _builtin(scope: Scope, call: tree.Call, values: Sequence[Expression]) -> Expression:
    signature, given = _overload(call, values)
    at, names = call.at, list(signature.parameters)
    effects = Effects(draws=signature.draws, reads_data=call.name == "column")
    scope.require(effects, f"{call.name}(...)", at)
    given |= {n: Constant(signature.defaults[n], FLOAT) for n in names if n not in given}
    before, args = _in_order(scope, given, names, at)
    value: Expression = Apply(signature.operation, args, signature.result, at)
    if not signature.operation:
        value = args[0]
    elif call.name == "log" and len(args) == 2:
        top, bottom = (Apply("log", (each,), FLOAT, at) for each in args)
        value = Apply("div", (top, bottom), FLOAT, at)
    elif call.name == "float":
        value = convert(value, FLOAT, at)
    return Let(before, value) if before else value


def _overload(
    call: tree.Call, values: Sequence[Expression]
) -> tuple[Signature, dict[str, Expression]]:
    fitting = []
    for signature in BUILTINS[call.name]:
        found = _match(call, list(signature.parameters), list(signature.defaults))
        if found is None or (signature.needs_names and not all(a.name for a in call.arguments)):
            continue
        pairs = [
            (value, signature.parameters[name]) for name, value in zip(found, values, strict=True)
        ]
        fitting.append((signature, found, pairs))
    for is_exact in (True, False):
        for signature, found, pairs in fitting:
            if all(type in (v.type, v.type if is_exact else widened(v.type)) for v, type in pairs):
                converted = (convert(value, type, call.at) for value, type in pairs)
                return signature, dict(zip(found, converted, strict=True))
    if len(fitting) == 1:
        for name, (value, type), argument in zip(*fitting[0][1:], call.arguments, strict=True):
            convert(value, type, argument.at, f"'{name}' of {call.name}")
    raise _misuse(call, values, has_shape=bool(fitting))


def _misuse(call: tree.Call, values: Sequence[Expression], has_shape: bool) -> Refusal:
    signatures = BUILTINS[call.name]
    if has_shape:
        found = ", ".join(str(value.type) for value in values)
        taken = dict.fromkeys(", ".join(map(str, each.parameters.values())) for each in signatures)
        hint = "it takes " + " or ".join(f"({each})" for each in list(taken)[:4])
        return Refusal(f"{call.name} cannot take ({found})", call.at, hint)
    if call.name == "norm":
        return Refusal("norm takes no arguments", call.at, "use normal(mean, sd)")
    texts = [write_expression(argument.value) for argument in call.arguments]
    forms = []
    for signature in signatures:
        names = list(signature.parameters)
        if signature.needs_names:
            shown = texts if len(texts) == len(names) else ["..."] * len(names)
            names = [f"{name}={text}" for name, text in zip(names, shown, strict=True)]
        forms.append(f"{call.name}({', '.join(names)})")
    is_unnamed = signatures[0].needs_names and not all(each.name for each in call.arguments)
    message = f"these arguments do not fit {call.name}"
    if is_unnamed:
        message = f"the arguments of {call.name} need names, since tools disagree on their meaning"
    return Refusal(message, call.at, "write " + " or ".join(dict.fromkeys(forms)))


def _fold(scope: Scope, call: tree.Call, values: Sequence[Expression]) -> Expression:
    before: list[Statement] = []
    held = [scope.hold(each, before, call.at) for each in unify(values, call.at, "the arguments")]
    pair, best = tree.Call(call.at, call.name, call.arguments[:2]), held[0]
    for value in held[1:]:
        best = scope.hold(_builtin(scope, pair, [best, value]), before, call.at)
    return Let(tuple(before), best)


def _special(scope: Scope, call: tree.Call) -> Expression | Block:
    nodes, at = [argument.value for argument in call.arguments], call.at
    match call.name, nodes if not any(argument.name for argument in call.arguments) else None:
        case "get", [subject, tree.Name(_, name) | tree.Literal(_, str(name))]:
            return members.read(scope, expressions.check(scope, subject), name, at)
        case "set", [subject, tree.Name(_, name) | tree.Literal(_, str(name)), value]:
            return places.assign(scope, tree.Member(at, subject, name), "=", value)
        case "set_at", [items, index, value]:
            return places.assign(scope, tree.Index(at, items, index), "=", value)
        case "append", [items, value]:
            return places.append(scope, items, value, at)
        case "list", [tree.Literal(_, str(name))]:
            names = [str(each) for each in Scalar]
            if name not in names:
                raise Refusal(f"'{name}' is not a type", at, f"the types are {', '.join(names)}")
            return Apply("make_list", (), ListOf(Scalar(name)), at)
        case "print", [*_]:
            return (Do("print", tuple(expressions.operands(scope, nodes)), at),)
    raise Refusal(f"these arguments do not fit {call.name}", at, f"write {SPECIAL[call.name]}")


def discard(scope: Scope, result: Expression | Block, at: Position) -> Block:
    if isinstance(result, tuple):
        return result
    before: list[Statement] = []
    scope.hold(result.value if isinstance(result, Let) else result, before, at)
    return (*(result.statements if isinstance(result, Let) else ()), *before)
