"""The distributions that are pooled over replications, and the statistics read off them."""

from dataclasses import dataclass

from clismo.model.model import Model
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


def distributions_of(model: Model) -> tuple[Distribution, ...]:
    """The numbers are those of `engine.observe.pooling.add_replication`."""
    types = model.client_types
    found = [Distribution(model.name, "time", 0)]
    for number, name in enumerate(types, start=1):
        found.append(Distribution(name, "time", number if len(types) > 1 else 0))
    for name in model.steps:
        found.append(Distribution(name, "wait", len(found)))
    for name in (*model.steps, *model.resources):
        found.append(Distribution(name, "busy", len(found), buckets_per_bin=1))
    for name in model.program.observed:
        found.append(Distribution(model.name, name, len(found)))
    return tuple(found)
