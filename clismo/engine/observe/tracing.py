"""Tells Python of each thing that happens, in a model compiled for tracing."""

from enum import IntEnum, auto

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.records.entities import (
    NO_CLIENT,
    NO_SERVER,
    NO_STEP,
    Activity,
    Client,
    Server,
    Step,
)
from clismo.engine.records.states import Duty
from clismo.engine.runtime import callbacks
from clismo.engine.state import Run


class Happening(IntEnum):
    ARRIVE = auto()
    WAIT = auto()
    START = auto()
    END = auto()
    BLOCK = auto()
    UNBLOCK = auto()
    BALK = auto()
    REJECT = auto()
    RENEGE = auto()
    INTERRUPT = auto()
    FAIL = auto()
    REPAIR = auto()
    KEEP = auto()
    RELEASE = auto()
    TURNAROUND = auto()
    READY = auto()
    SHIFT = auto()
    CLAIM = auto()
    MEND = auto()
    MOVE = auto()
    MERGE = auto()
    COMPLETE = auto()
    LOSE = auto()
    WARMUP = auto()
    SETTLED = auto()  # an event and all that it caused are done


@inline
def note(run: Run, happening: Happening, client: Client, step: Step, server: Server) -> None:
    if uses(run, Feature.TRACE):
        run.arguments[0] = happening
        run.arguments[1] = client.address
        run.arguments[2] = step.address
        run.arguments[3] = server.address
        callbacks.ask(run, callbacks.HostCall.EVENT, callbacks.NO_SITE)


@inline
def of_server(run: Run, happening: Happening, server: Server) -> None:
    note(run, happening, NO_CLIENT, NO_STEP if server.duty == Duty.IDLE else server.step, server)


@inline
def of_start(run: Run, client: Client, activity: Activity, principal: Server) -> None:
    note(run, Happening.START, client, activity.step, principal)
    is_first = uses(run, Feature.TRACE) and client == activity.client
    server = principal.next_claimed if is_first else NO_SERVER
    while server:
        note(run, Happening.CLAIM, client, activity.step, server)
        server = server.next_claimed


@inline
def of_client(run: Run, happening: Happening, client: Client, step: Step) -> None:
    note(run, happening, client, step, NO_SERVER)


@inline
def of_run(run: Run, happening: Happening) -> None:
    note(run, happening, NO_CLIENT, NO_STEP, NO_SERVER)
