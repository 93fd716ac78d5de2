"""Typed expressions to IR statements, evaluated from left to right."""

from collections.abc import Callable, Sequence
from functools import partial

from clismo.ir.emitter import EMPTY, Emitter
from clismo.ir.lower_fields import change_field, change_list, read_field
from clismo.ir.nodes import Const, If, Operand
from clismo.ir.paths import falls_through
from clismo.semantics import typed
from clismo.semantics.types import BOOL, ListOf, Scalar, Type
from clismo.syntax.span import Span

Branch = tuple[typed.Expression, Callable[[], None]]


def lower_value(out: Emitter, node: typed.Expression) -> Operand:
    match node:
        case typed.Constant(Scalar() as type, _, value):
            return Const(value, type)
        case typed.Local(slot=slot):
            return out.variable(slot)
        case typed.Apply(items_unknown=True):
            return EMPTY
        case typed.Apply():
            return _chain(out, node)
        case typed.Member():
            return read_field(out, node, lower_value(out, node.subject))
        case typed.Bind(_, at, slot, initial):
            out.bind(out.variable(slot), lower_value(out, initial), at)
            return out.variable(slot)
        case typed.Appended(change=change):
            subject = lower_change(out, change)
            place = change.place
            return read_field(out, place, subject) if isinstance(place, typed.Member) else subject
        case typed.Logical():
            return _logical(out, node)
    assert isinstance(node, typed.Conditional)
    result = out.fresh(node.type)

    def give(value: typed.Expression) -> None:
        out.move(result, lower_value(out, value), value.at)

    branches = [(condition, partial(give, value)) for condition, value in node.options]
    lower_branches(out, branches, partial(give, node.otherwise), node.at)
    return result


def _chain(out: Emitter, node: typed.Apply) -> Operand:
    """A run of operators leans to the left, and may be too long for recursion."""
    spine = [node]
    while (arguments := spine[-1].action.arguments) and isinstance(arguments[0], typed.Apply):
        if arguments[0].items_unknown:
            break
        spine.append(arguments[0])
    result = None
    for link in reversed(spine):
        callee, operands = lower_action(out, link.action, result)
        result = out.compute(callee, operands, link.type, link.at)
        if isinstance(link.action.callee, typed.Unit) and isinstance(link.type, ListOf):
            result = out.compute("copy", [result], link.type, link.at)
    assert result is not None
    return result


def lower_action(
    out: Emitter, action: typed.Action, first: Operand | None = None
) -> tuple[str, list[Operand]]:
    """The callee and its operands. `first` is the first argument, if it is already lowered."""
    callee, changes = action.callee, frozenset[str]()
    if isinstance(callee, typed.Unit):
        helper = out.helpers[callee]
        callee, changes = helper.function.name, helper.changes
    operands = _operands(out, action.arguments, action.types, first, changes)
    return callee, [operands[index] for index in action.order] if action.order else operands


def _operands(
    out: Emitter,
    nodes: Sequence[typed.Expression],
    types: Sequence[Type],
    first: Operand | None,
    changes: frozenset[str],
) -> list[Operand]:
    operands, references = [], []
    for index, (node, type) in enumerate(zip(nodes, types, strict=True)):
        operand = first if first and index == 0 else lower_value(out, node)
        operands.append(out.convert(operand, type, node.at))
        if isinstance(type, ListOf):
            references.append((index, len(out.block)))
    for index, since in reversed(references):
        operands[index] = out.protect(operands[index], since, nodes[index].at, changes)
    return operands


def lower_change(out: Emitter, change: typed.Change) -> Operand:
    """Returns the variable, or the structure, that was changed."""
    place = change.place
    if isinstance(place, typed.Member):
        subject = lower_value(out, place.subject)
        change_field(out, change, subject, [lower_value(out, each) for each in change.arguments])
        return subject
    variable = out.variable(place.slot)
    operands = [lower_value(out, each) for each in change.arguments]
    if isinstance(variable.type, ListOf):
        change_list(out, change.operation, variable, operands, change.at)
    else:
        out.move(variable, operands[0], change.at)
    return variable


def _logical(out: Emitter, node: typed.Logical) -> Operand:
    result = out.fresh(BOOL)
    out.move(result, lower_value(out, node.operands[0]), node.at)
    for operand in node.operands[1:]:
        with out.nested() as undecided:
            out.move(result, lower_value(out, operand), operand.at)
        arms = (tuple(undecided), ()) if node.operator == "and" else ((), tuple(undecided))
        out.block.append(If(result, *arms))
    return result


def lower_branches(
    out: Emitter, branches: Sequence[Branch], otherwise: Callable[[], None], at: Span
) -> None:
    """An `elif` chain stays flat: after a branch that can fall through, a flag guards the rest."""
    undecided = None
    for index, (condition, body) in enumerate(branches):
        guard = undecided
        with out.nested() as attempt:
            test = lower_value(out, condition)
            with out.nested() as then:
                body()
            with out.nested() as rest:
                if index == len(branches) - 1:
                    otherwise()
            if index < len(branches) - 1 and falls_through(tuple(then)):
                if undecided is None:
                    undecided = out.fresh(BOOL, "undecided")
                    out.do("move", [Const(True, BOOL)], at, undecided)
                with out.nested() as decided:
                    out.do("move", [Const(False, BOOL)], at, undecided)
                then[:0] = decided
            attempt.append(If(test, tuple(then), tuple(rest)))
        out.block += [If(guard, tuple(attempt), ())] if guard else attempt
