"""A genetic search for noisy objectives, as ask and tell: it knows nothing of who evaluates."""

from clismo_exp.search.records import (
    Candidate,
    Cause,
    Finalist,
    Generation,
    Outcome,
    Trial,
    cause_of,
)
from clismo_exp.search.scoring import slacks, static_slacks
from clismo_exp.search.search import FIRST_REPLICATION, Search
from clismo_exp.search.settings import Settings

__all__ = [
    "FIRST_REPLICATION",
    "Candidate",
    "Cause",
    "Finalist",
    "Generation",
    "Outcome",
    "Search",
    "Settings",
    "Trial",
    "cause_of",
    "slacks",
    "static_slacks",
]
