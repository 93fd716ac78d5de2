"""Types spread through the whole program: a unit is checked again when a slot it read changes.

Types only widen, so this ends. Only the last check of a unit counts.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable

from clismo.semantics.typed import Expression, Findings, Slot, Unit
from clismo.semantics.types import ListOf, in_words
from clismo.semantics.widening import serves, widest
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.span import Span


class Unknown(Exception):
    """A type is not known: not yet, or because of an error that is reported elsewhere."""


class Inference:
    def __init__(self, check: Callable[[Unit], None]) -> None:
        self.check = check
        self.pending: OrderedDict[Unit, None] = OrderedDict()
        self.settled = False
        self._waiting: list[Unit] = []
        self._guessed: list[Slot] = []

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
        while self.pending or self._guessed:
            for slot in self._guessed:
                if slot.items_unknown:
                    slot.items_unknown = False
                    self.add(slot.readers)
            self._guessed.clear()
            self.run()

    def wait_until_settled(self, unit: Unit) -> None:
        if not self.settled:
            self._waiting.append(unit)
            raise Unknown

    def give(self, slot: Slot, value: Expression, at: Span, declares: bool = False) -> None:
        """Widen a slot to hold a value."""
        before = (slot.type, slot.may_be, slot.items_unknown)
        if slot.type is None and not declares:
            raise Unknown
        if slot.type is None or (slot.items_unknown and isinstance(value.type, ListOf)):
            if slot.type is None and value.items_unknown:
                self._guessed.append(slot)
            slot.type, slot.items_unknown = value.type, value.items_unknown
        elif not serves(value, slot.type):
            if not (wider := widest(slot.type, value.type)):
                old, new = in_words(slot.type), in_words(value.type)
                message = f"{slot.name} is {old}, so it cannot be {new} here"
                raise Refusal(message, at, "keep to one type; only an int can become a float")
            slot.type = wider
        if not value.may_be <= slot.may_be:
            slot.may_be |= value.may_be
        if (slot.type, slot.may_be, slot.items_unknown) != before:
            self.add(slot.readers)
