"""The IR as text."""

from collections.abc import Iterator

from clismo.ir.nodes import Block, Break, Call, Continue, Function, If, Loop, Operand, Return, Var
from clismo.semantics.types import STR
from clismo.syntax.literals import write_literal


def show_function(function: Function, title: str | None = None) -> str:
    params = ", ".join(f"{param.name}: {param.type}" for param in function.params)
    header = f"{title or title_of(function)}{f' with {params}' if params else ''}"
    header += f" -> {function.result}" if function.result else ""
    return "\n".join([f"{header}:", *_lines(function.body, "    ")])


def title_of(function: Function) -> str:
    if function.owner is None:
        return function.name
    return f"{function.owner}.{function.name}({', '.join(function.specs)})"


def show_operand(operand: Operand) -> str:
    if isinstance(operand, Var):
        return operand.name
    return write_literal(operand.value) if operand.type is STR else str(operand.value)


def _lines(block: Block, indent: str) -> Iterator[str]:
    inner = f"{indent}    "
    for statement in block:
        match statement:
            case Call(target, callee, args):
                call = f"{callee}({', '.join(map(show_operand, args))})"
                yield f"{indent}{target.name}: {target.type} = {call}" if target else indent + call
            case If(condition, then, otherwise):
                yield f"{indent}{'if' if then else 'unless'} {show_operand(condition)}:"
                yield from _lines(then, inner)
                if then and otherwise:
                    yield f"{indent}else:"
                yield from _lines(otherwise, inner)
            case Loop(body):
                yield f"{indent}loop:"
                yield from _lines(body, inner)
            case Break() | Continue():
                yield indent + type(statement).__name__.lower()
            case Return(value):
                yield f"{indent}return {show_operand(value)}" if value else f"{indent}return"
