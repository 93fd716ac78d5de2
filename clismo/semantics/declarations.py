"""What a file declares, before any expression is looked at."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from clismo.semantics.types import CLIENT, SERVER, SIMULATION, STEP, Scalar
from clismo.semantics.vocabulary import DEFAULT_CLIENT, ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS, Specs
from clismo.syntax import tree
from clismo.syntax.diagnostics import START, Diagnostic, Refusal, error, suggest
from clismo.syntax.position import Position

RESERVED = ("self", "current_client", "exit", "None")
_SPEC_KINDS = {Specs.PLACES: (SERVER, STEP), Specs.CLIENT_TYPES: (CLIENT,)}


@dataclass
class Declared:
    """A structure. `attributes` also holds the engine's defaults, whose names are in `implied`."""

    name: str
    kind: Scalar
    at: Position
    attributes: dict[str, tree.Attribute] = field(default_factory=dict)
    implied: set[str] = field(default_factory=set)
    functions: list[tree.Function] = field(default_factory=list)

    def has(self, *names: str) -> bool:
        return any(function.name in names for function in self.functions)

    def declares(self, name: str) -> bool:
        return name in self.attributes and name not in self.implied


class Declarations:
    def __init__(self, module: tree.Module, simulation: str | None) -> None:
        self.errors: list[Diagnostic] = []
        self.structures: dict[str, Declared] = {}
        self.helpers: dict[str, tree.Helper] = {}
        for definition in module.definitions:
            if isinstance(definition, tree.Helper):
                self._add_helper(definition)
            elif self._is_new(definition, self.structures):
                self.structures[definition.name] = self._declare(definition)
        self.structures.setdefault(DEFAULT_CLIENT, Declared(DEFAULT_CLIENT, CLIENT, START))
        for structure in self.structures.values():
            structure.functions = list(self._known_functions(structure))
            self.errors += _missing(structure)
            # An engine attribute that `possible` chooses is the user's, even at its default.
            chosen = (each.specs[0].name for each in structure.functions if each.name == "possible")
            structure.implied.difference_update(chosen)
        self.simulation = self._choose(simulation)

    def of_kind(self, kind: Scalar) -> list[Declared]:
        return [structure for structure in self.structures.values() if structure.kind == kind]

    def find(self, key: str) -> tuple[Declared, tree.Attribute]:
        """The attribute that an option names as `Structure.attribute`."""
        owner, _, name = key.partition(".")
        if owner not in self.structures or name not in self.structures[owner].attributes:
            known = (f"{s.name}.{each}" for s in self.structures.values() for each in s.attributes)
            owners = (f"{s.name}.{key}" for s in self.structures.values() if key in s.attributes)
            hint = suggest(next(owners, key), known, "write it as Structure.attribute")
            raise Refusal(f"the model has no attribute '{key}'", None, hint)
        return self.structures[owner], self.structures[owner].attributes[name]

    def fix(self, key: str, value: tree.Expression | None) -> None:
        """The attribute's values come from outside the file, so its `possible` is not used."""
        owner, attribute = self.find(key)
        owner.attributes[attribute.name] = replace(attribute, value=value or attribute.value)
        owner.implied.discard(attribute.name)
        owner.functions = [
            function
            for function in owner.functions
            if function.name != "possible" or function.specs[0].name != attribute.name
        ]

    def _is_new(self, node: tree.Structure | tree.Helper | tree.Attribute, known: object) -> bool:
        assert isinstance(known, dict)
        if node.name in RESERVED:
            self.errors.append(error(f"'{node.name}' is reserved", node.at, "choose another name"))
        elif node.name in known:
            hint = f"the first is on line {known[node.name].at.line}; rename or remove one"
            self.errors.append(error(f"'{node.name}' is defined twice", node.at, hint))
        else:
            return True
        return False

    def _add_helper(self, helper: tree.Helper) -> None:
        if self._is_new(helper, self.helpers):
            self.helpers[helper.name] = helper
        names = [parameter.name for parameter in helper.parameters]
        if len(set(names)) < len(names):
            self.errors.append(error("two parameters have the same name", helper.at, "rename one"))

    def _declare(self, node: tree.Structure) -> Declared:
        structure = Declared(node.name, Scalar(node.kind), node.at)
        for member in node.members:
            if isinstance(member, tree.Function):
                structure.functions.append(member)
            elif self._is_new(member, structure.attributes):
                structure.attributes[member.name] = member
        for name, known in ENGINE_ATTRIBUTES[structure.kind].items():
            if name not in structure.attributes and (default := known.default) is not None:
                at = node.at
                value = (
                    tree.List(at, ()) if isinstance(default, tuple) else tree.Literal(at, default)
                )
                structure.attributes[name] = tree.Attribute(at, name, value)
                structure.implied.add(name)
        return structure

    def _known_functions(self, structure: Declared) -> Iterator[tree.Function]:
        seen: set[tuple[str, str]] = set()
        for function in structure.functions:
            try:
                self._check_specs(structure, function)
                for spec in [each.name for each in function.specs] or [""]:
                    if (function.name, spec) in seen and function.name != "on_server_out":
                        message = f"{function.name}({spec}) is defined twice"
                        raise Refusal(message, function.at, "remove one, or join them")
                    seen.add((function.name, spec))
            except Refusal as refusal:
                self.errors.append(refusal.diagnostic())
            else:
                yield function

    def _check_specs(self, structure: Declared, function: tree.Function) -> None:
        known, name, specs = ENGINE_FUNCTIONS[structure.kind], function.name, function.specs
        if name not in known:
            homes = " or ".join(
                f"a {kind}" for kind, each in ENGINE_FUNCTIONS.items() if name in each
            )
            otherwise = f"a function of your own goes at the top level, as `function {name}(...):`"
            hint = f"it belongs in {homes}" if homes else suggest(name, known, otherwise)
            raise Refusal(f"a {structure.kind} has no function '{name}'", function.at, hint)
        wanted = known[name].specs
        counts = {Specs.NONE: not specs, Specs.PLACES: True, Specs.CLIENT_TYPES: bool(specs)}
        if not counts.get(wanted, len(specs) == 1):
            example = {Specs.NONE: "", Specs.CLIENT_TYPES: DEFAULT_CLIENT}.get(wanted, "name")
            message = f"the brackets of {name} hold {wanted.value}"
            raise Refusal(message, function.at, f"write {name}({example}):")
        for spec in specs:
            if wanted == Specs.ATTRIBUTE and spec.name not in structure.attributes:
                hint = suggest(spec.name, structure.attributes, "give it a value first")
                raise Refusal(f"{structure.name} has no attribute '{spec.name}'", spec.at, hint)
            kinds, found = _SPEC_KINDS.get(wanted), self.structures.get(spec.name)
            if kinds and not (found and found.kind in kinds):
                names = (each.name for kind in kinds for each in self.of_kind(kind))
                message = f"'{spec.name}' is not a {' or a '.join(map(str, kinds))}"
                raise Refusal(message, spec.at, suggest(spec.name, names, "declare it first"))

    def _choose(self, name: str | None) -> str:
        names = [each.name for each in self.of_kind(SIMULATION)]
        if name in names or (name is None and len(names) == 1):
            return name or names[0]
        if not names:
            problem = error("the file has no simulation", START, "add `simulation Name:`")
        elif name is None:
            hint = f"choose one with --simulation: {', '.join(names)}"
            problem = error("the file has several simulations", self.structures[names[1]].at, hint)
        else:
            problem = error(f"there is no simulation '{name}'", None, f"it has {', '.join(names)}")
        self.errors.append(problem)
        return names[0] if names else ""


def _missing(structure: Declared) -> Iterator[Diagnostic]:
    def needs(what: str, hint: str) -> Diagnostic:
        return error(f"{structure.kind} {structure.name} needs {what}", structure.at, hint)

    for name, known in ENGINE_ATTRIBUTES[structure.kind].items():
        if name not in structure.attributes:
            yield needs(f"'{name}'", f"add `{name} = ...`, with {known.wanted}")
    if structure.kind == SERVER and not structure.has("attend_client"):
        yield needs("attend_client()", "it returns the length of a service")
    if structure.kind == SIMULATION and not structure.has("arrive", "initial"):
        yield needs("arrive(types) or initial(types)", f"add `arrive({DEFAULT_CLIENT}):`")
    if structure.has("time_to_failure") != structure.has("repair_time"):
        yield needs("both time_to_failure() and repair_time()", "add the other, or remove this one")
    if structure.has("minimize") and structure.has("maximize"):
        yield needs("only one of minimize() and maximize()", "make the other a metric(name)")
