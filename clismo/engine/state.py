"""The root of a replication's state, from which all of `records` is reached."""

from clismo.engine.memory import Part, Record
from clismo.engine.records.counts import Levels, Periods
from clismo.engine.records.entities import (
    Activity,
    Client,
    Line,
    Pool,
    Server,
    Signal,
    Sleeper,
    Step,
    Steps,
    Subscription,
    Timer,
)
from clismo.engine.records.origins import ClientType, ClientTypes, Errand, Errands
from clismo.engine.records.plans import Outline, RunPlan
from clismo.engine.records.values import (
    Addresses,
    Chunk,
    Counts,
    Floats,
    HashTable,
    List,
    Lists,
    Observations,
    Pooled,
    Ranking,
    Roundings,
    Tally,
    Tracks,
    Variables,
    Words,
)


class Nominee(Part):
    """The best client found so far that can start."""

    client: Client
    rank: int  # of its step, among those that a pool prefers
    cost: List
    server: Server  # where `pick()` chose one
    ties: int


class Granting(Part):
    """What may now be granted, and the working space for deciding it."""

    pools: Pool
    # Sets of the lines that have a bit, and then the same for the others.
    announced: int
    marked: int
    bit_lines: List
    counted_pools: Pool  # those that such lines need servers of
    counted: int  # the lines whose needs `shortages` can settle alone
    met: int  # those of them that had the servers at its last review
    lines: Ranking
    aside: Line
    rechecks: Line
    round: int  # of joining, which ends with the decision on batches
    gathering: Line
    best: Nominee
    demands: HashTable
    groups: HashTable
    needs: List
    matched: List
    stamp: int
    victims: List
    batch: List
    gathered: int  # clients that wait for a batch
    is_flushing: bool
    is_settling: bool


class Conditions(Part):
    woken: Sleeper
    reads: List  # the signals that the last `ready()` read
    spare: Subscription
    totals: Signal
    servers: Signal


class Replication(Part):
    """The state that is zeroed before each replication."""

    now: int
    alarm: int  # the event loop stops before this time
    countdown: int  # or after this many events
    order: int
    stream: int
    # Never read: storing them makes the event loop load them early.
    next_ending: Activity
    next_source: ClientType
    activities: Ranking
    sources: Ranking
    patience: Ranking
    shifts: Ranking
    openings: Ranking
    late_tally: Tally
    spare: Client
    present: int
    completed: int
    first_step: Step
    steps: Steps
    types: ClientTypes
    roundings: Roundings
    scratch: Lists
    step_variables: Variables
    simulation_variables: Variables
    instances: Addresses  # of each server name: 0, its one instance, or -1 for several
    key: int
    scale: float
    client_limit: int
    clients_made: int
    newest: Client
    retired: int  # clients, since records were last reclaimed
    retained: int  # the records that were not reclaimed then
    unvisited: Client
    begun: bool
    warm: bool
    draining: bool
    over: bool
    events: int
    checked_time: int
    checked_completed: int
    events_at_one_time: int
    events_without_completion: int
    fewest_while_draining: int  # plus one
    events_without_fewer: int
    timers: Ranking
    spare_timer: Timer
    due: Ranking  # clients, by their next overflow or end of `batch_wait`
    deadlines: Ranking  # the lines of those that have just come due
    granting: Granting
    conditions: Conditions
    blocked: int
    evicted: Errands
    errands: Errands
    spare_errand: Errand
    sender: Client
    depth: int  # of calls of `send` within each other
    deeper_scratch: List
    is_feeding: bool
    fed_steps: List
    gated_steps: List
    sorter: Ranking
    tracks: Tracks
    observations: Observations
    traced: int  # events that had something to tell
    has_news: bool
    periods: Periods
    levels: Levels  # of the whole run, as last gathered
    levels_of: Step
    levels_at: int
    weight: float  # the denominator of the last mean or share that was read


class Controls(Part):
    """The control variates of the present replication."""

    sums: Floats
    sources: int
    lasting: int  # the first so many sources outlast the warm-up
    are_reported: bool


class Run(Record):
    """One thread's engine: a design, a range of replications, and the present one."""

    live: Replication
    values: Words
    features: Words  # 1 for each that the model uses
    outline: Outline
    plan: RunPlan
    step_plans: List
    pool_plans: List
    tracked: List  # the design's value of each tracked attribute
    seed: int
    replication: int
    replications_left: int
    is_second_try: bool  # at this replication, which draws nothing ahead
    output: Floats
    with_statistics: bool
    probe: int  # return to Python at this time
    effort: int  # events since Python last had control
    histograms: Counts
    pooled: Pooled
    controls: Controls
    first_chunk: Chunk
    chunk: Chunk
    free: int
    free_end: int
    allocated: int
    host: int
    answered: bool
    arguments: Addresses
    log: Counts
    logged: int
    escape: int
    fault: int
    site: int
    trace_from: int  # the trace is silent until this many events have been traced
    trace_from_time: int  # and until this time
    traced_client: int  # the number of a client that it tells of even then
