"""An answer as JSON."""

import json
import math
from typing import Any

from clismo_exp.places import place_name
from clismo_exp.present.answer.guarantee import is_reached
from clismo_exp.present.answer.several import evenly, scenarios_of
from clismo_exp.results.reader import ResultFolder

MOST_DESIGNS = 1000

_FROM_MANIFEST = (
    "study",
    "simulation",
    "kind",
    "seed",
    "goal",
    "objectives",
    "error",
    "warnings",
    "seconds",
    "workers",
    "done",
    "planned",
    "finalists",
    "ties",
    "infeasible",
    "ended_by",
    "neighbours",
)


def overview(results: ResultFolder) -> dict[str, Any]:
    """What the manifest knows."""
    known = {name: getattr(results.manifest, name) for name in _FROM_MANIFEST}
    return {"folder": place_name(results.folder), "status": results.status, **known}


def answer_data(results: ResultFolder, design: int | None = None) -> dict[str, Any]:
    """The rows of a search's finalists, or of the first designs of a sweep and its best."""
    manifest, total = results.manifest, results.count_designs()
    chosen = evenly(manifest.chosen, MOST_DESIGNS)
    if design is not None:
        results.values(design)  # which refuses a design that the folder lacks
        listed = {design}
    elif manifest.kind == "search":
        listed = {0, *manifest.finalists, *chosen, *scenarios_of(results, chosen).values()}
    else:
        listed = {*range(min(total, MOST_DESIGNS)), *chosen}
    best = None
    if manifest.best is not None:
        objective = results.estimate(manifest.headline[0])._asdict() if manifest.goal else None
        best = {"design": manifest.best, "values": results.best, "objective": objective}
    tables = {t: list(results.rows(t, listed)) for t in ("designs", "summary", "comparisons")}
    if manifest.has_several_answers:
        values, estimates = results.best_designs, results.estimates(chosen)
        tables["best_designs"] = [
            {
                "design": each,
                "values": values[each],
                "objectives": {
                    name: estimates[each][name]._asdict() for name in manifest.objectives
                },
            }
            for each in chosen
        ]
    if manifest.options.guarantee:
        tables["guarantees"] = [
            {**g, "reached": is_reached(manifest, g)} for g in manifest.guarantees
        ]
    if manifest.options.sensitivity:
        tables["sensitivity"] = results.sensitivity.to_pylist()
    return {**overview(results), "best": best, "design_count": total, **tables}


def to_json(value: object) -> str:
    """Strict JSON, which has no infinity: that becomes a string, and NaN null."""
    return json.dumps(_strict(value), allow_nan=False)


def _strict(value: object) -> object:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value
