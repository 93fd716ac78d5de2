"""The symbol table: what a name means in a piece of code, by the checker's own rules."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from clismo.semantics import typed
from clismo.semantics.calls import builtin_names
from clismo.semantics.checker import Checked
from clismo.semantics.declarations import NAMED_KINDS
from clismo.semantics.expressions import check_expression
from clismo.semantics.inference import Inference, Unknown
from clismo.semantics.names import PREDEFINED, look_up, member_of
from clismo.semantics.scope import Scope, SharedState
from clismo.semantics.statistics import READABLE
from clismo.semantics.typed import Attribute, Expression, Slot, Structure, Unit
from clismo.semantics.types import ROW, Scalar, Type
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS, Specs
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.span import START, Span

_OF_STRUCTURES = ("attribute", "statistic")


class Symbol(NamedTuple):
    """`kind` is "variable", "parameter", "attribute", "statistic", "structure", "predefined",
    "helper", "built-in", "column" of a table, or "function" for one that the engine calls.

    `types` is empty where an error hides the type, and has several where a helper's calls differ.
    `definitions` is empty for the language's own names, and has several where `x.a` may be the
    attribute of several structures. `owners` are the kinds of structure that have this attribute,
    statistic or function.
    """

    name: str
    kind: str
    types: tuple[Type, ...] = ()
    definitions: tuple[Span, ...] = ()
    owners: tuple[Scalar, ...] = ()


class SymbolTable:
    def __init__(self, checked: Checked) -> None:
        self._structures = checked.structures
        self._helpers = checked.helper_nodes
        units = checked.units
        self._units: dict[Span, list[Unit]] = defaultdict(list)  # by the span of their names
        self._slots: dict[tree.Node, list[Slot]] = defaultdict(list)
        members = [*units.values.values(), *units.functions, *units.misnamed]
        for unit in (*members, *checked.helpers, *checked.uncalled):
            self._units[unit.at].append(unit)
            for node, slot in unit.variables.items():
                self._slots[node].append(slot)
        finished = Inference(lambda unit: None)
        finished.settle()
        self._shared = SharedState(
            finished, checked.builtins, dict(self._structures), self._helpers, set(), checked.tables
        )

    def variable(self, name: str, declaration: tree.Node) -> Symbol:
        types = _distinct(slot.type for slot in self._slots.get(declaration, ()))
        return Symbol(name, "variable", types, (declaration.label_at,))

    def parameters(self, helper: tree.Helper) -> dict[str, Symbol]:
        versions = self._units.get(helper.label_at, ())
        found = {}
        for node in helper.parameters:
            types = _distinct(unit.parameters[node.name].type for unit in versions)
            found[node.name] = Symbol(node.name, "parameter", types, (node.at,))
        return found

    def callables(self) -> dict[str, Symbol]:
        found = {name: Symbol(name, "built-in") for name in builtin_names(self._shared.builtins)}
        for name, helper in self._helpers.items():
            versions = self._units.get(helper.label_at, ())
            types = _distinct(unit.result.type for unit in versions if unit.result)
            found[name] = Symbol(name, "helper", types, (helper.label_at,))
        return found

    def structure_names(self) -> dict[str, Symbol]:
        return {name: _structure(each) for name, each in self._structures.items()}

    def attributes(self, structure: Structure) -> dict[str, Symbol]:
        engines = ENGINE_ATTRIBUTES[structure.kind]
        optional = {name: Symbol(name, "attribute", engines[name].types[:1]) for name in engines}
        own = {name: _attribute(name, [each]) for name, each in structure.attributes.items()}
        return _owned(optional | own, [structure])

    def functions(self, structure: Structure) -> dict[str, Symbol]:
        known = ENGINE_FUNCTIONS[structure.kind]
        return {
            name: Symbol(name, "function", _distinct([each.result]), owners=(structure.kind,))
            for name, each in known.items()
        }

    def specifications(self, structure: Structure, function: str) -> dict[str, Symbol]:
        """What may stand in the brackets of one of its functions."""
        known = ENGINE_FUNCTIONS[structure.kind].get(function)
        if known and known.specs is Specs.ATTRIBUTE:
            return self.attributes(structure)
        kinds = NAMED_KINDS.get(known.specs, ()) if known else ()
        return {name: _structure(s) for name, s in self._structures.items() if s.kind in kinds}

    def parameters_of(self, helper: str) -> dict[str, Symbol]:
        return self.parameters(self._helpers[helper]) if helper in self._helpers else {}

    def bare_names(self, code: tree.Node) -> dict[str, Symbol]:
        """The names, apart from variables, that a function, helper or attribute can read."""
        units = self._units.get(code.label_at)
        if not units:
            return self.structure_names()
        owner = units[0].owner
        own = [*owner.attributes, *owner.statistics] if owner else []
        names = [*own, *self._structures, *PREDEFINED]
        found = self._resolve(units[0], names, lambda scope, n: look_up(scope, tree.Name(START, n)))
        return _owned(found, [owner] if owner else [])

    def family_variable(self, structure: Structure, head: tree.Head) -> Symbol:
        slot = structure.constants.get(head.name)
        types = _distinct([slot.type]) if slot else ()
        return Symbol(head.name, "variable", types, (head.label_at,))

    def members(self, code: tree.Node, subject: tree.Node) -> dict[str, Symbol]:
        """What can follow `subject.` in a function, helper or attribute."""
        found: dict[str, Symbol] = {}
        for unit in self._units.get(code.label_at, ()):
            if meaning := unit.found.meanings.get(subject):
                found = self._members(unit, meaning) | found
        return found

    def _members(self, unit: Unit, subject: Expression) -> dict[str, Symbol]:
        if subject.type is ROW:
            return self._columns(unit, subject)
        if not isinstance(subject.type, Scalar) or subject.type not in READABLE:
            return {}
        alike = [each for each in self._structures.values() if each.type is subject.type]
        reached = [each for each in alike if each.name in subject.may_be] or alike
        names = [name for each in reached for name in (*each.attributes, *each.statistics)]
        found = self._resolve(unit, names, lambda scope, n: member_of(scope, subject, n, START))
        return _owned(found, reached)

    def _columns(self, unit: Unit, row: Expression) -> dict[str, Symbol]:
        """By the names that the text uses, and for the others as `mean_time` for "Mean time"."""
        from clismo.data.headings import words

        tables = self._shared.tables
        names: dict[str, str] = {}
        for table in (tables.by_key[key] for key in row.may_be if key in tables.by_key):
            names |= {
                words(title): words(title).replace(" ", "_") for title in tables.header(table)
            }
            names |= {words(name): name for name in table.columns if name.isidentifier()}
        usable = filter(str.isidentifier, names.values())
        found = self._resolve(unit, usable, lambda scope, n: member_of(scope, row, n, START))
        return {name: symbol._replace(kind="column") for name, symbol in found.items()}

    def _resolve(
        self, unit: Unit, names: Iterable[str], meaning_of: Callable[[Scope, str], Expression]
    ) -> dict[str, Symbol]:
        """Asks the checker about each name, and keeps those that it accepts."""
        found = {}
        scope = Scope(self._shared, replace(unit, found=typed.Findings()), check_expression)
        for name in names:
            scope.found.reads.clear()
            try:
                meaning = meaning_of(scope, name)
            except Refusal:
                continue
            except Unknown:
                meaning = None
            types = (meaning.type,) if meaning else ()
            if scope.found.reads:
                found[name] = _attribute(name, scope.found.reads)._replace(types=types)
            elif isinstance(meaning, typed.Member):
                found[name] = Symbol(name, "statistic", types)
            elif name in self._structures:
                found[name] = _structure(self._structures[name])
            else:
                found[name] = Symbol(name, "predefined", types)
        return found


def _owned(symbols: dict[str, Symbol], structures: Iterable[Structure]) -> dict[str, Symbol]:
    owners = tuple(dict.fromkeys(each.kind for each in structures))
    return {
        name: symbol._replace(owners=owners) if symbol.kind in _OF_STRUCTURES else symbol
        for name, symbol in symbols.items()
    }


def _structure(structure: Structure) -> Symbol:
    written = () if structure.at == START else (structure.at,)
    return Symbol(structure.name, "structure", (structure.kind,), written)


def _attribute(name: str, attributes: Collection[Attribute]) -> Symbol:
    types = _distinct(each.slot.type for each in attributes)
    written = sorted(each.at for each in attributes if each.declared)
    return Symbol(name, "attribute", types, tuple(written))


def _distinct(types: Iterable[Type | None]) -> tuple[Type, ...]:
    return tuple(dict.fromkeys(filter(None, types)))
