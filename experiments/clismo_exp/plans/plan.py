"""What an execution needs of a plan, whichever kind of study it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from clismo.model import Design
from clismo_cluster import Node
from clismo_exp.plans.replicator import Replicator
from clismo_exp.plans.sampling import Sampler
from clismo_exp.results.findings import Findings
from clismo_exp.store.manifest import Manifest


class DesignRow(NamedTuple):
    """A row of `designs.parquet`. `feasible` is None until it is known."""

    name: str | None
    values: tuple[Any, ...]
    feasible: bool | None
    cause: str | None


class Plan(ABC):
    """A study as a track tree. It writes its conclusions into the manifest."""

    def __init__(self, work: Replicator, manifest: Manifest, elapsed: Callable[[], float]) -> None:
        self.work = work
        self.study = work.study
        self.manifest = manifest
        self.elapsed = elapsed
        self.sampler = Sampler(work, manifest)
        self.generations: list[tuple[Any, ...]] = []
        self.leader = ""  # the best so far, for the progress line

    @property
    def design_fields(self) -> list[pa.Field]:
        """The columns of a design row's values."""
        return self.work.reported.layout.varied

    @abstractmethod
    def root(self) -> Node: ...

    @property
    @abstractmethod
    def planned(self) -> int:
        """The replications that the study is expected to take, as far as is known."""

    @abstractmethod
    def design(self, number: int) -> Design: ...

    @abstractmethod
    def design_rows(self) -> Iterator[DesignRow]:
        """The designs that have been begun, from number 0."""

    @abstractmethod
    def conclude(self, findings: Findings) -> None:
        """The tree has ended, and the replications are summarised."""
