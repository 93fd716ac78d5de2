"""The client log: a row for each visit to a step, in a model compiled for logging."""

import math
from enum import IntEnum

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.runtime import callbacks, clock, intrinsics
from clismo.engine.state import NO_SERVER, Client, Duty, Run

# Not a power of two, so that the columns do not compete for the same cache lines.
ROWS = 65_000
COLUMNS = (
    *("replication", "client", "type", "step", "server_kind", "server", "outcome"),
    *("joined", "started", "ended", "left", "waited"),
)
NOT_YET = -1


class Outcome(IntEnum):
    SERVED = 0
    BALKED = 1
    REJECTED = 2
    RENEGED = 3
    WAITING = 4
    IN_SERVICE = 5
    BLOCKED = 6


@inline
def begin(run: Run, client: Client) -> None:
    if uses(run, Feature.LOG):
        client.visit.joined = run.live.now
        client.visit.started = client.visit.ended = NOT_YET
        client.visit.waited_before = client.waited
        client.visit.server = NO_SERVER


@inline
def end(run: Run, client: Client, outcome: Outcome) -> None:
    if uses(run, Feature.LOG):
        write(run, client, outcome, run.live.now)


@shared
def write(run: Run, client: Client, outcome: Outcome, left: int) -> None:
    visit, server = client.visit, client.visit.server
    cell = run.logged
    for number in (
        run.replication,
        client.number,
        client.kind,
        client.step.number,
        server.kind if server else -1,
        server.number if server else 0,
        outcome + 0,
    ):
        run.log[cell] = number
        cell += ROWS
    waited = client.waited - visit.waited_before
    if outcome == Outcome.WAITING:
        waited += run.live.now - client.joined
    for ticks in (visit.joined, visit.started, visit.ended, left, waited):
        run.log[cell] = intrinsics.bits_of(
            math.nan if ticks == NOT_YET else clock.units(run, ticks)
        )
        cell += ROWS
    run.logged += 1
    if run.logged == ROWS:
        callbacks.ask(run, callbacks.Request.FLUSH_LOG, callbacks.NO_SITE)


@shared
def write_unfinished(run: Run) -> None:
    client = run.live.newest
    while client:
        if client.step:
            outcome = Outcome.WAITING
            if client.server:
                is_blocked = client.server.duty == Duty.BLOCKED
                outcome = Outcome.BLOCKED if is_blocked else Outcome.IN_SERVICE
            write(run, client, outcome, NOT_YET)
        client = client.older
