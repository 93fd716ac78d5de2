"""What is known while one template of functions is written: its locals, constants and sites."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from clismo.engine.runtime.lists import LIST_SIZE
from clismo.engine.state import Run
from clismo.ir.nodes import (
    Call,
    Const,
    Function,
    Loop,
    Operand,
    Return,
    Statement,
    Var,
    calls_in,
    walk,
)
from clismo.ir.operations import LIST_CHANGERS, OPERATIONS
from clismo.model.controls import Controls
from clismo.native.codegen.layout import Placement
from clismo.native.writer import Value, Writer, bits_of, integer
from clismo.semantics.types import BOOL, FLOAT, INT, ROW, STR, Type
from clismo.syntax.span import Span

# The first parameters of every model function: the run, which of its template it is, and its fuel.
RUN, MEMBER, FUEL_LEFT = Value("i64", "%run"), Value("i64", "%member"), Value("ptr", "%fuel")
Kind = TypeVar("Kind", bound=Statement)


class Site(NamedTuple):
    """A place where native code may fail or ask Python."""

    at: Span
    call: Call | None = None


@dataclass
class Symbols:
    """What the numbers in a model's code stand for."""

    layout: Placement
    tracing: bool
    controls: Controls
    sites: list[Site] = field(default_factory=list)
    strings: dict[str, int] = field(default_factory=lambda: {"": 0})
    helpers: dict[str, str] = field(default_factory=dict)
    listing: list[tuple[Function, str]] = field(default_factory=list)
    scratch_lists: int = 0
    duration_functions: int = 0

    def site_at(self, at: Span) -> int:
        self.sites.append(Site(at))
        return len(self.sites) - 1

    def word(self, constant: Const) -> int:
        if constant.type == FLOAT:
            return bits_of(float(constant.value))
        if constant.type in (INT, BOOL, ROW):
            return int(constant.value)
        if constant.type == STR:
            return self.strings.setdefault(str(constant.value), len(self.strings))
        return self.layout.numbers[str(constant.value)]


def llvm_type(type: Type | None) -> str:
    return (
        "void" if type is None else "double" if type == FLOAT else "i1" if type == BOOL else "i64"
    )


def text_of(call: Call, index: int) -> str:
    constant = call.args[index]
    assert isinstance(constant, Const)
    return str(constant.value)


class Frame:
    def __init__(
        self, code: Writer, symbols: Symbols, members: Sequence[Function], is_condition: bool
    ) -> None:
        self.code, self.symbols, self.members = code, symbols, members
        self.is_condition = is_condition  # ready(), or a helper that it calls
        first = members[0]
        self._peers: dict[int, Any] = {
            id(peers[0]): peers
            for peers in zip(*(walk(member.body) for member in members), strict=True)
        }
        counts = Counter([*first.params, *(call.target for call in calls_in(first.body))])
        # Only a local that is set twice needs a slot; any other is the value that it was given.
        self._slots = {
            local: code.slot(llvm_type(local.type))
            for local, count in counts.items()
            if local and count > 1
        }
        changes = (call for call in calls_in(first.body) if call.callee in LIST_CHANGERS)
        self.changed_lists = {call.args[0] for call in changes}
        self._values: dict[Var, Value] = {}
        self._instances = set(first.params) - set(self._slots) if first.owner else set()

    @cached_property
    def exposed_lists(self) -> set[Operand | None]:
        """The locals whose list may be changed, here or by whoever gets hold of it."""
        first = self.members[0]
        exposed: set[Operand | None] = {*self.changed_lists, *self._slots}
        for statement in walk(first.body):
            match statement:
                case Return(value) if not (first.owner and first.name == "needs"):
                    exposed.add(value)
                case Call(_, callee, args) if callee == "move" or callee not in OPERATIONS:
                    exposed.update(args)
        return exposed

    def assign(self, local: Var, value: Value) -> None:
        value = self.code.convert(value, llvm_type(local.type))
        if local in self._slots:
            self.code.write(self._slots[local], value)
        else:
            self._values[local] = value

    def peers(self, statement: Kind) -> Sequence[Kind]:
        """The statement as it stands in each member of the template."""
        peers: Sequence[Kind] = self._peers[id(statement)]
        return peers

    def operand(self, statement: Kind, part: Callable[[Kind], Any]) -> Value:
        operand = part(statement)
        if isinstance(operand, Var):
            slot = self._slots.get(operand)
            return self.code.read(slot) if slot else self._values[operand]
        words = [self.symbols.word(part(peer)) for peer in self.peers(statement)]
        return self.code.convert(self.code.look_up(words, MEMBER), llvm_type(operand.type))

    def argument(self, call: Call, index: int) -> Value:
        return self.operand(call, lambda each: each.args[index])

    def arguments(self, call: Call) -> list[Value]:
        return [self.argument(call, index) for index in range(len(call.args))]

    def is_instance(self, operand: Const | Var) -> bool:
        """Whether it is known to be an actual client or server, not a type's name."""
        return operand in self._instances

    def own_list(self) -> Value:
        """Each statement that makes a list has one of its own, whose room is used again."""
        offset = integer(self.symbols.scratch_lists * LIST_SIZE)
        self.symbols.scratch_lists += 1
        return self.code.binary("add", self.code.load(Run, RUN, "live.scratch"), offset)

    def site(self, statement: Call | Loop | Return) -> Value:
        first = len(self.symbols.sites)
        for peer in self.peers(statement):
            self.symbols.sites.append(Site(peer.at, peer if isinstance(peer, Call) else None))
        return self.code.look_up(range(first, len(self.symbols.sites)), MEMBER)

    def site_at(self, at: Span) -> Value:
        return integer(self.symbols.site_at(at))
