"""What interpreted functions read and change."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from clismo.ir.faults import Fault, OperationError
from clismo.syntax.span import Span

MAX_OPERATIONS = 20_000_000

Drawer: TypeAlias = Callable[[str, Sequence[Any], Span], Any]


def needs_run(name: str) -> OperationError:
    return OperationError(Fault.BAD_VALUE, f"'{name}' has a value only while the simulation runs")


def _refuse_draw(name: str, arguments: Sequence[Any], at: Span) -> Any:
    raise needs_run(name)


class State:
    """Attribute values by key, with structures by name. Writes go to `written`, never to `values`.

    `draw` answers each random draw, given its operation, arguments and place.
    """

    __slots__ = ("draw", "fuel", "printed", "values", "written")

    def __init__(self, values: Mapping[str, Any], draw: Drawer = _refuse_draw) -> None:
        self.values = values
        self.draw = draw
        self.written: dict[str, Any] = {}
        self.printed: list[str] = []
        self.fuel = MAX_OPERATIONS

    def read(self, key: str) -> Any:
        return self.written[key] if key in self.written else self.values[key]

    def own_list(self, key: str) -> Any:
        """The attribute's list, fit to be changed in place."""
        if key not in self.written:
            self.written[key] = list(self.values[key])
        return self.written[key]

    def spend(self, operations: int) -> None:
        self.fuel -= operations
        if self.fuel < 0:
            message = f"this does not end within {MAX_OPERATIONS:,} operations"
            raise OperationError(Fault.ENDLESS_FUNCTION, message)
