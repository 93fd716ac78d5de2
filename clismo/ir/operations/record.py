"""What is declared about an operation. The checker, the interpreter and native code all read it."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from clismo.ir.nodes import Call, Program
from clismo.semantics.signatures import Form, read_form
from clismo.semantics.types import ListOf, Type

ColumnReader: TypeAlias = Callable[..., Sequence[float]]  # of a file, a name and maybe a sheet


class Effect(Enum):
    PURE = "pure"
    READ = "read"  # attributes, statistics, the clock or the contents of a list
    MAKE = "make"  # a new list
    WRITE = "write"
    DRAW = "draw"


class Instruction(NamedTuple):
    """One LLVM instruction on two operands."""

    text: str


class InEngine(NamedTuple):
    """A function of the engine, by its path under `clismo.engine`.

    It is given the run and the site if it has parameters of those names, then the list to fill if
    the operation makes one, then the operands, then `constants`.
    """

    path: str
    constants: tuple[int, ...] = ()
    walks: int | None = None  # the operand, a list, whose length is paid in fuel


class Generated(NamedTuple):
    """Code that a function of `clismo.native.codegen` writes, by its key in `WRITERS`."""

    writer: str


class InPython(NamedTuple):
    """Native code calls the interpreter's implementation, which is slow and only fit for text."""


Native: TypeAlias = Instruction | InEngine | Generated | InPython


class Context(NamedTuple):
    """What the interpreter knows of one call before it runs."""

    call: Call
    program: Program
    column: ColumnReader
    changed: bool  # whether the list that the call gives may be changed in place


class Meaning(NamedTuple):
    function: Callable[..., Any]
    takes_state: bool = False


class Outcomes(NamedTuple):
    items: Sequence[Any]  # a `range` if their order means something
    weights: Sequence[float] | None = None


class DrawRule(NamedTuple):
    """A draw's domain, and how a search makes it: by a quantile, or by picking an outcome.

    `accepts` is also compiled for native code, unless an operand is a list. Then the engine's
    function checks the items as it meets them.

    `deviation` names the function in `engine.random.deviations` that gives its control variate.
    One with a long tail also has a function of the operation's name in `engine.random.variances`.
    """

    needs: str = ""
    accepts: Callable[..., bool] | None = None
    quantile: Callable[..., Any] | None = None
    outcomes: Callable[..., Outcomes] | None = None
    deviation: str = ""
    reads_clock: bool = False


class Operation(NamedTuple):
    """`signatures` are forms, as `semantics.signatures` describes them.

    `native` is one implementation, or one for each type of the first operand, where "T" and "[T]"
    stand for the other scalars and lists. It is None if the operation cannot occur in a run.

    The interpreter uses `prepare` if the operation depends on its call, a draw's `distribution`,
    and otherwise `apply`. Errors are worded only in `apply`, which raises `OperationError`, and in
    `distribution`: native code just finds that the operands are bad, and Python then says why.
    """

    name: str
    signatures: Sequence[str]
    effect: Effect  # READ, if any form takes a list and it is otherwise pure
    native: Native | Mapping[str, Native] | None
    apply: Callable[..., Any] | None = None
    prepare: Callable[[Context], Meaning] | None = None
    distribution: DrawRule | None = None
    cost: int = 1  # in native code's fuel, of which a unit is about a nanosecond
    constant_time: bool = False  # in the interpreter, however long its lists and strings are
    changes_list: bool = False  # its first operand, in place
    needs_run: bool = False

    @property
    def draws(self) -> bool:
        return self.effect is Effect.DRAW

    @property
    def forms(self) -> list[Form]:
        return [read_form(self.name, text) for text in self.signatures]

    @property
    def compiled_domain(self) -> Callable[..., bool] | None:
        """What native code calls on the operands before it draws."""
        takes_list = any(type.startswith("[") for type in self.forms[0].parameters.values())
        return self.distribution.accepts if self.distribution and not takes_list else None

    def native_for(self, types: Sequence[Type]) -> Native | None:
        if not isinstance(self.native, Mapping):
            return self.native
        first = types[0]
        exact, generic = (f"[{first.item}]", "[T]") if isinstance(first, ListOf) else (first, "T")
        return self.native.get(str(exact), self.native.get(generic))
