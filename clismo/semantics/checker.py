"""Checks a whole file. It passes over the file until no more ints turn out to be floats."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from clismo.semantics import functions
from clismo.semantics.declarations import Declarations, Declared
from clismo.semantics.scope import Phase, Reported, Scope, common_type, described, widened
from clismo.semantics.typed import Attribute, Checked, Function, Structure
from clismo.semantics.types import SIMULATION, ListOf, Type
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS
from clismo.syntax import tree
from clismo.syntax.diagnostics import Diagnostic, Refusal, nearest
from clismo.syntax.limits import MAX_CALL_DEPTH, MAX_HELPER_VERSIONS
from clismo.syntax.position import Position

Result = TypeVar("Result")
# For each attribute that a study varies, the values that it will be given, by their text.
Varied = Mapping[str, Mapping[str, tree.Expression]]
_NEAR_MISS = 0.8


class _NeedsFirst(Exception):
    """Attributes are checked on demand, from a list: a chain of them may be thousands long."""

    def __init__(self, owner: Declared, name: str) -> None:
        self.owner, self.name = owner, name


class Checker:
    """One pass. `widened` holds the attributes, variables and results known to be floats."""

    def __init__(self, declarations: Declarations, widened: set[Hashable], varied: Varied) -> None:
        self.declarations, self.widened, self.varied = declarations, widened, varied
        self.refusals: list[Refusal] = []
        self.read_by_type_name: list[tuple[str, Position]] = []
        self.attributes: dict[str, Attribute | None] = {}
        self.choices: dict[str, dict[str, Function]] = {}
        self.helpers: dict[str, Function | None] = {}
        self._helper_depths: dict[str, int] = {}
        self._calling: list[str] = []
        self._deepest = 0
        simulation = declarations.structures.get(declarations.simulation)
        sources = (
            f
            for f in (simulation.functions if simulation else ())
            if f.name in ("arrive", "initial")
        )
        names = {spec.name for function in sources for spec in function.specs}
        self.arriving = [each for each in declarations.structures.values() if each.name in names]

    def check(self) -> Checked:
        declared = self.declarations.structures.values()
        for owner in declared:
            for name in owner.attributes:
                self._settle(owner, name)
        structures = {owner.name: self._structure(owner) for owner in declared}
        in_use = (function for each in structures.values() for function in each.functions)
        assigned = frozenset(key for function in in_use for key in function.effects.writes)
        for key, at in self.read_by_type_name:
            if key in assigned:
                message = f"{key} changes in a run, so each client has its own"
                self.refusals.append(Refusal(message, at, "read it from current_client"))
        attributes = {key: each for key, each in self.attributes.items() if each}
        helpers = {key: each for key, each in self.helpers.items() if each}
        return Checked(
            self.declarations.simulation, structures, attributes, helpers, assigned, self.choices
        )

    def attribute_type(self, owner: Declared, name: str) -> Type:
        key = f"{owner.name}.{name}"
        if key not in self.attributes:
            raise _NeedsFirst(owner, name)
        if (attribute := self.attributes[key]) is None:
            raise Reported
        return widened(attribute.type) if key in self.widened else attribute.type

    def helper(
        self, caller: Scope, node: tree.Helper, types: Sequence[Type], at: Position
    ) -> tuple[str, Function]:
        key = f"{node.name}({', '.join(map(str, types))}){' measuring' * caller.measures}"
        if node.name in self._calling:
            chain = " -> ".join([*self._calling[self._calling.index(node.name) :], node.name])
            raise Refusal(f"recursion is not allowed: {chain}", at, "use a loop")
        depth = caller.depth + 2
        if depth + self._helper_depths.get(key, 0) > MAX_CALL_DEPTH:
            raise Refusal("helpers call one another too deeply", at, "join some of them")
        if key not in self.helpers:
            if len(self.helpers) >= MAX_HELPER_VERSIONS:
                raise Refusal(
                    f"more than {MAX_HELPER_VERSIONS:,} versions of helpers are needed", at
                )
            self._add_helper(key, node, types, depth, caller.measures)
        self._deepest = max(self._deepest, depth + self._helper_depths[key])
        if (function := self.helpers[key]) is None:
            raise Reported
        return key, function

    def _add_helper(
        self, key: str, node: tree.Helper, types: Sequence[Type], depth: int, measures: bool
    ) -> None:
        def check() -> Function:
            scope = Scope(self, key, None, Phase.HELPER, measures)
            scope.depth = self._deepest = depth
            return functions.check_helper(scope, node, types)

        outer = self._deepest
        self._calling.append(node.name)
        try:
            self.helpers[key] = self._attempt(check)
        finally:
            self._calling.pop()
        self._helper_depths[key], self._deepest = self._deepest - depth, outer

    def _attempt(self, check: Callable[[], Result]) -> Result | None:
        """Checks again while types widen, so that callers see the final ones."""
        while True:
            known, result = len(self.widened), None
            try:
                result = check()
            except Refusal as refusal:
                self.refusals.append(refusal)
            except Reported:
                pass
            if len(self.widened) == known:
                return result

    def _settle(self, owner: Declared, name: str) -> None:
        pending = {f"{owner.name}.{name}": (owner, name)}
        while pending:
            key, (owner, name) = next(reversed(pending.items()))
            try:
                if key not in self.attributes:
                    self.attributes[key] = self._attempt(lambda: self._attribute(owner, name))  # noqa: B023
                del pending[key]
            except _NeedsFirst as needed:
                other = f"{needed.owner.name}.{needed.name}"
                if other in pending:
                    cycle = " -> ".join([*list(pending)[list(pending).index(other) :][:8], other])
                    message, hint = (
                        f"attributes depend on each other in a cycle: {cycle}",
                        "give one a plain value",
                    )
                    self.refusals.append(Refusal(message, owner.attributes[name].at, hint))
                    self.attributes[key] = None
                else:
                    pending[other] = (needed.owner, needed.name)

    def _attribute(self, owner: Declared, name: str) -> Attribute:
        key, node = f"{owner.name}.{name}", owner.attributes[name]
        known = ENGINE_ATTRIBUTES[owner.kind].get(name)
        wanted = (
            next((t for t in reversed(known.types) if isinstance(t, ListOf)), None)
            if known
            else None
        )

        def check(value: tree.Expression) -> Function:
            scope = Scope(self, (key, id(value)), owner, Phase.ATTRIBUTE, False)
            return functions.check_value(scope, owner, name, value, wanted)

        value = check(node.value)
        choices = {text: check(each) for text, each in self.varied.get(key, {}).items()}
        assert value.result
        type = value.result
        for text, choice in choices.items():
            assert choice.result
            if (joined := common_type([type, choice.result])) is None:
                message = f"{key} is {described(type)}, so it cannot be given {text}"
                raise Refusal(message, node.at, "the values of one attribute have one type")
            type = joined
        type = widened(type) if key in self.widened else type
        if known and type not in known.types:
            raise Refusal(
                f"'{name}' cannot be {described(type)}", node.value.at, f"give {known.wanted}"
            )
        if key in self.varied:
            self.choices[key] = {
                text: functions.giving(f, type, key) for text, f in choices.items()
            }
        return Attribute(
            owner.name,
            name,
            type,
            functions.giving(value, type, key),
            owner.declares(name),
            node.at,
        )

    def _structure(self, owner: Declared) -> Structure:
        def check(node: tree.Function) -> Function | None:
            phase = Phase.POSSIBLE if node.name == "possible" else Phase.RUN
            measures = ENGINE_FUNCTIONS[owner.kind][node.name].measures
            return self._attempt(
                lambda: functions.check_function(
                    Scope(self, id(node), owner, phase, measures), owner, node
                )
            )

        is_other = owner.kind == SIMULATION and owner.name != self.declarations.simulation
        checked = (check(node) for node in ([] if is_other else owner.functions))
        return Structure(owner.name, owner.kind, tuple(filter(None, checked)), owner.at)


def check(declarations: Declarations, varied: Varied) -> tuple[Checked, list[Diagnostic]]:
    """The result can be used only if no diagnostic is an error."""
    floats: set[Hashable] = set()
    while True:
        checker = Checker(declarations, floats, varied)
        checked = checker.check()
        attributes = checked.attributes.items()
        if all(each.type == widened(each.type) for key, each in attributes if key in floats):
            break
    distinct = {(each.message, each.at): each for each in checker.refusals}
    errors = [*declarations.errors, *(each.diagnostic() for each in distinct.values())]
    return checked, errors or list(_near_misses(checked))


def _near_misses(checked: Checked) -> Iterator[Diagnostic]:
    values = (attribute.value for attribute in checked.attributes.values())
    bodies = (function for each in checked.structures.values() for function in each.functions)
    used = {key for function in (*values, *bodies) for key in function.effects.reads}
    for key, attribute in checked.attributes.items():
        known = ENGINE_ATTRIBUTES[checked.structures[attribute.owner].kind]
        is_idle = key not in used and known and attribute.name not in known
        if is_idle and (meant := nearest(attribute.name, known, _NEAR_MISS)):
            hint = f"did you mean '{meant}'?"
            yield Diagnostic("warning", f"'{attribute.name}' is never used", attribute.at, hint)
