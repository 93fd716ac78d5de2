"""Gathers the histograms of each request's blocks, in any order, until it has a digest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from time import monotonic

from clismo.native.run.histograms import Histograms, merged
from clismo_exp.array_types import Ints
from clismo_exp.stats.percentiles import Digest, digest_of, empty_digest
from clismo_exp.store.digests import Digests, SavedPool, save_pools, saved_pools
from clismo_exp.store.layout import ReplicationRequest

_MOST_IDLE_BYTES = 100_000_000
_MOST_UNMERGED_BYTES = 16_000_000  # a year's periods are more than that in each block
_SAVING_SHARE = 0.03  # of the driver's time


@dataclass(slots=True)
class _Pool:
    held: list[range] = field(default_factory=list)
    parts: list[Histograms] = field(default_factory=list)
    unmerged_bytes: int = 0
    idle_bytes: int = 0  # its size, while it waits for the design's next request

    def add(self, replications: range, histograms: Histograms) -> None:
        self.held = _joined([*self.held, replications])
        self.parts.append(histograms)
        self.unmerged_bytes += histograms.bytes
        # A merge copies all that is there, so it waits until there is more than that to add.
        if self.unmerged_bytes > min(4 * self.parts[0].bytes, _MOST_UNMERGED_BYTES):
            self.histograms()

    def histograms(self) -> Histograms:
        if len(self.parts) > 1:
            self.parts, self.unmerged_bytes = [merged(self.parts)], 0
        return self.parts[0]


class Pools:
    """With `cumulative`, a request is pooled with all the design's replications before it.

    Memory is bounded because a pool can always be dropped: its replications are then run again.
    """

    def __init__(self, folder: Path, buckets_per_bin: Ints, *, cumulative: bool) -> None:
        self._folder = folder
        self._buckets_per_bin = buckets_per_bin
        self._cumulative = cumulative
        self._digests = Digests(folder, len(buckets_per_bin))
        self._pools = {
            (saved.design, saved.start): _Pool(saved.held, [saved.histograms])
            for saved in saved_pools(folder)
        }
        self._open: set[int] = set()  # the slots of the requests that have no digest yet
        self._idle_bytes = 0
        self._changed = False
        self._next_save = 0.0

    def extent(self, request: ReplicationRequest) -> range:
        """The replications that the request's digest covers."""
        return range(request.replications.stop) if self._cumulative else request.replications

    def open(self, request: ReplicationRequest) -> list[range]:
        """The replications whose histograms are still needed."""
        whole = self.extent(request)
        key = request.design, whole.start
        pool = self._pools.get(key)
        goes_further = pool is not None and pool.held[-1].stop > whole.stop
        if digest := self._digests.find(request.design, whole):
            if not (request.may_grow or goes_further):
                self._drop(key)
            request.take_digest(digest)
            return []
        self._open.add(request.slot)
        if pool is None or goes_further:
            self._drop(key)
            return [whole]
        self._idle_bytes -= pool.idle_bytes
        pool.idle_bytes = 0
        missing = [span for span, (held,) in cut(whole, pool.held) if not held]
        if not missing:
            self._complete(request, pool)
        return missing

    def add(
        self, request: ReplicationRequest, replications: range, pooled: Histograms | Digest
    ) -> None:
        if request.slot not in self._open:
            return  # it has failed
        if isinstance(pooled, Digest):
            return self._close(request, pooled)
        whole = self.extent(request)
        pool = self._pools.setdefault((request.design, whole.start), _Pool())
        pool.add(replications, pooled)
        self._changed = True
        if pool.held == [whole]:
            self._complete(request, pool)

    def fail(self, request: ReplicationRequest) -> None:
        """A design that cannot be run to the end has no percentiles."""
        if request.slot in self._open:
            self._drop((request.design, self.extent(request).start))
            self._close(request, empty_digest(len(self._buckets_per_bin)))

    def release(self, design: int) -> None:
        """The design will get no more replications."""
        self._drop((design, 0))

    def release_all(self) -> None:
        for key in list(self._pools):
            self._drop(key)

    def flush(self, *, last: bool) -> None:
        self._digests.flush()
        if self._changed and (last or monotonic() >= self._next_save):
            start, pools = monotonic(), self._pools.items()
            save_pools(self._folder, [SavedPool(*key, p.held, p.histograms()) for key, p in pools])
            self._next_save = start + (monotonic() - start) / _SAVING_SHARE
            self._changed = False

    def _complete(self, request: ReplicationRequest, pool: _Pool) -> None:
        histograms = pool.histograms()
        if request.may_grow and self._idle_bytes < _MOST_IDLE_BYTES:
            pool.idle_bytes = histograms.bytes
            self._idle_bytes += pool.idle_bytes
        else:
            self._drop((request.design, self.extent(request).start))
        self._close(request, digest_of(histograms, self._buckets_per_bin))

    def _close(self, request: ReplicationRequest, digest: Digest) -> None:
        self._open.remove(request.slot)
        self._digests.add(request.design, self.extent(request), digest)
        request.take_digest(digest)

    def _drop(self, key: tuple[int, int]) -> None:
        if pool := self._pools.pop(key, None):
            self._idle_bytes -= pool.idle_bytes
            self._changed = True


def cut(whole: range, *lists: Sequence[range]) -> Iterator[tuple[range, list[bool]]]:
    """The pieces into which lists of ranges cut a range, and which of the lists hold each."""
    if all(spans == [whole] for spans in lists):  # as for each design of a new sweep
        yield whole, [True] * len(lists)
        return
    ends = {end for spans in (*lists, [whole]) for span in spans for end in (span.start, span.stop)}
    for start, stop in pairwise(sorted(ends)):
        yield range(start, stop), [any(start in span for span in spans) for spans in lists]


def _joined(spans: list[range]) -> list[range]:
    joined: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and joined[-1].stop == span.start:
            joined[-1] = range(joined[-1].start, span.stop)
        else:
            joined.append(span)
    return joined
