"""One replication, for the player.

Every request says which replication it means, so a worker that was stopped, or that has served
another tab meanwhile, simply records it again.
"""

import json
from functools import lru_cache
from typing import Any

from clismo_exp import api
from clismo_exp.present.animation import Animation
from clismo_exp.running import single
from clismo_exp.running.progress import Watcher
from clismo_exp.running.single import Single
from clismo_exp.studio.tasks.loading import load, whole_number
from clismo_exp.studio.workspace import Workspace


def opening(workspace: Workspace, which: dict[str, Any]) -> dict[str, Any]:
    """`which` has a `replication`, and the arguments of either `_stored` or `_written`."""
    _recorded.cache_clear()  # a data file may have changed
    chosen, animation = _recorded(workspace, json.dumps(which))
    if "folder" in which:
        caption = f"{which['folder']}: {chosen.which}"
    else:
        caption = ", ".join(f"{key} = {value}" for key, value in which["changes"].items())
        caption = f"What if {caption}" if caption else ""
    source = chosen.model.source
    text = None if source.is_tree else "\n".join(line.rstrip("\r") for line in source.lines)
    return {"opening": animation.opening(), "caption": caption, "text": text}


def window(workspace: Workspace, which: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    return _recorded(workspace, json.dumps(which))[1].window(request)


@lru_cache(2)
def _recorded(workspace: Workspace, which: str) -> tuple[Single, Animation]:
    arguments = json.loads(which)
    replication = whole_number("the replication", arguments.pop("replication")) or 0
    chosen = (_stored if "folder" in arguments else _written)(workspace, replication, **arguments)
    return chosen, Animation(chosen.model, chosen.design, chosen.seed, replication)


def _stored(workspace: Workspace, replication: int, folder: str, design: str) -> Single:
    number = whole_number("the design", design) or 0
    return single.stored(workspace.result_folder(folder), number, replication, Watcher())


def _written(
    workspace: Workspace,
    replication: int,
    file: str,
    text: str,
    simulation: str | None,
    changes: dict[str, str],
) -> Single:
    model = load(workspace, file, text, simulation)
    return single.written(api.study_of(model, {"mode": "run", "set": changes}), 0, replication)
