"""Changes to a copy that were meant for the original, as in a helper that appends to its list."""

from collections import defaultdict
from collections.abc import Iterator

from clismo.semantics import typed
from clismo.semantics.slips.code import Code, helper_called, nodes_of
from clismo.semantics.typed import Change, Local, Slot, Statement, Unit
from clismo.semantics.types import ListOf
from clismo.syntax.diagnostics import Diagnostic, warning

_ACTIONS = ("print", "send", "move_client", "observe")


def changed_copies(code: Code) -> Iterator[Diagnostic]:
    effective: set[Unit] = set()  # those that do something besides giving a value
    for_their_result: dict[Unit, str] = {}  # helpers whose changed list comes out only that way
    for unit, nodes in code.nodes.items():
        if unit.found.writes or any(_has_effect(node, effective) for node in nodes):
            effective.add(unit)
        copies = _copies(unit, nodes)
        changes = [(node, slot) for node in nodes if (slot := _changed(node)) and slot in copies]
        seen = _changes_seen(nodes) if changes else set()
        reaches_nothing = not (unit.result or unit.wanted or unit in effective)
        returned = {value.slot for value in unit.found.returns if isinstance(value, Local)}
        lost: dict[Slot, Statement] = {}
        for node, slot in changes:
            if reaches_nothing or node not in seen:
                lost.setdefault(slot, node)
            elif isinstance(slot.type, ListOf) and (slot in returned or unit not in effective):
                for_their_result[unit] = slot.name
        for slot, node in lost.items():
            message = f"this changes only a copy, '{slot.name}', and the change is lost"
            yield warning(message, node.at, copies[slot])
        for call in _unused_results(unit.found.body):
            if (helper := helper_called(call)) and helper in for_their_result:
                name = for_their_result[helper]
                message = f"{helper.name}() changes only its copy of '{name}'"
                hint = f"keep what it returns, as in '{name} = {helper.name}(...)'"
                yield warning(f"{message}, and its result is not used", call.at, hint)


def _has_effect(node: Statement, effective: set[Unit]) -> bool:
    return isinstance(node, typed.Action) and (node.callee in _ACTIONS or node.callee in effective)


def _copies(unit: Unit, nodes: list[Statement]) -> dict[Slot, str]:
    """The variables that start as a copy of something, each with how to change the original."""
    hint = f"return it and assign the result of {unit.name}(), or change the attribute by its name"
    copies = dict.fromkeys(unit.parameters.values(), hint)
    for node in nodes:
        match node:
            case typed.Walk(item=slot):
                copies[slot] = "count with 'loop i to len(xs):', and assign 'xs[i]'"
            case typed.Bind(type=ListOf(), slot=slot, value=typed.Member(name=name)):
                copies[slot] = f"change '{name}' itself, or assign the copy back to it"
    return copies


def _changed(node: Statement) -> Slot | None:
    if isinstance(node, Change) and isinstance(node.place, Local):
        return node.place.slot
    return None


def _changes_seen(nodes: list[Statement]) -> set[Statement]:
    """The changes to variables that a read may follow: further down, or on a loop's next pass.

    A read that only feeds the variable itself, as in `xs[i] += 1`, does not count.
    """
    feeding: set[Statement] = set()
    loops: dict[Statement, list[typed.Count | typed.Walk]] = defaultdict(list)  # outermost first
    for node in nodes:
        if isinstance(node, typed.Count | typed.Walk):
            for inner in nodes_of(node.body):
                loops[inner].append(node)
        elif slot := _changed(node):
            feeding.update(n for n in nodes_of([node]) if isinstance(n, Local) and n.slot is slot)
    order = {node: index for index, node in enumerate(nodes)}
    last_read = {n.slot: order[n] for n in nodes if isinstance(n, Local) and n not in feeding}
    declared = {n.slot: order[n] for n in nodes if isinstance(n, typed.Bind)}
    declared |= {n.item: order[n] for n in nodes if isinstance(n, typed.Walk)}
    seen = set()
    for node in nodes:
        if slot := _changed(node):
            # A variable that is declared inside a loop starts afresh on each pass.
            repeats = [loop.body[0] for loop in loops[node] if order[loop] > declared.get(slot, -1)]
            if last_read.get(slot, -1) >= order[repeats[0] if repeats else node]:
                seen.add(node)
    return seen


def _unused_results(block: typed.Block) -> Iterator[typed.Action]:
    for statement in block:
        match statement:
            case typed.Apply():
                yield statement.action
            case typed.If():
                for body in (*[body for _, body in statement.branches], statement.otherwise):
                    yield from _unused_results(body)
            case typed.Count() | typed.Walk():
                yield from _unused_results(statement.body)
