"""The distributions that are pooled over replications, and the statistics read off them."""

from collections.abc import Sequence
from dataclasses import dataclass

from clismo.semantics.statistics import PERCENTILES

_HALF_A_DOUBLING = 64  # buckets of durations


@dataclass(frozen=True, slots=True)
class Distribution:
    """Such as the `wait` at `Desk`, which the engine adds to the histogram of this number."""

    structure: str
    quantity: str
    histogram: int
    buckets_per_bin: int = _HALF_A_DOUBLING  # in the coarser histogram that results keep

    @property
    def name(self) -> str:
        return f"{self.structure}.{self.quantity}"

    @property
    def percentiles(self) -> dict[str, int]:
        """The percent of each statistic, such as "Desk.p95_wait"."""
        return {f"{self.structure}.p{percent}_{self.quantity}": percent for percent in PERCENTILES}


def distributions_of(
    simulation: str, client_types: Sequence[str], steps: Sequence[str]
) -> tuple[Distribution, ...]:
    """The numbers are those of `engine.observe.pooling.add_replication`."""
    found = [Distribution(simulation, "time", 0)]
    for number, name in enumerate(client_types, start=1):
        found.append(Distribution(name, "time", number if len(client_types) > 1 else 0))
    for number, name in enumerate(steps, start=len(found)):
        found.append(Distribution(name, "wait", number))
    return tuple(found)
