"""The workloads as the peers see them; `models/` holds the same systems in Clismo."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPLICATIONS = 8

Outcome = tuple[float, float]
"""A replication's count of services, and its answer."""

Simulate = Callable[[], list[Outcome]]
"""Runs all replications. Whatever has to be compiled already is."""


@dataclass(frozen=True)
class Workload:
    """Poisson arrivals at a line of like steps, whose services are exponential with mean 1."""

    name: str
    title: str
    rate: float
    rota: tuple[int, ...]
    steps: int = 1
    shift_length: float = math.inf
    queue_limit: int | None = None
    urgent: float = 0.0
    patience: float = 0.0

    @property
    def path(self) -> Path:
        return Path(__file__).parent / "models" / f"{self.name}.csm"

    @property
    def loses(self) -> bool:
        """Whether the answer is the share of clients lost, and not their mean time."""
        return bool(self.queue_limit or self.patience)

    def horizon(self, services: float) -> float:
        """The length of a replication with about that many services."""
        return services / (self.rate * self.steps)


WORKLOADS = (
    Workload("single", "M/M/1, load 0.9", 0.9, (1,)),
    Workload("tandem", "5 steps of 4 servers, 0.85", 3.4, (4,), steps=5),
    Workload("pool", "200 servers, 0.95", 190.0, (200,)),
    Workload("patience", "priorities with patience", 10.0, (10,), urgent=0.3, patience=2.0),
    Workload("blocking", "line with blocking", 0.9, (1,), steps=3, queue_limit=2),
    Workload("rota", "rota", 8.5, (12, 8, 10), shift_length=8.0),
)
