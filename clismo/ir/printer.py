"""The IR as text."""

from collections.abc import Iterator

from clismo.ir.nodes import Block, Break, Call, Continue, Function, If, Loop, Operand, Return, Var
from clismo.semantics.types import STRUCTURE_KINDS


def write_function(function: Function) -> str:
    given = [*function.specs, *(f"{each.name}: {each.type}" for each in function.params)]
    name = f"{function.owner}.{function.name}" if function.owner else function.name
    result = f" -> {function.result}" if function.result else ""
    return "\n".join([f"{name}({', '.join(given)}){result}:", *_indented(function.body)])


def write_operand(operand: Operand) -> str:
    if isinstance(operand, Var):
        return operand.name
    return str(operand.value) if operand.type in STRUCTURE_KINDS else repr(operand.value)


def _indented(block: Block) -> Iterator[str]:
    return (f"    {line}" for line in list(_lines(block)) or ["pass"])


def _lines(block: Block) -> Iterator[str]:
    for statement in block:
        match statement:
            case Call(target, callee, args):
                call = f"{callee.partition('(')[0]}({', '.join(map(write_operand, args))})"
                yield f"{target.name}: {target.type} = {call}" if target else call
            case If(condition, then, otherwise):
                yield f"if {write_operand(condition)}:"
                yield from _indented(then)
                if otherwise:
                    yield "else:"
                    yield from _indented(otherwise)
            case Loop(body):
                yield "loop:"
                yield from _indented(body)
            case Break() | Continue():
                yield type(statement).__name__.lower()
            case Return(value):
                yield f"return {write_operand(value)}" if value else "return"
