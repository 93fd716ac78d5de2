"""Shares repeated subexpressions, which makes expressions a DAG.

Afterwards no pure operation is repeated on the same values along one path, nor any read without
a write between. Draws, new lists and calls of helpers are never shared.
"""

from collections import Counter
from dataclasses import replace

from clismo.ir.nodes import (
    Block,
    Call,
    Const,
    Function,
    If,
    Loop,
    Operand,
    Return,
    Statement,
    Var,
    walk,
)
from clismo.ir.operations import OPERATIONS, Effect


def share(function: Function) -> Function:
    return replace(function, body=_Sharing(function).block(function.body))


def _effect(call: Call) -> Effect:
    return OPERATIONS[call.callee].effect if call.callee in OPERATIONS else Effect.WRITE


class _Sharing:
    """A value is known by its operation, and by the versions of its operands and of memory."""

    def __init__(self, function: Function) -> None:
        calls = (each for each in walk(function.body) if isinstance(each, Call))
        self.assignments = Counter(call.target for call in calls)
        self.versions: Counter[Var | None] = Counter()  # None stands for memory
        self.known: dict[object, Var] = {}
        self.aliases: dict[Operand, Var] = {}

    def block(self, block: Block) -> Block:
        size = len(self.known)
        shared = tuple([new for old in block if (new := self.statement(old))])
        while len(self.known) > size:
            self.known.popitem()
        return shared

    def statement(self, node: Statement) -> Statement | None:
        match node:
            case Call():
                return self.call(
                    replace(node, args=tuple(self.aliases.get(a, a) for a in node.args))
                )
            case If(test, then, otherwise):
                return If(self.aliases.get(test, test), self.block(then), self.block(otherwise))
            case Loop(body, at):
                # What a later pass through the loop changes has changed by the start of the next.
                for each in walk(body):
                    if isinstance(each, Call):
                        self.note_changes(each)
                return Loop(self.block(body), at)
            case Return(value, at) if value:
                return Return(self.aliases.get(value, value), at)
        return node

    def note_changes(self, call: Call) -> None:
        if call.target:
            self.versions[call.target] += 1
        if _effect(call) == Effect.WRITE:
            self.versions[None] += 1

    def call(self, call: Call) -> Call | None:
        effect, target = _effect(call), call.target
        if not target or effect not in (Effect.PURE, Effect.READ) or call.callee == "move":
            self.note_changes(call)
            return call
        # `repr` tells 0.0 from -0.0.
        args = [repr(a) if isinstance(a, Const) else (a, self.versions[a]) for a in call.args]
        key = (call.callee, target.type, *args, self.versions[None] if effect == Effect.READ else 0)
        earlier = self.known.get(key)
        self.note_changes(call)
        if self.assignments[target] > 1:
            return replace(call, callee="move", args=(earlier,)) if earlier else call
        if earlier:
            self.aliases[target] = earlier
            return None
        self.known[key] = target
        return call
