"""What a bare name and `x.a` mean."""

import math
from collections.abc import Iterable
from itertools import chain

from clismo.semantics import typed
from clismo.semantics.clock_words import READINGS, read_clock
from clismo.semantics.families import all_members, family_in, refuse_whole_family
from clismo.semantics.membership import family_name
from clismo.semantics.operators import apply
from clismo.semantics.rows import cell_of
from clismo.semantics.scope import Scope
from clismo.semantics.statistic_record import Statistic
from clismo.semantics.statistics import OF_ONE_CLIENT, READABLE
from clismo.semantics.typed import Constant, Expression, Member, Mode
from clismo.semantics.types import (
    CLIENT,
    FLOAT,
    INT,
    RESOURCE,
    ROW,
    SERVER,
    STEP,
    STR,
    ListOf,
    Scalar,
    Type,
    in_words,
)
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS, EXIT
from clismo.semantics.widening import widest
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.span import Span

GIVEN = (
    "self",
    "current_client",
    "current_server",
    "current_resource",
    "current_step",
    "current_batch",
)
_NUMBERS = {"never": math.inf, "unlimited": math.inf, "pi": math.pi}
PREDEFINED = (*GIVEN, *_NUMBERS, *READINGS, "time", "clients", EXIT)
_USE_A_TIMER = "it is asked again only after a change; let a timer set an attribute, and read that"
_FOREIGN = {
    "true": "True",
    "false": "False",
    "break": "endloop",
    "continue": "nextloop",
    "inf": "never",
    "now": "time",
}


def look_up(scope: Scope, node: tree.Name) -> Expression:
    name, at, owner = node.name, node.label_at, scope.unit.owner
    if name in scope.variables:
        return scope.read(scope.variables[name], node)
    if owner and name in owner.constants and name != "self":
        return scope.read(owner.constants[name], node)
    if owner and name in owner.attributes and owner.attributes[name].declared:
        return member_of(scope, _self(scope, owner, at), name, at)
    if name in scope.shared.structures:
        return _named(scope.shared.structures[name], at)
    if name in PREDEFINED:
        return _predefined(scope, name, at)
    if owner and (name in owner.attributes or name in owner.statistics):
        return member_of(scope, _self(scope, owner, at), name, at)
    visible = [list(scope.variables), scope.shared.structures, PREDEFINED]
    visible += [owner.constants, owner.attributes, owner.statistics] if owner else []
    raise Refusal(f"unknown name '{name}'", at, lambda: _hint(scope, name, chain(*visible)))


def _hint(scope: Scope, name: str, visible: Iterable[str]) -> str | None:
    if name in _FOREIGN:
        return f"write '{_FOREIGN[name]}'"
    if name in scope.shared.helpers:
        return f"it is a helper; call it, as in {name}(...)"
    for structure in scope.shared.structures.values():
        if structure.family and name in structure.family.numbers_by_name:
            return f'a member\'s name stands in quotes: {structure.name}["{name}"]'
        if name in structure.attributes and structure.attributes[name].declared:
            holder = structure.name + ("[0]" if structure.family else "")
            holder = "current_client" if structure.kind is CLIENT else holder
            return f"{structure.name} has this attribute; write '{holder}.{name}'"
    return suggest(name, visible, f"declare it, as in 'var {name} = 0', or as an attribute")


def _named(structure: typed.Structure, at: Span) -> Expression:
    if structure.family:
        return all_members(structure, at)
    return Constant(structure.type, at, structure.name, may_be=frozenset([structure.name]))


def _self(scope: Scope, owner: typed.Structure, at: Span) -> Expression:
    if slot := scope.unit.given.get("self") or owner.constants.get("self"):
        return typed.Local(owner.type, at, slot, may_be=slot.may_be)
    return _named(owner, at)


