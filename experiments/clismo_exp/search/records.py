"""What a search asks for, is told, and reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from clismo.model import Design

HUGE = 1e100  # stands for infinity in the search's arithmetic

Phase: TypeAlias = Literal["search", "selection"]
Ending: TypeAlias = Literal["converged", "enumerated", "budget", "work", "time", "generations"]


@dataclass(frozen=True, slots=True)
class Trial:
    """Replications to run of one design. Design number 0 is the model as written."""

    number: int
    design: Design
    replications: range
    island: int | None = None  # None where the islands compete, and in the final selection


@dataclass(frozen=True, slots=True)
class Generation:
    """One round of trials. Its figures are in the objective's own units and sign."""

    generation: int  # from 0
    phase: Phase
    designs: int
    infeasible: int  # of those designs
    best_design: int | None  # the leader so far; None while nothing looks feasible
    best_score: float | None  # its estimate, which its luck flatters
    mean: float | None  # over the designs that gave an objective
    spread: float | None  # their standard deviation
    spent: int  # replications so far


@dataclass(frozen=True, slots=True)
class Finalist:
    """A design of the final selection, and the paired difference: its objective less the winner's.

    `half_width` is that of the difference's 95% interval, and NaN where too few replications give
    none. `replications` counts those of the selection, and `score` is the mean of all it has had.
    """

    number: int
    design: Design
    replications: int
    score: float
    difference: float
    half_width: float
    feasible: bool  # whether its means meet every requirement
    tied: bool  # feasible, not the winner, and cannot be told apart from it


class Candidate(NamedTuple):
    """A design to confirm. `assured` has the places of the requirements that it met beyond doubt
    in the final selection, on that many `replications`."""

    number: int
    design: Design
    assured: frozenset[int] = frozenset()
    replications: int = 0


class Neighbours(NamedTuple):
    """The designs that differ from the winner in one gene. If one was `better`, it has won."""

    designs: int
    replications: int  # of each
    better: bool


@dataclass(frozen=True, slots=True)
class SearchResult:
    """`finalists` has the winner first. Where that is not feasible, it is the nearest miss."""

    finalists: tuple[Finalist, ...]  # empty if no design could be run
    infeasible: Mapping[str, int]  # distinct designs, by cause
    designs: int  # distinct designs tried, infeasible ones too
    spent: int
    ending: Ending
    neighbours: Neighbours | None  # None if they were not compared with the winner
    candidates: tuple[Candidate, ...]  # the winner, then ever safer designs to fall back on
    written: Design
    written_allowed: bool  # whether the `possible` functions can return the model as written
    guarantee: dict[str, Any] | None = None  # what `--guarantee` has shown
