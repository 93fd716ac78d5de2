"""The structures and helpers of a file, and whether each has the members that it may have."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import permutations
from types import MappingProxyType

from clismo.semantics.heads import add_members, names_in_brackets
from clismo.semantics.membership import MAX_MEMBERS, Family, NoMember, split_key
from clismo.semantics.own_statistics import add_tracked
from clismo.semantics.statistics import READABLE
from clismo.semantics.tables import Tables
from clismo.semantics.typed import Attribute, Slot, Structure
from clismo.semantics.types import CLIENT, RESOURCE, SERVER, SIMULATION, STEP, Scalar
from clismo.semantics.vocabulary import (
    DEFAULT_CLIENT,
    ENGINE_ATTRIBUTES,
    ENGINE_FUNCTIONS,
    EXIT,
    Specs,
)
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.span import START, Span

_RESULT_COLUMNS = ("design", "replication", "generation", "objective")
_OBJECTIVES = ("minimize", "maximize")
_MEASURES = (*_OBJECTIVES, "metric")  # each is a column under its own name
_WITHOUT_DEFAULT = ("always_fed", "becomes", "repaired_by")
NAMED_KINDS = {Specs.PLACES: (SERVER, STEP, RESOURCE), Specs.CLIENT_TYPES: (CLIENT,)}


@dataclass(slots=True)
class Declarations:
    structures: dict[str, Structure] = field(default_factory=dict)
    helpers: dict[str, tree.Helper] = field(default_factory=dict)
    values: dict[Attribute, tree.Expression] = field(default_factory=dict)  # as in the file
    errors: list[Refusal] = field(default_factory=list)
    specs: dict[tree.Function, tuple[str, ...]] = field(default_factory=dict)
    own_values: dict[str, tree.OneMember] = field(default_factory=dict)  # by member

    def find(self, key: str) -> Attribute:
        """The attribute "Name.attribute", for a value that comes from outside the file."""
        owner, inside, name = split_key(key)
        structure = self.structures.get(owner)
        member = _member_in(key, structure, inside) if structure and inside is not None else None
        if structure and member and member in structure.own.get(name, ()):
            return structure.own[name][member]
        engine = ENGINE_ATTRIBUTES[structure.kind] if structure else {}
        if structure and name == "tracked" and name in engine:
            message = f"cannot set '{key}': it decides which results there are"
            raise Refusal(message, structure.at, "change it in the file")
        has_no_default = name in _WITHOUT_DEFAULT and name in engine
        if structure and has_no_default and structure.attributes.get(name) not in self.values:
            message = f"cannot set '{key}': {owner} has no '{name}', and it has no default"
            remedy = f"add '{name} = ...' to {owner}; that value can then be set or varied"
            raise Refusal(message, structure.at, remedy)
        if structure and (name in structure.attributes or name in engine):
            if member:
                return _add_own(structure, member, name)
            return add_attribute(structure, name, structure.at, declared=False)
        keys = [each.key for s in self.structures.values() for each in s.attributes.values()]
        reason = f"{owner} has no attribute '{name}'" if structure else f"there is no '{owner}'"
        hint = suggest(key, keys, "name a structure and its attribute, as in Desk.servers")
        reason = reason if "." in key else "it is not of the form Name.attribute"
        raise Refusal(f"cannot set '{key}': {reason}", structure.at if structure else None, hint)


def _member_in(key: str, structure: Structure, inside: str) -> str | None:
    if structure.family is None:
        hint = "leave out the brackets"
        raise Refusal(f"cannot set '{key}': {structure.name} is no family", structure.at, hint)
    try:
        # A family without members has an error of its own.
        return structure.family.find(inside) if structure.family.members else None
    except NoMember as missing:
        raise Refusal(
            f"cannot set '{key}': {missing.message}", structure.at, missing.hint
        ) from None


def _add_own(structure: Structure, member: str, name: str, at: Span | None = None) -> Attribute:
    """It shares its type with its family's attribute, if there is one."""
    shared = structure.attributes.get(name)
    slot = shared.slot if shared else Slot(f"{member}.{name}")
    at, is_engines = at or (shared or structure).at, name in ENGINE_ATTRIBUTES[structure.kind]
    attribute = Attribute(structure.name, name, slot, at, is_engines, True, member)
    return structure.own.setdefault(name, {}).setdefault(member, attribute)


