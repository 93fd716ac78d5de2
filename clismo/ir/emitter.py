"""Writing the statements of one IR function, and keeping its list references valid."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from clismo.ir.nodes import Call, Const, Function, Operand, Statement, Var, walk
from clismo.ir.operations import LIST_CHANGERS, OPERATIONS, Effect
from clismo.semantics.typed import Slot, Unit
from clismo.semantics.types import FLOAT, INT, ListOf, Type
from clismo.syntax.span import Span

EMPTY = Var("[]", ListOf(INT))  # never emitted: `convert` makes an empty list of the wanted type

_ANY_ATTRIBUTE = "."


@dataclass(frozen=True, slots=True)
class LoweredHelper:
    function: Function
    changes: frozenset[str]  # the list attributes that it may change, as ".name"


class Emitter:
    """A list reference has `homes`: the variables, and attributes as ".name", that it may be."""

    def __init__(
        self, helpers: Mapping[Unit, LoweredHelper], by_name: Mapping[str, LoweredHelper]
    ) -> None:
        self.helpers = helpers
        self.block: list[Statement] = []
        self.homes: dict[Operand, frozenset[str]] = {}
        self.variables: dict[Slot, Var] = {}
        self._by_name = by_name
        self._names: Counter[str] = Counter()
        self._newest: Var | None = None

    def fresh(self, type: Type, name: str = "%") -> Var:
        self._names[name] += 1
        count = self._names[name]
        if name == "%":
            return Var(f"%{count}", type)
        return Var(name if count == 1 else f"{name}.{count}", type)

    def variable(self, slot: Slot) -> Var:
        if slot not in self.variables:
            assert slot.type is not None
            self.variables[slot] = var = self.fresh(slot.type, slot.name)
            if isinstance(slot.type, ListOf):
                self.homes[var] = frozenset([var.name])
        return self.variables[slot]

    def do(self, callee: str, args: Iterable[Operand], at: Span, to: Var | None = None) -> None:
        self.block.append(Call(to, callee, tuple(args), at))

    def compute(self, callee: str, args: Iterable[Operand], type: Type, at: Span) -> Var:
        self._newest = self.fresh(type)
        self.do(callee, args, at, self._newest)
        return self._newest

    def convert(self, operand: Operand, type: Type, at: Span) -> Operand:
        if operand is EMPTY:
            return self.compute("make_list", (), type, at)
        if operand.type == type:
            return operand
        if isinstance(operand, Const):
            return Const(float(operand.value), FLOAT)
        return self.compute("to_float" if type is FLOAT else "floats", [operand], type, at)

    def move(self, target: Var, operand: Operand, at: Span) -> None:
        """Set a variable; for a list, make it refer to the same one."""
        operand = self.convert(operand, target.type, at)
        if homes := self.homes.get(operand):
            self.homes[target] = homes | self.homes.get(target, frozenset())
        if last := self._just_made(operand):
            self.block[-1] = replace(last, target=target)
        else:
            self.do("move", [operand], at, target)

    def bind(self, target: Var, operand: Operand, at: Span) -> None:
        """Declare a variable; a list gets storage of its own."""
        operand = self.convert(operand, target.type, at)
        if isinstance(target.type, ListOf):
            last = self._just_made(operand)
            made = last and last.callee != "column" and OPERATIONS.get(last.callee)
            if not made or made.effect is not Effect.MAKE:
                operand = self.compute("copy", [operand], target.type, at)
        self.move(target, operand, at)

    def _just_made(self, operand: Operand) -> Call | None:
        last = self.block[-1] if self.block and operand is self._newest else None
        return last if isinstance(last, Call) and last.target is operand else None

    @contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        outer, self.block = self.block, []
        yield self.block
        self.block = outer

    def changes(self, statements: Iterable[Statement]) -> frozenset[str]:
        """The homes of the lists that these statements may change."""
        changed: set[str] = set()
        for statement in walk(tuple(statements)):
            if isinstance(statement, Call) and statement.callee in LIST_CHANGERS:
                changed |= self.homes[statement.args[0]]
            elif isinstance(statement, Call) and statement.callee == "send":
                changed.add(_ANY_ATTRIBUTE)  # through the new client's init()
            elif isinstance(statement, Call) and statement.callee in self._by_name:
                changed |= self._by_name[statement.callee].changes
        return frozenset(changed)

    def protect(
        self, operand: Operand, since: int, at: Span, also: frozenset[str] = frozenset()
    ) -> Operand:
        """The list as it was before statement `since`: a copy, if it may change after that."""
        homes = self.homes.get(operand)
        if homes and any(home.startswith(".") for home in homes):
            homes |= {_ANY_ATTRIBUTE}
        if not homes or homes.isdisjoint(also | self.changes(self.block[since:])):
            return operand
        copy = self.fresh(operand.type)
        self.block.insert(since, Call(copy, "copy", (operand,), at))
        return copy