def _predefined(scope: Scope, name: str, at: Span) -> Expression:
    unit = scope.unit
    if name in _NUMBERS:
        return Constant(FLOAT, at, _NUMBERS[name])
    if name in READINGS:
        return read_clock(scope, name, at)
    if name == EXIT:
        return Constant(STEP, at, EXIT, may_be=frozenset([EXIT]))
    if name not in GIVEN:
        if unit.mode is Mode.ATTRIBUTE:
            hint = "attributes are worked out before the run; read it in a function"
            raise Refusal(f"an attribute's value cannot use '{name}'", at, hint)
        if unit.mode is Mode.CONDITION and name == "time":
            raise Refusal("ready() cannot read 'time'", at, _USE_A_TIMER)
        type, zero = (FLOAT, 0.0) if name == "time" else (INT, 0)
        return apply(name, type, at, []) if unit.mode.in_run else Constant(type, at, zero)
    if not unit.owner:
        raise Refusal(f"a helper has no '{name}'", at, "pass it as an argument")
    if name == "current_step":
        return _current_step(scope, unit.owner, at)
    if name not in ("self", "current_client"):
        return _at_hand(scope, unit.owner, name, at)
    if name == "self" or (unit.owner.kind is CLIENT and "self" in unit.given):
        return _self(scope, unit.owner, at)
    if slot := unit.given.get(name):
        return typed.Local(CLIENT, at, slot, may_be=slot.may_be)
    about = [n for n, function in ENGINE_FUNCTIONS[STEP].items() if function.about_client]
    hint = f"it exists in a client's own functions, and in {', '.join(about)}"
    if unit.owner.kind is CLIENT and unit.mode.in_run:
        hint = f"{unit.name}() is about the type, and runs before its clients exist"
    raise Refusal("there is no current_client here", at, hint)


def _current_step(scope: Scope, owner: typed.Structure, at: Span) -> Expression:
    unit, structures = scope.unit, scope.shared.structures
    if owner.kind is STEP and unit.mode.in_run:
        return _self(scope, owner, at)
    if unit.role not in ("on_server_out", "attend_client"):
        hint = "it exists in a step's functions, in attend_client() and in on_server_out()"
        raise Refusal("there is no current_step here", at, hint)
    steps = frozenset(name for name, each in structures.items() if each.kind is STEP)
    named = frozenset(family_name(spec) for spec in unit.specs)
    may_be = named if named and named <= steps else steps
    slot = unit.given.setdefault("current_step", typed.Slot("current_step", STEP, may_be))
    return typed.Local(STEP, at, slot, may_be=may_be)


def _at_hand(scope: Scope, owner: typed.Structure, name: str, at: Span) -> Expression:
    """The server, its resource or the batch. Each is passed only to a function that reads it."""
    unit, is_batch = scope.unit, name == "current_batch"
    function = ENGINE_FUNCTIONS[owner.kind].get(unit.role or "")
    if not function or not (function.about_batch if is_batch else function.about_server):
        places = "attend_client(), turnaround(), pick() and on_server_out()"
        if is_batch:
            places = "attend_client(), and in init() of the client that it becomes"
        raise Refusal(f"there is no {name} here", at, f"it exists in {places}")
    if is_batch:
        batch = apply("current_batch", ListOf(CLIENT), at, [])
        batch.may_be = scope.shared.client_types
        return batch
    kind = SERVER if name == "current_server" else STEP
    if kind is owner.kind is SERVER:
        return _self(scope, owner, at)
    may_be = frozenset(each.name for each in scope.shared.structures.values() if each.type is kind)
    slot = unit.given.setdefault(name, typed.Slot(name, kind, may_be))
    return typed.Local(kind, at, slot, may_be=may_be)


def member_of(scope: Scope, subject: Expression, name: str, at: Span) -> Expression:
    kind = subject.type
    if kind is ROW:
        return cell_of(scope, subject, Constant(STR, at, name), at)
    if family := family_in(scope, subject):
        raise refuse_whole_family(family, name, at)
    if not isinstance(kind, Scalar) or kind not in READABLE:
        hint = "only a client, a server, a step, a resource or a simulation has attributes"
        raise Refusal(f"{in_words(kind)} has no attribute '{name}'", at, hint)
    candidates = _candidates(scope, subject, name)
    member = str(subject.value) if isinstance(subject, Constant) else None
    attributes = tuple(each for s in candidates for each in s.attributes_named(name, member))
    all_declare = bool(candidates) and all(name in s.attributes for s in candidates)
    offered = [s.statistics for s in candidates if name not in s.attributes]
    having = [each[name] for each in offered if name in each]
    found = max(having, key=lambda each: each.type is FLOAT, default=None)  # the widest
    found = found if candidates else READABLE[kind].get(name)
    if not attributes:
        _check_statistic(scope, subject, name, at, candidates, found)
    elif found and _hides(scope, attributes, found):
        found = None
    if found and not found.kind.is_steady and scope.unit.mode is Mode.CONDITION:
        raise Refusal(f"ready() cannot read '{name}', which is no count", at, _USE_A_TIMER)
    statistic = found.type if found else None
    scope.found.reads.update(attributes)
    if kind is CLIENT and isinstance(subject, Constant) and scope.unit.mode.in_run:
        scope.found.type_reads += [(attribute, at) for attribute in attributes]
    if not scope.unit.mode.in_run:
        statistic = None
    type = _one_type(scope, attributes, statistic, at)
    exact = isinstance(subject, Constant) or scope.is_given(subject)
    if isinstance(subject, typed.Local) and subject.slot.name == "current_server":
        exact = False  # it may have no name
    alike = all_declare and all(attribute.slot.type == type for attribute in attributes)
    certain = exact and alike and subject.may_be == {structure.name for structure in candidates}
    may_be = frozenset().union(*[attribute.slot.may_be for attribute in attributes])
    if statistic in (CLIENT, ListOf(CLIENT)):
        may_be |= scope.shared.client_types
    items_unknown = any(attribute.slot.items_unknown for attribute in attributes)
    return Member(
        type,
        at,
        subject,
        name,
        attributes,
        statistic,
        certain,
        may_be=may_be,
        items_unknown=items_unknown,
    )


