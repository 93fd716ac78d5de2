"""How far a study has got, as its folder tells it."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, TypeAlias

from clismo_exp.results.reader import ResultFolder
from clismo_exp.running.progress import Progress
from clismo_exp.wording import number

Row: TypeAlias = dict[str, Any]

_LAST_TRACKS = 2000  # a parent ends after its children, so the top of the tree is among the last
_CHILDREN_SHOWN = 3
_UNFINISHED = ("running", "stopped")


def progress_of(results: ResultFolder) -> Progress:
    manifest, state = results.manifest, results.status
    rate = manifest.done / manifest.seconds if state == "running" and manifest.seconds else 0
    leader = manifest.leader if state != "done" else ""
    return Progress(manifest.done, manifest.planned or 0, rate, leader)


def latest_tracks(results: ResultFolder) -> list[Row]:
    batches = deque(results.batches("tracks"), maxlen=2)
    return [row for b in batches for row in b.slice(max(len(b) - _LAST_TRACKS, 0)).to_pylist()]


def track_tree(tracks: list[Row]) -> list[str]:
    children: dict[int | None, list[Row]] = defaultdict(list)
    for row in sorted(tracks, key=lambda row: row["track"]):
        children[row["parent"]].append(row)
    return list(_tree(children, None, ""))


def _tree(children: dict[int | None, list[Row]], parent: int | None, indent: str) -> Iterator[str]:
    """Finished tracks are opened only near the top, and only the last few are shown."""
    rows = children.get(parent, [])
    live = [row for row in rows if row["state"] in _UNFINISHED][:_CHILDREN_SHOWN]
    ended = [row for row in rows if row["state"] not in _UNFINISHED][-_CHILDREN_SHOWN:]
    shown = sorted(ended + live, key=lambda row: row["track"])
    if len(shown) < len(rows):
        yield f"{indent}├─ ..."
    for row in shown:
        branch, below = ("└─ ", "   ") if row is shown[-1] else ("├─ ", "│  ")
        if parent is None:
            branch = below = ""
        figures = f"  n={row['n']:,} mean={number(row['mean'])}" if row["n"] else ""
        worker = f"  on {row['worker']}" if row["worker"] else ""
        yield f"{indent}{branch}{row['rule']} {row['label']}  [{row['state']}]{figures}{worker}"
        if row in live or not indent:
            yield from _tree(children, row["track"], indent + below)
