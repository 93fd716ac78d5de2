"""How the study was run: the workers' timeline and the track tree."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.present.report.axes import Axis, numeric
from clismo_exp.present.report.chart import MAIN, Chart
from clismo_exp.present.report.parts import Figure, Fold, Part
from clismo_exp.present.report.subject import Subject
from clismo_exp.store.arrays import to_numpy
from clismo_exp.wording import counted, duration, number, shortened

_SLOTS = 160
_MOST_WORKERS = 24
_MOST_TRACKS = 400
_AT_EACH_END = 4
_OPEN_LEVELS = 2
_ROOT = -1  # the parent of a track that has none


def work(subject: Subject) -> Iterator[Part]:
    columns = ["track", "parent", "start", _finish(subject)]
    tracks, parents, starts, ends = subject.numbers("tracks", columns)
    if not len(tracks):
        return
    if not np.isnan(ends).all():
        edges = np.linspace(np.nanmin(starts), np.nanmax(ends) + 1e-6, _SLOTS + 1)
        if busy := _busy_shares(subject, edges):
            yield _timeline(busy, edges - edges[0])
    tree = _Tree(subject, tracks, parents)
    yield Fold("The track tree", tree.folds(_ROOT, 0), counted(len(tracks), "track"), is_open=True)


def _finish(subject: Subject) -> str:
    return "finish" if subject.manifest.format > 1 else "end"


def _busy_shares(subject: Subject, edges: Floats) -> dict[str, Floats]:
    """The share of each slot of time that each worker spent on leaves."""
    busy: dict[str, Floats] = {}
    for batch in subject.results.batches("tracks", ["worker", "start", _finish(subject)]):
        workers = np.array([name or "" for name in batch.column("worker").to_pylist()])
        starts, ends = to_numpy(batch.column("start")), to_numpy(batch.column(_finish(subject)))
        for worker in filter(None, dict.fromkeys(workers.tolist())):
            own = (workers == worker) & ~np.isnan(starts + ends)
            spent = _time_since(starts[own], edges) - _time_since(ends[own], edges)
            busy[worker] = busy.get(worker, 0) + np.diff(spent) / np.diff(edges)
    return busy


def _time_since(moments: Floats, edges: Floats) -> Floats:
    """At each edge, the sum of the times since the moments that came before it."""
    moments = np.sort(moments)
    before = np.searchsorted(moments, edges)
    return np.asarray(before * edges - np.append(0, np.cumsum(moments))[before], np.float64)


def _timeline(busy: dict[str, Floats], edges: Floats) -> Figure:
    names = sorted(busy, key=lambda name: (len(name), name))
    groups = np.array_split(np.array(names), min(len(names), _MOST_WORKERS))[::-1]
    labels = [shortened(g[0], 20) if len(g) == 1 else f"{len(g)} workers" for g in groups]
    y = Axis(-0.5, len(groups) - 0.5, list(enumerate(labels)))
    chart = Chart(numeric(edges, title="seconds", margin=0), y, height=24 * len(groups))
    for row, group in enumerate(groups):
        shares = np.mean([busy[name] for name in group], axis=0).clip(0, 1).round(1)
        changes = [0, *(np.flatnonzero(np.diff(shares)) + 1), _SLOTS]
        for first, last in pairwise(changes):
            if shares[first]:
                sides = (edges[first], edges[last]), (row - 0.35, row + 0.35)
                chart.box(*sides, f"cell {MAIN}", shares[first])
    share = np.mean([each.clip(0, 1) for each in busy.values()])
    note = f"{counted(len(busy), 'worker')}, simulating for {share:.0%} of the time."
    return Figure("When each worker was busy", chart.svg(), note, wide=True)


class _Tree:
    """The top of the tree, with the first and last few children of each track."""

    def __init__(self, subject: Subject, tracks: Floats, parents: Floats) -> None:
        self._finish = _finish(subject)
        parents = np.nan_to_num(parents, nan=_ROOT)
        order = np.lexsort((tracks, parents))
        tracks, parents = tracks[order], parents[order]
        self._children: dict[int, tuple[list[int], int]] = {}
        shown = [_ROOT]
        for parent in shown:
            children = tracks[slice(*np.searchsorted(parents, [parent, parent + 1]))]
            kept = np.delete(children, np.s_[_AT_EACH_END:-_AT_EACH_END]).astype(int).tolist()
            kept = kept if len(shown) < _MOST_TRACKS else []
            self._children[parent] = kept, len(children) - len(kept)
            shown += kept
        self._rows: dict[int, dict[str, Any]] = {}
        for batch in subject.results.batches("tracks"):
            for at in np.flatnonzero(np.isin(to_numpy(batch.column("track")), shown)):
                (row,) = batch.slice(at, 1).to_pylist()
                self._rows[row["track"]] = row

    def folds(self, parent: int, level: int) -> list[Fold]:
        kept, left_out = self._children[parent]
        folds = [self._fold(self._rows[track], level) for track in kept if track in self._rows]
        if left_out:
            folds.insert(_AT_EACH_END, Fold("", note=f"… {counted(left_out, 'more track')}"))
        return folds

    def _fold(self, row: dict[str, Any], level: int) -> Fold:
        facts = [row["rule"] if row["label"] else "", row["state"], row["worker"]]
        if row["n"]:
            facts.append(f"mean {number(row['mean'])} of {row['n']:,}")
        if row["start"] is not None and row[self._finish] is not None:
            seconds = row[self._finish] - row["start"]
            facts.append(
                f"{number(1000 * round(seconds, 4))} ms" if seconds < 1 else duration(seconds)
            )
        children = self.folds(row["track"], level + 1)
        title = row["label"] or row["rule"]
        return Fold(title, children, " · ".join(filter(None, facts)), level < _OPEN_LEVELS)
