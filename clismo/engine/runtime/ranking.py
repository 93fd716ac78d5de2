"""A tournament tree: the one ranked structure, for events, patience, victims and lines.

Each item holds a slot, a leaf of the tree; each inner entry is the smaller of its two children.
Changing a leaf replays its fixed path to the root, so nothing is searched for, no branch depends
on the data, and cancelling costs the same as adding.
"""

from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import WORD, size_of
from clismo.engine.records.values import NEVER, Addresses, Entries, Entry, Ranking
from clismo.engine.runtime import arena, intrinsics
from clismo.engine.state import Run

# An order's low bits hold the slot. `limits.MAX_MEMORY` allows for fewer items than these count.
SLOT_BITS = 26
SLOT_MASK = (1 << SLOT_BITS) - 1
ENTRY_SIZE = size_of(Entry)
PARTS = 32
CACHED_ENTRIES = 1 << 10  # those near the root, which are in constant use


@inline
def next_order(run: Run) -> int:
    """Breaks ties between equal keys: first come, first out."""
    run.live.order = intrinsics.wrapping_add(run.live.order, 1 << SLOT_BITS)
    return run.live.order


@inline
def first_key(ranking: Ranking) -> int:
    """`NEVER` when it is empty."""
    return ranking.entries[1].key


@inline
def first(ranking: Ranking) -> int:
    return ranking.items[first_slot(ranking)]


@inline
def first_slot(ranking: Ranking) -> int:
    return ranking.entries[1].order & SLOT_MASK


@inline
def first_order(ranking: Ranking) -> int:
    return ranking.entries[1].order & ~SLOT_MASK


@inline
def is_placed(ranking: Ranking, slot: int) -> bool:
    return ranking.entries[ranking.capacity + slot].key != NEVER


@inline
def holds(ranking: Ranking, slot: int, key: int, order: int) -> bool:
    entry = ranking.entries[ranking.capacity + slot]
    return entry.key == key and entry.order == order | slot


@inline
def place(ranking: Ranking, slot: int, key: int, order: int) -> None:
    entries = ranking.entries
    index = ranking.capacity + slot
    order |= slot
    entries[index].key = key
    entries[index].order = order
    offset = index * ENTRY_SIZE  # in bytes, which saves two shifts at each level
    while offset > ENTRY_SIZE:
        rival = Entry(entries.address + (offset ^ ENTRY_SIZE))
        loses = intrinsics.precedes(rival.key, rival.order, key, order)
        key = intrinsics.pick(loses, rival.key, key)
        order = intrinsics.pick(loses, rival.order, order)
        offset = offset >> 1 & -ENTRY_SIZE
        Entry(entries.address + offset).key = key
        Entry(entries.address + offset).order = order


@inline
def clear(ranking: Ranking, slot: int) -> None:
    place(ranking, slot, NEVER, 0)


@inline
def claim(run: Run, ranking: Ranking, item: int) -> int:
    """A slot for an item, not yet placed."""
    slot = ranking.free - 1
    if slot >= 0:
        ranking.free = ranking.items[slot]
    else:
        slot = ranking.used
        ranking.used += 1
        if slot == ranking.capacity:
            grow(run, ranking)
    ranking.items[slot] = item
    return slot


def add(run: Run, ranking: Ranking, item: int, key: int, order: int) -> int:
    slot = claim(run, ranking, item)
    place(ranking, slot, key, order)
    return slot


def remove(ranking: Ranking, slot: int) -> None:
    clear(ranking, slot)
    ranking.items[slot] = ranking.free
    ranking.free = slot + 1


@inline
def fetch_successor(ranking: Ranking, slot: int) -> int:
    """The slot that now leads the part of a large tree from which this one was removed.

    About `PARTS` more are removed before it, so there is time to load its item and its path.
    """
    leader = ranking.entries[
        (ranking.capacity + slot) >> intrinsics.lowest_bit(ranking.capacity // PARTS)
    ]
    successor = leader.order & SLOT_MASK
    intrinsics.prefetch(ranking.items.address + successor * WORD)
    index = ranking.capacity + successor
    while index >= CACHED_ENTRIES:
        intrinsics.prefetch(ranking.entries[index].address)
        index >>= 1
    return successor


@rare
def grow(run: Run, ranking: Ranking) -> None:
    """Doubles the capacity; a zeroed ranking becomes an empty one."""
    old = ranking.capacity
    capacity = max(1, 2 * old)
    entries = Entries(arena.allocate_aligned(run, 2 * capacity * ENTRY_SIZE, 0))
    items = Addresses(arena.allocate(run, capacity * WORD))
    if old:
        intrinsics.move(items.address, ranking.items.address, old * WORD)
        intrinsics.move(entries[capacity].address, ranking.entries[old].address, old * ENTRY_SIZE)
    for index in range(capacity + old, 2 * capacity):
        entries[index].key = NEVER
    for index in range(capacity - 1, 0, -1):
        left, right = entries[2 * index], entries[2 * index + 1]
        winner = (
            left if intrinsics.precedes(left.key, left.order, right.key, right.order) else right
        )
        entries[index].key = winner.key
        entries[index].order = winner.order
    ranking.entries = entries
    ranking.items = items
    ranking.capacity = capacity


@shared
def next_with_key(ranking: Ranking, key: int, slot: int) -> int:
    """The first slot after `slot` (-1 to begin) that has `key`, which no key is below; or -1."""
    entries = ranking.entries
    index = ranking.capacity + slot + 1
    if index == 2 * ranking.capacity:
        return -1
    while entries[index].key != key:
        while index & 1:
            index >>= 1
        if index == 0:
            return -1
        index += 1
    while index < ranking.capacity:
        index = 2 * index + (entries[2 * index].key != key)
    return index - ranking.capacity
