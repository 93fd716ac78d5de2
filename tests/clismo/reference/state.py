"""Everything that exists in a run. Whatever can be found by a scan is not stored."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from itertools import count

from .calendar import calendar_of
from .description import NEVER, Structure


class RunError(Exception):
    """The run must stop with an error, whose message holds these words."""


class Unspecified(Exception):
    """The run has come to a point that the language leaves open, so it proves nothing."""


def exact(value):
    if isinstance(value, list):
        return [exact(item) for item in value]
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else Fraction(str(value))
    return value


class Tally:
    """What has been recorded about one thing since the warm-up."""

    def __init__(self):
        self.counts = Counter()
        self.samples = defaultdict(list)
        self.time_at_level = defaultdict(Counter)
        self.parts = defaultdict(Tally)  # by period and client type, where None is all of them

    def with_parts(self, period, kind=None):
        """Those that take what belongs to a period, which is None in the warm-up."""
        keys = {(p, k) for p in (period, None) for k in (kind, None)} - {(None, None)}
        return [self, *(self.parts[key] for key in keys)]

    def count(self, what, number, period, kind=None):
        for tally in self.with_parts(period, kind):
            tally.counts[what] += number

    def sample(self, what, value, period, kind=None):
        for tally in self.with_parts(period, kind):
            tally.samples[what].append(value)


class Thing:
    """An instance of a structure, with its own attributes."""

    def __init__(self, structure):
        self.structure = structure
        self.name = structure.name
        self.values = {name: exact(value) for name, value in structure.attributes.items()}
        self.tally = Tally()
        self.is_open = True
        self.is_on_break = False

    @property
    def is_at_work(self):
        return self.is_open and not self.is_on_break

    def count_visit(self, what, client, number=1):
        self.tally.count(what, number, client.joined_period, client.kind)

    def note_wait(self, client, wait):
        self.tally.sample("wait", wait, client.joined_period, client.kind)

    def __repr__(self):
        return self.name


class Server(Thing):
    def __init__(self, structure, pool):
        super().__init__(structure)
        self.pool = pool
        self.service = None
        self.keeping = None
        self.turning_around = False
        self.turning_around_for = None
        self.repairing = None
        self.down = None  # the way in which it has failed
        self.time_left = {}  # until it fails, for each way
        self.clock_failure = None
        self.up_since = 0
        self.idle_order = -1
        self.owes = 0  # the length of the breaks that it has missed
        self.is_resting = False  # it is taking them now

    @property
    def is_away(self):
        """Whatever its owner's hours say, it is off duty, or will be when it comes free."""
        return not self.is_at_work or self.is_resting or self.owes > 0

    @property
    def occupied(self):
        return bool(self.service or self.keeping or self.turning_around or self.repairing)

    @property
    def counts_for(self):
        """The step that occupies it as its `servers`, if any."""
        if self.service:
            return self.service.step if self.service.main_server is self else None
        if self.keeping:
            return self.keeping.step if self.keeping.as_main_server else None
        return self.turning_around_for


class Pool:
    """The servers of a resource, or of a step that owns some."""

    def __init__(self, owner, structures):
        self.owner = owner
        self.tally = Tally()
        self.shift = 0
        self.servers = []
        given = owner.values["servers"]
        if not isinstance(given, list):
            self.rota = [given]
        elif isinstance(given[0], str):
            self.rota = [len(given)]
            self.servers = [Server(structures[name], self) for name in given]
        else:
            self.rota = given
        self.rostered = self.rota[0]
        self.most = max(self.rota)
        self.grow_to(max((size for size in self.rota if size != NEVER), default=0))

    def grow_to(self, size):
        while len(self.servers) < size:
            self.servers.append(Server(Structure("server", "unnamed"), self))

    @property
    def occupied(self):
        return [server for server in self.servers if server.occupied]

    @property
    def on_duty(self):
        """It includes single servers that are away."""
        return self.rostered if self.owner.is_at_work else 0

    @property
    def absent(self):
        return [server for server in self.servers if server.is_away and not server.occupied]

    @property
    def has_vacancy(self):
        return len(self.occupied) + len(self.absent) < self.on_duty


class Station(Thing):
    """A step or a resource."""

    pool = None

    @property
    def is_step(self):
        return self.structure.kind == "step"

    @property
    def takes_batches(self):
        return not self.values.keys().isdisjoint(
            ("max_batch", "min_batch", "batch_wait", "combine")
        )


class Client(Thing):
    def __init__(self, kind, now, parent):
        super().__init__(kind.structure)
        self.kind = kind
        self.arrival_time = now
        self.joined_time = now
        self.arrival_period = self.joined_period = None
        self.parent = parent
        self.serial = None
        self.waited = 0  # in the queues that it has left


@dataclass(eq=False)
class Need:
    """One server from any of these pools, each of which opens after its delay."""

    source: Station
    pools: list[Pool]
    delays: list
    is_main: bool = False  # it is the step's `servers`


