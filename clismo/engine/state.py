"""All the state of a replication. Times are whole ticks; `clock` converts them."""

from __future__ import annotations

from enum import IntEnum

from clismo.engine.memory import Array, Part, Record, size_of

NEVER = 2**63 - 1
# A client or server value below this is the name of a type; any other is an instance's address.
NAMES_END = 1 << 16


class Words(Array[int]):
    """A model's values: floats as their bits, strings and structures as numbers."""


class Variables(Array[int]):
    """The attributes of one instance that functions assign."""


class Items(Array[int]):
    """The contents of a list."""


class Addresses(Array[int]):
    pass


class Counts(Array[int]):
    pass


class Floats(Array[float]):
    pass


class List(Record):
    length: int
    capacity: int
    items: Items


class Lists(Array[List]):
    pass


class Entry(Record):
    key: int
    order: int


class Entries(Array[Entry]):
    pass


class Ranking(Part):
    entries: Entries
    items: Addresses
    capacity: int
    used: int
    free: int  # the last slot given up, plus one


class Gauge(Part):
    """A level. The area under it is `level * now` plus a 128-bit sum of when it changed."""

    level: int
    low: int
    high: int


class Sample(Part):
    zeros: int  # counted apart, and in nothing below
    count: int
    total: float
    largest: int
    histogram: Counts


class Pooled(Part):
    """The histograms of all the replications so far: a hash table that `pooling` describes."""

    groups: int  # 0 if nothing is pooled
    group: int  # that of the present replication
    rows: Counts
    used: int
    capacity: int
    slots: Addresses  # the number of a row, plus one


class Choice(IntEnum):
    RANDOM = 0
    FIRST = 1
    LONGEST_IDLE = 2


class Interruption(IntEnum):
    NONE = 0
    RESUME = 1
    RESTART = 2


class Duty(IntEnum):
    IDLE = 0
    SERVING = 1
    FAILING = 2  # serving, and its timer is a failure
    DOWN = 3
    BLOCKED = 4
    KEPT = 5
    TURNAROUND = 6


class StepPlan(Record):
    """A step's settings in one design."""

    number: int
    owner: int
    count: int  # NEVER for unlimited; a rota's largest
    names: List
    rota: List
    shift_lengths: List
    choose: int
    shift_end: int
    keep: bool
    releases: List
    preempt: int
    queue_limit: int
    blocks: bool
    wait_target: float
    distinct: bool  # whether its servers have names or can fail


class RunPlan(Record):
    """A simulation's settings in one design."""

    scale: float  # ticks to the unit
    time_limit: int
    warmup: int
    client_limit: int
    drain: bool


class Shape(Record):
    """Where one kind of structure has its attributes: a row of `Run.values` for each structure.

    A row starts with the assigned scalars, then the assigned lists.
    """

    count: int
    start: int
    width: int
    scalars: int
    variables: int
    keys: List  # a hash of each name, for its draws


class Outline(Record):
    """What all the designs of a model have in common."""

    clients: Shape
    servers: Shape
    steps: Shape
    simulations: Shape
    arriving: List  # client types
    initial: List
    reported_types: List
    reported_steps: List
    scratch_lists: int
    duration_functions: int


class Instance(Record):
    """A client or a server. Its `Variables` follow it in memory."""

    kind: int  # the number of its structure


class Client(Instance):
    next: Client  # in a queue, among the blocked, or among spare records
    step: Step  # none once it has left
    server: Server  # none while it waits
    key: int
    arrived: int
    joined: int  # when it last entered a queue
    waited: int
    previous: Client
    priority: int
    order: int
    queue_slot: int
    patience_slot: int  # plus one
    begun: bool  # its service at this step
    work: int
    remaining: int  # after its server's present stretch
    kept: Server
    destination: Step
    blocked_order: int
    number: int
    older: Client
    visit: Visit


