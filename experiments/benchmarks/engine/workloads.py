"""The workloads as the peers see them; `models/` holds the same systems in Clismo."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

REPLICATIONS = 8

Outcome = tuple[float, float]
"""A replication's count of services, and its answer."""

Simulate = Callable[[], list[Outcome]]
"""Runs all replications. Whatever has to be compiled already is."""


@dataclass(frozen=True)
class Workload:
    """A model, with about `rate` services in a unit of time at each of `steps` steps."""

    name: str
    title: str
    rate: float
    steps: int = field(default=1, kw_only=True)

    peers: ClassVar[Mapping[str, str]] = {
        "cimba": "systems_with_cimba",
        "cimba_events": "systems_with_cimba_events",
    }
    """The peers that have the workload, and the module of each."""

    @property
    def path(self) -> Path:
        return Path(__file__).parent / "models" / f"{self.name}.csm"

    @property
    def loses(self) -> bool:
        """Whether the answer is the share of clients lost, and not their mean time."""
        return False

    def horizon(self, services: float) -> float:
        """The length of a replication with about that many services."""
        return services / (self.rate * self.steps)


@dataclass(frozen=True)
class Queueing(Workload):
    """Poisson arrivals at a line of like steps, whose services are exponential with mean 1."""

    rota: tuple[int, ...]
    shift_length: float = math.inf
    queue_limit: int | None = None
    urgent: float = 0.0
    patience: float = 0.0

    peers: ClassVar[Mapping[str, str]] = {
        name: f"with_{name}" for name in ("cimba", "cimba_events", "simpy", "ciw")
    }

    @property
    def loses(self) -> bool:
        return bool(self.queue_limit or self.patience)


QUEUEING = (
    Queueing("single", "M/M/1, load 0.9", 0.9, (1,)),
    Queueing("tandem", "5 steps of 4 servers, 0.85", 3.4, (4,), steps=5),
    Queueing("pool", "200 servers, 0.95", 190.0, (200,)),
    Queueing("patience", "priorities with patience", 10.0, (10,), urgent=0.3, patience=2.0),
    Queueing("blocking", "line with blocking", 0.9, (1,), steps=3, queue_limit=2),
    Queueing("rota", "rota", 8.5, (12, 8, 10), shift_length=8.0),
)
# A batch counts as one service.
SYSTEMS = (
    Workload("skills", "3 call types, 5 skill groups", 18.0),
    Workload("teams", "several resources at once", 8.0),
    Workload("assembly", "batches with assembly", 14.2),
    Workload("stock", "stock with a gate", 3.4),
)
WORKLOADS = (*QUEUEING, *SYSTEMS)
