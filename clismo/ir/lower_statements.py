"""Typed statements to IR. Nothing follows a statement that never falls through."""

from functools import partial

from clismo.ir.emitter import Emitter
from clismo.ir.lower_expressions import lower_action, lower_branches, lower_change, lower_value
from clismo.ir.nodes import Break, Const, Continue, If, Loop, Operand, Return, Var
from clismo.ir.operations.limits import MAX_INT, MIN_INT
from clismo.ir.paths import falls_through
from clismo.semantics import typed
from clismo.semantics.types import BOOL, INT, ListOf, Type
from clismo.syntax import tree
from clismo.syntax.span import Span


def lower_block(out: Emitter, block: typed.Block, result: Type | None) -> None:
    for node in block:
        _statement(out, node, result)
        if not falls_through(tuple(out.block[-1:])):
            return


def _statement(out: Emitter, node: typed.Statement, result: Type | None) -> None:
    match node:
        case typed.Return(at, value):
            given = out.convert(lower_value(out, value), result, at) if value and result else None
            out.block.append(Return(given, at))
        case typed.Appended(change=change) | (typed.Change() as change):
            lower_change(out, change)
        case typed.Expression():
            lower_value(out, node)
        case typed.Action():
            out.do(*lower_action(out, node), node.at)
        case typed.If(at, branches, otherwise):
            arms = [(test, partial(lower_block, out, body, result)) for test, body in branches]
            lower_branches(out, arms, partial(lower_block, out, otherwise, result), at)
        case typed.Count():
            _count(out, node, result)
        case typed.Walk():
            _walk(out, node, result)
        case tree.Jump(_, word):
            out.block.append(Break() if word == "endloop" else Continue())


def _count(out: Emitter, node: typed.Count, result: Type | None) -> None:
    """The counter moves on before the body, so `nextloop` is a plain jump."""
    at = node.at
    counter = out.fresh(INT, "next")
    out.move(counter, lower_value(out, node.start), at)
    stop = _fixed(out, node.stop) if node.stop else None
    stride = _fixed(out, node.stride)
    if isinstance(stride, Var):
        out.do("check_stride", [stride], at)
    with out.nested() as body:
        current = _advance(out, counter, stop, stride, at) if node.counter else counter
        if node.counter:
            out.move(out.variable(node.counter), counter, at)
            out.do("add", [current, stride], at, counter)
        lower_block(out, node.body, result)
    out.block.append(Loop(tuple(body), at))


def _fixed(out: Emitter, node: typed.Expression) -> Operand:
    """A value that the loop's body cannot change."""
    operand = lower_value(out, node)
    if isinstance(node, typed.Local):
        return out.compute("move", [operand], INT, node.at)
    return operand


def _advance(
    out: Emitter, counter: Var, stop: Operand | None, stride: Operand, at: Span
) -> Operand:
    """Leave the loop at its end. Returns the counter, held back so that adding cannot overflow."""
    if stop is None:
        return counter
    if isinstance(stride, Const):
        step = int(stride.value)
        _leave_unless(out, "lt" if step > 0 else "gt", counter, stop, at)
        clamp, edge = ("min", MAX_INT) if step > 0 else ("max", MIN_INT)
        end = int(stop.value) if isinstance(stop, Const) else edge
        if MIN_INT - 1 <= end + step <= MAX_INT + 1:
            return counter
        return out.compute(clamp, [counter, Const(edge - step, INT)], INT, at)
    held, arms = out.fresh(INT), []
    upwards = out.compute("gt", [stride, Const(0, INT)], BOOL, at)
    for relation, clamp, edge in (("lt", "min", MAX_INT), ("gt", "max", MIN_INT)):
        with out.nested() as arm:
            _leave_unless(out, relation, counter, stop, at)
            last = out.compute("sub", [Const(edge, INT), stride], INT, at)
            out.do(clamp, [counter, last], at, held)
        arms.append(tuple(arm))
    out.block.append(If(upwards, *arms))
    return held


def _leave_unless(out: Emitter, relation: str, left: Operand, right: Operand, at: Span) -> None:
    out.block.append(If(out.compute(relation, [left, right], BOOL, at), (), (Break(),)))


def _walk(out: Emitter, node: typed.Walk, result: Type | None) -> None:
    at, type = node.at, node.items.type
    assert isinstance(type, ListOf)
    items = out.convert(lower_value(out, node.items), type, at)
    item = out.variable(node.item)
    with out.nested() as body:
        lower_block(out, node.body, result)
    items = out.protect(items, len(out.block), at, out.changes(body))
    length = out.compute("len", [items], INT, at)
    index = out.fresh(INT, "next")
    out.move(index, Const(0, INT), at)
    with out.nested() as head:
        _leave_unless(out, "lt", index, length, at)
        out.move(item, out.compute("get_at", [items, index], type.item, at), at)
        out.do("add", [index, Const(1, INT)], at, index)
    out.block.append(Loop((*head, *body), at))
