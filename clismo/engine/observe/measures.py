"""What statistics are made from: levels over time, and samples of durations."""

import math

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import WORD
from clismo.engine.records.values import Counts, Gauge, Sample
from clismo.engine.runtime import clock, intrinsics
from clismo.engine.state import Run

# A histogram has 128 buckets to each doubling, so a bucket's values are within 0.8% of each other.
# After a bucket's count comes its first value, which stands for the others, so that a percentile is
# always a value that occurred; and then its extremes, for pooling. After the buckets comes a bit
# for each bucket in use, and one for each word of those bits in use, so that reading and emptying
# cost only what the replication touched.
BUCKETS = 64 * 128
FIRST, LOWEST, HIGHEST, BUCKET_WORDS = 1, 2, 3, 4
USED_BUCKETS = BUCKETS * BUCKET_WORDS
USED_WORDS = USED_BUCKETS + BUCKETS // 64
HALVES = BUCKETS // 64 // 64
HISTOGRAM_WORDS = USED_WORDS + HALVES
# A bucket's number is the leading bits of a float.
DROPPED_BITS = 45
FIRST_BUCKET = 1022 << 7
NO_MARK = Gauge(0)


@inline
def add_wide(gauge: Gauge, low: int, high: int) -> None:
    gauge.low = intrinsics.wrapping_add(gauge.low, low)
    gauge.high += high + intrinsics.unsigned_below(gauge.low, low)


@inline
def high_word(level: int, now: int) -> int:
    """Of their product. The level may be negative."""
    return intrinsics.multiply_high(level, now) - (now if level < 0 else 0)


@inline
def change(gauge: Gauge, now: int, by: int) -> None:
    gauge.level += by
    if by == -1:
        add_wide(gauge, now, 0)
    elif by == 1:
        gauge.high -= intrinsics.unsigned_below(gauge.low, now)
        gauge.low = intrinsics.wrapping_subtract(gauge.low, now)
    else:
        add_wide(gauge, intrinsics.wrapping_multiply(-by, now), high_word(-by, now))


@inline
def wide_float(low: int, high: int) -> float:
    return (high + (low < 0)) * 2.0**64 + low


@inline
def beyond(mark: Gauge, low: int, high: int) -> float:
    """How far a 128-bit area is past a mark, if there is one. The mark moves up to it."""
    if not mark:
        return wide_float(low, high)
    borrow = intrinsics.unsigned_below(low, mark.low)
    gain = wide_float(intrinsics.wrapping_subtract(low, mark.low), high - mark.high - borrow)
    mark.low, mark.high = low, high
    return gain


@inline
def area_since(gauge: Gauge, now: int, mark: Gauge) -> float:
    low = intrinsics.wrapping_add(gauge.low, intrinsics.wrapping_multiply(gauge.level, now))
    carry = intrinsics.unsigned_below(low, gauge.low)
    return beyond(mark, low, gauge.high + high_word(gauge.level, now) + carry)


@shared
def area(gauge: Gauge, now: int) -> float:
    return area_since(gauge, now, NO_MARK)


@shared
def restart(gauge: Gauge, now: int) -> None:
    level = gauge.level
    gauge.level = gauge.low = gauge.high = 0
    change(gauge, now, level)


@inline
def add_up(sample: Sample, ticks: int) -> None:
    sample.count += 1
    sample.total += ticks
    if intrinsics.seldom(ticks > sample.largest):
        sample.largest = ticks


@inline
def tally_duration(run: Run, sample: Sample, ticks: int) -> None:
    bucket = (intrinsics.bits_of(ticks + 0.5) >> DROPPED_BITS) - FIRST_BUCKET
    if uses(run, Feature.LATE_TALLIES):
        intrinsics.prefetch(sample.histogram.address + bucket * BUCKET_WORDS * WORD)
        catch_up(run)
        late = run.live.late_tally
        late.histogram, late.bucket, late.value = sample.histogram, bucket, ticks
    else:
        tally(sample.histogram, bucket, ticks)


@inline
def catch_up(run: Run) -> None:
    """Before a histogram is read or emptied, since the last duration may wait for its bucket."""
    late = run.live.late_tally
    if late.histogram:
        tally(late.histogram, late.bucket, late.value)
        late.histogram = Counts(0)


