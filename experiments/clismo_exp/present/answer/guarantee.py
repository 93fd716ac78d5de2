"""What `--guarantee` has shown, of which designs, and on what assumptions."""

from collections.abc import Iterator, Mapping
from typing import Any

from clismo_exp.present.answer.blocks import Line
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import counted, number

_SCOPES = {
    "sweep": "the sweep's {}",
    "space": "all {} that the search could return",
    "neighbourhood": "{}: the search's finalists and their neighbours, and no others",
}
_ASSUMPTION = (
    "The guarantee assumes that means over replications are close to normal. An event too rare to "
    "have shown, but large enough to matter, would void it."
)


def guarantees(manifest: Manifest) -> Iterator[Line]:
    if manifest.options.guarantee is None or manifest.status != "done":
        return
    for proof in manifest.guarantees:
        yield _statement(manifest, proof)
    proven = {proof["design"] for proof in manifest.guarantees}
    for design in manifest.chosen:
        if design not in proven:
            yield Line(f"Design {design} has no guarantee: the one that had it failed.", "trouble")
    if manifest.guarantees and manifest.random:
        yield Line(_ASSUMPTION, "aside")


def is_reached(manifest: Manifest, proof: Mapping[str, Any]) -> bool:
    return bool(proof["surely_feasible"] and proof["within"] <= manifest.options.guarantee)


def _statement(manifest: Manifest, proof: Mapping[str, Any]) -> Line:
    design, delta = f"design {proof['design']}", manifest.options.guarantee or 0
    among = _SCOPES[proof["scope"]].format(counted(proof["designs"], "design"))
    best = "best feasible one" if manifest.requirements else "best"
    sure = "with 95% probability, " if manifest.random else ""
    feasible = "feasible and " if manifest.requirements and proof["surely_feasible"] else ""
    margin = number(max(delta, proof["within"]))
    claim = f"{sure}{design} is {feasible}within {margin} of the {best} of {among}."
    if is_reached(manifest, proof):
        return Line(f"Guarantee: {claim}")
    doubt = "" if proof["surely_feasible"] else " It is too near a limit to be surely feasible."
    return Line(
        f"The guarantee of {number(delta)} was not reached within the replications that a design "
        f"may have. As it stands, {claim}{doubt}",
        "trouble",
    )
