"""Checks what a model's function returned, and puts it in the form that the engine uses."""

import math

from clismo.engine import hooks
from clismo.engine.limits import FUEL, FUEL_PER_EVENT, MAX_CLIENTS
from clismo.engine.linkage import inline, shared
from clismo.engine.records.entities import NO_STEP, Step
from clismo.engine.records.values import NEVER, List
from clismo.engine.runtime import callbacks, intrinsics
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@inline
def count(run: Run, site: int, number: float) -> int:
    if not 0 <= number <= MAX_CLIENTS or int(number) != number:
        callbacks.fail(run, Fault.BAD_COUNT, site, intrinsics.bits_of(number))
    return int(number)


@inline
def priority(run: Run, site: int, number: float) -> int:
    if number != number:
        callbacks.fail(run, Fault.BAD_PRIORITY, site, 0)
    return sortable(number)


@inline
def sortable(number: float) -> int:
    """An int that sorts as the number does."""
    # Adding zero turns -0.0 into 0.0. Negative floats sort backwards as ints, so they are flipped.
    bits = intrinsics.bits_of(number + 0.0)
    return bits ^ (bits >> 63 & NEVER)


@inline
def unsorted(word: int) -> float:
    return intrinsics.float_of(word ^ (word >> 63 & NEVER))


@inline
def needs(run: Run, site: int, numbers: List) -> List:
    """Only an answer that is new is checked, by `demands.remember`."""
    run.site = site
    return numbers


@shared
def times(run: Run, site: int, listed: List) -> List:
    for index in range(listed.length):
        if math.isnan(intrinsics.float_of(listed.items[index])):
            callbacks.fail(run, Fault.BAD_TIME, site, 0)
    return listed


@inline
def step_number(run: Run, site: int, number: int) -> int:
    if number != hooks.EXIT and not run.live.steps[number].plan:
        callbacks.fail(run, Fault.UNKNOWN_STEP, site, number)
    return number


@inline
def step_or(run: Run, number: int, default: Step) -> Step:
    """No step stands for the exit."""
    if number >= 0:
        return run.live.steps[number]
    return Step(intrinsics.pick(number == hooks.DEFAULT, default.address, NO_STEP.address))


@inline
def account(run: Run, fuel_left: int) -> None:
    run.live.countdown -= (FUEL - fuel_left) // FUEL_PER_EVENT
