"""Whether a model can read the parent of a parent.

If it cannot, a client that has left lets go of its own parent, so a long line of descent takes
no memory. Attributes need no following: a model that stores clients in them is taken to read any.
"""

from collections.abc import Iterator

from clismo.ir.nodes import Call, Const, Function, Operand, Program, Return, calls_in, walk
from clismo.model import analysis
from clismo.semantics.types import CLIENT, ListOf

Place = tuple[int, Operand | None]  # a function's id, and its variable or, as None, its result
_HOLDING = (CLIENT, ListOf(CLIENT))


def may_read_grandparents(program: Program) -> bool:
    functions = analysis.run_functions(program)
    functions += analysis.helpers_of(program, functions).values()
    reads = [(id(f), call) for f in functions for call in calls_in(f.body) if _is_parent(call)]
    onward: dict[Place, list[Place]] = {}
    for function in functions:
        for source, target in _flows(program, function):
            onward.setdefault(source, []).append(target)
    parents: set[Place] = set()
    pending: list[Place] = [(owner, call.target) for owner, call in reads if call.target]
    while pending:
        if (place := pending.pop()) not in parents:
            parents.add(place)
            pending += onward.get(place, [])
    return any((owner, call.args[0]) in parents for owner, call in reads)


def _is_parent(call: Call) -> bool:
    match call.callee, call.args:
        case "statistic", (_, Const("parent")):
            return True
    return False


def _flows(program: Program, function: Function) -> Iterator[tuple[Place, Place]]:
    """Each way in which a client may get from one place to another."""
    here = id(function)
    for statement in walk(function.body):
        match statement:
            case Return(value) if value:
                yield (here, value), (here, None)
            case Call(target, callee, args) if callee in program.helpers:
                helper = program.helpers[callee]
                for given, parameter in zip(args, helper.params, strict=True):
                    yield (here, given), (id(helper), parameter)
                if target:
                    yield (id(helper), None), (here, target)
            case Call(target, _, args):
                # Lists change in place, and one that an operation gives may be its operand.
                held = [each for each in (*args, target) if each and each.type in _HOLDING]
                for each in held:
                    if each == target or isinstance(each.type, ListOf):
                        yield from (((here, source), (here, each)) for source in held)
