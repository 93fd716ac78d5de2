"""What a function gives back, and that it always does."""

from clismo.semantics import typed
from clismo.semantics.inference import Unknown
from clismo.semantics.operators import apply, count_bool
from clismo.semantics.rows import pass_texts
from clismo.semantics.scope import Scope
from clismo.semantics.types import BOOL, FLOAT, INT, ListOf, in_words
from clismo.semantics.widening import serves
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.span import Span

_NUMBERS = ListOf(FLOAT)


def check_return(scope: Scope, node: tree.Return) -> typed.Return:
    unit = scope.unit
    if node.value is None:
        if unit.result or unit.wanted:
            raise Refusal(f"{unit.name}() must return a value", node.at, "put one after 'return'")
        return typed.Return(node.at, None)
    if unit.role == "require":
        return typed.Return(node.at, _sides(scope, node.value))
    try:
        value = scope.value(node.value)
    except Unknown:
        _declare_by_known_options(scope, node.value)
        raise
    if unit.result:
        if not unit.declares:
            scope.type_of(unit.result)  # waits for the value that declares it
        scope.shared.inference.give(unit.result, value, value.at, unit.declares)
        if not unit.is_replaced:
            pass_texts(scope, unit.result, value)
    elif unit.role == "metric" and isinstance(value.type, ListOf):
        _note_form(scope, True, value.at)
        value = _numbers(value, "a metric")
    elif unit.wanted:
        if unit.role == "metric":
            _note_form(scope, False, value.at)
        value = count_bool(value) if unit.mode is typed.Mode.MEASURE else value
        if unit.role == "pick" and not isinstance(value.type, ListOf):
            if not serves(value, FLOAT):
                message = f"pick() must return a cost, not {in_words(value.type)}"
                raise Refusal(message, node.value.at, "give a number, or a list of them")
            value = apply("make_list", ListOf(FLOAT), value.at, [value], [FLOAT])
        if not serves(value, unit.wanted):
            wanted = "a number" if unit.wanted is FLOAT else in_words(unit.wanted)
            message = f"{unit.name}() must return {wanted}, not {in_words(value.type)}"
            raise Refusal(message, node.value.at, f"give {wanted} here")
    else:
        hint = "write 'return' alone; to keep a value, assign it to an attribute"
        raise Refusal(f"{unit.name}() gives no value", node.at, hint)
    scope.found.returns.append(value)
    return typed.Return(node.at, value)


def _declare_by_known_options(scope: Scope, node: tree.Expression) -> None:
    """`0 if i == 0 else Station[i - 1].start + 1` starts as an int, before all of it has a type."""
    unit = scope.unit
    is_of_family = unit.owner and unit.owner.family and unit.mode is typed.Mode.ATTRIBUTE
    if is_of_family and unit.result and unit.declares and isinstance(node, tree.Conditional):
        for option in (*(each.value for each in node.options), node.otherwise):
            if value := scope.found.meanings.get(option):
                scope.shared.inference.give(unit.result, value, value.at, declares=True)


def _sides(scope: Scope, node: tree.Expression) -> typed.Expression:
    match node:
        case tree.Compare(_, left, (tree.Link(at, "<=" | ">=" | "==" as relation, right),)):
            if scope.found.relation not in (None, relation):
                hint = f"swap the sides, and write '{scope.found.relation}'"
                raise Refusal("every return of a require must compare the same way", at, hint)
            scope.found.relation = relation
            sides = [count_bool(side) for side in scope.values([left, right])]
            gives_list = any(isinstance(side.type, ListOf) for side in sides)
            _note_form(scope, gives_list, at)
            if gives_list:
                return _paired(sides, at)
            for side in sides:
                if not serves(side, FLOAT):
                    message = f"a require compares numbers, not {in_words(side.type)}"
                    raise Refusal(message, side.at, "as in 'return Desk.mean_wait <= 2'")
            return apply("make_list", ListOf(FLOAT), at, sides, [FLOAT, FLOAT])
    hint = "as in 'return Desk.mean_wait <= 2'; write a require for each condition"
    raise Refusal("a require must return one comparison, with '<=', '>=' or '=='", node.at, hint)


def _note_form(scope: Scope, gives_list: bool, at: Span) -> None:
    if scope.found.gives_list not in (None, gives_list):
        message = f"{scope.unit.name}() cannot give a list at one return and a number at another"
        raise Refusal(message, at, "give a list at each")
    scope.found.gives_list = gives_list


def _numbers(items: typed.Expression, what: str) -> typed.Expression:
    if items.type == ListOf(BOOL):
        return apply("floats", _NUMBERS, items.at, [items])
    if not serves(items, _NUMBERS):
        message = f"{what} takes a number or a list of them, not {in_words(items.type)}"
        raise Refusal(message, items.at, "as in by_period(Desk.mean_wait)")
    return items


def _paired(sides: list[typed.Expression], at: Span) -> typed.Expression:
    """The two sides of each item in turn. A side that is one number, from 1, is `repeated`."""
    repeated, lists = 0, []
    for place, side in enumerate(sides, 1):
        if serves(side, FLOAT):
            repeated, side = place, apply("make_list", _NUMBERS, side.at, [side], [FLOAT])
        lists.append(_numbers(side, "a side of a require"))
    operands = [*lists, typed.Constant(INT, at, repeated)]
    return apply("pair_up", _NUMBERS, at, operands, [_NUMBERS, _NUMBERS, INT])


def check_ending(scope: Scope, body: tree.Block) -> None:
    unit = scope.unit
    if (unit.result or unit.wanted) and _falls_through(body):
        message = f"{unit.name}() can reach its end without returning a value"
        raise Refusal(message, unit.at, "add a 'return' at the end")


def _falls_through(block: tree.Block) -> bool:
    for statement in block:
        match statement:
            case tree.Return():
                return False
            case tree.If(_, branches, otherwise):
                if not any(map(_falls_through, [otherwise, *[b.body for b in branches]])):
                    return False
            case tree.Count(stop=None, body=body) if not _breaks(body):
                return False
    return True


def _breaks(block: tree.Block) -> bool:
    for statement in block:
        match statement:
            case tree.Jump(_, "endloop"):
                return True
            case tree.If(_, branches, otherwise):
                if any(map(_breaks, [otherwise, *[branch.body for branch in branches]])):
                    return True
    return False
