"""A hash table of records, which finds those of one hash; the caller compares them."""

from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD
from clismo.engine.records.values import Addresses, HashTable, Keyed
from clismo.engine.runtime import arena
from clismo.engine.state import Run


@inline
def first(table: HashTable, hash: int) -> Keyed:
    return Keyed(table.buckets[hash & (table.capacity - 1)] if table.capacity else 0)


@inline
def link(table: HashTable, record: Keyed) -> None:
    record.next_in_bucket = first(table, record.hash)
    table.buckets[record.hash & (table.capacity - 1)] = record.address


@shared
def add(run: Run, table: HashTable, record: Keyed) -> None:
    if table.count >= table.capacity:
        old, capacity = table.buckets, table.capacity
        table.capacity = max(8, 2 * capacity)
        table.buckets = Addresses(arena.allocate(run, table.capacity * WORD))
        for index in range(capacity):
            other = Keyed(old[index])
            while other:
                following = other.next_in_bucket
                link(table, other)
                other = following
    link(table, record)
    table.count += 1


@shared
def remove(table: HashTable, record: Keyed) -> None:
    table.count -= 1
    before = first(table, record.hash)
    if before == record:
        table.buckets[record.hash & (table.capacity - 1)] = record.next_in_bucket.address
        return
    while before.next_in_bucket != record:
        before = before.next_in_bucket
    before.next_in_bucket = record.next_in_bucket
