"""What each box of the animated diagram holds, and how large that makes it."""

import math
from collections import defaultdict
from typing import Any

from clismo.model import Design, Model
from clismo.model.settings import PoolSettings
from clismo.semantics.types import ListOf
from clismo_exp.present.drawing.svg import text_width
from clismo_exp.present.explain.network import Network
from clismo_exp.wording import shortened, value_text

Json = dict[str, Any]

WIDTH, LINE = 192, 16
CELLS_IN_LINE, MOST_CELLS = 8, 24  # more servers than that are a bar
_MOST_FACTS, _MOST_LEVELS, _FACT_LETTERS, _TITLE_LETTERS = 2, 4, 30, 22
_TITLE, _BELOW = 24, 6


class Boxes:
    def __init__(self, model: Model, design: Design, network: Network) -> None:
        self._model, self._network = model, network
        self._pools = network.wiring.pools
        self._users = {
            need
            for name, step in network.wiring.steps.items()
            for need in (*step.needs, *network.wiring.may_take(name), step.owner)
            if need != name
        }
        self._levels: dict[str, list[Json]] = defaultdict(list)
        tracked = set(model.program.tracked)
        attributes = sorted(model.program.attributes.values(), key=lambda each: each.at)
        for each in sorted(attributes, key=lambda each: each.key not in tracked):
            if each.key in tracked or (each.assigned and not isinstance(each.type, ListOf)):
                level: Json = {"kind": "level", "key": each.key, "label": shortened(each.name, 14)}
                level |= {"tracked": each.key in tracked, "start": value_text(design[each.key])}
                self._levels[each.owner].append(level)

    def box(self, name: str, more_facts: list[str]) -> Json:
        network = self._network
        if name in network.steps:
            return self._filled(name, "step", network.steps[name] + more_facts, self._rows(name))
        if name in network.resources:
            pool = self._pools[name]
            rows = [] if pool.any_of else [_servers(pool)]
            return self._filled(name, "resource", network.resources[name], rows)
        if name == self._model.name:
            return self._filled(name, "simulation", more_facts, [])
        title = shortened(name, _TITLE_LETTERS)
        size = {"width": max(92, round(1.2 * text_width(title)) + 34), "height": 44}
        kind = "type" if name in network.clients else "end"
        return {**self._named(name, kind), **size, "facts": more_facts, "shown": [], "rows": []}

    def has_levels(self, name: str) -> bool:
        return name in self._levels

    def _named(self, name: str, kind: str) -> Json:
        structure = self._model.program.structures.get(name)
        # DefaultClient has no text of its own.
        at = structure.at.start if structure and structure.at.end > structure.at.start else None
        return {"name": name, "title": shortened(name, _TITLE_LETTERS), "kind": kind, "at": at}

    def _rows(self, name: str) -> list[Json]:
        step = self._network.wiring.steps[name]
        rows: list[Json] = [] if step.time_sharing else [{"kind": "waiting"}]
        count = step.pool.count
        has_cells = step.owner == name and not step.pool.is_notional and count is not None
        # Where each server has just one client, and at this step, its cell shows the client.
        is_plain = not (step.batch or step.time_sharing or step.keep or name in self._users)
        if not (has_cells and is_plain and (count or 0) <= MOST_CELLS):
            rows.append({"kind": "served"})
        return [*rows, _servers(step.pool)] if has_cells else rows

    def _filled(self, name: str, kind: str, facts: list[str], rows: list[Json]) -> Json:
        shown = [shortened(fact, _FACT_LETTERS) for fact in facts[:_MOST_FACTS]]
        levels = self._levels.get(name, [])
        rows, top = [*rows, *levels[:_MOST_LEVELS]], _TITLE + (LINE - 3) * len(shown)
        for row in rows:
            row["top"] = top
            top += LINE * row.get("lines", 1)
        box = {"width": WIDTH, "height": top + _BELOW, "facts": facts, "shown": shown}
        return {**self._named(name, kind), **box, "rows": rows, "levels": levels}


def _servers(pool: PoolSettings) -> Json:
    cells = pool.count if pool.count is not None and pool.count <= MOST_CELLS else 0
    lines = max(1, math.ceil(cells / CELLS_IN_LINE))
    return {"kind": "servers", "cells": cells, "lines": lines, "names": pool.names[:cells]}
