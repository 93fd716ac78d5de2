"""An attribute that a design gives a value, which `init()` replaces before anything reads it."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from clismo.semantics import typed
from clismo.semantics.slips.code import Code, helper_called, nodes_of
from clismo.semantics.typed import Attribute, Statement, Unit
from clismo.semantics.types import CLIENT, RESOURCE, SERVER, SIMULATION, STEP
from clismo.syntax.diagnostics import Diagnostic, warning

_ORDER_OF_INITS = (SIMULATION, STEP, RESOURCE, SERVER, CLIENT)


class _Fate(Enum):
    """What a block does with an attribute's value."""

    OVERWRITES = auto()  # on every path, before any read
    MAY_KEEP = auto()  # some path reads it, or leaves the block early
    NEITHER = auto()


def overwritten_attributes(code: Code) -> Iterator[Diagnostic]:
    checked = code.checked
    inits = [unit for unit in checked.units.functions if unit.role == "init"]
    for attribute, value in checked.units.values.items():
        if attribute not in checked.assigned or not (value.origin or attribute.key in code.varied):
            continue
        readers = [unit for unit, read in code.reads.items() if unit.owner and attribute in read]
        # Other attributes follow from the design's value, whatever happens to it in a run.
        if any(unit.result not in (None, attribute.slot) for unit in readers):
            continue
        for init in inits:
            earlier = [u for u in readers if u in inits and _turn(u) <= _turn(init) and u != init]
            if not earlier and _Overwriting(code, init, attribute).always():
                assert init.owner
                message = (
                    f"the value given to {attribute.key} has no effect: "
                    f"init() of {init.owner.name} always overwrites it"
                )
                hint = "vary an attribute that init() reads, or do not assign this one there"
                yield warning(message, init.at, hint)
                break


def _turn(init: Unit) -> int:
    assert init.owner
    return _ORDER_OF_INITS.index(init.owner.kind)


class _Overwriting:
    """Follows one attribute through one `init()`, and the helpers that it calls."""

    def __init__(self, code: Code, init: Unit, attribute: Attribute) -> None:
        self._code = code
        self._init = init
        self._attribute = attribute
        self._of_units: dict[Unit, _Fate] = {}

    def always(self) -> bool:
        assert self._init.owner
        owner = self._init.owner
        if owner.name != self._attribute.owner:
            # There may be no server or client of a kind, or many, but there is one of each step.
            other = self._code.checked.structures[self._attribute.owner]
            runs = owner.name == self._code.checked.simulation or owner.type is STEP
            if not runs or other.type not in (STEP, SIMULATION):
                return False
        return self._unit(self._init) is _Fate.OVERWRITES

    def _unit(self, unit: Unit) -> _Fate:
        if unit not in self._of_units:
            self._of_units[unit] = self._block(unit.found.body)
        return self._of_units[unit]

    def _block(self, block: typed.Block) -> _Fate:
        for statement in block:
            if (fate := self._statement(statement)) is not _Fate.NEITHER:
                return fate
        return _Fate.NEITHER

    def _statement(self, statement: Statement) -> _Fate:
        if isinstance(statement, typed.If):
            fates = {self._block(body) for _, body in statement.branches}
            fates.add(self._block(statement.otherwise))
            if _Fate.MAY_KEEP in fates or self._may_keep([test for test, _ in statement.branches]):
                return _Fate.MAY_KEEP
            return _Fate.OVERWRITES if fates == {_Fate.OVERWRITES} else _Fate.NEITHER
        if isinstance(statement, typed.Action) and (helper := helper_called(statement)):
            if self._may_keep(statement.arguments):
                return _Fate.MAY_KEEP
            if self._unit(helper) is _Fate.OVERWRITES:
                return _Fate.OVERWRITES
        if self._may_keep([statement]):
            return _Fate.MAY_KEEP
        match statement:
            case typed.Change(operation="store", place=typed.Member() as place):
                certain = place.subject.may_be == {self._attribute.owner}
                if certain and place.attributes == (self._attribute,):
                    return _Fate.OVERWRITES
        return _Fate.NEITHER

    def _may_keep(self, roots: Sequence[Statement]) -> bool:
        nodes = nodes_of(roots)
        returns = any(isinstance(node, typed.Return) for node in nodes)
        return returns or self._attribute in self._code.attributes_read(nodes)
