"""Operations on a model's lists. Every item is one word."""

import math
from enum import IntEnum

from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import WORD, size_of
from clismo.engine.records.entities import Instance
from clismo.engine.records.values import NAMES_END, Items, List
from clismo.engine.runtime import arena, callbacks, intrinsics
from clismo.engine.state import Run
from clismo.ir.faults import MAX_LIST_LENGTH, Fault

LIST_SIZE = size_of(List)


class Equality(IntEnum):
    WORDS = 0
    FLOATS = 1
    INSTANCES = 2  # which also equal the name of their type


@rare
def grow(run: Run, site: int, items: List, length: int) -> None:
    if length > MAX_LIST_LENGTH:
        callbacks.fail(run, Fault.TOO_LARGE, site, 0)
    items.capacity = min(max(length, 2 * items.capacity, 4), MAX_LIST_LENGTH)
    larger = arena.allocate(run, items.capacity * WORD)
    intrinsics.move(larger, items.items.address, items.length * WORD)
    items.items = Items(larger)


@inline
def resize(run: Run, site: int, items: List, length: int) -> None:
    if length > items.capacity:
        grow(run, site, items, length)
    items.length = length


@inline
def position(run: Run, site: int, items: List, index: int) -> int:
    if intrinsics.unsigned_below(index, items.length):
        return index
    if not -items.length <= index < 0:
        callbacks.refuse(run, site, items.address, index)
    return index + items.length


@inline
def get_at(run: Run, site: int, items: List, index: int) -> int:
    return items.items[position(run, site, items, index)]


@inline
def set_at(run: Run, site: int, items: List, index: int, item: int) -> None:
    items.items[position(run, site, items, index)] = item


@inline
def append(run: Run, site: int, items: List, item: int) -> None:
    length = items.length
    resize(run, site, items, length + 1)
    items.items[length] = item


@shared
def create(run: Run) -> List:
    return List(arena.allocate(run, LIST_SIZE))


@inline
def add(run: Run, items: List, item: int) -> None:
    """`append`, for the engine's own lists."""
    append(run, callbacks.NO_SITE, items, item)


@shared
def assign(run: Run, target: List, source: List) -> None:
    resize(run, callbacks.NO_SITE, target, source.length)
    intrinsics.move(target.items.address, source.items.address, source.length * WORD)


@shared
def floats(run: Run, target: List, source: List) -> None:
    resize(run, callbacks.NO_SITE, target, source.length)
    for index in range(source.length):
        target.items[index] = intrinsics.bits_of(source.items[index])


@shared
def concat(run: Run, site: int, target: List, left: List, right: List) -> None:
    first, second = left.length, right.length
    resize(run, site, target, first + second)
    intrinsics.move(target.items.address + first * WORD, right.items.address, second * WORD)
    intrinsics.move(target.items.address, left.items.address, first * WORD)


@shared
def repeat(run: Run, site: int, target: List, source: List, times: int) -> None:
    done = source.length
    length = done * min(max(times, 0), MAX_LIST_LENGTH + 1)
    resize(run, site, target, length)
    start = target.items.address
    intrinsics.move(start, source.items.address, min(done, length) * WORD)
    while done < length:
        intrinsics.move(start + done * WORD, start, min(done, length - done) * WORD)
        done *= 2


@inline
def same(a: int, b: int, equality: Equality) -> bool:
    if equality == Equality.FLOATS:
        return intrinsics.float_of(a) == intrinsics.float_of(b)
    if equality == Equality.INSTANCES and min(a, b) < NAMES_END <= max(a, b):
        return Instance(max(a, b)).kind == min(a, b)
    return a == b


def contains(items: List, item: int, equality: Equality) -> bool:
    index = 0
    while index < items.length and not same(items.items[index], item, equality):
        index += 1
    return index < items.length


@shared
def equal(left: List, right: List, equality: Equality) -> bool:
    if left.length != right.length:
        return False
    index = 0
    while index < left.length and same(left.items[index], right.items[index], equality):
        index += 1
    return index == left.length


@shared
def sum_int(run: Run, site: int, items: List) -> int:
    total = 0
    for index in range(items.length):
        if intrinsics.add_overflows(total, items.items[index]):
            callbacks.fail(run, Fault.OVERFLOW, site, 0)
        total += items.items[index]
    return total


@shared
def sum_float(items: List) -> float:
    total = 0.0
    for index in range(items.length):
        total += intrinsics.float_of(items.items[index])
    return total


@shared
def mean_int(items: List) -> float:
    total = 0.0
    for index in range(items.length):
        total += items.items[index]
    return total / items.length if items.length else math.nan


@shared
def mean_float(items: List) -> float:
    return sum_float(items) / items.length if items.length else math.nan


@inline
def extreme(run: Run, site: int, items: List, of_floats: bool, largest: bool) -> int:
    if items.length == 0:
        callbacks.refuse(run, site, items.address, 0)
    best = items.items[0]
    for index in range(1, items.length):
        item = items.items[index]
        low, high = (best, item) if largest else (item, best)
        if intrinsics.float_of(low) < intrinsics.float_of(high) if of_floats else low < high:
            best = item
    return best
