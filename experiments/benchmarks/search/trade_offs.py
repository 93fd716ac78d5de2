"""Problems of several objectives, with the exact costs of any design."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.search.catalogue import FOLDER
from benchmarks.search.exact import Values, erlang_b, erlang_c, flow
from benchmarks.search.problem import KnownProblem


class TradeOff(NamedTuple):
    """Hypervolume counts between `ideal` and `reference`, beyond which a design is of no use."""

    known: KnownProblem
    costs: Callable[[Values], Sequence[float]]
    ideal: Sequence[float]
    reference: Sequence[float]


def model_of(
    file: str, objectives: str = "", settings: dict[str, str] | None = None
) -> KnownProblem:
    """A model of the catalogue, with these objectives in place of an unnamed one."""
    text = (FOLDER / f"{file}.csm").read_text()
    text = text.partition("    minimize():")[0] + objectives
    return KnownProblem(text, lambda _: (0, True), 0, settings or {})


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


def buffers(design: Values) -> tuple[float, float]:
    cost = 2 * design["Cut.speed"] + 3 * design["Drill.speed"] + 1.5 * design["Polish.speed"]
    return cost + 0.7 * (design["Drill.places"] + design["Polish.places"]), -flow(design)


def trunks(design: Values) -> tuple[float, float, float]:
    near, far = ((design[f"{name}.servers"], design[f"{name}.speed"]) for name in ("Near", "Far"))
    cost = near[0] + 2 * far[0] + 4 * near[1] ** 2 + 4 * far[1] ** 2
    return cost, erlang_b(near[0], 10 / near[1]), erlang_b(far[0], 6 / far[1])


_SHORTER_DAY = {"Office.time_limit": "45", "Office.warmup": "15"}
_SHORTER_RUN = {"Shop.time_limit": "400", "Shop.warmup": "100"}
_WAGES = summed("wages", "each.wage * each.servers") + summed("queues", "each.mean_queue")
_PRICES = (
    summed("price", "each.price * each.speed")
    + "    minimize(delay):\n        return self.mean_time\n"
)

# The last two were written after the search's constants were chosen.
TRADE_OFFS = {
    "clerks": TradeOff(model_of("staff", _WAGES, _SHORTER_DAY), clerks, (90, 0), (170, 20)),
    "speeds": TradeOff(model_of("rates", _PRICES, _SHORTER_RUN), speeds, (26, 1.5), (120, 15)),
    "buffers": TradeOff(model_of("buffers"), buffers, (7, -11), (95, 0)),
    "trunks": TradeOff(model_of("trunks"), trunks, (8, 0, 0), (60, 0.5, 0.5)),
}
