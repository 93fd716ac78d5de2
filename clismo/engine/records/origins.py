"""Where the clients that enter steps come from: their types, and calls to `send` and `move`."""

from __future__ import annotations

from clismo.engine.memory import Array, Part, Record
from clismo.engine.records.counts import StayCounts, TypePeriods
from clismo.engine.records.entities import Client, Signal
from clismo.engine.records.values import Gauge, Ranking, Words


class ClientType(StayCounts):
    number: int
    key: int
    client_key: int  # of the last of its own series
    gap_key: int
    draws_ahead: bool
    has_init: bool
    next_gap: int
    source_slot: int
    bookings: Ranking  # the places in `arrival_times` that are still to come
    booked_order: int
    made: int
    values: Words  # the design's, of the attributes that functions assign
    present: Gauge
    periods: TypePeriods
    time_target: int
    is_uncounted: bool
    signal: Signal
    mark: Gauge  # the area under `present` that earlier periods have had
    is_part: bool
    usual_time: float


class ClientTypes(Array[ClientType]):
    pass


class Errand(Record):
    """A client that is to enter a step when the present event is over."""

    cause: int
    client: Client
    number: int  # the client's, since its record may be another's by then
    step: int
    next: Errand


class Errands(Part):
    first: Errand
    last: Errand