@dataclass(eq=False)
class Request:
    """A client's visit to a step, or a failed server's call for a repairer."""

    client: Client | None
    step: Station | None
    priority: object
    needs: list[Need]
    size: int = 1
    group: object = None
    failed_server: Server | None = None
    joined_time: object = None
    order: int = 0
    queued_since: object = None
    patience: object = None  # its event
    interrupted: object = None  # the service that it is to go on with

    def has_waited(self, run, delay):
        """An overflow or a batch_wait is open throughout the instant at which it is reached."""
        wait = 0 if self.joined_time is None else run.now - self.joined_time
        return wait > delay if run.looks_back and delay else wait >= delay

    @property
    def rank(self):
        return (self.priority, self.order)

    @property
    def pools(self):
        return {pool for need in self.needs for pool in need.pools}


@dataclass(eq=False)
class Service:
    step: Station
    members: list[Request]
    length: object = None
    work_left: object = None
    servers: list[Server] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)  # what each of the servers was taken for
    main_server: Server | None = None
    order: int = 0
    running_since: object = None  # None while it is paused, and once it has ended
    rate: object = 1
    slowed: bool = False
    next_event: object = None
    ended: bool = False

    @property
    def taken(self):
        """Its servers, apart from those that its client kept already."""
        return [server for server in self.servers if not server.keeping]


@dataclass(eq=False)
class Keeping:
    client: Client
    step: Station
    as_main_server: bool
    order: int


@dataclass(eq=False)
class Blocked:
    service: Service
    member: Request
    onward: Request


class Phase(IntEnum):
    """The order of events at one instant."""

    SHIFT = 0
    TIMER = 1
    SERVER = 2
    WAITED = 3
    PATIENCE = 4
    ARRIVAL = 5


@dataclass(order=True)
class Event:
    time: object
    phase: Phase
    order: int
    what: str = field(compare=False)
    details: tuple = field(compare=False)


class Run:
    def __init__(self, model):
        self.model = model
        self.now = 0
        self.counted_from = 0
        self.tickets = count()
        self.events = []
        self.simulation = Thing(model.of_kind("simulation")[0])
        self.kinds = [Thing(structure) for structure in model.of_kind("client")]
        self.stations = [Station(structure) for structure in model.of_kind("resource", "step")]
        self.named = {thing.name: thing for thing in [self.simulation, *self.kinds, *self.stations]}
        self.steps = [self.named[name] for name in self.simulation.values["steps"]]
        servers = {structure.name: structure for structure in model.of_kind("server")}
        for station in self.stations:
            if "servers" in station.values and not isinstance(station.values["servers"], str):
                station.pool = Pool(station, servers)
        self.pools = [station.pool for station in self.stations if station.pool]
        self.time_limit = self.simulation.values.get("time_limit", NEVER)
        self.calendar = calendar_of(self.simulation.values)
        self.clients = []
        self.created = Counter()  # by type
        self.completed = 0
        self.waiting = []
        self.services = []
        self.blocked = []
        self.sends_and_moves = []
        self.looks_back = False  # to before the overflows and batch_waits of this instant
        self.gathering = []  # each batch step and group that more clients may be about to join

    def period_at(self, time):
        """None in the warm-up, and without periods."""
        values = self.simulation.values
        if "report_period" not in values or self.counted_from < values.get("warmup", 0):
            return None
        length = values["report_period"]
        number = time // length if time < self.time_limit else -(-self.time_limit // length) - 1
        return number % (values["report_cycle"] // length) if "report_cycle" in values else number

    @property
    def period(self):
        return self.period_at(self.now)

    def ticket(self):
        return next(self.tickets)

    def schedule(self, delay, phase, what, *details):
        if delay < 0:
            raise RunError("negative")
        event = Event(self.now + exact(delay), phase, self.ticket(), what, details)
        if delay != NEVER:
            self.events.append(event)
        return event

    def cancel(self, event):
        self.events = [other for other in self.events if other is not event]

    @property
    def servers(self):
        return [server for pool in self.pools for server in pool.servers]

    def stays_on(self, pool):
        """While the system drains, no shift relieves those who are on duty."""
        draining = self.simulation.values.get("drain") and self.now >= self.time_limit
        return draining and pool.rostered > 0

    def queue(self, step):
        return sorted((each for each in self.waiting if each.step is step), key=lambda r: r.rank)

    def held_at(self, step):
        return [
            each for service in self.services if service.step is step for each in service.members
        ]

    def kept_by(self, client):
        kept = [each for each in self.servers if each.keeping and each.keeping.client is client]
        return sorted(kept, key=lambda server: server.keeping.order)

    def need_of(self, name, is_main=False):
        source = self.named[name]
        while isinstance(source.values.get("servers"), str):
            source = self.named[source.values["servers"]]
        pools = [self.named[member].pool for member in source.values.get("any_of", [source.name])]
        return Need(source, pools, source.values.get("overflow", [0] * len(pools)), is_main)

    def fixed_needs(self, step):
        main = [self.need_of(step.name, is_main=True)] if "servers" in step.values else []
        return main + [self.need_of(name) for name in step.values.get("needs", [])]
