"""Rules about the whole model, checked once the types are known."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from clismo.semantics.typed import Attribute, Constant, Structure, Unit
from clismo.semantics.types import (
    CLIENT,
    FLOAT,
    INT,
    RESOURCE,
    ROW,
    SERVER,
    SIMULATION,
    STEP,
    ListOf,
    in_words,
)
from clismo.semantics.vocabulary import (
    DEFAULT_CLIENT,
    ENGINE_ATTRIBUTES,
    ENGINE_FUNCTIONS,
    EXIT,
    SOURCES,
)
from clismo.syntax.diagnostics import Refusal, nearest


def _has(structure: Structure, *names: str) -> bool:
    """Whether it has one of these functions, or a misspelling that is reported as such."""
    known = ENGINE_FUNCTIONS[structure.kind]
    return any(
        (function.name if function.name in known else nearest(function.name, known)) in names
        for function in structure.functions
    )


def missing_members(structures: Mapping[str, Structure]) -> Iterator[Refusal]:
    served: set[str] = set()  # the servers for which a step may give the length of service
    for owner in structures.values():
        if owner.kind is RESOURCE or (owner.kind is STEP and _has(owner, "attend_client")):
            served.update(*(each.slot.may_be for each in owner.attributes_named("servers")))
    has_source = any(
        (_has(each, *SOURCES) if each.kind is CLIENT else _has(each, "timer"))
        or _any_member_gives(each, "always_fed")
        for each in structures.values()
    )
    for structure in structures.values():
        for what, hint in _missing(structure, served, has_source):
            yield Refusal(f"{structure.kind} {structure.name} needs {what}", structure.at, hint)


def _gives(structure: Structure, name: str) -> bool:
    attribute = structure.attributes.get(name)
    return attribute is not None and attribute.engine and attribute.declared


def _any_member_gives(structure: Structure, name: str) -> bool:
    return any(each.engine and each.declared for each in structure.attributes_named(name))


def _missing(structure: Structure, served: set[str], has_source: bool) -> Iterator[tuple[str, str]]:
    unattended = not _has(structure, "attend_client")
    attend = ("attend_client()", "add it, and return the length of a service")
    servers = ("'servers'", "add, for example, 'servers = 1'")
    if "capacity" in structure.attributes:
        servers = ("'servers'", "the number that it serves at once is 'servers', not 'capacity'")
    has_servers = _gives(structure, "servers")
    if structure.kind is SERVER and unattended and structure.name not in served:
        yield attend
    if structure.kind is RESOURCE and not (has_servers or _gives(structure, "any_of")):
        yield servers
    if structure.kind is STEP:
        type = structure.attributes["servers"].slot.type if has_servers else INT
        if not (has_servers or _gives(structure, "needs") or _has(structure, "needs")):
            yield servers
        elif unattended and type not in (None, STEP, ListOf(SERVER)):
            yield attend
    if structure.kind is SIMULATION:
        if not _gives(structure, "steps"):
            yield "'steps'", "list them in order, as in 'steps = [First, Second]'"
        if not (_gives(structure, "time_limit") or _gives(structure, "client_limit")):
            yield "'time_limit' or 'client_limit'", "add, for example, 'time_limit = 1000'"
        if not (has_source or _has(structure, *SOURCES)):
            hint = f"add 'arrive({DEFAULT_CLIENT}):', and return the gap between arrivals"
            yield "arrive() or initial()", hint


def bad_groups(functions: Iterable[Unit]) -> Iterator[Refusal]:
    for unit in functions:
        type = unit.result.type if unit.role == "batch_by" and unit.result else None
        if type and (type is FLOAT or isinstance(type, ListOf)):
            message = f"batch_by() must return an int or a string, not {in_words(type)}"
            yield Refusal(message, unit.at, "clients with equal values go together")


def engine_types(
    structures: Iterable[Structure], values: Mapping[Attribute, Unit]
) -> Iterator[Refusal]:
    for structure in structures:
        known = ENGINE_ATTRIBUTES[structure.kind]
        for attribute in (each for name in known for each in structure.attributes_named(name)):
            name, engine = attribute.name, known[attribute.name]
            type, unit = attribute.slot.type, values.get(attribute)
            if unit and type and type not in engine.types:
                origin = f"in {unit.origin}: " if unit.origin else ""
                message = f"{origin}{attribute.key} cannot be {in_words(type)}"
                hint = f"it must be {engine.wanted}"
                if name == "servers" and type == ListOf(STEP):
                    hint = (
                        "to take all of them at once, write 'needs = [...]'; "
                        "for any one of them, name a resource with 'any_of = [...]'"
                    )
                yield Refusal(message, attribute.at, hint)
            elif not unit and attribute.declared:
                hint = f"add '{name} = ...' to {structure.name}"
                yield Refusal(f"{structure.name} needs a value for '{name}'", structure.at, hint)


def unlisted_steps(
    structures: Collection[Structure], functions: Iterable[Unit], arriving: frozenset[str]
) -> Iterator[Refusal]:
    resources = {each.name for each in structures if each.kind is RESOURCE}
    slots = [each.attributes["steps"].slot for each in structures if each.kind is SIMULATION]
    listed = frozenset([EXIT]).union(*[slot.may_be for slot in slots])
    used = listed | arriving if all(slot.type for slot in slots) else frozenset()
    for unit in functions:
        if unit.wanted is STEP and unit.owner and unit.owner.name in used:
            for value in unit.found.returns:
                for name in sorted(value.may_be - listed):
                    message = f"{unit.name}() can lead to {name}, which is not in 'steps'"
                    hint = f"add {name} to the simulation's steps"
                    if name in resources:
                        hint = f"a resource has no queue; lead to a step with 'servers = {name}'"
                    yield Refusal(message, value.at, hint)
        for value in unit.found.destinations:
            if used and isinstance(value, Constant) and (unlisted := value.may_be - listed):
                message = f"{min(unlisted)} is not in 'steps'"
                yield Refusal(message, value.at, "name one of the simulation's steps")


def varied_rows(attributes: Iterable[Attribute], varied: Collection[str]) -> Iterator[Refusal]:
    for attribute in attributes:
        if attribute.slot.type in (ROW, ListOf(ROW)) and attribute.key in varied:
            hint = "vary its number instead, and write table(...)[number]"
            yield Refusal(
                f"{attribute.key} is a row, which results cannot show", attribute.at, hint
            )


def changing_columns(columns: Iterable[Unit], assigned: set[Attribute]) -> Iterator[Refusal]:
    for unit in columns:
        for attribute in unit.found.reads & assigned:
            message = "in a function, the arguments of column() must be constants"
            yield Refusal(message, unit.at, f"a function assigns {attribute.key}")


def reads_by_type(units: Iterable[Unit], assigned: set[Attribute]) -> Iterator[Refusal]:
    for unit in units:
        for attribute, at in unit.found.type_reads:
            if attribute in assigned:
                message = f"{attribute.key} has no single value: functions assign each client's own"
                yield Refusal(
                    message, at, f"read it from a client: current_client.{attribute.name}"
                )
