"""Shared subexpressions: a value that is already known is not worked out again.

A draw is never shared, nor a new list, nor a read across a write.
"""

from collections import Counter
from dataclasses import replace

from clismo.ir.nodes import (
    Block,
    Call,
    Function,
    If,
    Loop,
    Operand,
    Program,
    Return,
    Statement,
    Var,
    calls_in,
)
from clismo.ir.operations import OPERATIONS, Effect
from clismo.semantics.types import ListOf

_STATE = "the state"  # stands for all that a READ can see, as if it were one more operand


def share(program: Program) -> Program:
    effects = {name: operation.effect for name, operation in OPERATIONS.items()}

    def shared(function: Function) -> Function:
        if len(function.body) == 1 and isinstance(function.body[0], Return):
            return function
        return replace(function, body=_Sharing(function, effects).block(function.body))

    helpers = {}
    for name, helper in program.helpers.items():
        helpers[name] = shared(helper)
        effects[name] = _effect_of(helper, effects)
    structures = {
        name: replace(structure, functions=tuple(map(shared, structure.functions)))
        for name, structure in program.structures.items()
    }
    attributes = {
        key: replace(attribute, value=shared(attribute.value))
        for key, attribute in program.attributes.items()
    }
    return replace(program, structures=structures, attributes=attributes, helpers=helpers)


def _effect_of(helper: Function, effects: dict[str, Effect]) -> Effect:
    inside = {effects[call.callee] for call in calls_in(helper.body)}
    if Effect.WRITE in inside:
        return Effect.WRITE
    if Effect.DRAW in inside:
        return Effect.DRAW
    return Effect.MAKE if isinstance(helper.result, ListOf) else Effect.READ


class _Sharing:
    """Each assignment gives its variable a new version, which ends what was known of the old."""

    def __init__(self, function: Function, effects: dict[str, Effect]) -> None:
        self.effects = effects
        self.assignments = Counter(self._assigned(function.body))
        self.assignments.update(param.name for param in function.params)
        self.versions: Counter[str] = Counter()
        self.known: dict[object, tuple[Var, int]] = {}
        self.renamed: dict[str, Var] = {}

    def _assigned(self, block: Block) -> list[str]:
        calls = list(calls_in(block))
        writes = [_STATE for call in calls if self.effects[call.callee] is Effect.WRITE]
        return [call.target.name for call in calls if call.target] + writes

    def block(self, block: Block) -> Block:
        before = len(self.known)
        statements = [shared for each in block if (shared := self._statement(each))]
        while len(self.known) > before:
            self.known.popitem()
        return tuple(statements)

    def _statement(self, statement: Statement) -> Statement | None:
        match statement:
            case Call():
                return self._call(statement)
            case If(condition, then, otherwise):
                return If(self._operand(condition), self.block(then), self.block(otherwise))
            case Loop(body, at):
                self.versions.update(self._assigned(body))
                return Loop(self.block(body), at)
            case Return(Var() as value, at):
                return Return(self._operand(value), at)
        return statement

    def _operand(self, operand: Operand) -> Operand:
        return self.renamed.get(operand.name, operand) if isinstance(operand, Var) else operand

    def _call(self, call: Call) -> Call | None:
        target, effect, versions = call.target, self.effects[call.callee], self.versions
        call = Call(target, call.callee, tuple(map(self._operand, call.args)), call.at)
        if effect is Effect.WRITE:
            versions[_STATE] += 1
        if target is None:
            return call
        if effect not in (Effect.PURE, Effect.READ) or call.callee == "move":
            versions[target.name] += 1
            return call
        # The text of a constant tells 0.0 from -0.0.
        operands = [
            (arg.name, versions[arg.name]) if isinstance(arg, Var) else (repr(arg.value), arg.type)
            for arg in call.args
        ]
        state = versions[_STATE] if effect is Effect.READ else None
        key = (call.callee, target.type, state, *operands)
        holder, version = self.known.get(key, (target, -1))
        if versions[holder.name] == version:
            if self.assignments[holder.name] == self.assignments[target.name] == 1:
                self.renamed[target.name] = holder
                return None
            call = Call(target, "move", (holder,), call.at)
        versions[target.name] += 1
        # Replacing an outer block's entry would let this one outlive its own block.
        self.known.setdefault(key, (target, versions[target.name]))
        return call
