"""Clients and servers, and the records that bring them together.

A client waits with a `Request` in a `Line`, until the pools can meet its `Demand`. It then has an
`Activity`, which claims servers. A server is its own claim: it names its activity or its keeper.
"""

from __future__ import annotations

from clismo.engine.memory import Array, Part, Record, size_of
from clismo.engine.records.counts import (
    StepHistory,
    StepPeriods,
    TypesAtStep,
    VisitCounts,
)
from clismo.engine.records.plans import HoursPlan, PoolPlan, StepPlan
from clismo.engine.records.values import Addresses, Gauge, Keyed, List, Occupancy, Ranking


class OwnList(List, Part):
    """Inside its record, which saves a load."""


class Signal(Part):
    """Stands for something that `ready()` can read."""

    first: Subscription


class Subscription(Record):
    sleeper: Sleeper
    signal: int
    next: Subscription  # to the same signal
    previous: Subscription
    sibling: Subscription  # of the same sleeper


class Sleeper(Record):
    """A client, or a whole line, that is not ready until something that it read changes."""

    client: Client
    line: Line
    subscriptions: Subscription
    is_asleep: bool
    is_woken: bool
    next_woken: Sleeper


class Instance(Record):
    """A client or a server. Its `Variables` follow it in memory."""

    kind: int  # the number of its structure


class Place(Record):
    """A client's in an `Order`, or the end of one of its bands."""

    client: Client
    next: Place
    previous: Place
    slot: int  # plus one, if it stands alone


class OwnPlace(Place, Part):
    pass


class Band(Place):
    """The end of a ring of places."""

    priority: int
    bit: int


class Bands(Array[Band]):
    pass


class Order(Part):
    first: Client  # kept only where some may stand alone
    only_end: OwnPlace  # where there are no priorities
    ends: Bands
    bands: int
    filled: int  # the bits of the bands that hold anybody
    latest: int  # the order of the last to join a band in its turn
    alone: int
    upcoming: int  # the slot of one of those that will soon be first
    ranking: Ranking


class Quota(Record):
    """The clients in a line of one of the types that its batches `combine`."""

    surplus: int  # beyond those that one batch takes
    queue: Order


class Request(Part):
    """A client's place in a queue."""

    next: Client
    joined: int  # when it last entered a queue
    drawn: int  # the length of its service, at a step that draws ahead
    previous: Client
    priority: int
    order: int
    place: OwnPlace
    patience_slot: int  # plus one
    joined_step: int
    line: Line
    wanted: Demand
    demand: Demand  # what is wanted and not already kept
    begun: bool  # its service at this step
    is_carried: bool  # it has been moved, and its wait goes on
    is_parked: bool  # out of its line's order, until it may be ready
    is_overdue: bool
    due_slot: int  # plus one
    place_in_quota: OwnPlace
    size: float
    group: int
    picks: int
    work: int  # of an interrupted service
    remaining: int
    sleeper: Sleeper


class Visit(Part):
    """What the client log needs of the present visit."""

    joined: int
    started: int
    ended: int
    waited_before: int
    is_made: bool  # by `becomes`, at this step
    server: Server
    held: List  # every server that it has had or kept


class Client(Instance):
    """A repair that waits for a server is a client too, though not one of the model's."""

    step: Step  # none once it has left
    activity: Activity  # none while it waits
    key: int
    arrived: int
    waited: int
    request: Request
    destination: Step  # while it is blocked
    next_blocked: Client
    blocked_order: int
    blocked_since: int
    kept: Server
    companion: Client  # the next of its batch
    leader: Client  # the first of its batch, while that is interrupted
    before: Client  # in `Step.waiting` or `Step.in_service`
    after: Client
    mends: Server
    parent: Client
    children: int
    holders: int  # itself while it is in the system, and the children that refer to it
    use: int
    timers: Timer
    signal: Signal
    arrival_period: int
    joined_period: int
    number: int
    older: Client
    visit: Visit
    serial: int


