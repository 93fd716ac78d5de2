"""The random draws of `possible`, put to a search as questions with known domains."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from clismo.ir.faults import Fault, OperationError
from clismo.ir.operations import OPERATIONS
from clismo.syntax.span import Span

MAX_DRAWS = 20_000  # in one design
_EDGE = 2.0**-53  # keeps a quantile inside the open interval


class Draw(NamedTuple):
    """One draw in the `possible` of the attribute `key`.

    The answer to an "integer" is an int from `low` to `high`; to a "category", an index from 0 to
    `high`, among the items that can occur; to a "real", a quantile between 0 and 1.
    """

    key: str
    at: Span
    kind: Literal["integer", "category", "real"]
    low: int
    high: int
    weights: tuple[float, ...] | None = None


Chooser: TypeAlias = Callable[[Draw], int | float]


class ChosenDraws:
    """Answers the interpreter's draws by asking `choose`, on behalf of the attribute `key`."""

    __slots__ = ("choose", "draws", "key")

    def __init__(self, choose: Chooser) -> None:
        self.choose = choose
        self.key = ""
        self.draws = 0

    def draw(self, name: str, arguments: Sequence[Any], at: Span) -> Any:
        self.draws += 1
        if self.draws > MAX_DRAWS:
            message = f"the possible functions do not end within {MAX_DRAWS:,} random draws"
            raise OperationError(Fault.ENDLESS_FUNCTION, message)
        distribution = OPERATIONS[name].distribution
        assert distribution
        if distribution.accepts and not distribution.accepts(*arguments):
            raise OperationError(Fault.BAD_PARAMETER, distribution.needs)
        if distribution.outcomes:
            return self._pick(at, *distribution.outcomes(*arguments))
        assert distribution.quantile
        quantile = float(self.choose(Draw(self.key, at, "real", 0, 1)))
        return distribution.quantile(min(max(quantile, _EDGE), 1 - _EDGE), *arguments)

    def _pick(self, at: Span, items: Sequence[Any], weights: Sequence[float] | None) -> Any:
        if isinstance(items, range):
            return int(self.choose(Draw(self.key, at, "integer", items.start, items.stop - 1)))
        if weights is not None:
            items = [item for item, weight in zip(items, weights, strict=True) if weight > 0]
            weights = tuple(weight for weight in weights if weight > 0)
        return items[int(self.choose(Draw(self.key, at, "category", 0, len(items) - 1, weights)))]
