"""Arrays, lists and the small parts that other records are built from."""

from __future__ import annotations

from clismo.engine.memory import Array, Part, Record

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
    capacity: int  # 0 for a design's list, and -1 for a constant in a model's code
    items: Items


class FixedList(List):
    """One that Python has made, and so has a capacity of 0. No run changes its items."""

    has_mean: bool
    mean: float
    has_variance: bool
    variance: float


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


class Tally(Part):
    histogram: Counts
    bucket: int
    value: int


class Pooled(Part):
    """The histograms of all the replications so far: a hash table that `pooling` describes."""

    groups: int  # 0 if nothing is pooled
    group: int  # that of the present replication
    rows: Counts
    used: int
    capacity: int
    slots: Addresses  # the number of a row, plus one
    sums: Floats  # by period, if they are wanted


class Samples(Array[Sample]):
    pass


class Occupancy(Part):
    """A level, and how long it has stood at each value."""

    level: int
    since: int
    times: Counts
    capacity: int


class Track(Record):
    """A tracked attribute."""

    value: float
    since: int
    area: float
    lowest: float
    highest: float
    periods: Tracks


class Tracks(Array[Track]):
    pass


class Observation(Record):
    """What `observe` was given under one name."""

    count: int
    total: float
    lowest: float
    highest: float
    ranges: Samples  # four, from large negative values to large positive ones
    periods: Observations


class Observations(Array[Observation]):
    pass


class Keyed(Record):
    """A record that can be found in a `HashTable`."""

    hash: int
    next_in_bucket: Keyed


class HashTable(Part):
    buckets: Addresses
    capacity: int
    count: int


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
