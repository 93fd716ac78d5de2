"""`clismo-exp status`."""

from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from clismo.syntax.printing import printable
from clismo_exp.cli.options import PATH, json_option
from clismo_exp.errors import command
from clismo_exp.wording import counted, duration, number

if TYPE_CHECKING:
    from clismo_exp.results.reader import ResultFolder

Row: TypeAlias = dict[str, Any]

_LAST_TRACKS = 2000  # a parent ends after its children, so the top of the tree is among the last
_CHILDREN_SHOWN = 3
_UNFINISHED = ("running", "stopped")


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Show how far the study in DIR has got, and its track tree. It reads only the files."""
    from clismo_exp.present.answer.data import overview, to_json
    from clismo_exp.results.reader import ResultFolder

    results = ResultFolder(folder)
    batches = deque(results.batches("tracks"), maxlen=2)
    tracks = [row for b in batches for row in b.slice(max(len(b) - _LAST_TRACKS, 0)).to_pylist()]
    if as_json:
        click.echo(to_json({**overview(results), "tracks": tracks}))
        return
    children: dict[int | None, list[Row]] = defaultdict(list)
    for row in sorted(tracks, key=lambda row: row["track"]):
        children[row["parent"]].append(row)
    click.echo(printable("\n".join([*_progress(results), "", *_tree(children, None, "")])))


def _progress(results: "ResultFolder") -> Iterator[str]:
    from clismo_exp.running.progress import Progress

    manifest, state = results.manifest, results.status
    yield f"{manifest.simulation} in {manifest.study}: {state}"
    rate = manifest.done / manifest.seconds if state == "running" and manifest.seconds else 0
    leader = manifest.leader if state != "done" else ""
    yield str(Progress(manifest.done, manifest.planned or 0, rate, leader))
    workers = f"{counted(manifest.workers, 'worker')} ({manifest.executor or 'none yet'})"
    yield f"{duration(manifest.seconds)} on {workers}; last written {manifest.updated}"
    if manifest.error:
        yield manifest.error
    if state in ("stopped", "interrupted"):
        yield f"To go on: {command('resume', results.folder)}"


def _tree(children: dict[int | None, list[Row]], parent: int | None, indent: str) -> Iterator[str]:
    """Finished tracks are opened only near the top, and only the last few are shown."""
    rows = children.get(parent, [])
    live = [row for row in rows if row["state"] in _UNFINISHED][:_CHILDREN_SHOWN]
    ended = [row for row in rows if row["state"] not in _UNFINISHED][-_CHILDREN_SHOWN:]
    shown = sorted(ended + live, key=lambda row: row["track"])
    if len(shown) < len(rows):
        yield f"{indent}├─ ..."
    for row in shown:
        last = row is shown[-1]
        branch, below = ("", "") if parent is None else ("└─ ", "   ") if last else ("├─ ", "│  ")
        figures = f"  n={row['n']:,} mean={number(row['mean'])}" if row["n"] else ""
        worker = f"  on {row['worker']}" if row["worker"] else ""
        yield f"{indent}{branch}{row['rule']} {row['label']}  [{row['state']}]{figures}{worker}"
        if row in live or not indent:
            yield from _tree(children, row["track"], indent + below)
