"""What a bare name and `x.a` mean."""

import math
from collections.abc import Iterable
from itertools import chain

from clismo.semantics import typed
from clismo.semantics.flow import a, widest
from clismo.semantics.operators import apply
from clismo.semantics.scope import Scope
from clismo.semantics.statistics import READABLE
from clismo.semantics.typed import Constant, Expression, Field, Mode
from clismo.semantics.types import CLIENT, FLOAT, INT, STEP, Scalar, Type
from clismo.semantics.vocabulary import ENGINE_FUNCTIONS, EXIT
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.position import Position

GIVEN = ("self", "current_client")
_NUMBERS = {"never": math.inf, "unlimited": math.inf, "pi": math.pi}
PREDEFINED = (*GIVEN, *_NUMBERS, "time", "clients", EXIT)
_FOREIGN = {
    "true": "True",
    "false": "False",
    "break": "endloop",
    "continue": "nextloop",
    "inf": "never",
    "now": "time",
}


def look_up(scope: Scope, node: tree.Name) -> Expression:
    name, at, owner = node.name, node.at, scope.unit.owner
    if name in scope.variables:
        return scope.read(scope.variables[name], node)
    if owner and name in owner.attributes and owner.attributes[name].declared:
        return field_of(scope, _self(scope, owner, at), name, at)
    if name in scope.world.structures:
        return _named(scope.world.structures[name], at)
    if name in PREDEFINED:
        return _predefined(scope, name, at)
    if owner and (name in owner.attributes or name in READABLE[owner.kind]):
        return field_of(scope, _self(scope, owner, at), name, at)
    visible = [list(scope.variables), scope.world.structures, PREDEFINED]
    visible += [owner.attributes, READABLE[owner.kind]] if owner else []
    raise Refusal(f"unknown name '{name}'", at, lambda: _hint(scope, name, chain(*visible)))


def _hint(scope: Scope, name: str, visible: Iterable[str]) -> str | None:
    if name in _FOREIGN:
        return f"write '{_FOREIGN[name]}'"
    if name in scope.world.helpers:
        return f"it is a helper; call it, as in {name}(...)"
    for structure in scope.world.structures.values():
        if name in structure.attributes and structure.attributes[name].declared:
            holder = "current_client" if structure.kind is CLIENT else structure.name
            return f"{structure.name} has this attribute; write '{holder}.{name}'"
    return suggest(name, visible, f"declare it, as in 'var {name} = 0', or as an attribute")


def _named(structure: typed.Structure, at: Position) -> Constant:
    return Constant(structure.kind, at, structure.name, may=frozenset([structure.name]))


def _self(scope: Scope, owner: typed.Structure, at: Position) -> Expression:
    if slot := scope.unit.variables.get((0, "self")):
        return typed.Local(owner.kind, at, slot, may=slot.may)
    return _named(owner, at)


def _predefined(scope: Scope, name: str, at: Position) -> Expression:
    unit = scope.unit
    if name in _NUMBERS:
        return Constant(FLOAT, at, _NUMBERS[name])
    if name == EXIT:
        return Constant(STEP, at, EXIT, may=frozenset([EXIT]))
    if name not in GIVEN:
        if unit.mode is Mode.ATTRIBUTE:
            hint = "attributes are worked out before the run; read it in a function"
            raise Refusal(f"an attribute's value cannot use '{name}'", at, hint)
        type, zero = (FLOAT, 0.0) if name == "time" else (INT, 0)
        return apply(name, type, at, []) if unit.mode.in_run else Constant(type, at, zero)
    if not unit.owner:
        raise Refusal(f"a helper has no '{name}'", at, "pass it as an argument")
    if name == "self" or (unit.owner.kind is CLIENT and unit.mode.in_run):
        return _self(scope, unit.owner, at)
    if slot := unit.variables.get((0, name)):
        return typed.Local(CLIENT, at, slot, may=slot.may)
    about = [n for n, function in ENGINE_FUNCTIONS[STEP].items() if function.about_client]
    hint = f"it exists in a client's own functions, and in {', '.join(about)}"
    raise Refusal("there is no current_client here", at, hint)


