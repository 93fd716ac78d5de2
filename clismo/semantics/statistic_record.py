"""What is declared about a statistic. The checker, the engine, reports and editors all read it."""

from enum import Enum
from typing import NamedTuple

from clismo.semantics.types import FLOAT, INT, Type


class Kind(NamedTuple):
    """What sort of figure a statistic is."""

    type: Type
    format: str  # as a label gives it. A share cannot pass 1
    is_steady: bool = False  # it changes only with events, so `ready()` may read it
    adds_up: bool = False  # over cycles, and so is given as a mean for one cycle
    is_ratio: bool = False  # a period pools its replications by numerator and denominator


COUNT = Kind(INT, "count", is_steady=True, adds_up=True)
LEVEL = Kind(INT, "count", is_steady=True)
NUMBER = Kind(FLOAT, "number")
DURATION = Kind(FLOAT, "duration")
RATE = Kind(FLOAT, "rate")
MEAN_NUMBER = Kind(FLOAT, "number", is_ratio=True)  # over clients or services, not over time
MEAN_DURATION = Kind(FLOAT, "duration", is_ratio=True)
SHARE = Kind(FLOAT, "share", is_ratio=True)


class Source(Enum):
    """What it is worked out from, and so which function of the engine has its formula."""

    VISITS = "what became of the clients at a step"
    LEVELS = "the lengths of queues and the use of servers, over time"
    BUSY = "the time spent at each number of occupied servers"
    STAYS = "what became of the clients in the system"
    OWN = "what the model tracks or observes"
    NOW = "one moment, so a period has no value of it"


class Listed(Enum):
    """When the table of periods has it."""

    ALWAYS = "always"
    UNLESS_FIXED = "unless `model.fixed_statistics` shows that it cannot vary"
    IF_READ = "only if the model reads it by period"


class Statistic(NamedTuple):
    kind: Kind
    source: Source
    words: str  # what a report calls it
    meaning: str  # the sentence that an editor shows
    link: str = "at"  # joins its words to its structure, as in "Mean wait at Triage"
    listed: Listed = Listed.ALWAYS
    by_type: bool = False  # whether `of_type` gives it
    counts_servers: bool = False  # so it cannot pass the most that may be occupied
    nearest: str | None = None  # to one of a moment, among those that a period has

    @property
    def type(self) -> Type:
        return self.kind.type

    @property
    def has_periods(self) -> bool:
        return self.source is not Source.NOW
