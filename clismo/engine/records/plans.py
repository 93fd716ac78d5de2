"""What Python tells the engine about a model and a design. A run never changes these."""

from enum import IntEnum

from clismo.engine.memory import Record
from clismo.engine.records.values import List

NOBODY = -1  # in place of the number of a structure or a function


class Choice(IntEnum):
    RANDOM = 0
    FIRST = 1
    LONGEST_IDLE = 2


class Interruption(IntEnum):
    NONE = 0
    RESUME = 1
    RESTART = 2
    LEAVE = 3


class Gate(IntEnum):
    """What a step's `ready()` depends on."""

    NONE = 0
    FOR_ALL = 1
    FOR_EACH = 2


class Subject(IntEnum):
    """What a statistic is worked out from."""

    VISITS = 0
    LEVELS = 1
    BUSY = 2
    CLIENTS = 3  # of a type, or with the number after the last type's, of the totals
    TRACK = 4
    OBSERVATION = 5


class Series(Record):
    """A statistic that is kept for each period, or for one client type at a step, or both."""

    subject: int
    owner: int
    client_type: int
    is_by_period: bool
    which: int
    is_count: bool
    sums: int  # how many are pooled for each period
    histogram: int  # for a percentile, the first of those that a replication fills
    pooled: int  # and the first of those that are pooled


class HoursPlan(Record):
    """Each list has the start and the length of each span, in seconds from Monday 00:00."""

    open: List  # empty for always
    breaks: List


class PoolPlan(Record):
    """The servers of a step or a resource, or the alternatives of an `any_of`."""

    number: int  # of the owner
    count: int  # NEVER for unlimited; a rota's largest
    names: List
    rota: List
    shift_lengths: List
    shift_end: int
    hours: HoursPlan  # the owner's, if it has any
    own_hours: List  # the same for each named server
    has_shifts: bool  # a rota, or any hours
    choose: int
    chooses: bool  # whether the model states `choose`
    is_resource: bool
    is_notional: bool  # for a step without `servers`, whose clients each count as one
    any_of: List
    overflow: List
    prefers: List
    fails_by_clock: bool
    repaired_by: int
    repair_priority: float


class StepPlan(Record):
    number: int
    servers: int  # the number of their owner, or of an `any_of`
    needs: List
    asks_needs: bool
    picks: bool
    gate: int
    overtake: bool
    keeps_all: bool
    keeps: List
    releases: List
    preempt: int
    queue_limit: int
    blocks: bool
    wait_target: float
    time_sharing: bool
    always_fed: int
    is_batch: bool
    min_batch: float
    max_batch: float
    batch_wait: float
    has_sizes: bool
    combines: bool
    takes: List  # of a batch: how many of each client type with `combine`, and otherwise ones
    becomes: int
    draws_ahead: bool


class RunPlan(Record):
    """A simulation's settings in one design."""

    scale: float  # ticks to the unit
    ticks_per_second: int
    first_second: int  # of the week, at time 0
    holidays: List  # in days from the Monday of the first week
    time_limit: int
    warmup: int
    client_limit: int
    drain: bool
    uncounted: List  # the client types that are not in the totals
    time_targets: List  # of each client type
    period: float
    periods: int  # that are reported
    all_periods: int  # up to the time limit, in all cycles
    is_cyclic: bool


class Shape(Record):
    """Where one kind of structure has its attributes: a row of `Run.values` for each structure.

    A row starts with the assigned scalars, then the assigned lists. `failures` and `repairs` have a
    row for each structure too, with the number of its function for each way to fail, or NOBODY.
    """

    count: int
    start: int
    width: int
    scalars: int
    variables: int
    client_columns: List  # the variables that hold a client, or a list of them
    keys: List  # a hash of each name, for its draws
    failures: List
    repairs: List


class TimerPlan(Record):
    """A `timer` of the model. The simulation's has neither a step nor a client type."""

    step: int
    client_type: int
    key: int


class Outline(Record):
    """What all the designs of a model have in common."""

    clients: Shape
    servers: Shape
    steps: Shape  # and resources
    simulations: Shape
    arriving: List  # client types
    drawing_ahead: List  # those of them whose gaps can be
    initial: List
    initialised: List  # those with an `init()`
    reported_types: List
    reported_steps: List
    reported_resources: List
    ways_to_fail: List  # a key for each
    timers: List
    observations: int
    series: List
    list_lengths: List  # the columns of each measure that is a list
    scratch_lists: int
    duration_functions: int
