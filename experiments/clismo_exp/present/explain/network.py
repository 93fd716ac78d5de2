"""The steps, and the ways between them that the model allows. Nothing is simulated."""

import json
import math
from collections.abc import Iterator

from clismo.model import Design, Model
from clismo.semantics.checker import Checked
from clismo.semantics.vocabulary import EXIT
from clismo.semantics.widening import structures_in
from clismo_exp.present.drawing import Node
from clismo_exp.present.explain.graph import Graph
from clismo_exp.wording import counted, value_text

_LOST = "(lost)"  # no structure can have this name
_Way = tuple[str, str, str]  # from, to and why


def show_network(model: Model, checked: Checked, format: str) -> str:
    design = model.design()
    steps = {name: list(_facts(design, name)) for name in design[f"{model.name}.steps"]}
    places = {*steps, *model.client_types, EXIT, _LOST}
    ways = [way for way in _ways(model, checked, list(steps)) if way[1] in places]
    if format == "json":
        listed = [dict(zip(("from", "to", "by"), way, strict=True)) for way in ways]
        return json.dumps({"steps": steps, "ways": listed})
    if format == "text":
        lines = []
        for name in (*model.client_types, *steps):
            lines.append(f"{name}: {'; '.join(steps.get(name, ['arrives']))}")
            lines += [f"    -> {to}  {why}".rstrip() for start, to, why in ways if start == name]
        return "\n".join(lines)
    graph = Graph()
    numbers = {
        name: graph.add(Node(name, steps[name]) if name in steps else Node(name, style="terminal"))
        for name in dict.fromkeys([*model.client_types, *steps, *(way[1] for way in ways)])
    }
    for start, to, why in ways:
        graph.link(numbers[start], numbers[to], why)
    return graph.svg()


def _facts(design: Design, step: str) -> Iterator[str]:
    servers = design[f"{step}.servers"]
    if isinstance(servers, str):
        yield f"shares the servers of {servers}"
    elif isinstance(servers, int | float):
        yield "unlimited servers" if servers == math.inf else counted(int(servers), "server")
    else:
        yield f"{'servers' if isinstance(servers[0], str) else 'rota'} {value_text(tuple(servers))}"
    if (limit := design[f"{step}.queue_limit"]) != math.inf:
        yield counted(int(limit), "waiting place")
    if design[f"{step}.keep"]:
        yield "the client keeps its server"
    if released := design[f"{step}.releases"]:
        yield f"releases {', '.join(released)}"


def _ways(model: Model, checked: Checked, steps: list[str]) -> Iterator[_Way]:
    ends = {
        (unit.owner.name, unit.name): sorted(structures_in(unit.found.returns))
        for unit in checked.units.functions
        if unit.owner
    }
    for client in model.client_types:
        yield from ((client, to, "") for to in ends.get((client, "entry"), steps[:1]))
    design = model.design()
    for step, following in zip(steps, [*steps[1:], EXIT], strict=True):
        routed = ends.get((step, "route"))
        yield from ((step, to, "route" if routed else "") for to in routed or [following])
        limited = design[f"{step}.queue_limit"] != math.inf
        if limited or (step, "balk") in ends or (step, "patience") in ends:
            for to in ends.get((step, "divert"), [EXIT]):
                yield (step, _LOST, "") if to == EXIT else (step, to, "divert")