def field_of(scope: Scope, subject: Expression, name: str, at: Position) -> Field:
    kind = subject.type
    if not isinstance(kind, Scalar) or kind not in READABLE:
        hint = "only a client, a server, a step or a simulation has attributes"
        raise Refusal(f"{a(kind)} has no attribute '{name}'", at, hint)
    candidates = _candidates(scope, subject, name)
    attributes = tuple(s.attributes[name] for s in candidates if name in s.attributes)
    all_declare = len(attributes) == len(candidates) > 0
    statistic = None if all_declare else READABLE[kind].get(name)
    if not attributes:
        _check_statistic(scope, subject, name, at, candidates)
    scope.found.reads.update(attributes)
    if kind is CLIENT and isinstance(subject, Constant) and scope.unit.mode.in_run:
        scope.found.type_reads += [(attribute, at) for attribute in attributes]
    if not scope.unit.mode.in_run:
        statistic = None
    type = _one_type(scope, attributes, statistic, at)
    exact = isinstance(subject, Constant) or _is_given(scope, subject)
    alike = all_declare and all(attribute.slot.type == type for attribute in attributes)
    certain = exact and alike and subject.may == {structure.name for structure in candidates}
    may = frozenset().union(*[attribute.slot.may for attribute in attributes])
    open = any(attribute.slot.open for attribute in attributes)
    return Field(type, at, subject, name, attributes, statistic, certain, may=may, open=open)


def _is_given(scope: Scope, subject: Expression) -> bool:
    given = [scope.unit.variables.get((0, name)) for name in GIVEN]
    return isinstance(subject, typed.Local) and subject.slot in given


def _candidates(scope: Scope, subject: Expression, name: str) -> list[typed.Structure]:
    """The structures that the subject may be. If none of them fits, the run must decide."""
    structures = scope.world.structures
    reached = [structures[each] for each in sorted(subject.may) if each != EXIT]
    reached = [structure for structure in reached if structure.kind is subject.type]
    named = isinstance(subject, Constant)
    own = isinstance(subject, typed.Local) and subject.slot is scope.unit.variables.get((0, "self"))
    if named or own or any(name in s.attributes or name in READABLE[s.kind] for s in reached):
        return reached
    scope.world.flow.wait_until_settled(scope.unit)
    return [structure for structure in structures.values() if structure.kind is subject.type]


def _check_statistic(
    scope: Scope, subject: Expression, name: str, at: Position, candidates: list[typed.Structure]
) -> None:
    kind = subject.type
    assert isinstance(kind, Scalar)
    named = isinstance(subject, Constant)
    if name not in READABLE[kind] or subject.may == {EXIT}:
        who = f"{min(subject.may)} has no" if named else f"no {kind} has the"
        if not named and len(candidates) == 1:
            who = f"{candidates[0].name} has no"
        known = chain(READABLE[kind], *[structure.attributes for structure in candidates])
        hint = f"declare it in the {kind}, as in '{name} = 0'"
        raise Refusal(f"{who} attribute '{name}'", at, lambda: suggest(name, known, hint))
    if not scope.unit.mode.in_run:
        message = f"the statistic '{name}' cannot be read in {scope.unit.mode.value}"
        raise Refusal(message, at, "statistics exist only in a run; read it in a function")
    if name == "arrival_time" and named:
        hint = "write 'current_client.arrival_time'"
        raise Refusal("arrival_time belongs to one client, not to a type", at, hint)


def _one_type(
    scope: Scope, attributes: tuple[typed.Attribute, ...], statistic: Type | None, at: Position
) -> Type:
    typed_ones = [(scope.type_of(each.slot), each) for each in attributes]
    typed_ones = [pair for pair in typed_ones if not pair[1].slot.open] or typed_ones[:1]
    type, first = (statistic, "the statistic") if statistic else (typed_ones[0][0], None)
    for other, attribute in typed_ones:
        first = first or attribute.key
        if not (wider := widest(type, other)):
            message = f"this may be {first}, {a(type)}, or {attribute.key}, {a(other)}"
            raise Refusal(message, at, "give them one type, or name the structure that you mean")
        type = wider
    return type
