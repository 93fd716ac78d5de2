"""Writes a function that only compares and returns, such as a route by a client's grade.

All of it is safe to run whatever the conditions say, so it picks its result without a branch that
the processor would have to guess.
"""

from clismo.ir.nodes import Block, Call, Const, Function, If, Return, Statement, calls_in, walk
from clismo.ir.operations import OPERATIONS
from clismo.ir.operations.record import Instruction
from clismo.native.codegen import literals, operations
from clismo.native.codegen.frame import Frame
from clismo.native.writer import Value
from clismo.semantics.types import SIMULATION, STEP
from clismo.semantics.vocabulary import EXIT

MOST_STATEMENTS = 24
Answer = tuple[Value, Value]  # a result, and the site that returns it


def is_decision(frame: Frame, function: Function) -> bool:
    statements = list(walk(function.body))
    if not function.result or frame.is_condition or len(statements) > MOST_STATEMENTS:
        return False
    names = [*function.params, *(call.target for call in calls_in(function.body))]
    return len(set(names)) == len(names) and all(_is_harmless(frame, each) for each in statements)


def write_decision(frame: Frame, function: Function) -> Answer:
    for call in calls_in(function.body):
        operations.write_call(frame, call)
    answer = _answer_of(frame, function.body, None)
    assert answer, "a function with a result ends in a return"
    return answer


def _is_harmless(frame: Frame, statement: Statement) -> bool:
    match statement:
        case Call(_, "get", (Const() as owner, _)):
            return owner.type in (STEP, SIMULATION) and all(
                peer.args[0] != Const(EXIT, STEP) for peer in frame.peers(statement)
            )
        case Call(_, "get", (owner, _)):
            return frame.is_instance(owner) and owner.type is not STEP
        case Call(_, "make_list"):
            return literals.is_fixed(frame, statement)
        case Call(_, callee, args) if callee in OPERATIONS:
            native = OPERATIONS[callee].native_for([each.type for each in args])
            return isinstance(native, Instruction)
    return isinstance(statement, If | Return)


def _answer_of(frame: Frame, block: Block, following: Answer | None) -> Answer | None:
    """From the end backwards; `following` is the answer of what comes after the block."""
    code, answer = frame.code, following
    for statement in reversed(block):
        if isinstance(statement, Return):
            answer = frame.operand(statement, lambda each: each.value), frame.site(statement)
        elif isinstance(statement, If):
            holds = frame.operand(statement, lambda each: each.condition)
            then = _answer_of(frame, statement.then, answer)
            otherwise = _answer_of(frame, statement.otherwise, answer)
            answer = then or otherwise
            if then and otherwise:
                (result, site), (other_result, other_site) = then, otherwise
                answer = (
                    code.select(holds, result, other_result),
                    code.select(holds, site, other_site),
                )
    return answer
