"""The statistics that each kind of structure has, in the order of the result columns."""

from clismo.semantics.types import CLIENT, FLOAT, INT, SERVER, SIMULATION, STEP, Scalar

PERCENTILES = (50, 90, 95, 99)

_OF_STEP = {
    **dict.fromkeys(
        ("arrived", "served", "balked", "rejected", "reneged", "preempted", "failures"), INT
    ),
    "throughput": FLOAT,
    "waiting": INT,
    "busy": INT,
    "mean_wait": FLOAT,
    "max_wait": FLOAT,
    **{f"p{percent}_wait": FLOAT for percent in PERCENTILES},
    "service_level": FLOAT,
    "mean_queue": FLOAT,
    "max_queue": INT,
    **dict.fromkeys(("mean_busy", "mean_blocked", "mean_down", "utilization"), FLOAT),
}

_OF_CLIENT_TYPE = {
    **dict.fromkeys(("arrived", "completed", "lost"), INT),
    "throughput": FLOAT,
    "in_system": INT,
    "mean_in_system": FLOAT,
    "mean_time": FLOAT,
    "max_time": FLOAT,
    **{f"p{percent}_time": FLOAT for percent in PERCENTILES},
    "mean_wait": FLOAT,
}

REPORTED: dict[Scalar, dict[str, Scalar]] = {
    STEP: _OF_STEP,
    CLIENT: _OF_CLIENT_TYPE,
    SIMULATION: {**_OF_CLIENT_TYPE, "end_time": FLOAT},
}

READABLE: dict[Scalar, dict[str, Scalar]] = {
    **REPORTED,
    CLIENT: {**_OF_CLIENT_TYPE, "arrival_time": FLOAT},
    SERVER: {"served": INT, "utilization": FLOAT},
}
