"""What is known while one function is checked, and the rules for converting types."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import TYPE_CHECKING

from clismo.semantics.declarations import Declared
from clismo.semantics.typed import Apply, Bind, Constant, Effects, Expression, Local, Statement
from clismo.semantics.types import FLOAT, INT, ListOf, Type
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.position import Position

if TYPE_CHECKING:
    from clismo.semantics.checker import Checker

NEW_LISTS = ("make_list", "copy", "floats", "concat", "repeat")


class Phase(Enum):
    """When a function runs, which decides what it may do."""

    ATTRIBUTE = "an attribute's value"
    POSSIBLE = "possible()"
    RUN = "a function"
    HELPER = "a helper"


class Reported(Exception):
    """Checking cannot go on here, because of an error that has been reported already."""


class Scope:
    def __init__(
        self,
        checker: "Checker",
        key: Hashable,
        owner: Declared | None,
        phase: Phase,
        measures: bool,
    ) -> None:
        self.checker, self.key, self.owner = checker, key, owner
        self.phase, self.measures = phase, measures
        self.effects = Effects()
        self.predefined: dict[str, Expression] = {}
        self.variables: list[tuple[str, Type, Position]] = []
        # The lists changed so far, in order: a local, or None for any attribute's.
        self.changes: list[Local | None] = []
        self.depth = 0
        self._blocks: list[dict[str, Local | None]] = [{}]
        self._origins: dict[Local, Hashable] = {}
        self._names: dict[str, int] = {"self": 1, "current_client": 1}

    @contextmanager
    def block(self) -> Iterator[None]:
        self._blocks.append({})
        try:
            yield
        finally:
            self._blocks.pop()

    def temporary(self, type: Type, name: str = "%") -> Local:
        count = self._names[name] = self._names.get(name, 0) + 1
        return Local(
            f"%{count}" if name == "%" else name if count == 1 else f"{name}.{count}", type
        )

    def hold(self, value: Expression, before: list[Statement], at: Position) -> Expression:
        """A value that can be used many times, and is evaluated once, in `before`."""
        if isinstance(value, Constant | Local):
            return value
        local = self.temporary(value.type)
        before.append(Bind(local, value, at))
        return local

    def declare(self, name: str, type: Type, at: Position) -> Local:
        origin = (self.key, name, at)
        local = self.temporary(widened(type) if origin in self.checker.widened else type, name)
        self._blocks[-1][name], self._origins[local] = local, origin
        self.variables.append((name, local.type, at))
        return local

    def declare_broken(self, name: str) -> None:
        self._blocks[-1][name] = None

    def find(self, name: str) -> Local | None:
        for block in reversed(self._blocks):
            if name in block:
                if block[name] is None:
                    raise Reported
                return block[name]
        return None

    def visible(self) -> list[str]:
        return [name for block in self._blocks for name in block]

    def widen(self, local: Local) -> None:
        self.checker.widened.add(self._origins[local])

    def require(self, effects: Effects, what: str, at: Position) -> None:
        """Notes effects, and refuses those that this kind of function cannot have."""
        problem = hint = None
        if effects.draws and self.phase == Phase.ATTRIBUTE:
            problem, hint = (
                "draws a random number",
                "set the attribute in init(), or use possible()",
            )
        elif self.phase in (Phase.ATTRIBUTE, Phase.POSSIBLE) and (
            effects.needs_run or effects.writes
        ):
            problem, hint = "needs a running simulation", "move it to init() or another function"
        elif effects.reads_data and self.phase in (Phase.POSSIBLE, Phase.RUN):
            problem, hint = "reads a file", "put column(...) in an attribute, and use that here"
        if problem:
            raise Refusal(f"{what} {problem}, which {self.phase.value} cannot do", at, hint)
        own = self.effects
        own.reads |= effects.reads
        own.writes |= effects.writes
        own.draws |= effects.draws
        own.needs_run |= effects.needs_run
        own.reads_data |= effects.reads_data

    def steady(self, value: Expression, mark: int, at: Position) -> Expression:
        """A list as it was at `mark`: copied, if what was checked since then may change it."""
        later = self.changes[mark:]
        if not later or not isinstance(value.type, ListOf) or is_new_list(value):
            return value
        if isinstance(value, Local) and value not in later:
            return value
        if isinstance(value, Apply) and value.callee == "get" and None not in later:
            return value
        return own_copy(value, at)


def is_new_list(value: Expression) -> bool:
    return isinstance(value, Apply) and value.callee in NEW_LISTS


def own_copy(value: Expression, at: Position) -> Expression:
    if not isinstance(value.type, ListOf) or is_new_list(value):
        return value
    return Apply("copy", (value,), value.type, at)


def widened(type: Type) -> Type:
    return FLOAT if type == INT else ListOf(FLOAT) if type == ListOf(INT) else type


def common_type(types: Sequence[Type]) -> Type | None:
    if len(set(types)) == 1:
        return types[0]
    return widened(types[0]) if len(set(map(widened, types))) == 1 else None


def described(type: Type) -> str:
    return f"{'an' if type == INT else 'a'} {type}"


def convert(value: Expression, wanted: Type, at: Position, what: str = "this") -> Expression:
    if value.type == wanted:
        return value
    if widened(value.type) != wanted:
        hint = (
            "use int(...) or round(...)"
            if widened(wanted) == value.type
            else _HINTS.get(str(wanted))
        )
        message = f"{what} must be {described(wanted)}, but is {described(value.type)}"
        raise Refusal(message, at, hint or f"give {described(wanted)}")
    if isinstance(value, Constant):
        return Constant(float(value.value), FLOAT)
    if isinstance(value, Apply) and value.callee == "make_list":
        return Apply(
            "make_list", tuple(convert(x, FLOAT, at) for x in value.args), wanted, value.at
        )
    return Apply("to_float" if wanted == FLOAT else "floats", (value,), wanted, at)


def unify(values: Sequence[Expression], at: Position, what: str) -> list[Expression]:
    types = [value.type for value in values]
    if (type := common_type(types)) is None:
        found = " and ".join(map(described, dict.fromkeys(types)))
        raise Refusal(f"{what} must be of one type, but are {found}", at, "convert or change one")
    return [convert(value, type, at) for value in values]


_HINTS = {"bool": "compare it, as in `x > 0`", "float": "give a number"}
