"""What a replication gives: the columns of its row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from clismo.ir.nodes import Program
from clismo.model.analysis import functions_named
from clismo.semantics.statistics import OF_OBSERVATION, OF_TRACK, REPORTED, Statistics, named_after
from clismo.semantics.types import FLOAT, INT, Scalar


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    role: Literal["objective", "metric", "require", "statistic"]
    type: Scalar


@dataclass(frozen=True, slots=True)
class Requirement:
    name: str
    relation: str  # "<=", ">=", or "==" where it is static
    static: bool  # whether it is decided without any simulation


def columns_of(program: Program, measured: tuple[str, ...]) -> tuple[Column, ...]:
    """`measured` names the structures whose statistics are reported."""
    has_goal = bool(functions_named(program, "minimize", "maximize"))
    return (
        *([Column("objective", "objective", FLOAT)] if has_goal else []),
        *(Column(f.specs[0], "metric", FLOAT) for f in functions_named(program, "metric")),
        *(
            Column(f"{function.specs[0]}.{side}", "require", FLOAT)
            for function in functions_named(program, "require")
            for side in ("left", "right")
        ),
        *(
            Column(f"{owner}.{name}", "statistic", INT if statistic.type is INT else FLOAT)
            for owner, statistics in _statistics(program, measured)
            for name, statistic in statistics.items()
        ),
    )


def _statistics(program: Program, measured: tuple[str, ...]) -> Iterator[tuple[str, Statistics]]:
    for owner in measured:
        yield owner, REPORTED[program.structures[owner].kind]
    for key in program.tracked:
        attribute = program.attributes[key]
        yield attribute.owner, named_after(attribute.name, OF_TRACK)
    for name in program.observed:
        yield program.simulation, named_after(name, OF_OBSERVATION)
