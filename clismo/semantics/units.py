"""The pieces of code to check: attributes' values, values from outside, and functions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from clismo.semantics.declarations import Declarations
from clismo.semantics.membership import split_key
from clismo.semantics.names import PREDEFINED
from clismo.semantics.typed import Attribute, Mode, Slot, Structure, Unit
from clismo.semantics.types import CLIENT, FLOAT, SERVER, ListOf, Scalar
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.parser import parse_value

Varied = Mapping[str, Sequence[str | int | float | bool]]
# No expression has these forms.
_CLOCK_TEXT = re.compile(r"""[^"'#]*\d:\d\d[^"']*|\d{4}-[01]\d-[0-3]\d""")
_MODES = {"pick": Mode.CHOICE, "ready": Mode.CONDITION}


@dataclass(slots=True)
class Units:
    values: dict[Attribute, Unit] = field(default_factory=dict)
    choices: dict[str, dict[str, Unit]] = field(default_factory=dict)
    functions: list[Unit] = field(default_factory=list)
    replaced: list[Unit] = field(default_factory=list)  # they only lend their types
    numbers: list[Unit] = field(default_factory=list)  # likewise: one of each type in a sweep
    misnamed: list[Unit] = field(default_factory=list)  # never run, but their insides are checked
    set_aside: list[tree.Node] = field(default_factory=list)  # code that a setting overrides
    fixed: set[str] = field(default_factory=set)  # the keys of the attributes that are set
    varied: set[str] = field(default_factory=set)  # and of those that a sweep gives values

    def of_attributes(self) -> list[Unit]:
        choices = [unit for by_text in self.choices.values() for unit in by_text.values()]
        return [*self.replaced, *self.values.values(), *choices, *self.numbers]

    def varied_or_searched(self) -> set[str]:
        """The keys of the attributes of which a sweep or the search tries several values."""
        return self.varied | {unit.result.name for unit in self.functions if unit.result}


def make_units(
    found: Declarations, settings: Mapping[str, str], varied: Varied, arriving: frozenset[str]
) -> Units:
    units = Units()
    for structure in found.structures.values():
        for attribute in structure.attributes.values():
            if value := found.values.get(attribute):
                units.values[attribute] = _value(found, attribute, value, declares=True)
            else:
                _give_default(found, units, attribute)
    for attribute, value in found.values.items():
        if attribute.member:
            searched = tree.searched_in(found.structures[attribute.owner].functions)
            is_varied = f"{attribute.owner}.{attribute.name}" in varied
            _give_own(found, units, attribute, value, is_varied or attribute.name in searched)
    # A member's value wins over its family's, and follows it where it has none.
    for of_member in (False, True):
        for key, text in settings.items():
            if (split_key(key)[1] is not None) is of_member:
                _set(found, units, key, text)
        for key, values in varied.items():
            if (split_key(key)[1] is not None) is of_member:
                _vary(found, units, key, values)
    found.errors += _without_effect(found, units)
    for owner in found.structures.values():
        for node in owner.functions:
            if node.name not in ENGINE_FUNCTIONS[owner.kind]:
                units.misnamed.append(_misnamed(owner, node, arriving))
            elif node.name != "possible":
                units.functions.append(_function(owner, node, found.specs[node], arriving))
            elif unit := _possible(owner, node):
                if f"{owner.name}.{unit.specs[0]}" in units.fixed:
                    units.set_aside += node.body
                else:
                    units.functions.append(unit)
    return units


def read_given(found: Declarations, attribute: Attribute, text: str) -> tree.Expression:
    """A value from outside the file, where an unknown word is a string."""
    owner, word = found.structures[attribute.owner], text.strip()
    engine = ENGINE_ATTRIBUTES[owner.kind].get(attribute.name)
    known = (*PREDEFINED, *owner.attributes, *owner.constants, "True", "False")
    unknown = word.isidentifier() and word not in known and word not in found.structures
    if unknown or (engine and word in engine.words) or _CLOCK_TEXT.fullmatch(word):
        return tree.Literal(attribute.at, word)
    try:
        return parse_value(text, attribute.at)
    except Refusal as refusal:
        refusal.message = f"in {_origin(attribute, text)}: {refusal.message}"
        raise


def _origin(attribute: Attribute, text: object) -> str:
    return f"the given value {attribute.key}={text!s:.60}"


def _give_default(found: Declarations, units: Units, attribute: Attribute) -> None:
    default = ENGINE_ATTRIBUTES[found.structures[attribute.owner].kind][attribute.name].default
    if default is not None:
        at = attribute.at
        node = tree.List(at, ()) if isinstance(default, tuple) else tree.Literal(at, default)
        units.values[attribute] = _value(found, attribute, node, declares=True)


def _value(
    found: Declarations, attribute: Attribute, node: tree.Expression, declares: bool
) -> Unit:
    owner, slot = found.structures[attribute.owner], attribute.slot
    if attribute.engine and declares:
        types = ENGINE_ATTRIBUTES[owner.kind][attribute.name].types
        lists = [type for type in types if isinstance(type, ListOf)]
        empty = isinstance(node, tree.List) and not node.items
        slot.type = lists[-1] if empty and lists else None
    body = (tree.Return(node.at, node),)
    unit = Unit(attribute.name, attribute.at, Mode.ATTRIBUTE, body, owner, result=slot)
    unit.declares = declares
    return unit


def _without_effect(found: Declarations, units: Units) -> Iterator[Refusal]:
    for key in units.varied:
        owner, inside, name = split_key(key)
        family = found.structures[owner].family if inside is None else None
        if family and family.members and all(f"{m}.{name}" in units.fixed for m in family.members):
            yield Refusal(f"{key} cannot be varied, since it is set for every member", None)


def _give_own(
    found: Declarations, units: Units, attribute: Attribute, node: tree.Expression, keeps_type: bool
) -> None:
    """One member's value. An engine attribute may be of another type than its family's."""
    is_alone = attribute.name not in found.structures[attribute.owner].attributes
    declares = attribute.engine and (is_alone or not keeps_type)
    if declares:
        attribute.slot = Slot(attribute.key)
    units.values[attribute] = _value(found, attribute, node, declares)


def _claim(units: Units, attribute: Attribute, key: str, taken: set[str]) -> None:
    """A member has several names, so two keys that differ may mean one attribute."""
    if attribute.member and (attribute.key in units.fixed or attribute.key in units.varied):
        raise Refusal(f"{attribute.key} is given twice, once as '{key}'", None, "keep one")
    taken.add(attribute.key)


def _set(found: Declarations, units: Units, key: str, text: str) -> None:
    try:
        attribute = found.find(key)
        _claim(units, attribute, key, units.fixed)
        node = read_given(found, attribute, text)
    except Refusal as refusal:
        found.errors.append(refusal)
        return
    if attribute in found.values:
        units.set_aside.append(found.values[attribute])
    if attribute.member:
        _give_own(found, units, attribute, node, keeps_type=False)
    else:
        for own in found.structures[attribute.owner].own.pop(attribute.name, {}).values():
            units.set_aside += units.values.pop(own).statements
        # An engine attribute may change its type, as `servers` does from a number to a rota.
        if not attribute.engine:
            units.replaced.append(units.values[attribute])
            units.replaced[-1].is_replaced = True
        units.values[attribute] = _value(found, attribute, node, declares=attribute.engine)
    units.values[attribute].origin = _origin(attribute, text)
    attribute.declared = True


def _vary(
    found: Declarations, units: Units, key: str, values: Sequence[str | int | float | bool]
) -> None:
    texts = dict.fromkeys(value for value in values if isinstance(value, str))
    numbers = {type(value): value for value in values if not isinstance(value, str)}
    try:
        attribute = found.find(key)
        _claim(units, attribute, key, units.varied)
        attribute.declared = True
        shared = found.structures[attribute.owner].attributes.get(attribute.name)
        if attribute not in units.values and shared and shared in units.values:
            units.values[attribute] = units.values[shared]
        elif attribute not in units.values:
            _give_default(found, units, attribute)
        units.choices[key] = {}
        for value in (*texts, *numbers.values()):
            if isinstance(value, str):
                unit = _value(found, attribute, read_given(found, attribute, value), False)
                units.choices[key][value] = unit
            else:
                unit = _value(found, attribute, tree.Literal(attribute.at, value), False)
                units.numbers.append(unit)
            unit.origin = _origin(attribute, value)
    except Refusal as refusal:
        found.errors.append(refusal)


def _possible(owner: Structure, node: tree.Function) -> Unit | None:
    if not node.specs or not (attribute := owner.attributes.get(node.specs[0].name)):
        return None
    attribute.declared = True
    unit = Unit(node.name, node.label_at, Mode.POSSIBLE, node.body, owner, (attribute.name,))
    unit.result, unit.role = attribute.slot, node.name
    return unit


def _function(
    owner: Structure, node: tree.Function, specs: tuple[str, ...], arriving: frozenset[str]
) -> Unit:
    engine = ENGINE_FUNCTIONS[owner.kind][node.name]
    mode = Mode.MEASURE if engine.measures else _MODES.get(node.name, Mode.RUN)
    unit = Unit(node.name, node.label_at, mode, node.body, owner, specs)
    unit.role = node.name
    unit.wanted = ListOf(FLOAT) if node.name == "require" else engine.result
    if node.name == "batch_by":
        unit.result, unit.declares = Slot("the result of batch_by()"), True
    if not engine.about_type:
        _give_names(unit, owner.kind, engine.about_client, arriving)
    return unit


def _misnamed(owner: Structure, node: tree.Function, arriving: frozenset[str]) -> Unit:
    """Its result has no type, so whatever it returns is let pass."""
    unit = Unit(node.name, node.label_at, Mode.RUN, node.body, owner)
    if any(isinstance(each, tree.Return) and each.value for each, _ in tree.descendants(node)):
        unit.result = Slot(node.name)
    _give_names(unit, owner.kind, True, arriving)
    return unit


def _give_names(unit: Unit, kind: Scalar, about_client: bool, arriving: frozenset[str]) -> None:
    """The engine's arguments, which no node declares."""
    if unit.owner and kind in (CLIENT, SERVER):
        unit.given["self"] = Slot("self", kind, frozenset([unit.owner.name]))
    if about_client and kind is not CLIENT:
        unit.given["current_client"] = Slot("current_client", CLIENT, arriving)
