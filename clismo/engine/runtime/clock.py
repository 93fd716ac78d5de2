"""The whole-tick clock, on which times add exactly."""

from enum import IntEnum
from math import inf

from clismo.engine.linkage import inline, rare, shared
from clismo.engine.records.values import NEVER
from clismo.engine.runtime import callbacks, intrinsics
from clismo.engine.state import Run
from clismo.ir.faults import Fault

# Divisible by 10**7 and by thirds, sevenths and sixtieths of sixtieths.
TICKS_PER_UNIT = 7_560_000_000
# The end of the clock's range. Longer durations are cut to it, so sums cannot overflow.
FAR = 1 << 62
# From here on, the error of a float can reach half a tick.
COARSE = 1 << 49
# Rounding a duration of this many ticks or more cannot show.
FINE = 1000
# A function's rounding is an error after this much doubt, unless it also gives longer durations.
CONCLUSIVE_DOUBT = 10
# A skewed distribution gives durations that round to 0 by chance, but then also many below SMALL.
# This many for each small one are a kind of duration of their own, which the clock cannot show.
SMALL = 100_000
CONCLUSIVE_VANISHED = 100
# Draws that underflow can be equal, so nothing this short counts as a repeat.
UNDERFLOW = 1e-200


class Chance(IntEnum):
    """How far chance can explain a function's tiny duration."""

    NONE = 0  # the model draws nothing
    ELSEWHERE = 1  # another function draws
    DRAWS = 2


@inline
def units(run: Run, ticks: float) -> float:
    return ticks / run.live.scale


@inline
def time(run: Run) -> float:
    return units(run, run.live.now)


@inline
def after(run: Run, duration: int) -> int:
    if intrinsics.seldom(intrinsics.add_overflows(run.live.now, duration)):
        return NEVER
    return run.live.now + duration


@shared
def nearest(ticks: float) -> int:
    """Where a float cannot tell neighbouring ticks apart, the roundest of them was meant."""
    whole = int(min(ticks + 0.5, float(FAR)))
    grid = 1_000_000
    while COARSE <= whole < FAR and grid > 1:
        rounded = (whole + grid // 2) // grid * grid
        if abs(rounded - whole) <= whole // COARSE:
            return rounded
        grid //= 10
    return whole


@shared
def ticks_of(run: Run, length: float) -> int:
    if length == inf:
        return NEVER
    return nearest(length * run.live.scale)


@inline
def duration(run: Run, site: int, length: float, function: int, chance: Chance) -> int:
    """What a model's function returned, in ticks."""
    ticks = length * run.live.scale
    if SMALL <= ticks < COARSE:
        run.live.roundings[function].sound = True
        return int(ticks + 0.5)
    return unusual_duration(run, site, length, function, chance)


@rare
def unusual_duration(run: Run, site: int, length: float, function: int, chance: Chance) -> int:
    if not length >= 0:
        callbacks.fail(run, Fault.BAD_DURATION, site, intrinsics.bits_of(length))
    ticks = ticks_of(run, length)
    exact = length * run.live.scale
    rounding = run.live.roundings[function]
    rounding.sound |= FINE <= ticks < FAR
    rounding.small += 0 < ticks < SMALL
    # Subtracting nearly equal times leaves noise, which is no sign of a wrong unit.
    is_noise = exact < run.live.now * 1e-15
    if ticks < FINE and abs(exact - ticks) * FINE > exact and not is_noise:
        rounding.doubt += 1 if chance == Chance.DRAWS else CONCLUSIVE_DOUBT
        rounding.site = site
        if ticks == 0:
            if chance == Chance.NONE or rounding.last_vanished == length > UNDERFLOW:
                callbacks.fail(run, Fault.CLOCK_RESOLUTION, site, 0)
            rounding.vanished += 1
            rounding.last_vanished = length
    return ticks


@shared
def check_rounding(run: Run) -> None:
    for function in range(run.outline.duration_functions):
        rounding = run.live.roundings[function]
        all_too_short = rounding.doubt >= CONCLUSIVE_DOUBT and not rounding.sound
        if all_too_short or rounding.vanished >= CONCLUSIVE_VANISHED * (1 + rounding.small):
            callbacks.fail(run, Fault.CLOCK_RESOLUTION, rounding.site, 0)
