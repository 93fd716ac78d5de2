"""Clients that are to enter a step once the present event is over."""

from enum import IntEnum

from clismo.engine.linkage import inline
from clismo.engine.memory import size_of
from clismo.engine.records.entities import Client
from clismo.engine.records.origins import Errand, Errands
from clismo.engine.runtime import arena
from clismo.engine.state import Run

ERRAND_SIZE = size_of(Errand)
NO_ERRAND = Errand(0)


class Cause(IntEnum):
    SEND = 0
    MOVE = 1
    EVICTION = 2


@inline
def add(run: Run, errands: Errands, cause: Cause, client: Client, step: int) -> None:
    live = run.live
    errand = live.spare_errand if live.spare_errand else Errand(arena.allocate(run, ERRAND_SIZE))
    live.spare_errand, errand.next = errand.next, NO_ERRAND
    errand.cause, errand.client, errand.step = cause, client, step
    if cause == Cause.MOVE:
        errand.number = client.number
    if errands.first:
        errands.last.next = errand
    else:
        errands.first = errand
    errands.last = errand


@inline
def take(run: Run, errands: Errands) -> Errand:
    """It can be read until the next is added."""
    errand = errands.first
    errands.first = errand.next
    errand.next, run.live.spare_errand = run.live.spare_errand, errand
    return errand
