"""Python's side of `engine.runtime.checks`, for a runner of the checked build."""

import ctypes

import numpy as np

from clismo.engine.limits import MAX_MEMORY
from clismo.engine.memory import size_of
from clismo.engine.records.values import Chunk
from clismo.engine.runtime import arena
from clismo.engine.runtime.checks import Breach, Checks, Extent, Extents
from clismo.engine.state import Run
from clismo.native.codegen.values import shared_arrays

_SMALLEST_ALLOCATION = 16
_MESSAGES = {
    Breach.NULL: "{place}: there is no record at address {asked}",
    Breach.INDEX: "{place}: index {asked} is outside its {allowed} items",
    Breach.SPAN: "{place}: {asked} bytes do not fit in the {allowed} that are there",
    Breach.INVARIANT: "{place}",
}


class EngineError(AssertionError):
    """The checked build caught a fault of the engine or the compiler, never one of the model."""


class Checker:
    def __init__(self, run: Run) -> None:
        self.checks = Checks.create(run=run)
        # Room for the most that a replication may hold. Pages cost nothing until they are used.
        self._arena = np.zeros(arena.HEADER + MAX_MEMORY, np.uint8)
        self._arena_blocks = np.zeros(
            MAX_MEMORY // _SMALLEST_ALLOCATION * size_of(Extent), np.uint8
        )
        self.checks.of_arena.blocks = Extents(self._arena_blocks.ctypes.data)
        run.first_chunk = run.chunk = Chunk(self._arena.ctypes.data)
        run.first_chunk.size = MAX_MEMORY

    def begin(self) -> None:
        """Call it once Python has handed all its arrays to the run."""
        starts_and_sizes = ((array.ctypes.data, array.nbytes) for array in shared_arrays())
        blocks = np.array(sorted((start, start + size) for start, size in starts_and_sizes))
        # A view must not hide the rest of the array that it is part of.
        blocks[:, 1] = np.maximum.accumulate(blocks[:, 1])
        self._python_blocks = blocks
        self.checks.of_python.blocks = Extents(blocks.ctypes.data)
        self.checks.of_python.count = len(blocks)
        self.checks.breach = 0

    def raise_any_breach(self) -> None:
        checks, run = self.checks, self.checks.run
        if checks.breach:
            place = ctypes.string_at(checks.place).decode()
            what = _MESSAGES[Breach(checks.breach)].format(
                place=place, asked=checks.asked, allowed=checks.allowed
            )
            when = f"time {run.live.now / run.plan.scale:g}, replication {run.replication}"
            raise EngineError(f"an engine check failed in {what} ({when})")
