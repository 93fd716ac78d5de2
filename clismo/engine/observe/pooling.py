"""Adds up the histograms of many replications, for the percentiles of all their clients.

The clients of one replication are correlated, so an interval needs to know how much replications
differ. Each replication therefore counts in one of a few groups, taken in turn. The table has a row
for each bucket in use, found by hashing, so its size does not depend on the number of replications.
"""

from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD
from clismo.engine.observe import measures
from clismo.engine.runtime import callbacks, clock, intrinsics
from clismo.engine.state import Counts, Run, Sample

# A row's words. The two values are the bits of floats, and the groups' counts come last.
KEY, LOWEST, HIGHEST, COUNTS = 0, 1, 2, 3
# A key is a histogram's number and then a bucket's, which may be negative.
BUCKET_BITS = 32
MIDDLE_BUCKET = 1 << (BUCKET_BITS - 1)
SLOTS_PER_ROW = 4
SCATTER = 0x2545F4914F6CDD1D


@inline
def row_at(run: Run, index: int) -> Counts:
    pooled = run.pooled
    return Counts(pooled.rows.address + index * (COUNTS + pooled.groups) * WORD)


@inline
def add(run: Run, histogram: int, bucket: int, lowest: float, highest: float, count: int) -> None:
    """Counts values from `lowest` to `highest`. A higher bucket must hold higher values."""
    pooled = run.pooled
    if intrinsics.seldom(pooled.used == pooled.capacity):
        callbacks.ask(run, callbacks.Request.FLUSH_POOLED, callbacks.NO_SITE)
    key = (histogram << BUCKET_BITS) + MIDDLE_BUCKET + bucket
    mask = pooled.capacity * SLOTS_PER_ROW - 1
    slot = intrinsics.shift_right(intrinsics.wrapping_multiply(key, SCATTER), 32) & mask
    while pooled.slots[slot] and row_at(run, pooled.slots[slot] - 1)[KEY] != key:
        slot = (slot + 1) & mask
    if pooled.slots[slot]:
        row = row_at(run, pooled.slots[slot] - 1)
        lowest = min(lowest, intrinsics.float_of(row[LOWEST]))
        highest = max(highest, intrinsics.float_of(row[HIGHEST]))
    else:
        row = row_at(run, pooled.used)
        intrinsics.zero(row.address, (COUNTS + pooled.groups) * WORD)
        row[KEY] = key
        pooled.used += 1
        pooled.slots[slot] = pooled.used
    row[LOWEST] = intrinsics.bits_of(lowest)
    row[HIGHEST] = intrinsics.bits_of(highest)
    row[COUNTS + pooled.group] += count


@shared
def add_durations(run: Run, histogram: int, sample: Sample) -> None:
    if sample.zeros:
        add(run, histogram, 0, 0.0, 0.0, sample.zeros)
    own = sample.histogram
    for half in range(measures.HALVES):
        words = own[measures.USED_WORDS + half]
        while words:
            word = half * 64 + intrinsics.lowest_bit(words)
            used = own[measures.USED_BUCKETS + word]
            while used:
                bucket = word * 64 + intrinsics.lowest_bit(used)
                place = bucket * measures.BUCKET_WORDS
                lowest = clock.units(run, own[place + measures.LOWEST])
                highest = clock.units(run, own[place + measures.HIGHEST])
                add(run, histogram, bucket, lowest, highest, own[place])
                used = measures.without_lowest_bit(used)
            words = measures.without_lowest_bit(words)


@shared
def add_replication(run: Run) -> None:
    """Numbers the histograms as `clismo.model.distributions.distributions_of` does."""
    types, steps = run.outline.reported_types, run.outline.reported_steps
    for number in range(run.outline.clients.count):
        add_durations(run, 0, run.live.types[number].times)
    # The times of a lone client type are the simulation's, and are not kept twice.
    for index in range(types.length if types.length > 1 else 0):
        add_durations(run, 1 + index, run.live.types[types.items[index]].times)
    for index in range(steps.length):
        add_durations(run, 1 + types.length + index, run.live.steps[steps.items[index]].waits)
    run.pooled.group = (run.pooled.group + 1) % run.pooled.groups
