"""The random draws of `possible`, put to a search as questions with known domains."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from clismo.ir import domains
from clismo.ir.faults import Fault
from clismo.ir.operations import OperationError
from clismo.model import quantiles
from clismo.syntax.position import Position

MAX_DRAWS = 20_000  # in one design
_EDGE = 2.0**-53  # keeps a quantile inside the open interval


class Draw(NamedTuple):
    """One draw in the `possible` of the attribute `key`.

    The answer to an "integer" is an int from `low` to `high`; to a "category", an index from 0 to
    `high`, among the items that can occur; to a "real", a quantile between 0 and 1.
    """

    key: str
    at: Position
    kind: Literal["integer", "category", "real"]
    low: int
    high: int
    weights: tuple[float, ...] | None = None


Chooser: TypeAlias = Callable[[Draw], int | float]


class Asker:
    """Answers the interpreter's draws by asking `choose`, on behalf of the attribute `key`."""

    __slots__ = ("choose", "draws", "key")

    def __init__(self, choose: Chooser) -> None:
        self.choose = choose
        self.key = ""
        self.draws = 0

    def draw(self, name: str, arguments: Sequence[Any], at: Position) -> Any:
        self.draws += 1
        if self.draws > MAX_DRAWS:
            message = f"the possible functions do not end within {MAX_DRAWS:,} random draws"
            raise OperationError(Fault.ENDLESS_FUNCTION, message)
        if not _DOMAINS[name](*arguments):
            raise OperationError(Fault.BAD_PARAMETER, domains.NEEDS[name])
        match name:
            case "randint":
                return int(self.choose(Draw(self.key, at, "integer", *arguments)))
            case "choice":
                return self._pick(at, arguments[0], None)
            case "weighted_choice":
                return self._pick_weighted(at, *arguments)
            case "bernoulli":
                return self._pick_weighted(at, (False, True), (1 - arguments[0], arguments[0]))
        quantile = float(self.choose(Draw(self.key, at, "real", 0, 1)))
        return getattr(quantiles, name)(min(max(quantile, _EDGE), 1 - _EDGE), *arguments)

    def _pick(self, at: Position, items: Sequence[Any], weights: tuple[float, ...] | None) -> Any:
        return items[int(self.choose(Draw(self.key, at, "category", 0, len(items) - 1, weights)))]

    def _pick_weighted(self, at: Position, items: Sequence[Any], weights: Sequence[float]) -> Any:
        offered = [item for item, weight in zip(items, weights, strict=True) if weight > 0]
        return self._pick(at, offered, tuple(weight for weight in weights if weight > 0))


def _all_finite(values: Sequence[float]) -> bool:
    return all(0 <= value < math.inf for value in values)


_DOMAINS: dict[str, Callable[..., bool]] = {
    **{name: getattr(domains, name) for name in domains.NEEDS if hasattr(domains, name)},
    "rand": lambda: True,
    "choice": lambda items: len(items) > 0,
    "weighted_choice": lambda items, weights: (
        len(items) == len(weights) and _all_finite(weights) and any(weights)
    ),
    "poisson_gap": lambda rates, slot: (
        len(rates) > 0 and _all_finite(rates) and 0 < slot < math.inf
    ),
}
