# mypy: disable-error-code="empty-body"
"""What a model uses. `uses` is a constant in a model's code, so all else is compiled away."""

from enum import IntEnum, auto

from clismo.engine.linkage import external
from clismo.engine.state import Run


class Feature(IntEnum):
    CLIENT_LIMIT = auto()
    DRAIN = auto()
    SEVERAL_STEPS = auto()
    SEVERAL_SOURCES = auto()
    CLIENT_VARIABLES = auto()
    STORED_CLIENTS = auto()  # an attribute may hold a client after it has left
    NAMED_SERVERS = auto()
    DISTINCT_SERVERS = auto()  # it can matter which idle server is taken
    SHARED_SERVERS = auto()
    ROTA = auto()
    INITIAL = auto()
    ENTRY = auto()
    BALK = auto()
    DIVERT = auto()
    QUEUE_LIMIT = auto()
    BLOCKING = auto()
    PATIENCE = auto()
    RANKED_QUEUE = auto()  # not plain first in, first out
    PREEMPT = auto()
    INTERRUPT = auto()  # by pre-emption or by a shift's end
    KEEP = auto()
    TURNAROUND = auto()
    FAILURES = auto()
    LOG = auto()
    TRACE = auto()
    CHECKED = auto()  # the checked build


@external
def uses(run: Run, feature: Feature) -> bool: ...
