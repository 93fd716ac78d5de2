"""The columns of the tables that are the same for every model. None is a reserved word of SQL."""

import pyarrow as pa

_INT, _FLOAT, _TEXT = pa.int64(), pa.float64(), pa.string()

_ESTIMATES = {"design": _INT, "metric": _TEXT, "n": _INT} | dict.fromkeys(
    ("mean", "sd", "ci_low", "ci_high"), _FLOAT
)
COMPARISONS = pa.schema(_ESTIMATES)
SUMMARY = pa.schema(_ESTIMATES | {"min": _FLOAT, "max": _FLOAT})

HISTOGRAMS = pa.schema(
    {"design": _INT, "distribution": _TEXT} | dict.fromkeys(("lowest", "highest", "share"), _FLOAT)
)

PERIODS = pa.schema(
    {"design": _INT, "period": _INT, "start": _FLOAT, "metric": _TEXT, "n": _INT}
    | dict.fromkeys(("mean", "ci_low", "ci_high"), _FLOAT)
)

SENSITIVITY = pa.schema(
    {"metric": _TEXT, "rank": _INT, "input": _TEXT, "swing": _FLOAT}
    | {"down_design": _INT, "down": _FLOAT, "down_low": _FLOAT, "down_high": _FLOAT}
    | {"up_design": _INT, "up": _FLOAT, "up_low": _FLOAT, "up_high": _FLOAT}
)

GENERATIONS = pa.schema(
    {"generation": _INT, "phase": _TEXT, "designs": _INT, "infeasible": _INT, "best_design": _INT}
    | dict.fromkeys(("best_score", "mean_score", "sd_score"), _FLOAT)
    | {"replications": _INT}
)

TRACKS = pa.schema(
    {"track": _INT, "parent": _INT, "rule": _TEXT, "label": _TEXT, "state": _TEXT, "n": _INT}
    | dict.fromkeys(("mean", "sd", "start", "finish"), _FLOAT)
    | {"worker": _TEXT}
)

CLIENTS = pa.schema(
    [
        *(pa.field(name, _INT, nullable=False) for name in ("design", "replication", "client")),
        *(pa.field(name, _TEXT, nullable=name == "server") for name in ("type", "step", "server")),
        *((name, _FLOAT) for name in ("joined", "started", "ended", "departed", "waited")),
        pa.field("outcome", _TEXT, nullable=False),
        ("other_servers", _TEXT),
    ]
)


def with_adjustments(schema: pa.Schema) -> pa.Schema:
    """SUMMARY or COMPARISONS, in a study that has control variates."""
    return pa.schema([*schema, ("adjusted", pa.bool_()), ("plain_mean", _FLOAT)])


def designs_schema(varied: list[pa.Field]) -> pa.Schema:
    verdict = [("feasible", pa.bool_()), ("best", pa.bool_()), ("cause", _TEXT)]
    return pa.schema([("design", _INT), ("name", _TEXT), *varied, *verdict])
