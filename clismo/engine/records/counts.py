"""What statistics are worked out from: over a whole run, in one period, or for one client type."""

from clismo.engine.memory import Array, Part, Record
from clismo.engine.records.values import Counts, Gauge, Occupancy, Sample


class VisitCounts(Record):
    """Of some visits to a step. A resource has only `served`."""

    arrived: int
    served: int
    in_target: int  # starts after a wait within the target
    waits: Sample
    balked: int
    rejected: int
    reneged: int
    preempted: int
    moved: int
    following: int  # served in a batch, and not as its first
    led: int  # the further clients of the batches that these visits were the first of
    unserved: int  # of the waits, those of clients that still wait when the run ends
    overdue: int  # clients that still wait then, and are past the target


class VisitCountsByPeriod(Array[VisitCounts]):
    pass


class TypeAtStep(VisitCounts):
    waiting: int
    periods: VisitCountsByPeriod  # only where the model reads them


class TypesAtStep(Array[TypeAtStep]):
    pass


class Levels(Part):
    """The areas under a step's levels, or a resource's, during some time."""

    queue: float
    busy: float
    blocked: float
    down: float
    paused: float
    down_aside: float
    on_duty: float
    used_anywhere: float  # of the servers that it owns, those that are busy and not down
    max_queue: int
    failures: int


class StepPeriod(VisitCounts):
    levels: Levels
    busy: Occupancy  # only where the model reads its maximum or percentiles


class StepPeriods(Array[StepPeriod]):
    pass


class Mark(Gauge):
    """An area that earlier periods have had."""


class Marks(Array[Mark]):
    pass


class StepHistory(Record):
    """What a step had reached when its last period was brought up to date."""

    marks: Marks
    failures: int
    busy: Occupancy


class StayCounts(Record):
    """Of some clients, from their arrival until they leave."""

    arrived: int
    times: Sample
    waited: float
    lost: int
    merged: int
    in_time: int  # completed within their target
    late: int  # the others that have a target, once they cannot meet it
    unfinished: int  # of the times, those of clients that are still there when the run ends


class TypePeriod(StayCounts):
    present: float  # an area


class TypePeriods(Array[TypePeriod]):
    pass


class Periods(Part):
    """Each array by period has one more item, which takes whatever belongs to the warm-up."""

    present: int
    first: int  # those before it lie within the warm-up
    passed: int  # since time 0, counting every cycle's
    next: int  # the time at which another begins
    since: int  # up to when the levels have been added to the present one
    elapsed: Counts  # the ticks that each has had
    is_closed: bool  # past the time limit, where levels belong to none
