"""Turns a model's functions from IR into LLVM.

Functions that differ only in their constants, as those of a family's members do, become one
*template* with a table of constants. So the event loop does not branch on the step, and a model of
many steps compiles about as fast as one of few.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clismo.engine.hooks import HOOKS, Answer
from clismo.engine.runtime import answers, clock
from clismo.ir.nodes import (
    Block,
    Break,
    Call,
    Const,
    Continue,
    Function,
    If,
    Loop,
    Operand,
    Return,
    Var,
    calls_in,
    walk,
)
from clismo.ir.operations import OPERATIONS
from clismo.ir.operations.periods import PARTIAL_READS
from clismo.model.analysis import calls, functions_named, helpers_of, run_functions
from clismo.native import abi
from clismo.native.codegen import decisions, fuel, operations
from clismo.native.codegen.frame import FUEL_LEFT, MEMBER, RUN, Frame, Symbols, llvm_type
from clismo.native.writer import ModuleWriter, Value, integer

_CHECKS: dict[Answer, abi.EngineFunction] = {
    Answer.COUNT: answers.count,
    Answer.STEP: answers.step_number,
    Answer.PRIORITY: answers.priority,
    Answer.NEEDS: answers.needs,
    Answer.TIMES: answers.times,
}
_ANSWERS = {hook.function: hook.answer for hook in HOOKS.values()}
# The operands that decide what code is written, and so cannot come from a table of constants.
_NAMES_IN = {
    **dict.fromkeys(("get", "set", "statistic", "cell", "member", "is_member"), slice(1, 2)),
    **dict.fromkeys(PARTIAL_READS, slice(1, 2)),
    "declares": slice(1, 3),
    "members": slice(0, 1),
}
# LLVM's time grows faster than a function's size. So that a model's grows with its own, nothing is
# inlined past this many templates for one hook, or this many statements with those of its helpers.
MOST_INLINED_TEMPLATES = 8
MOST_INLINED_STATEMENTS = 40
# A longer function is not optimised at all.
MOST_OPTIMISED_STATEMENTS = 2000


def _answer_of(function: Function) -> Answer:
    return _ANSWERS.get(function.name, Answer.AS_IT_IS) if function.owner else Answer.AS_IT_IS


@dataclass
class Template:
    symbol: str
    members: list[Function] = field(default_factory=list)

    @property
    def result(self) -> str:
        first = self.members[0]
        is_converted = _answer_of(first) is not Answer.AS_IT_IS
        return "i64" if is_converted else llvm_type(first.result)


class Instantiation(NamedTuple):
    template: Template
    number: int


class Functions:
    """Writes every function that a replication can call."""

    def __init__(self, module: ModuleWriter, symbols: Symbols) -> None:
        self.module, self.symbols = module, symbols
        self.program = symbols.layout.program
        self._members: dict[int, Instantiation] = {}
        self._draws: dict[str, bool] = {}
        self._sizes: dict[int, int] = {}
        self._any_sends = any(
            c.callee == "send" for c in calls(self.program, run_functions(self.program))
        )
        self._any_draws = any(map(self.draws, run_functions(self.program)))
        gates = functions_named(self.program, "ready")
        self._conditions = set(map(id, (*gates, *helpers_of(self.program, gates).values())))
        helpers = helpers_of(self.program, run_functions(self.program))
        symbols.helpers.update({name: f"helper.{number}" for number, name in enumerate(helpers)})
        for name, helper in helpers.items():
            self._write(Template(symbols.helpers[name], [helper]), may_inline=True)
        by_name: dict[str, dict[Hashable, Template]] = {}
        for function in run_functions(self.program):
            templates = by_name.setdefault(function.name, {})
            template = Template(f"model.{function.name}.{len(templates)}")
            template = templates.setdefault((function.params, *_shape(function.body)), template)
            self._members[id(function)] = Instantiation(template, len(template.members))
            template.members.append(function)
        for templates in by_name.values():
            for template in templates.values():
                self._write(template, may_inline=len(templates) <= MOST_INLINED_TEMPLATES)

    def member(self, function: Function) -> Instantiation:
        return self._members[id(function)]

    def draws(self, function: Function) -> bool:
        return any(self._call_draws(call.callee) for call in calls_in(function.body))

    def sends(self, function: Function) -> bool:
        return self._any_sends and any(c.callee == "send" for c in calls(self.program, [function]))

    def _call_draws(self, callee: str) -> bool:
        if callee in OPERATIONS:
            return OPERATIONS[callee].draws
        if callee not in self._draws:
            self._draws[callee] = self.draws(self.program.helpers[callee])
        return self._draws[callee]

    def _size(self, function: Function) -> int:
        """Its statements, with those of the helpers that are inlined into it."""
        if id(function) not in self._sizes:
            called = (self.program.helpers.get(call.callee) for call in calls_in(function.body))
            sizes = [self._size(helper) for helper in called if helper]
            inlined = sum(size for size in sizes if size <= MOST_INLINED_STATEMENTS)
            self._sizes[id(function)] = sum(1 for _ in walk(function.body)) + inlined
        return self._sizes[id(function)]

    def _write(self, template: Template, may_inline: bool) -> None:
        first = template.members[0]
        size = self._size(first)
        notes = "" if may_inline and size <= MOST_INLINED_STATEMENTS else "noinline"
        if is_long := size > MOST_OPTIMISED_STATEMENTS:
            notes += " optnone"
        given = [Value(llvm_type(each.type), f"%p{at}") for at, each in enumerate(first.params)]
        parameters = [RUN, MEMBER, Value("ptr noalias", FUEL_LEFT.text), *given]
        with self.module.function(template.symbol, template.result, parameters, notes) as code:
            if is_long:  # the engine's functions would double its size
                code.call_notes = " noinline"
            frame = Frame(code, self.symbols, template.members, id(first) in self._conditions)
            for parameter, value in zip(first.params, given, strict=True):
                frame.assign(parameter, value)
            if first.owner is None:
                fuel.burn(frame, integer(fuel.cost(first.body)), frame.site_at(first.at))
            if decisions.is_decision(frame, first):
                result, site = decisions.write_decision(frame, first)
            else:
                result, site = _Body(frame, first).write()
            code.leave(self._answer(frame, first, result, site) if first.result else None)
        for member in template.members:
            self.symbols.listing.append((member, self.module.parts[-1]))

    def _answer(self, frame: Frame, function: Function, result: Value, site: Value) -> Value:
        code, symbols = frame.code, self.symbols
        if _answer_of(function) is Answer.DURATION:
            index = code.binary("add", MEMBER, integer(symbols.duration_functions))
            symbols.duration_functions += len(frame.members)
            chance = clock.Chance.ELSEWHERE if self._any_draws else clock.Chance.NONE
            chance = clock.Chance.DRAWS if self.draws(function) else chance
            return code.call(clock.duration, RUN, site, result, index, chance)
        if check := _CHECKS.get(_answer_of(function)):
            return code.call(check, RUN, site, result)
        return result


class _Body:
    def __init__(self, frame: Frame, function: Function) -> None:
        self.frame, self.code, self._body = frame, frame.code, function.body
        self.result = self.code.slot(llvm_type(function.result) if function.result else "i1")
        self.site = self.code.slot("i64")
        self._loops: list[tuple[str, str]] = []

    def write(self) -> decisions.Answer:
        self.block(self._body)
        self.code.enter("done")
        return self.code.read(self.result), self.code.read(self.site)

    def block(self, block: Block) -> None:
        frame, code = self.frame, self.code
        for statement in block:
            match statement:
                case Call():
                    operations.write_call(frame, statement)
                case If():
                    self._branch(statement)
                case Loop(body):
                    start, end = code.fresh("loop"), code.fresh("end")
                    self._loops.append((start, end))
                    code.enter(start)
                    fuel.burn(frame, integer(fuel.cost(body)), frame.site(statement))
                    self.block(body)
                    code.end_block(f"br label %{start}", end)
                    self._loops.pop()
                case Break():
                    code.jump(self._loops[-1][1])
                case Continue():
                    code.jump(self._loops[-1][0])
                case Return(value):
                    if value:
                        code.write(self.result, frame.operand(statement, lambda each: each.value))
                        code.write(self.site, frame.site(statement))
                    code.jump("done")

    def _branch(self, statement: If) -> None:
        code = self.code
        condition = self.frame.operand(statement, lambda each: each.condition)
        then, otherwise, after = code.fresh("then"), code.fresh("else"), code.fresh("after")
        code.end_block(f"br {condition}, label %{then}, label %{otherwise}", then)
        self.block(statement.then)
        code.end_block(f"br label %{after}", otherwise)
        self.block(statement.otherwise)
        code.enter(after)


def _shape(block: Block) -> Iterator[Hashable]:
    """All of a body but its positions and the values of its constants."""
    for statement in walk(block):
        match statement:
            case Call(target, callee, args):
                yield target, callee, _forms(args), args[_NAMES_IN.get(callee, slice(0))]
            case If(condition, then, otherwise):
                yield If, _forms([condition]), len(then), len(otherwise)
            case Loop(body):
                yield Loop, len(body)
            case Return(value):
                yield Return, _forms([value] if value else [])
            case _:
                yield statement


def _forms(operands: Sequence[Operand]) -> tuple[Var | Hashable, ...]:
    return tuple(each.type if isinstance(each, Const) else each for each in operands)
