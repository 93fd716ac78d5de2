"""What can be told about a program from its functions, without running them."""

from collections.abc import Collection, Iterable, Iterator

from clismo.ir.nodes import Call, Const, Function, Program, calls_in
from clismo.ir.operations import OPERATIONS
from clismo.semantics.types import CLIENT
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES


def run_functions(program: Program) -> list[Function]:
    """The structures' functions that a replication calls, in file order."""
    return [f for s in program.structures.values() for f in s.functions if f.name != "possible"]


def helpers_of(program: Program, functions: Iterable[Function]) -> dict[str, Function]:
    """The helpers that these functions reach, by name."""
    found: dict[str, Function] = {}
    pending = list(functions)
    while pending:
        for call in calls_in(pending.pop().body):
            if call.callee in program.helpers and call.callee not in found:
                found[call.callee] = program.helpers[call.callee]
                pending.append(found[call.callee])
    return found


def calls(program: Program, functions: Collection[Function]) -> Iterator[Call]:
    """The operations of these functions and of the helpers that they reach."""
    for function in (*functions, *helpers_of(program, functions).values()):
        yield from (call for call in calls_in(function.body) if call.callee in OPERATIONS)


def functions_named(program: Program, *names: str) -> list[Function]:
    """In file order."""
    return [f for s in program.structures.values() for f in s.functions if f.name in names]


def specs_of(program: Program, *names: str) -> tuple[str, ...]:
    """What stands in the brackets of the functions of these names, each once, in file order."""
    return tuple(dict.fromkeys(spec for f in functions_named(program, *names) for spec in f.specs))


def by_client_type(program: Program, *names: str) -> dict[str, Function]:
    """The function, such as `arrive`, that each type has among these; in file order."""
    return {kind: f for f in functions_named(program, *names) for kind in f.subjects}


def configures_engine(program: Program, key: str) -> bool:
    attribute = program.attributes[key]
    return attribute.name in ENGINE_ATTRIBUTES[program.structures[attribute.owner].kind]


def derived_from(program: Program, keys: Collection[str]) -> list[str]:
    """The other attributes that follow from these, each after those that it reads."""
    changed = set(keys)
    derived = []
    for key, attribute in program.attributes.items():
        if key not in changed and not changed.isdisjoint(attribute.reads):
            changed.add(key)
            derived.append(key)
    return derived


def derived_from_each(program: Program, keys: Collection[str]) -> dict[str, list[str]]:
    """`derived_from` for each of these alone, in one pass over the attributes."""
    derived: dict[str, list[str]] = {key: [] for key in keys}
    origins = {key: {key} for key in keys}
    for key, attribute in program.attributes.items():
        found = set().union(*[origins[read] for read in attribute.reads if read in origins])
        for origin in found:
            derived[origin].append(key)
        if found:
            origins[key] = found | origins.get(key, set())
    return derived


def is_static(program: Program, function: Function) -> bool:
    """Whether a function gives the same before a run as after any."""
    attributes = program.attributes
    for call in calls(program, [function]):
        if OPERATIONS[call.callee].needs_run or OPERATIONS[call.callee].draws:
            return False
        match call.callee, call.args:
            case "get", (Const(owner), Const(name)):
                if (key := f"{owner}.{name}") in attributes and attributes[key].assigned:
                    return False
            case "get", (holder, Const(name)):
                assigned = (a for a in attributes.values() if a.assigned and a.name == name)
                if any(program.structures[each.owner].type is holder.type for each in assigned):
                    return False
    return True


def reads_client(function: Function) -> bool:
    """Whether a step's function looks at `current_client`."""
    given = [each for each in function.params if each.type is CLIENT]
    return any(each in call.args for call in calls_in(function.body) for each in given)
