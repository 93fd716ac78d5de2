"""The inferred type of each attribute, result and variable."""

import json
from typing import Any

from clismo.semantics.flow import may_of
from clismo.semantics.typed import Slot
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
    slots = [*unit.parameters.values(), *unit.variables.values()]
    may = unit.result.may if unit.result else may_of(unit.found.returns)
    result = Slot(piece.title, piece.function.result, may)
    return {**_described(result), "variables": [_described(slot) for slot in slots]}


def _described(slot: Slot) -> dict[str, Any]:
    return {"name": slot.name, "type": slot.type and str(slot.type), "may_be": sorted(slot.may)}


def _line(entry: dict[str, Any]) -> str:
    may_be = f"  ({' or '.join(entry['may_be'])})" if entry["may_be"] else ""
    return f"{entry['name']}: {entry['type'] or 'no value'}{may_be}"
