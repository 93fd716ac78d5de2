# mypy: disable-error-code="empty-body"
"""What a model uses. `uses` is a constant in a model's code, so all else is compiled away.

Each feature lists what in a model turns it on: `name()` is a function, `name` an attribute that is
given, `name: type` one of that type, `.name` a statistic or a given name that is read, and `name!`
an operation. A phrase is a fact that `native.codegen.features` works out.
"""

from enum import IntEnum
from typing import Self

from clismo.engine.linkage import external
from clismo.engine.state import Run

_BATCHES = ("max_batch", "min_batch", "batch_wait", "combine")
_INTERRUPTS = ("preempt", "shift_end")
_DEADLINES = ("overflow", "batch_wait")
_REJOINING = (*_INTERRUPTS, *_DEADLINES, "move_client!", "ready() for each")
_OUT_OF_ORDER = (*_BATCHES, *_REJOINING, "pick()")
_SHARING = ("servers: step", "any resource", "needs", "needs()", "keep", "repaired_by")
_SEVERAL_LINES = (*_INTERRUPTS, "needs()", "keep", "overflow", "batch_by()", "repaired_by")
_PRIORITIES = ("priority()", "repair_priority")
_HOURS = ("open_hours", "break_hours")
_NAMED = "servers: list[server]"


class Feature(IntEnum):
    triggers: tuple[str, ...]

    def __new__(cls, *triggers: str) -> Self:
        feature = int.__new__(cls, len(cls.__members__))
        feature._value_ = len(cls.__members__)
        feature.triggers = triggers
        return feature

    CLIENT_LIMIT = "client_limit"
    DRAIN = "drain"
    SEVERAL_STEPS = "several steps"
    SEVERAL_SOURCES = "several sources"
    CLIENT_VARIABLES = "assigned client attributes"
    STORED_CLIENTS = "attributes that hold clients"
    NAMED_SERVERS = _NAMED, ".current_server"
    DISTINCT_SERVERS = _NAMED, "time_to_failure()", "choose"
    ROTA = "servers: list[int]", "servers: list[float]", *_HOURS
    HOURS = _HOURS
    INITIAL = "initial()"
    GAPS = "arrive()"
    BOOKINGS = "arrival_times()"
    SERIAL = ".serial"
    ENTRY = "entry()", "send!"
    BALK = "balk()"
    DIVERT = "divert()"
    QUEUE_LIMIT = "queue_limit"
    BLOCKING = "a queue limit after a step"
    PATIENCE = "patience()"
    PRIORITIES = _PRIORITIES
    RANKED_QUEUE = (*_PRIORITIES, *_OUT_OF_ORDER)
    REJOINING = _REJOINING  # a client may come into a line behind its turn
    TURNAROUND = "turnaround()"
    FAILURES = "time_to_failure()"
    JOINED_TIME = ".joined_time"
    # Without it, a service has one server, of the step's own, and goes to the head of its queue.
    MATCHING = (
        *(*_SHARING, *_OUT_OF_ORDER, "overtake", "time_sharing"),
        *("fails_by", "ready()", "always_fed", "becomes"),
    )
    SHARED_POOLS = _SHARING  # a server may work for a step that does not own it
    SEVERAL_LINES = _SEVERAL_LINES  # at one step
    MANY_LINES = (*_SEVERAL_LINES, "more steps than lines with bits", "the checked build")
    NOTIONAL = "a step without servers"
    SEVERAL_NEEDS = "needs", "needs()", "keep"
    ALTERNATIVES = "any_of"
    NEEDS_FUNCTION = "needs()"
    OVERFLOW = "overflow"
    PREFERS = "prefers"
    PICK = "pick()"
    OVERTAKE = "overtake"
    KEEP = "keep"
    PREEMPT = "preempt"
    INTERRUPT = _INTERRUPTS
    TIME_SHARING = "time_sharing"
    CLOCK_FAILURES = "fails_by"
    REPAIRERS = "repaired_by"
    READY = "ready()"
    READY_READS_COUNTS = "ready() reads counts"
    BATCHES = _BATCHES
    DEADLINES = _DEADLINES
    COMBINE = "combine"
    SIZES = "size()"
    GROUPS = "batch_by()"
    BECOMES = "becomes"
    CURRENT_BATCH = "current_batch!"
    ALWAYS_FED = "always_fed"
    TIMERS = "timer()"
    CLIENT_TIMERS = "timers on clients"
    LIVELY_TIMERS = "timers that can let a client start"
    SEND = "send!"
    PARENTS = ".parent", ".children", "the trace"
    ANCESTORS = "parents of other clients"
    MOVE = "move_client!"
    STEP_LISTS = ".queue", ".in_service"
    UNCOUNTED = "in_totals"
    PERIODS = "report_period"
    BY_TYPE = "of_type!", "by_period_of_type!"
    PERCENTILES = "percentiles of waits or times"
    PARTIAL_PERCENTILES = "percentiles of a period or a type"
    LATE_TALLIES = "more histograms than stay in the cache"
    TIME_TARGET = "time_target"
    CONTROLS = "control variates"
    GAPS_AHEAD = "gaps that can be drawn ahead"
    SERVICES_AHEAD = "services that can be drawn ahead"
    LOG = "the client log"
    TRACE = "the trace"
    CHECKED = "the checked build"


DRAWING_AHEAD = frozenset({Feature.GAPS_AHEAD, Feature.SERVICES_AHEAD})


@external
def uses(run: Run, feature: Feature) -> bool: ...