def _hides(scope: Scope, attributes: tuple[typed.Attribute, ...], statistic: Statistic) -> bool:
    """An attribute of another type, such as `queue = 4`, has only its name in common with it."""
    return not any(widest(scope.type_of(each.slot), statistic.type) for each in attributes)


def _candidates(scope: Scope, subject: Expression, name: str) -> list[typed.Structure]:
    """The structures that the subject may be. If none of them fits, the run must decide."""
    structures = scope.shared.structures
    reached = [structures[each] for each in sorted(subject.may_be) if each != EXIT]
    reached = [structure for structure in reached if structure.type is subject.type]
    named = isinstance(subject, Constant)
    if (
        named
        or scope.is_self(subject)
        or any(name in s.attributes or name in s.statistics for s in reached)
    ):
        return reached
    scope.shared.inference.wait_until_settled(scope.unit)
    return [structure for structure in structures.values() if structure.type is subject.type]


def _check_statistic(
    scope: Scope,
    subject: Expression,
    name: str,
    at: Span,
    candidates: list[typed.Structure],
    found: Statistic | None,
) -> None:
    kind = subject.type
    assert isinstance(kind, Scalar)
    named = isinstance(subject, Constant)
    if not found or subject.may_be == {EXIT}:
        who = f"{min(subject.may_be)} has no" if named else f"no {kind} has the"
        if not named and len(candidates) == 1:
            who = f"{candidates[0].name} has no"
        known = chain(*[chain(each.statistics, each.attributes) for each in candidates])
        holder = candidates[0].kind if len(candidates) == 1 else kind
        hint = f"declare it in the {holder}, as in '{name} = 0'"
        if any(name in ENGINE_ATTRIBUTES[each.kind] for each in candidates):
            raise Refusal(f"{who} attribute '{name}'", at, "it can be read only where it is given")
        if named and candidates and not candidates[0].statistics and name in READABLE[RESOURCE]:
            raise Refusal(f"{who} statistics", at, "it is an any_of; read those of its members")
        raise Refusal(f"{who} attribute '{name}'", at, lambda: suggest(name, known, hint))
    if not scope.unit.mode.in_run:
        message = f"the statistic '{name}' cannot be read in {scope.unit.mode.value}"
        raise Refusal(message, at, "statistics exist only in a run; read it in a function")
    if kind is CLIENT and name in OF_ONE_CLIENT and named:
        hint = f"write 'current_client.{name}'"
        raise Refusal(f"{name} belongs to one client, not to a type", at, hint)


def _one_type(
    scope: Scope, attributes: tuple[typed.Attribute, ...], statistic: Type | None, at: Span
) -> Type:
    typed_ones = [(scope.type_of(each.slot), each) for each in attributes]
    typed_ones = [pair for pair in typed_ones if not pair[1].slot.items_unknown] or typed_ones[:1]
    type, first = (statistic, "the statistic") if statistic else (typed_ones[0][0], None)
    for other, attribute in typed_ones:
        first = first or attribute.key
        if not (wider := widest(type, other)):
            message = (
                f"this may be {first}, {in_words(type)}, or {attribute.key}, {in_words(other)}"
            )
            raise Refusal(message, at, "give them one type, or name the structure that you mean")
        type = wider
    return type
