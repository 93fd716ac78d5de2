"""Types spread through the whole program: a unit is checked again when a slot it read changes.

Types only widen, so this ends. Only the last check of a unit counts.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence

from clismo.semantics.typed import Expression, Findings, Slot, Unit
from clismo.semantics.types import FLOAT, INT, ListOf, Type
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.position import Position


class Unknown(Exception):
    """A type is not known: not yet, or because of an error that is reported elsewhere."""


def a(type: Type) -> str:
    if isinstance(type, ListOf):
        return f"a list of {type.item}s"
    return f"an {type}" if type is INT else f"a {type}"


def widest(left: Type, right: Type) -> Type | None:
    if left == right:
        return left
    if {left, right} == {INT, FLOAT}:
        return FLOAT
    return ListOf(FLOAT) if {left, right} == {ListOf(INT), ListOf(FLOAT)} else None


def serves(value: Expression, wanted: Type) -> bool:
    return (value.open and isinstance(wanted, ListOf)) or widest(value.type, wanted) == wanted


def common(values: Sequence[Expression], what: str) -> Type:
    """The one type that all the values serve as."""
    type = next((value for value in values if not value.open), values[0]).type
    for value in values:
        if not serves(value, type):
            if not (wider := widest(type, value.type)):
                message = f"{what} must have one type, but there is {a(type)} and {a(value.type)}"
                raise Refusal(message, value.at, "make them alike; only int and float can mix")
            type = wider
    return type


def may_of(values: Iterable[Expression]) -> frozenset[str]:
    return frozenset().union(*[value.may for value in values])


class Flow:
    def __init__(self, check: Callable[[Unit], None]) -> None:
        self.check = check
        self.pending: OrderedDict[Unit, None] = OrderedDict()
        self.settled = False
        self._waiting: list[Unit] = []
        self._open: list[Slot] = []

    def add(self, units: Iterable[Unit]) -> None:
        self.pending.update(dict.fromkeys(units))

    def check_now(self, unit: Unit) -> None:
        self.pending.pop(unit, None)
        unit.found = Findings()
        self.check(unit)

    def run(self) -> None:
        while self.pending:
            self.check_now(next(iter(self.pending)))

    def settle(self) -> None:
        """Stop waiting for better knowledge: guesses become final."""
        self.settled = True
        self.add(self._waiting)
        while self.pending or self._open:
            for slot in self._open:
                if slot.open:
                    slot.open = False
                    self.add(slot.readers)
            self._open.clear()
            self.run()

    def wait_until_settled(self, unit: Unit) -> None:
        if not self.settled:
            self._waiting.append(unit)
            raise Unknown

    def give(self, slot: Slot, value: Expression, at: Position, declares: bool = False) -> None:
        """Widen a slot to hold a value."""
        before = (slot.type, slot.may, slot.open)
        if slot.type is None and not declares:
            raise Unknown
        if slot.type is None or (slot.open and isinstance(value.type, ListOf)):
            if slot.type is None and value.open:
                self._open.append(slot)
            slot.type, slot.open = value.type, value.open
        elif not serves(value, slot.type):
            if not (wider := widest(slot.type, value.type)):
                message = f"{slot.name} is {a(slot.type)}, so it cannot be {a(value.type)} here"
                raise Refusal(message, at, "keep to one type; only an int can become a float")
            slot.type = wider
        if not value.may <= slot.may:
            slot.may |= value.may
        if (slot.type, slot.may, slot.open) != before:
            self.add(slot.readers)