def declare(
    module: tree.Module, tables: Tables, families: Mapping[str, Family] = MappingProxyType({})
) -> Declarations:
    """`families` are those that are known already, where the tables are not read again."""
    found = Declarations()
    for node in module.definitions:
        table = found.helpers if isinstance(node, tree.Helper) else found.structures
        if isinstance(node, tree.OneMember):
            continue
        if node.name in table:
            found.errors.append(_twice(f"'{node.name}'", node.label_at, table[node.name].at))
        elif isinstance(node, tree.Helper):
            found.helpers[node.name] = node
            if len({each.name for each in node.parameters}) < len(node.parameters):
                found.errors.append(
                    Refusal("two parameters have one name", node.label_at, "rename one")
                )
        elif node.name == EXIT or (node.name == DEFAULT_CLIENT and not _is_one_type(node)):
            hint = "choose another name"
            found.errors.append(Refusal(f"'{node.name}' is predefined", node.label_at, hint))
        else:
            found.structures[node.name] = _structure(node, found)
            if isinstance(node, tree.Family):
                _make_family(node, found, tables)
            if node.name in families:
                found.structures[node.name].family = families[node.name]
    found.structures.setdefault(
        DEFAULT_CLIENT, Structure(DEFAULT_CLIENT, CLIENT, START, statistics=READABLE[CLIENT])
    )
    for node in module.definitions:
        if isinstance(node, tree.OneMember):
            found.errors += _add_own_values(node, found)
    for structure in found.structures.values():
        for function in structure.functions:
            found.specs[function] = tuple(
                names_in_brackets(function, structure, found.structures, tables, found.errors)
            )
        found.errors += _function_errors(structure, found)
    found.errors += _unpaired_breakdowns(found.structures)
    return found


def add_attribute(structure: Structure, name: str, at: Span, declared: bool) -> Attribute:
    """Gives the one that is there already, if any."""
    if name not in structure.attributes:
        slot = Slot(f"{structure.name}.{name}")
        is_engines = name in ENGINE_ATTRIBUTES[structure.kind]
        structure.attributes[name] = Attribute(structure.name, name, slot, at, is_engines, declared)
    return structure.attributes[name]


def _structure(node: tree.Structure, found: Declarations) -> Structure:
    structure = Structure(node.name, Scalar(node.kind), node.label_at)
    attributes, engine = structure.attributes, ENGINE_ATTRIBUTES[structure.kind]
    for member in node.members:
        if isinstance(member, tree.Function):
            structure.functions.append(member)
        elif member.name in attributes:
            found.errors.append(
                _twice(f"'{member.name}'", member.label_at, attributes[member.name].at)
            )
        else:
            attribute = add_attribute(structure, member.name, member.label_at, declared=True)
            found.values[attribute] = member.value
    searched = tree.searched_in(node.members)
    for name in engine:
        if not engine[name].optional or (name in searched and name != "tracked"):
            add_attribute(structure, name, node.label_at, False)
    is_any_of = structure.kind is RESOURCE and "any_of" in attributes
    structure.statistics = {} if is_any_of else READABLE[structure.kind]
    if "tracked" in engine and "tracked" in attributes:
        add_tracked(structure, found.values[attributes["tracked"]], found.errors)
    return structure


def _is_one_type(node: tree.Structure) -> bool:
    return node.kind == "client" and not isinstance(node, tree.Family)


def _make_family(node: tree.Family, found: Declarations, tables: Tables) -> None:
    structure, variable = found.structures[node.name], node.head.name
    if structure.kind is SIMULATION:
        hint = "to compare several systems, use --sweep or --scenarios"
        found.errors.append(Refusal("a simulation cannot be a family", node.head.at, hint))
        return
    if variable in structure.attributes or variable == "self":
        message = f"'{variable}' already means something else in {node.name}"
        found.errors.append(Refusal(message, node.head.label_at, "choose another name"))
    taken = sum(len(each.family.members) for each in found.structures.values() if each.family)
    add_members(structure, node.head, tables, MAX_MEMBERS - taken, found.errors)


def _add_own_values(node: tree.OneMember, found: Declarations) -> Iterator[Refusal]:
    structure, which = found.structures.get(node.name), node.which.value
    if not (structure and structure.family and structure.kind is Scalar(node.kind)):
        hint = f"a family is declared as '{node.kind} {node.name}[i from 0 to {which}]:'"
        hint = hint if type(which) is int else "declare the family, with a table that names it"
        yield Refusal(f"there is no family of {node.kind}s '{node.name}'", node.label_at, hint)
        return
    if not structure.family.members:
        return
    try:
        member = structure.family.member(which if isinstance(which, int) else str(which))
    except NoMember as missing:
        yield Refusal(missing.message, node.which.at, missing.hint)
        return
    if (first := found.own_values.setdefault(member, node)) is not node:
        yield _twice(member, node.label_at, first.at)
        return
    known = {*structure.attributes, *ENGINE_ATTRIBUTES[structure.kind]} - {"tracked"}
    for each in node.members:
        name, at = each.name, each.label_at
        if isinstance(each, tree.Function):
            hint = f"write it in the family, where it can ask whether 'self == {node.name}[0]'"
            yield Refusal("one member has no functions of its own", at, hint)
        elif name not in known:
            near = suggest(name, known, f"declare it for all of {node.name} first")
            yield Refusal(f"{member} cannot have its own '{name}'", at, near)
        elif member in structure.own.get(name, ()):
            yield _twice(f"'{name}'", at, structure.own[name][member].at)
        else:
            found.values[_add_own(structure, member, name, at)] = each.value


