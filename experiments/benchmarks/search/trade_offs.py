"""Problems of several objectives, with the exact costs of any design."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.search.catalogue import FOLDER
from benchmarks.search.exact import Values, erlang_c
from benchmarks.search.problem import KnownProblem


class TradeOff(NamedTuple):
    """Hypervolume counts between `ideal` and `reference`, beyond which a design is of no use."""

    known: KnownProblem
    costs: Callable[[Values], Sequence[float]]
    ideal: Sequence[float]
    reference: Sequence[float]


def with_objectives(file: str, objectives: str = "", **settings: str) -> KnownProblem:
    """A model of the catalogue, with these objectives in place of its own."""
    text = (FOLDER / f"{file}.csm").read_text()
    text = text.partition("    minimize():")[0] + objectives
    return KnownProblem(text, lambda _: (0, True), 0, settings)


def summed(name: str, term: str) -> str:
    return f"""\
    minimize({name}):
        var total = 0.0
        loop each in steps:
            total += {term}
        return total
"""


def clerks(design: Values) -> tuple[float, float]:
    wages = queues = 0.0
    for counter in design["Office.steps"]:
        servers, load = design[f"{counter}.servers"], 10 * design[f"{counter}.work"]
        wages += design[f"{counter}.wage"] * servers
        queues += erlang_c(servers, load) * load / (servers - load)
    return wages, queues


def speeds(design: Values) -> tuple[float, float]:
    machines = [(design[f"{m}.price"], design[f"{m}.speed"]) for m in design["Shop.steps"]]
    return sum(p * speed for p, speed in machines), sum(1 / (speed - 1) for _, speed in machines)


_WAGES = summed("wages", "each.wage * each.servers") + summed("queues", "each.mean_queue")
_PRICES = (
    summed("price", "each.price * each.speed")
    + "    minimize(delay):\n        return self.mean_time\n"
)

TRADE_OFFS = {
    "clerks": TradeOff(with_objectives("staff", _WAGES), clerks, (90, 0), (170, 20)),
    "speeds": TradeOff(with_objectives("rates", _PRICES), speeds, (26, 1.5), (120, 15)),
}