class Visit(Part):
    """What the client log needs of the present visit."""

    joined: int
    started: int
    ended: int
    waited_before: int
    server: Server


class Server(Instance):
    slot: int
    step: Step  # the one that it counts for
    client: Client
    next_idle: Server
    duty: int
    number: int  # in its pool, from 1
    older: Server  # in its pool
    key: int
    visit_key: int
    keeper: Step
    next_kept: Server
    since: int  # when it was blocked or kept
    due: int  # when its present stretch of service ends
    life: int  # service time until it fails; negative until asked
    start_order: int
    victim_slot: int  # plus one
    idle_slot: int
    served: int
    working: Gauge


class Pool(Part):
    """The servers that a step owns, and the one queue of all the steps that share them."""

    occupied: int
    on_duty: int
    head: Client
    tail: Client
    idle: Server
    queue: Ranking
    distinct: bool  # if not, servers are made as they are needed
    plan: StepPlan
    key: int
    size: int
    newest: Server
    members: List
    idle_list: List
    idle_ranking: Ranking
    victims: Ranking
    first_step: Step
    blocked: int  # clients, for any of its steps
    shift: int
    shift_slot: int
    capacity: Gauge  # servers on duty or in overtime
    stuck: bool


class Step(Record):
    number: int
    key: int
    next: Step
    arrived: int
    served: int
    busy: Gauge
    queue: Gauge
    max_queue: int
    wait_target: int
    in_target: int  # starts after a wait within the target
    unserved: int  # of the waits, those of clients that still wait when the run ends
    overdue: int  # clients that still wait then, and are past the target
    waits: Sample
    own: Pool
    pool_address: int
    plan: StepPlan  # none if the design does not use this step
    queue_limit: int
    balked: int
    rejected: int
    reneged: int
    preempted: int
    failures: int
    impatient: int
    holding: Gauge  # its servers that hold a blocked client
    down: Gauge
    next_sharing: Step
    first_blocked: Client
    last_blocked: Client
    blocked_priorities: Ranking
    opening_slot: int
    warmup_area: float
    usual_wait: float


class Steps(Array[Step]):
    pass


class ClientType(Record):
    number: int
    key: int
    serial: int
    gaps: int
    source_slot: int
    arrived: int
    lost: int
    present: Gauge
    times: Sample
    unfinished: int  # of the times, those of clients that are still there when the run ends
    waited: float
    usual_time: float


class ClientTypes(Array[ClientType]):
    pass


class Rounding(Record):
    """Evidence on whether a function's durations are too small for the clock."""

    sound: bool
    doubt: int
    site: int
    vanished: int  # durations that were rounded to 0
    last_vanished: float
    small: int  # durations that were nearly as short


class Roundings(Array[Rounding]):
    pass


class Chunk(Record):
    next: Chunk
    size: int


class Replication(Part):
    """The state that is zeroed before each replication."""

    now: int
    alarm: int  # the event loop stops before this time
    countdown: int  # or after this many events
    order: int
    stream: int
    timers: Ranking
    sources: Ranking
    patience: Ranking
    shifts: Ranking
    openings: Ranking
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
    begun: bool
    warm: bool
    draining: bool
    over: bool
    events: int
    checked_time: int
    checked_completed: int
    events_at_one_time: int
    events_without_completion: int


class Run(Record):
    """One thread's engine: a design, a range of replications, and the present one."""

    live: Replication
    values: Words
    features: int
    outline: Outline
    plan: RunPlan
    step_plans: List
    seed: int
    replication: int
    replications_left: int
    output: Floats
    with_statistics: bool
    probe: int  # return to Python at this time
    effort: int  # events since Python last had control
    histograms: Counts
    pooled: Pooled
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


CLIENT_SIZE = size_of(Client)
SERVER_SIZE = size_of(Server)
NO_CLIENT = Client(0)
NO_SERVER = Server(0)
NO_STEP = Step(0)
