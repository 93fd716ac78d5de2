"""A genetic search for noisy objectives, as ask and tell: it knows nothing of who evaluates."""

from clismo_exp.search.records import (
    Candidate,
    Finalist,
    Generation,
    Neighbours,
    SearchResult,
    Trial,
)
from clismo_exp.search.search import FIRST_REPLICATION, Search
from clismo_exp.search.settings import Settings

__all__ = [
    "FIRST_REPLICATION",
    "Candidate",
    "Finalist",
    "Generation",
    "Neighbours",
    "Search",
    "SearchResult",
    "Settings",
    "Trial",
]