class Clients(Part):
    first: Client
    last: Client


class Activity(Record):
    """A service, a repair or a turnaround under way. Each server has one, just before it in memory.

    A service uses that of its lead server, to which its other servers are chained.
    """

    share_slot: int
    order: int  # of its start
    priority: int
    work: int
    remaining: int  # after the present stretch
    due: int
    is_timed: bool  # since its last service ended
    lead: Server
    phase: int
    # These, and the first fields of the server, make one cache line.
    slot: int
    client: Client
    step: Step


class Wear(Record):
    """One way in which one server can fail."""

    life: int  # negative until it has been asked
    key: int
    failure: int  # the numbers of its functions
    repair: int
    step: Step  # where it counts, if only at one
    by_clock: bool
    next: Wear


class Server(Instance):
    pool: Pool
    step: Step  # the one that it counts for, if any
    next_idle: Server
    duty: int
    activity: Activity  # that claims it
    next_claimed: Server
    need: Step  # that it meets
    number: int  # in its pool, from 1
    older: Server  # in its pool
    key: int
    visit_key: int
    keeper: Client
    kept_at: Step
    kept_for: Step  # the step that it counts for meanwhile, if any
    next_kept: Server
    is_promised: bool  # kept, and meeting a need of its keeper
    previous_idle: Server
    idle_slot: int
    idle_order: int
    victim_slot: int  # plus one
    wear: Wear
    failed: Wear  # while it is down
    up_since: int
    upkeep: Activity  # the timer of its failures by the clock and its repairs
    repair: Client
    served: int
    working: Gauge
    attendance: Attendance  # only where it may be away
    off_duty: Gauge  # and idle


class Attendance(Record):
    """When the servers of a pool are on duty; or when one of them is, within that."""

    pool: Pool
    server: Server
    hours: HoursPlan
    slot: int
    due: int  # the end of the rota's shift, or of the server's late break
    is_closed: bool
    is_break: bool
    is_away: bool
    owed: int  # the breaks that the server has yet to take
    # What the present instant has brought.
    has_changed: bool
    ends_shift: bool
    new_break: int  # its length
    next_changed: Attendance


class Usage(Part):
    """How some servers' time is spent. Those that are busy and in no other gauge are working."""

    busy: Occupancy
    blocked: Gauge
    down: Gauge
    paused: Gauge
    down_aside: Gauge  # down, and not among the busy
    failures: int


class LineSets(Array[int]):
    """Each item has the bits of some lines."""


class Pool(Record):
    """The servers of one owner."""

    # What most events use comes first, to share cache lines.
    occupied: int
    on_duty: int
    first_idle: Server
    is_resource: bool
    line_bits: int  # of the lines that want it; those without a bit are in `lines`
    lines: Ranking
    needs_pass: bool  # a freed server of it cannot simply go to the best of their heads
    distinct: bool  # if not, servers are made as they are needed
    short_for: LineSets  # for each small room, those that need more than that
    next_counted: Pool
    visited: int
    usage: Usage
    capacity: Gauge  # servers on duty or in overtime
    plan: PoolPlan
    owner: Step
    credit: int  # servers that are supposed free, to see what could then start
    spare: int  # room left while a demand is being matched
    passed_over: int
    is_marked: bool
    next_marked: Pool
    users: List  # the steps that have wanted it
    heir: Server  # the one that has just come free in a full pool
    last_idle: Server
    idle_down: int
    offered: int  # idle, and neither down nor away, in a distinct pool
    idle_list: List
    idle_ranking: Ranking
    victims: Ranking
    key: int
    size: int
    newest: Server
    members: List
    shift: int
    rostered: int  # on duty, but for hours
    shift_ends: int
    most_wanted: int  # by one client, while draining
    away: int
    attendance: Attendance  # only with a rota or hours
    stuck: int
    stuck_since: int
    is_short: bool


