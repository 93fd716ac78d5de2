"""The inferred type of each attribute, result and variable."""

import json
from typing import Any

from clismo.semantics.typed import Slot
from clismo.semantics.widening import structures_in
from clismo_exp.present.explain.pieces import Piece


def show_types(pieces: list[Piece], format: str) -> str:
    rows = [_row(piece) for piece in pieces]
    if format == "json":
        return json.dumps(rows)
    lines = []
    for row in rows:
        lines.append(_line(row))
        lines += [f"    {_line(variable)}" for variable in row["variables"]]
    return "\n".join(lines)


def _row(piece: Piece) -> dict[str, Any]:
    unit = piece.unit
    slots = [*unit.parameters.values(), *unit.given.values(), *unit.variables.values()]
    may_be = unit.result.may_be if unit.result else structures_in(unit.found.returns)
    result = Slot(piece.title, piece.function.result, may_be)
    return {**_described(result), "variables": [_described(slot) for slot in slots]}


def _described(slot: Slot) -> dict[str, Any]:
    return {"name": slot.name, "type": slot.type and str(slot.type), "may_be": sorted(slot.may_be)}


def _line(entry: dict[str, Any]) -> str:
    may_be = f"  ({' or '.join(entry['may_be'])})" if entry["may_be"] else ""
    return f"{entry['name']}: {entry['type'] or 'no value'}{may_be}"
