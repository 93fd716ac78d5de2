"""A folder of Parquet parts, and which of the journal's slots they hold."""

import json
import zlib
from bisect import bisect_right, insort
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from clismo.ir.faults import Fault, RunError
from clismo.syntax.span import Span
from clismo_exp.array_types import Floats
from clismo_exp.errors import OtherCourse
from clismo_exp.store.arrays import to_matrix
from clismo_exp.store.atomic import remove
from clismo_exp.store.files import part_path, parts_of, read_part, sound_note, write_table
from clismo_exp.store.layout import ReplicationRequest, RowBlock, TableLayout

_slot = attrgetter("slot")


class SlotSpan(NamedTuple):
    """Rows of a part that fill consecutive slots. A failure takes the slot after them."""

    slot: int
    rows: int
    failure: RunError | None
    path: Path
    offset: int
    failed_design: int | None  # a checksum, since a failure has no row to name its design

    @property
    def stop(self) -> int:
        end = self.slot + self.rows
        return end if self.failure is None else end + 1


class PartFolder:
    """Each part lists its spans in its footer. A damaged part is removed, to be computed again."""

    def __init__(self, folder: Path, layout: TableLayout, notify: Callable[[str], object]) -> None:
        self.folder = folder
        self.spans: list[SlotSpan] = []
        self._layout = layout
        self._load = lru_cache(maxsize=2)(self._read)
        for path in parts_of(folder):
            note = sound_note(path, layout.names_in_order)
            if note is None:
                notify(f"{path} is damaged; its replications will be run again.")
                remove(path)
            else:
                self.index(path, note)

    def write(self, blocks: Sequence[RowBlock]) -> tuple[Path, Any]:
        """Write blocks as a part, in place of one that begins at the same slot."""
        note: list[list[Any]] = []
        for block in blocks:
            failure = block.failure and _encode(block.failure, block.request)
            if note and note[-1][2] is None and note[-1][0] + note[-1][1] == block.slot:
                note[-1][1:] = note[-1][1] + len(block.rows), failure
            else:
                note.append([block.slot, len(block.rows), failure])
        self.folder.mkdir(exist_ok=True)
        path = part_path(self.folder, blocks[0].slot)
        write_table(path, self._layout.table(blocks), note)
        return path, note

    def index(self, path: Path, note: Any) -> None:
        offset = 0
        for slot, rows, failure in note:
            error, design = _decode(failure) if failure else (None, None)
            insort(self.spans, SlotSpan(slot, rows, error, path, offset, design), key=_slot)
            offset += rows

    def next_span(self, slot: int) -> SlotSpan | None:
        """The span that holds a slot, or else the first one after it."""
        place = bisect_right(self.spans, slot, key=_slot)
        if place and self.spans[place - 1].stop > slot:
            return self.spans[place - 1]
        return self.spans[place] if place < len(self.spans) else None

    def block(self, span: SlotSpan, request: ReplicationRequest, slot: int, stop: int) -> RowBlock:
        """What a span holds of a request, from `slot` to `stop`."""
        keys, rows = self._load(span.path)
        start = span.offset + slot - span.slot
        count = min(stop, span.slot + span.rows) - slot
        first = request.replications[slot - request.slot]
        for row in {0, count - 1} if count else ():
            _expect(keys, start + row, request, first + row, span.path)
        failure = span.failure if span.stop <= stop else None
        if failure and span.failed_design not in (None, _identity(request)):
            raise OtherCourse(span.path)
        return RowBlock(request, slot, rows[start : start + count], failure)

    def discard_before(self, slot: int) -> None:
        """Remove the parts that hold nothing from a slot on."""
        wanted = {span.path for span in self.spans if span.stop > slot}
        for path in {span.path for span in self.spans} - wanted:
            remove(path)
        self.spans = [span for span in self.spans if span.path in wanted]
        if not wanted and self.folder.exists():
            self._load.cache_clear()
            self.folder.rmdir()

    def _read(self, path: Path) -> tuple[list[pa.ChunkedArray], Floats]:
        table, layout = read_part(path), self._layout
        keys = ["design", "replication", *(field.name for field in layout.varied)]
        return [table.column(key) for key in keys], to_matrix(table, layout.row).T


def _expect(
    keys: list[pa.ChunkedArray], row: int, request: ReplicationRequest, replication: int, path: Path
) -> None:
    """A replay that asks for other designs than were stored is not the same study."""
    for column, wanted in zip(keys, (request.design, replication, *request.values), strict=True):
        found = column[row].as_py()
        found = tuple(found) if isinstance(found, list) else found
        if found != wanted and "nan" not in repr(wanted):
            raise OtherCourse(path)


def _identity(request: ReplicationRequest) -> int:
    return zlib.crc32(json.dumps([request.design, request.values]).encode())


def _encode(error: RunError, request: ReplicationRequest) -> str:
    fields = error.fault, error.message, error.at, error.time, error.replication
    return json.dumps([*fields, _identity(request)])


def _decode(text: str) -> tuple[RunError, int | None]:
    """Format 1 does not say which design failed."""
    fault, message, at, time, replication, *design = json.loads(text)
    return RunError(Fault(fault), message, Span(*at), time, replication), next(iter(design), None)
