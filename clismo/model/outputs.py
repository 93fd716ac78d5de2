"""What a replication gives: the columns of its row."""

from dataclasses import dataclass
from typing import Literal

from clismo.ir.nodes import Program
from clismo.model.analysis import functions_named
from clismo.semantics.statistics import REPORTED
from clismo.semantics.types import FLOAT, Scalar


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
            Column(f"{name}.{statistic}", "statistic", of)
            for name in measured
            for statistic, of in REPORTED[program.structures[name].kind].items()
        ),
    )