class Demand(Keyed):
    """Needs that must be met at once. Equal ones at one step are one record."""

    step: Step
    purpose: int
    is_for_batch: bool
    keeps_order: bool  # nobody may start at its step before a better client
    gate: int
    lead_is_kept: bool  # otherwise the first need is the lead server's
    needs: OwnList  # owners, and resources that are an `any_of`
    pools: OwnList  # all that could meet them; this and `counts` are padded, to be read in threes
    counts: OwnList  # how many plain needs each of those must meet
    last_choice: int  # the place of the last `any_of` among the needs, or -1
    has_overflow: bool
    line: Line


class Asking(Record):
    """An answer of `needs()`, and the demand that it led to."""

    demand: Demand
    fixed: List  # the answer itself, if it is a constant
    numbers: OwnList


class Askings(Array[Asking]):
    pass


class Line(Keyed):
    """Waiting clients that can start under the same conditions, so that only the head is tried.

    They have one demand, and the same members of each `any_of` may serve them. Or they are to be
    served in batches, and are of one group.
    """

    head: Client
    tail: Client
    queue: Order
    step: Step
    demand: Demand  # for a group, that of its last client
    waited: int  # the last overflow that its clients have reached
    later: Line
    members: int
    bit: int  # only the first lines have one
    is_ranked: bool
    rankings: List  # in which it has a slot: those of its pools, and of its step
    slots: List
    mark_slot: int
    is_aside: bool
    next_aside: Line
    needs_recheck: bool
    next_recheck: Line
    sleeper: Sleeper
    older: Line  # at its step
    group: int
    size: float
    smallest: float
    overdue: int
    quotas: Addresses  # by client type
    recipe: List  # with `combine`, the quota of each client of a batch
    lacking: int  # for a batch: the quotas that it has not met; or without any, clients
    round: int  # in which a client last joined
    is_gathering: bool
    next_gathering: Line


class OwnPool(Pool, Part):
    pass


class OwnLine(Line, Part):
    pass


class Step(VisitCounts):
    """A step or a resource. A resource has no queue, and an `any_of` no pool."""

    number: int
    key: int
    draws_ahead: bool
    is_batch: bool
    next: Step
    pool: Pool
    usage: Usage
    queue: Gauge
    max_queue: int  # in the present period, if there are periods
    wait_target: int
    periods: StepPeriods
    types: TypesAtStep  # only where the model reads them
    queue_limit: int
    plan: StepPlan  # none for a resource, or if the design does not use this step
    impatient: int
    first_blocked: Client
    last_blocked: Client
    opening_slot: int
    source: Step  # whose servers it has, which may be itself
    pool_plan: PoolPlan
    choices: List  # the pools that can meet a need of it
    delays: List  # the wait before each may
    choice_key: int
    can_fail: bool
    demand: Demand
    asked: Askings  # by a hash of the answer
    only_line: Line  # where nobody may overtake, until there are several in `lines`
    lines: Ranking
    newest_line: Line
    latest_line: Line  # that a client joined, for a batch
    spare_line: Line
    batch_wait: int
    signal: Signal
    waiting: Clients
    in_service: Clients
    sharers: Ranking
    sharing: int  # their number
    progress: int  # the work that each sharer would have had since time 0
    progress_at: int
    next_to_end: Activity
    history: StepHistory
    earlier_max_queue: int
    usual_wait: float
    warmup_area: float
    is_stuck: bool
    # Inside the step, so that a model that shares no pool, or has one line at each step, follows
    # no pointer to reach them.
    own_pool: OwnPool
    own_line: OwnLine


class Steps(Array[Step]):
    pass


class Timer(Record):
    function: int
    key: int
    client: Client
    slot: int
    next: Timer


CLIENT_SIZE = size_of(Client)
SERVER_SIZE = size_of(Server)
ACTIVITY_SIZE = size_of(Activity)
NO_CLIENT = Client(0)
NO_SERVER = Server(0)
NO_STEP = Step(0)
NO_POOL = Pool(0)
NO_LINE = Line(0)
NO_ACTIVITY = Activity(0)
NO_WEAR = Wear(0)