def _unpaired_breakdowns(structures: dict[str, Structure]) -> Iterator[Refusal]:
    """A named way to fail needs both its functions, though they may stand in different places."""
    ways: dict[str, dict[str, Span]] = {"time_to_failure": {}, "repair_time": {}}
    for function in (each for structure in structures.values() for each in structure.functions):
        if function.name in ways:
            ways[function.name] |= {spec.name: spec.at for spec in function.specs}
    for name, other in permutations(ways):
        for way in ways[name].keys() - ways[other].keys():
            hint = suggest(way, ways[other], f"add {other}({way})")
            yield Refusal(f"{name}({way}) has no {other}({way})", ways[name][way], hint)


def _function_errors(structure: Structure, found: Declarations) -> Iterator[Refusal]:
    seen: dict[str, Span] = {}
    structures = found.structures
    for function in structure.functions:
        name, at = function.name, function.label_at
        if name not in ENGINE_FUNCTIONS[structure.kind]:
            hint = partial(_function_hint, name, structure.kind)
            yield Refusal(f"a {structure.kind} has no function '{name}'", at, hint)
            continue
        specs = ENGINE_FUNCTIONS[structure.kind][name].specs
        yield from _spec_errors(function, specs, structure, structures)
        labels = [f"{name}({spec.name})" for spec in function.specs]
        if specs is Specs.CLIENT_TYPES:
            labels = [f"{name}({each})" for each in _spelt_out(found.specs[function], structures)]
        elif name in _MEASURES:
            labels = [f"the measure '{spec.name}'" for spec in function.specs]
        elif specs is Specs.NONE or (specs is Specs.OPTIONAL_LABEL and not labels):
            labels = [f"{name}()"]
        elif specs is Specs.PLACES:
            labels = []  # several may name one place
        for label in labels:
            if label in seen:
                yield _twice(label, at, seen[label])
                break
            seen[label] = at
    objectives = [each for each in structure.functions if each.name in _OBJECTIVES]
    for function in objectives:
        if len(objectives) > 1 and not function.specs:
            remedy = f"write {function.name}(name), or keep only one"
            yield Refusal("each of several objectives needs a name", function.label_at, remedy)


def _spelt_out(names: tuple[str, ...], structures: dict[str, Structure]) -> Iterator[str]:
    for name in names:
        family = structures[name].family if name in structures else None
        yield from family.members if family else [name]


def _function_hint(name: str, kind: Scalar) -> str | None:
    if name in ("wait_until", "condition", "when"):
        return "a client waits for a condition with ready(), on its step"
    if kinds := [f"a {other}" for other, known in ENGINE_FUNCTIONS.items() if name in known]:
        return f"it belongs in {' or '.join(kinds)}"
    known = ENGINE_FUNCTIONS[kind]
    hint = f"it may have {', '.join(known)}; a helper is 'function {name}():', at top level"
    return suggest(name, known, hint)


def _spec_errors(
    function: tree.Function, specs: Specs, owner: Structure, structures: dict[str, Structure]
) -> Iterator[Refusal]:
    count = len(function.specs)
    fits = {
        Specs.NONE: count == 0,
        Specs.PLACES: True,
        Specs.CLIENT_TYPES: count > 0,
        Specs.OPTIONAL_LABEL: count <= 1,
    }
    if not fits.get(specs, count == 1):
        examples = {Specs.NONE: "", Specs.CLIENT_TYPES: DEFAULT_CLIENT}
        hint = f"write {function.name}({examples.get(specs, 'name')})"
        yield Refusal(
            f"{function.name}() takes {specs.value} in its brackets", function.label_at, hint
        )
        return
    kinds = NAMED_KINDS.get(specs, ())
    for spec in function.specs:
        name = spec.name
        if specs is Specs.ATTRIBUTE and name not in owner.attributes:
            fallback = f"give it a value first, as in '{name} = 1'"
            near = partial(suggest, name, owner.attributes, fallback)
            yield Refusal(f"{owner.name} has no attribute '{name}'", spec.at, near)
        elif function.name in _MEASURES and name in _RESULT_COLUMNS:
            yield Refusal(f"the results already have a column '{name}'", spec.at, "rename it")
        elif kinds and (name not in structures or structures[name].kind not in kinds):
            known = (other.name for other in structures.values() if other.kind in kinds)
            near = partial(suggest, name, known, f"define it, as in '{kinds[0]} {name}:'")
            wanted = "server, step or resource" if specs is Specs.PLACES else "client"
            yield Refusal(f"there is no {wanted} '{name}'", spec.at, near)


def _twice(what: str, at: Span, first: Span) -> Refusal:
    return Refusal(f"{what} is defined twice", at, f"the other is on line {first.line}; keep one")
