# mypy: disable-error-code="empty-body"
"""What the checked build calls before it touches memory. The normal build has none of this.

An array is only an address, so its end is looked up: it is the end of the block that the address
lies in, which is one allocation of the arena or one of Python's arrays.
"""

from enum import IntEnum

from clismo.engine.linkage import external, inline, rare, shared
from clismo.engine.memory import Array, Part, Record
from clismo.engine.records.values import NAMES_END
from clismo.engine.runtime import intrinsics
from clismo.engine.state import Run


class Breach(IntEnum):
    NULL = 1
    INDEX = 2
    SPAN = 3
    INVARIANT = 4


class Extent(Record):
    start: int
    end: int


class Extents(Array[Extent]):
    pass


class ExtentTable(Part):
    blocks: Extents  # in order of address
    count: int


class Checks(Record):
    """What the checks know of one run's memory, and what they found wrong."""

    run: Run
    of_arena: ExtentTable
    of_python: ExtentTable
    breach: int
    place: int  # the address of a C string that says where
    asked: int
    allowed: int


@external
def current() -> Checks:
    """Each runner loads its own copy of the code, with its own record."""


@external
def require(condition: bool, message: str) -> None:
    """Ends a checked run unless the condition holds. The message must be a literal."""


@rare
def fail(breach: Breach, place: int, asked: int, allowed: int) -> None:
    checks = current()
    checks.breach = breach
    checks.place = place
    checks.asked = asked
    checks.allowed = allowed
    intrinsics.escape(checks.run.escape)


@shared
def note_block(start: int, size: int) -> None:
    """The checked arena is one chunk, so only a rewind makes a block start below another."""
    table = current().of_arena
    while table.count and table.blocks[table.count - 1].start >= start:
        table.count -= 1
    table.blocks[table.count].start = start
    table.blocks[table.count].end = start + size
    table.count += 1


@inline
def room_in(table: ExtentTable, address: int) -> int:
    low, high = 0, table.count
    while low < high:
        middle = (low + high) >> 1
        if table.blocks[middle].start <= address:
            low = middle + 1
        else:
            high = middle
    return max(table.blocks[low - 1].end - address, 0) if low else 0


@shared
def room_at(address: int) -> int:
    """The bytes from an address to the end of its block; 0 if it lies in none."""
    return room_in(current().of_arena, address) or room_in(current().of_python, address)


@inline
def holds(place: int, condition: bool) -> None:
    if not condition:
        fail(Breach.INVARIANT, place, 0, 0)


@inline
def record(place: int, address: int) -> None:
    """Refuses the number of a name too, and the -1 that stands for none."""
    if address < NAMES_END:
        fail(Breach.NULL, place, address, 0)


@inline
def within(place: int, index: int, length: int) -> None:
    if not 0 <= index < length:
        fail(Breach.INDEX, place, index, length)


@shared
def item(place: int, array: int, index: int, item_size: int) -> None:
    within(place, index, room_at(array) // item_size)


@shared
def span(place: int, start: int, size: int) -> None:
    if not 0 <= size <= room_at(start):
        fail(Breach.SPAN, place, size, room_at(start))
