"""A table of replications, written in one fixed order and served again on a resume.

A study asks for replications in an order that depends on nothing but its inputs, and each gets
the next slot. Rows enter the table in the order of their slots, however they arrive. Those that
come early wait in memory, then in a hidden folder, so a straggler neither loses finished work nor
fills the memory.
"""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from clismo_exp.store.layout import ReplicationRequest, RowBlock, TableLayout
from clismo_exp.store.parts import PartFolder, SlotSpan

MOST_VALUES = 4_000_000  # held in memory before they are written
FULL_PART_VALUES = 1_000_000  # a smaller part is written again with its next rows added
# A part costs by its columns more than by its rows, so a very wide one has at least these.
_VERY_WIDE, _LEAST_ROWS = 10_000, 64


class Journal:
    """`accept` gets every block once and in order, stored or new. It may raise to refuse one."""

    def __init__(
        self,
        folder: Path,
        layout: TableLayout,
        accept: Callable[[RowBlock], object],
        notify: Callable[[str], object],
    ) -> None:
        self.layout = layout
        self.recalled = 0  # rows that did not have to be computed
        self._accept = accept
        self._stored = PartFolder(folder / layout.name, layout, notify)
        self._ahead = PartFolder(folder / f".{layout.name}-ahead", layout, notify)
        self._open: deque[ReplicationRequest] = deque()
        self._cursor = self._end = 0
        self._early: dict[int, RowBlock] = {}
        self._part: list[RowBlock] = []
        self._unwritten = self._has_earlier = False  # earlier rows than those of `_part`
        self._part_values = self._early_values = 0
        width = len(layout.row)
        self._least_values = _LEAST_ROWS * width if width > _VERY_WIDE else 0

    @property
    def replaying(self) -> bool:
        """Whether an earlier driver stored anything that is still to be asked for."""
        return any(parts.next_span(self._end) for parts in (self._stored, self._ahead))

    def reserve(self, request: ReplicationRequest) -> list[range]:
        """Give a request its slots, and return those of its replications that must be run."""
        request.slot, self._end = self._end, self._end + len(request.replications)
        gaps, slot = [], request.slot
        while slot < request.stop:
            span = self._next_span(slot)
            start = min(max(span.slot, slot), request.stop) if span else request.stop
            if start > slot:
                gaps.append(request.replications[slot - request.slot : start - request.slot])
            if span is None:
                break
            self.recalled += max(min(span.slot + span.rows, request.stop) - start, 0)
            slot = request.stop if span.failure else span.stop
        self._open.append(request)
        self._advance()
        return gaps

    def add(self, block: RowBlock) -> None:
        if block.slot >= self._cursor:  # or else it follows a failure, and is not wanted
            self._early[block.slot] = block
            self._early_values += block.rows.size
            self._advance()
        if self._early_values >= max(MOST_VALUES, self._least_values):
            self.flush()

    def held(self) -> dict[str, NDArray[Any]] | None:
        """The table's numeric columns, if all its rows are still in memory."""
        return self.layout.numbers(self._part) if self._part and not self._has_earlier else None

    def flush(self, *, last: bool = False) -> None:
        """Put all finished work on disk."""
        is_full = self._part_values >= max(FULL_PART_VALUES, self._least_values)
        self._write_part(close=is_full and not last)
        self._ahead.discard_before(self._cursor)
        if early := [self._early[slot] for slot in sorted(self._early) if slot >= self._cursor]:
            self._ahead.index(*self._ahead.write(early))
        self._early, self._early_values = {}, 0

    def _next_span(self, slot: int) -> SlotSpan | None:
        spans = [span for parts in (self._stored, self._ahead) if (span := parts.next_span(slot))]
        return min(spans, key=lambda span: max(span.slot, slot), default=None)

    def _advance(self) -> None:
        while self._open and (block := self._next_block(request := self._open[0])):
            self._accept(block)
            request.failure = block.failure
            self._cursor = request.stop if block.failure else block.slot + len(block.rows)
            if self._cursor == request.stop:
                self._open.popleft()
            if self._part_values >= max(MOST_VALUES, self._least_values):
                self._write_part(close=True)

    def _next_block(self, request: ReplicationRequest) -> RowBlock | None:
        """The block at the cursor, added to the table unless it is there already."""
        slot = self._cursor
        if block := self._early.pop(slot, None):
            self._early_values -= block.rows.size
        elif (stored := self._stored.next_span(slot)) and stored.slot <= slot:
            self._write_part(close=True)
            return self._stored.block(stored, request, slot, request.stop)
        elif (ahead := self._ahead.next_span(slot)) and ahead.slot <= slot:
            stop = min(request.stop, stored.slot) if stored else request.stop
            block = self._ahead.block(ahead, request, slot, stop)
        else:
            return None
        self._unwritten = True
        self._part.append(block)
        # A block of few rows costs more in objects than in values.
        self._part_values += block.rows.size + 50
        return block

    def _write_part(self, *, close: bool) -> None:
        if self._unwritten and self._part:
            self._stored.write(self._part)
        self._unwritten = False
        if close:
            self._part, self._part_values, self._has_earlier = [], 0, True
