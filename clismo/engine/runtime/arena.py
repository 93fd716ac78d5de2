"""A replication's memory: taken piece by piece, never moved, and all released at once."""

import sys

from clismo.engine.features import Feature, uses
from clismo.engine.limits import MAX_MEMORY
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD, size_of
from clismo.engine.records.values import Chunk
from clismo.engine.runtime import callbacks, checks, intrinsics
from clismo.engine.state import Run
from clismo.ir.faults import Fault

CHUNK_SIZE = 1 << 20
# In a system beyond this size, finding a client's page would take longer than its event.
LARGE_CHUNK_SIZE = 16 << 20
LARGE_PAGE = 2 << 20
HAS_LARGE_PAGES = sys.platform == "linux"
HEADER = size_of(Chunk)
CACHE_LINE = 64


@shared
def allocate(run: Run, size: int) -> int:
    """Zeroed memory."""
    if uses(run, Feature.CHECKED):
        checks.note_block(run.free, size)
        size = max(size, 1)  # an empty block must not share the next one's address
    size = (size + 15) & -16
    run.allocated += size
    if run.allocated > MAX_MEMORY:
        callbacks.fail(run, Fault.OUT_OF_MEMORY, callbacks.NO_SITE, 0)
    if size > run.free_end - run.free:
        is_large = run.allocated > LARGE_CHUNK_SIZE
        add_chunk(run, max(size, LARGE_CHUNK_SIZE if is_large else CHUNK_SIZE))
    address = run.free
    run.free += size
    intrinsics.zero(address, size)
    return address


@shared
def add_chunk(run: Run, size: int) -> None:
    chunk = Chunk(intrinsics.obtain(HEADER + size))
    if not chunk:
        callbacks.fail(run, Fault.OUT_OF_MEMORY, callbacks.NO_SITE, 0)
    if HAS_LARGE_PAGES and size >= LARGE_CHUNK_SIZE:
        intrinsics.prefer_large_pages((chunk.address + LARGE_PAGE) & -LARGE_PAGE, size - LARGE_PAGE)
    chunk.next = run.chunk
    chunk.size = size
    run.chunk = chunk
    run.free = chunk.address + HEADER
    run.free_end = run.free + size


@shared
def rewind(run: Run) -> None:
    """Releases everything. The first chunk is Python's, and is all that small models need."""
    while run.chunk != run.first_chunk:
        chunk = run.chunk
        run.chunk = chunk.next
        intrinsics.give_back(chunk.address)
    run.free = run.first_chunk.address + HEADER
    run.free_end = run.free + run.first_chunk.size
    run.allocated = 0


@inline
def allocate_aligned(run: Run, size: int, offset: int) -> int:
    """So that a cache line begins `offset` bytes into it."""
    if uses(run, Feature.CHECKED):  # padding would hide an overrun
        return allocate(run, size)
    start = allocate(run, size + CACHE_LINE - WORD)
    return start + (-(start + offset) & (CACHE_LINE - 1))
