"""Runs IR functions that need no running simulation, each turned once into closures.

A frame is a list: the state, the result, then every variable and constant. A list value is any
sequence, and a Python list wherever the function may change it.
"""

from collections.abc import Callable, Sequence
from enum import Enum
from operator import itemgetter
from typing import Any, TypeAlias

from clismo.ir.faults import Fault, RunError
from clismo.ir.meanings import meaning_of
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
    Program,
    Return,
    Statement,
    Var,
    walk,
)
from clismo.ir.operations import LIST_CHANGERS, OPERATIONS, OperationError
from clismo.ir.operations.record import ColumnReader, Context, Meaning
from clismo.ir.state import State
from clismo.syntax.span import Span


class _Jump(Enum):
    BREAK = 1
    CONTINUE = 2
    RETURN = 3


_BREAK, _CONTINUE, _RETURN = _Jump
_STATE, _RESULT = 0, 1

Routine: TypeAlias = Callable[..., Any]  # takes a State, then the function's arguments
_Frame: TypeAlias = list[Any]
_Action: TypeAlias = Callable[[_Frame], _Jump | None]


class Interpreter:
    """`column` gives the values of a data file's column, or raises `OperationError`."""

    def __init__(self, program: Program, column: ColumnReader) -> None:
        self.program = program
        self.column = column
        self._helpers: dict[str, _PreparedFunction] = {}

    def prepare(self, function: Function) -> Routine:
        """The function, ready to call. It raises `RunError`."""
        try:
            return _PreparedFunction(self, function).routine
        except RecursionError:
            raise _too_deep(function) from None

    def meaning(self, context: Context) -> Meaning:
        return meaning_of(context)

    def helper(self, name: str) -> "_PreparedFunction":
        if name not in self._helpers:
            self._helpers[name] = _PreparedFunction(self, self.program.helpers[name])
        return self._helpers[name]


class _PreparedFunction:
    def __init__(self, interpreter: Interpreter, function: Function) -> None:
        self.interpreter = interpreter
        self.function = function
        self.frame: _Frame = [None, None]
        self.slots: dict[str, int] = {}
        for parameter in function.params:
            self._slot(parameter)
        statements = list(walk(function.body))
        self.size = len(statements)
        self.changed = self._changed_lists([s for s in statements if isinstance(s, Call)])
        self.routine = self._routine(self._block(function.body))

    def _changed_lists(self, calls: Sequence[Call]) -> set[Operand]:
        """The variables whose lists may be changed in place, here or by a helper."""
        changed: set[Operand] = set()
        for call in calls:
            if call.callee in LIST_CHANGERS:
                changed.add(call.args[0])
            elif call.callee not in OPERATIONS:
                helper = self.interpreter.helper(call.callee)
                pairs = zip(call.args, helper.function.params, strict=True)
                changed.update(given for given, taken in pairs if taken in helper.changed)
        moves = [call for call in calls if call.callee == "move"]
        while aliases := {move.args[0] for move in moves if move.target in changed} - changed:
            changed |= aliases
        return changed

    def _routine(self, body: _Action) -> Routine:
        function = self.function
        blank = self.frame[_RESULT + 1 + len(function.params) :]

        def routine(state: State, *arguments: Any) -> Any:
            frame = [state, None, *arguments, *blank]
            try:
                body(frame)
            except RecursionError:
                raise _too_deep(function) from None
            return frame[_RESULT]

        return routine

    def _slot(self, operand: Operand | None) -> int:
        if isinstance(operand, Var) and operand.name in self.slots:
            return self.slots[operand.name]
        if isinstance(operand, Var):
            self.slots[operand.name] = len(self.frame)
        self.frame.append(operand.value if isinstance(operand, Const) else None)
        return len(self.frame) - 1

    def _block(self, block: Block) -> _Action:
        actions = tuple(map(self._statement, block))
        if len(actions) == 1:
            return actions[0]

        def run(frame: _Frame) -> _Jump | None:
            for action in actions:
                if (jump := action(frame)) is not None:
                    return jump
            return None

        return run

    def _statement(self, statement: Statement) -> _Action:
        match statement:
            case Call():
                return self._call(statement)
            case If(condition, then, otherwise):
                test, yes, no = self._slot(condition), self._block(then), self._block(otherwise)
                return lambda frame: yes(frame) if frame[test] else no(frame)
            case Loop(body, at):
                return _loop(self._block(body), 1 + sum(1 for _ in walk(body)), at)
            case Break():
                return lambda frame: _BREAK
            case Continue():
                return lambda frame: _CONTINUE
            case Return(value):
                return _return(self._slot(value))

    def _call(self, call: Call) -> _Action:
        if call.callee in OPERATIONS:
            program, column = self.interpreter.program, self.interpreter.column
            context = Context(call, program, column, call.target in self.changed)
            meaning = self.interpreter.meaning(context)
        else:
            meaning = Meaning(self.interpreter.helper(call.callee).as_callee(), takes_state=True)
        slots = [self._slot(operand) for operand in call.args]
        if meaning.takes_state:
            slots.insert(0, _STATE)
        return _apply(meaning.function, slots, self._slot(call.target), call.at)

    def as_callee(self) -> Routine:
        routine, size = self.routine, self.size

        def call(state: State, *arguments: Any) -> Any:
            # Helpers that each call the next one twice can take for ever without a loop.
            state.spend(size + 2)
            return routine(state, *arguments)

        return call


def _apply(function: Callable[..., Any], slots: list[int], target: int, at: Span) -> _Action:
    # Given fewer than two places, `itemgetter` gives a sequence only for a slice.
    first = slice(slots[0], slots[0] + 1) if slots else slice(0)
    operands = itemgetter(*slots) if len(slots) > 1 else itemgetter(first)

    def run(frame: _Frame) -> None:
        try:
            frame[target] = function(*operands(frame))
        except OperationError as error:
            raise RunError(error.fault, error.message, at) from None

    return run


def _loop(body: _Action, cost: int, at: Span) -> _Action:
    def run(frame: _Frame) -> _Jump | None:
        spend = frame[_STATE].spend
        try:
            while (jump := body(frame)) is not _BREAK:
                if jump is _RETURN:
                    return jump
                spend(cost)
        except OperationError as error:
            raise RunError(error.fault, error.message, at) from None
        return None

    return run


def _return(slot: int) -> _Action:
    def run(frame: _Frame) -> _Jump:
        frame[_RESULT] = frame[slot]
        return _RETURN

    return run


def _too_deep(function: Function) -> RunError:
    return RunError(Fault.TOO_LARGE, "blocks and calls are nested too deeply here", function.at)