@inline
def tally(histogram: Counts, bucket: int, value: int) -> None:
    place = bucket * BUCKET_WORDS
    histogram[place] += 1
    histogram[place + LOWEST] = min(histogram[place + LOWEST], value)
    histogram[place + HIGHEST] = max(histogram[place + HIGHEST], value)
    if intrinsics.seldom(histogram[place] == 1):
        open_bucket(histogram, bucket, value)


@rare
def open_bucket(histogram: Counts, bucket: int, value: int) -> None:
    place = bucket * BUCKET_WORDS
    histogram[place + FIRST] = histogram[place + LOWEST] = histogram[place + HIGHEST] = value
    histogram[USED_BUCKETS + (bucket >> 6)] |= 1 << (bucket & 63)
    histogram[USED_WORDS + (bucket >> 12)] |= 1 << (bucket >> 6 & 63)


@inline
def without_lowest_bit(bits: int) -> int:
    return bits & intrinsics.wrapping_add(bits, -1)


@shared
def empty(sample: Sample) -> None:
    sample.zeros = sample.count = sample.largest = 0
    sample.total = 0.0
    histogram = sample.histogram
    for half in range(HALVES if histogram else 0):
        words, histogram[USED_WORDS + half] = histogram[USED_WORDS + half], 0
        while words:
            word = half * 64 + intrinsics.lowest_bit(words)
            used, histogram[USED_BUCKETS + word] = histogram[USED_BUCKETS + word], 0
            while used:
                histogram[(word * 64 + intrinsics.lowest_bit(used)) * BUCKET_WORDS] = 0
                used = without_lowest_bit(used)
            words = without_lowest_bit(words)


@inline
def histogram_at(first: Counts, index: int) -> Counts:
    return Counts(first.address + index * HISTOGRAM_WORDS * WORD)


@inline
def in_any(first: Counts, histograms: int, place: int) -> int:
    bits = 0
    for index in range(histograms):
        bits |= histogram_at(first, index)[place]
    return bits


@shared
def ranked(run: Run, first: Counts, histograms: int, rank: int) -> int:
    """The `rank`-th smallest value, from 1, in one histogram or in those of all the types."""
    for half in range(HALVES):
        words = in_any(first, histograms, USED_WORDS + half)
        while words:
            word = half * 64 + intrinsics.lowest_bit(words)
            used = in_any(first, histograms, USED_BUCKETS + word)
            while used:
                place = (word * 64 + intrinsics.lowest_bit(used)) * BUCKET_WORDS
                for index in range(histograms):
                    if histograms > 1 and run.live.types[index].is_uncounted:
                        continue
                    rank -= histogram_at(first, index)[place]
                    if rank <= 0:
                        return histogram_at(first, index)[place + FIRST]
                used = without_lowest_bit(used)
            words = without_lowest_bit(words)
    return 0


@shared
def percentile(run: Run, sample: Sample, histograms: int, percent: int) -> float:
    catch_up(run)
    count = sample.zeros + sample.count
    if count == 0:
        return math.nan
    rank = (count * percent + 99) // 100 - sample.zeros
    if rank <= 0:
        return 0.0
    if rank == sample.count:
        return clock.units(run, sample.largest)
    return clock.units(run, ranked(run, sample.histogram, histograms, rank))


@inline
def ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom != 0 else math.nan


@inline
def share(run: Run, top: float, bottom: float) -> float:
    """A ratio in which, when replications are pooled, each weighs as much as its denominator."""
    run.live.weight = bottom
    return ratio(top, bottom)


@inline
def mean(run: Run, sample: Sample) -> float:
    return clock.units(run, share(run, sample.total, sample.zeros + sample.count))


@inline
def maximum(run: Run, sample: Sample) -> float:
    return clock.units(run, sample.largest) if sample.zeros + sample.count else math.nan


@inline
def elapsed(run: Run) -> int:
    """Ticks since the statistics began."""
    return run.live.now - (run.plan.warmup if run.live.warm else 0)


@inline
def per_unit(run: Run, count: int, ticks: int) -> float:
    return ratio(count, clock.units(run, ticks))
