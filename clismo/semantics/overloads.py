"""Matching a call's arguments to parameters, and to one of a built-in's forms."""

from collections.abc import Collection, Iterable, Sequence

from clismo.semantics.operators import apply, item_of
from clismo.semantics.signatures import SAME, Builtins, Form, concrete
from clismo.semantics.typed import Constant, Expression
from clismo.semantics.types import FLOAT, ListOf, Scalar, Type, in_words
from clismo.semantics.vocabulary import NUMBER
from clismo.semantics.widening import serves, widest
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.writer import write_expression

_IN_WORDS = {"N": "number", "T": "value", "[N]": "list of numbers", "[T]": "list"}


def bind(
    call: tree.Call, parameters: Sequence[str], optional: Collection[str] = ()
) -> list[str] | None:
    """The parameter of each argument, or None if they do not pair up."""
    given = [argument.name for argument in call.arguments]
    positional = given.count(None)
    if any(given[:positional]):
        hint = "name this one too, or move it forward"
        raise Refusal("an argument without a name follows one with a name", call.at, hint)
    names = [*parameters[:positional], *filter(None, given)]
    once_each = len(set(names)) == len(given)
    return names if once_each and {*parameters} - {*optional} <= {*names} <= {*parameters} else None


def passing_order(given: Iterable[str], parameters: Iterable[str]) -> tuple[int, ...]:
    """For each parameter that is given, the place of its argument as written."""
    written = list(given)
    return tuple(written.index(name) for name in parameters if name in written)


def positional(call: tree.Call, hint: str, count: int | None = None) -> list[tree.Expression]:
    """The arguments of a call that takes none by name."""
    named = any(argument.name for argument in call.arguments)
    if named or count not in (None, len(call.arguments)):
        raise wrong_arguments(call, hint)
    return [argument.value for argument in call.arguments]


def wrong_arguments(call: tree.Call, hint: str) -> Refusal:
    return Refusal(f"these are not the arguments of {call.name}()", call.at, hint)


def call_builtin(builtins: Builtins, call: tree.Call, values: Sequence[Expression]) -> Expression:
    forms = builtins[call.name].forms
    paired = False
    for form in forms:
        names = bind(call, list(form.parameters), form.defaults)
        unnamed = any(argument.name is None for argument in call.arguments)
        if names is None or (form.named and unnamed) or (form.closed and names):
            continue
        paired = True
        if result := _try_form(call, form, dict(zip(names, values, strict=True))):
            return result
    if paired:
        given = " and ".join(in_words(value.type) for value in values)
        usage = " or ".join(dict.fromkeys(_usage(call.name, form, True) for form in forms))
        raise Refusal(f"{call.name}() cannot take {given}", call.at, f"it takes {usage}")
    raise _no_form_pairs(call, forms)


def _try_form(call: tree.Call, form: Form, given: dict[str, Expression]) -> Expression | None:
    for name, default in form.defaults.items():
        given.setdefault(name, Constant(FLOAT, call.at, default))
    generic = _generic_type(form, given)
    types = [concrete(form.parameters[name], generic) for name in given]
    result = concrete(form.result, generic)
    pairs = list(zip(given.values(), types, strict=True))
    if result is None or not all(type and serves(value, type) for value, type in pairs):
        return None
    values = list(given.values())
    if form.operation == SAME:
        return values[0]
    order = passing_order(given, form.parameters)
    return apply(form.operation, result, call.at, values, list(filter(None, types)), order)


def _generic_type(form: Form, given: dict[str, Expression]) -> Scalar | None:
    generic: Type | None = None
    for name, value in given.items():
        pattern = form.parameters[name]
        if pattern not in _IN_WORDS:
            continue
        type = value.type
        if pattern.startswith("[") and isinstance(type, ListOf):
            type = item_of(value, "it") if form.result in _IN_WORDS else type.item
        if "N" in pattern and type not in NUMBER:
            return None
        generic = widest(generic or type, type)
    return generic if isinstance(generic, Scalar) else None


def _no_form_pairs(call: tree.Call, forms: list[Form]) -> Refusal:
    if forms[0].named and any(argument.name is None for argument in call.arguments):
        texts = [f"{write_expression(argument.value):.40}" for argument in call.arguments]
        if len(texts) == len(forms[0].parameters):
            filled = [map("{}={}".format, form.parameters, texts) for form in forms]
            offers = " or ".join(f"{call.name}({', '.join(each)})" for each in filled)
            message = f"{call.name}() needs its arguments by name, as tools differ on their meaning"
            return Refusal(message, call.at, f"write {offers}")
    usage = " or ".join(dict.fromkeys(_usage(call.name, form, False) for form in forms))
    return wrong_arguments(call, f"write {usage}")


def _usage(name: str, form: Form, with_types: bool) -> str:
    if form.closed:
        return f"{name}()"
    parts = []
    for parameter, type in form.parameters.items():
        if with_types:
            words = f"list of {type[1:-1]}s" if type.startswith("[") else type
            parts.append(f"{parameter}: {_IN_WORDS.get(type, words)}")
        else:
            by_name = form.named or parameter in form.defaults
            parts.append(f"{parameter}=..." if by_name else parameter)
    return f"{name}({', '.join(parts)})"
