"""Rules about the whole model, checked once the types are known."""

from collections.abc import Iterable, Iterator, Mapping

from clismo.semantics.typed import Attribute, Structure, Unit
from clismo.semantics.types import SERVER, SIMULATION, STEP, ListOf, in_words
from clismo.semantics.vocabulary import DEFAULT_CLIENT, ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS, EXIT
from clismo.syntax.diagnostics import Refusal, nearest


def _has(structure: Structure, *names: str) -> bool:
    """Whether it has one of these functions, or a misspelling that is reported as such."""
    known = ENGINE_FUNCTIONS[structure.kind]
    return any(
        (function.name if function.name in known else nearest(function.name, known)) in names
        for function in structure.functions
    )


def missing_members(structures: Mapping[str, Structure]) -> Iterator[Refusal]:
    served: set[str] = set()  # the servers whose step gives the length of service
    for step in structures.values():
        if step.kind is STEP and _has(step, "attend_client"):
            served |= step.attributes["servers"].slot.may_be
    for structure in structures.values():
        for what, hint in _missing(structure, served):
            yield Refusal(f"{structure.kind} {structure.name} needs {what}", structure.at, hint)


def _missing(structure: Structure, served: set[str]) -> Iterator[tuple[str, str]]:
    attributes = structure.attributes
    unattended = not _has(structure, "attend_client")
    attend = ("attend_client()", "add it, and return the length of a service")
    if structure.kind is SERVER and unattended and structure.name not in served:
        yield attend
    if structure.kind is STEP:
        if not attributes["servers"].declared:
            yield "'servers'", "add, for example, 'servers = 1'"
        elif unattended and attributes["servers"].slot.type not in (None, STEP, ListOf(SERVER)):
            yield attend
    if structure.kind is SIMULATION:
        if not attributes["steps"].declared:
            yield "'steps'", "list them in order, as in 'steps = [First, Second]'"
        if not (attributes["time_limit"].declared or attributes["client_limit"].declared):
            yield "'time_limit' or 'client_limit'", "add, for example, 'time_limit = 1000'"
        if not _has(structure, "arrive", "initial"):
            hint = f"add 'arrive({DEFAULT_CLIENT}):', and return the gap between arrivals"
            yield "arrive() or initial()", hint


def engine_types(
    structures: Iterable[Structure], values: Mapping[Attribute, Unit]
) -> Iterator[Refusal]:
    for structure in structures:
        for name, engine in ENGINE_ATTRIBUTES[structure.kind].items():
            attribute = structure.attributes[name]
            type, unit = attribute.slot.type, values.get(attribute)
            if unit and type and type not in engine.types:
                origin = f"in {unit.origin}: " if unit.origin else ""
                message = f"{origin}{attribute.key} cannot be {in_words(type)}"
                yield Refusal(message, attribute.at, f"it must be {engine.wanted}")
            elif not unit and attribute.declared:
                hint = f"add '{name} = ...' to {structure.name}"
                yield Refusal(f"{attribute.key} needs a value", structure.at, hint)


def unlisted_steps(
    structures: Iterable[Structure], functions: Iterable[Unit], arriving: frozenset[str]
) -> Iterator[Refusal]:
    slots = [each.attributes["steps"].slot for each in structures if each.kind is SIMULATION]
    listed = frozenset([EXIT]).union(*[slot.may_be for slot in slots])
    used = listed | arriving if all(slot.type for slot in slots) else frozenset()
    for unit in functions:
        if unit.wanted is STEP and unit.owner and unit.owner.name in used:
            for value in unit.found.returns:
                for name in sorted(value.may_be - listed):
                    message = f"{unit.name}() can lead to {name}, which is not in 'steps'"
                    yield Refusal(message, value.at, f"add {name} to the simulation's steps")


def reads_by_type(units: Iterable[Unit], assigned: set[Attribute]) -> Iterator[Refusal]:
    for unit in units:
        for attribute, at in unit.found.type_reads:
            if attribute in assigned:
                message = f"{attribute.key} has no single value: functions assign each client's own"
                yield Refusal(
                    message, at, f"read it from a client: current_client.{attribute.name}"
                )
