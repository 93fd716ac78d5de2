"""What statistics are made from: levels over time, and samples of durations."""

import math

from clismo.engine import clock, machine
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD
from clismo.engine.state import Counts, Gauge, Run, Sample

# A histogram has 64 buckets to each doubling, so a bucket's middle is within 0.8% of all that it
# holds. After the counts comes a bit for each bucket in use, so that only those are ever visited.
OCTAVES = 64
BUCKETS = OCTAVES * 64
HISTOGRAM_WORDS = BUCKETS + OCTAVES
# A bucket's number is the leading bits of a float.
DROPPED_BITS = 46
FIRST_BUCKET = 1022 << 6


@inline
def add_wide(gauge: Gauge, low: int, high: int) -> None:
    gauge.low = machine.wrapping_add(gauge.low, low)
    gauge.high += high + machine.unsigned_below(gauge.low, low)


@inline
def change(gauge: Gauge, now: int, by: int) -> None:
    gauge.level += by
    if by == -1:
        add_wide(gauge, now, 0)
    elif by == 1:
        gauge.high -= machine.unsigned_below(gauge.low, now)
        gauge.low = machine.wrapping_subtract(gauge.low, now)
    else:
        high = machine.multiply_high(-by, now) - (now if by > 0 else 0)
        add_wide(gauge, machine.wrapping_multiply(-by, now), high)


@shared
def area(gauge: Gauge, now: int) -> float:
    low = machine.wrapping_add(gauge.low, machine.wrapping_multiply(gauge.level, now))
    carry = machine.unsigned_below(low, gauge.low)
    high = gauge.high + machine.multiply_high(gauge.level, now) + carry
    return (high + (low < 0)) * 2.0**64 + low


@shared
def restart(gauge: Gauge, now: int) -> None:
    level = gauge.level
    gauge.level = gauge.low = gauge.high = 0
    change(gauge, now, level)


@inline
def record(sample: Sample, ticks: int) -> None:
    sample.count += 1
    sample.total += ticks
    if machine.seldom(ticks > sample.largest):
        sample.largest = ticks
    bucket = (machine.bits_of(ticks + 0.5) >> DROPPED_BITS) - FIRST_BUCKET
    sample.histogram[bucket] += 1
    if machine.seldom(sample.histogram[bucket] == 1):
        sample.histogram[BUCKETS + (bucket >> 6)] |= 1 << (bucket & 63)


@inline
def without_lowest_bit(bits: int) -> int:
    return bits & machine.wrapping_add(bits, -1)


@shared
def empty(sample: Sample) -> None:
    sample.zeros = sample.count = sample.largest = 0
    sample.total = 0.0
    for octave in range(OCTAVES):
        used = sample.histogram[BUCKETS + octave]
        sample.histogram[BUCKETS + octave] = 0
        while used:
            sample.histogram[octave * 64 + machine.lowest_bit(used)] = 0
            used = without_lowest_bit(used)


@inline
def histogram_at(first: Counts, index: int) -> Counts:
    return Counts(first.address + index * HISTOGRAM_WORDS * WORD)


@shared
def ranked(first: Counts, histograms: int, rank: int) -> int:
    """The `rank`-th smallest value, from 1, in histograms that lie side by side."""
    for octave in range(OCTAVES):
        used = 0
        for index in range(histograms):
            used |= histogram_at(first, index)[BUCKETS + octave]
        while used:
            bucket = octave * 64 + machine.lowest_bit(used)
            for index in range(histograms):
                rank -= histogram_at(first, index)[bucket]
            if rank <= 0:
                return int(machine.float_of((2 * (bucket + FIRST_BUCKET) + 1) << DROPPED_BITS - 1))
            used = without_lowest_bit(used)
    return 0


@shared
def percentile(run: Run, sample: Sample, histograms: int, percent: int) -> float:
    count = sample.zeros + sample.count
    if count == 0:
        return math.nan
    rank = (count * percent + 99) // 100 - sample.zeros
    if rank <= 0:
        return 0.0
    if rank == sample.count:
        return clock.units(run, sample.largest)
    return clock.units(run, min(ranked(sample.histogram, histograms, rank), sample.largest))


@inline
def ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom != 0 else math.nan


@inline
def mean(run: Run, sample: Sample) -> float:
    return clock.units(run, ratio(sample.total, sample.zeros + sample.count))


@inline
def maximum(run: Run, sample: Sample) -> float:
    return clock.units(run, sample.largest) if sample.zeros + sample.count else math.nan


@inline
def elapsed(run: Run) -> int:
    """Ticks since the statistics began."""
    return run.live.now - (run.plan.warmup if run.live.warm else 0)


@inline
def average(run: Run, gauge: Gauge) -> float:
    return ratio(area(gauge, run.live.now), elapsed(run))


@inline
def per_unit(run: Run, count: int) -> float:
    return ratio(count, clock.units(run, elapsed(run)))
