"""Checks that a program keeps the IR's rules. A breach is the compiler's fault."""

import re
from collections.abc import Iterator

from clismo.ir.nodes import (
    Block,
    Break,
    Call,
    Const,
    Continue,
    Function,
    If,
    Loop,
    Program,
    Return,
    Var,
    walk,
)
from clismo.ir.paths import falls_through
from clismo.ir.printer import title_of
from clismo.semantics.statistics import READABLE
from clismo.semantics.types import BOOL, Scalar

# Patterns over "operand types>result type". N, T and A capture a number, a scalar and any type;
# `=` repeats what was captured; S is a structure.
_SHAPES = {
    "move": "A>=",
    "to_float": "int>float",
    "add": "(int|float|str) =>=",
    "mul": "N =>=|str int>str",
    "sub floordiv mod pow min max": "N =>=",
    "neg abs": "N>=",
    "div div_or_nan": "float float>float",
    "shl shr randint": "int int>int",
    "bit_and bit_or bit_xor": "(int|bool) =>=",
    "invert": "int>int",
    "not": "bool>bool",
    "eq ne": "A =>bool",
    "lt le gt ge": "(int|float|str) =>bool",
    "contains": "list<T> =>bool|str str>bool",
    "list_min list_max": "list<N>>=",
    "sum": "list<N>>=|list<bool>>int",
    "mean": "list<N>>float",
    "len": "list<T>>int|str>int",
    "round floor ceil poisson geometric": "float>int",
    "to_int": "(float|bool|str)>int",
    "round_to": "N int>=",
    "parse_float": "str>float",
    "sqrt exp log log2 sin cos tan exponential_mean exponential_rate": "float>float",
    "to_str": "A>str",
    "bin": "int>str",
    "startswith": "str str>bool",
    "isdigit": "str>bool",
    "lower upper capitalize": "str>str",
    "get_at": "list<T> int>=|str int>str",
    "print": ".*>",
    "make_list": "T( =)*>list<=>|>list<T>",
    "copy": "list<T>>list<=>",
    "floats": "list<int>>list<float>",
    "concat": "list<T> list<=>>list<=>",
    "repeat": "list<T> int>list<=>",
    "assign": "list<T> list<=>>",
    "append": "list<T> =>",
    "set_at": "list<T> int =>",
    "get statistic": "S str>A",
    "set": "S str T>",
    "declares": "S str str>bool",
    "no_attribute": "S str>",
    "time rand": ">float",
    "clients": ">int",
    "is_a": "(client|server) =>bool",
    "column": "str str>list<float>",
    "check_stride": "int>",
    "uniform lognormal_mean lognormal_mu gamma_shape gamma_mean": "float float>float",
    "weibull pareto beta": "float float>float",
    "triangular pert": "float float float>float",
    "normal": "float float float float>float",
    "erlang": "int float>float",
    "bernoulli": "float>bool",
    "binomial": "int float>int",
    "choice": "list<T>>=",
    "weighted_choice": "list<T> list<float>>=",
    "poisson_gap": "list<float> float>float",
}
_LETTERS = {
    "=": r"\1",
    "N": "(int|float)",
    "T": r"(\w+)",
    "A": r"(\w+|list<\w+>)",
    "S": "(?:client|server|step|simulation)",
}
PATTERNS = {
    name: re.sub("[=NTAS]", lambda letter: _LETTERS[letter[0]], shape)
    for names, shape in _SHAPES.items()
    for name in names.split()
}


def breaches(program: Program) -> Iterator[str]:
    earlier: set[str] = set()
    for key, attribute in program.attributes.items():
        if not attribute.reads <= earlier:
            yield f"{key} comes before an attribute that it reads"
        earlier.add(key)
    functions = [
        *program.helpers.values(),
        *[attribute.value for attribute in program.attributes.values()],
        *[each for structure in program.structures.values() for each in structure.functions],
    ]
    for function in functions:
        for breach in _of_function(function, program):
            yield f"{title_of(function)}: {breach}"


def _of_function(function: Function, program: Program) -> Iterator[str]:
    if falls_through(function.body):
        yield "it can end without a return"
    yield from _of_block(function.body, in_loop=False)
    defined = {param.name: param for param in function.params}
    for statement in walk(function.body):
        operands: list[Const | Var] = []
        match statement:
            case Call(target, _, args):
                operands += args
                yield from _of_call(statement, program)
            case If(condition):
                operands.append(condition)
                yield from ["a condition is not a bool"] * (condition.type is not BOOL)
            case Return(value):
                operands += [value] if value else []
                if (value and value.type) != function.result:
                    yield "a return has the wrong type"
        for operand in operands:
            if isinstance(operand, Var) and defined.get(operand.name) != operand:
                yield f"{operand.name} is used before it is set, or with another type"
            elif isinstance(operand, Const) and not _is_sound(operand):
                yield f"{operand.value!r} is not a {operand.type}"
        if (
            isinstance(statement, Call)
            and target
            and defined.setdefault(target.name, target) != target
        ):
            yield f"{target.name} changes its type"


def _is_sound(constant: Const) -> bool:
    wanted = "str" if constant.type in READABLE else constant.type.value
    return isinstance(constant.type, Scalar) and type(constant.value).__name__ == wanted


def _of_block(block: Block, in_loop: bool) -> Iterator[str]:
    if not all(falls_through((statement,)) for statement in block[:-1]):
        yield "a statement cannot be reached"
    for statement in block:
        match statement:
            case If(_, then, otherwise):
                yield from _of_block(then, in_loop)
                yield from _of_block(otherwise, in_loop)
            case Loop(body):
                yield from _of_block(body, in_loop=True)
            case Break() | Continue() if not in_loop:
                yield "a jump is outside a loop"


def _of_call(call: Call, program: Program) -> Iterator[str]:
    types, result = [arg.type for arg in call.args], call.target and call.target.type
    shape = f"{' '.join(map(str, types))}>{result or ''}".replace("[", "<").replace("]", ">")
    if helper := program.helpers.get(call.callee):
        fits = types == [param.type for param in helper.params] and result == helper.result
    else:
        fits = call.callee in PATTERNS and bool(re.fullmatch(PATTERNS[call.callee], shape))
    if not fits:
        yield f"{call.callee} cannot be {shape}"
