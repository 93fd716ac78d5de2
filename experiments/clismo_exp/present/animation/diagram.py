"""The flow diagram that the player draws: boxes and edges in their places. Nothing is run."""

from collections import Counter, defaultdict
from itertools import pairwise

from clismo.model import Design, Model
from clismo.model.reach import LOST
from clismo.semantics.types import CLIENT
from clismo.semantics.vocabulary import EXIT
from clismo_exp.errors import InputError
from clismo_exp.present.animation.boxes import CELLS_IN_LINE, LINE, Boxes, Json
from clismo_exp.present.drawing.curves import WIDEST_TURN, curve
from clismo_exp.present.drawing.folding import fold
from clismo_exp.present.drawing.layout import lay_out
from clismo_exp.present.drawing.svg import text_width
from clismo_exp.present.explain.graph import MAX_NODES
from clismo_exp.present.explain.network import Network, Way, network_of
from clismo_exp.wording import shortened, value_text

_ROOM = (1000, 560)
_MOST_EDGES = 8  # of one kind at one box; more would hide the rest of the picture
_GAP = 14  # in place of a label
_LONGEST_LIST = 20
_UNLABELLED = ("route",)


def scene(model: Model, design: Design) -> Json:
    network = network_of(model, design)
    boxes = Boxes(model, design, network)
    ways, facts = _thinned(network)
    uses = _few_of(network.uses)
    names = dict.fromkeys(start for start, _, _ in network.ways if start in network.clients)
    names |= dict.fromkeys([*network.steps, *network.resources])
    names |= dict.fromkeys(end for way in network.ways for end in way[:2])
    if boxes.has_levels(model.name):
        names[model.name] = None
    if len(names) > MAX_NODES:
        raise InputError(f"a diagram holds at most {MAX_NODES:,} boxes, and not {len(names):,}")
    nodes = [boxes.box(name, facts[name]) for name in names]
    edges = [_edge(way, "way") for way in ways] + [_edge(use, "use") for use in uses]
    edges += [_edge((*ends, ""), "hidden") for ends in _strays(network, ways)]
    return {
        **_placed(nodes, edges),
        "name": model.name,
        "types": _types(model, design),
        "ends": {"exit": EXIT, "lost": LOST},
        "line": LINE,
        "cells_in_line": CELLS_IN_LINE,
    }


def _few_of(ways: list[Way]) -> list[Way]:
    leaving = Counter(start for start, _, _ in ways)
    return [way for way in ways if leaving[way[0]] <= _MOST_EDGES]


def _thinned(network: Network) -> tuple[list[Way], dict[str, list[str]]]:
    """The ways to draw, and words for those that are too many."""
    facts: dict[str, list[str]] = defaultdict(list)
    for start, count in Counter(start for start, _, _ in network.ways).items():
        if count > _MOST_EDGES:
            facts[start].append(f"leads to any of {count} places")
    ways = _few_of(network.ways)
    entering = Counter(end for _, end, _ in ways)
    last = {end: start for start, end, _ in ways}
    drawn = []
    for start, end, why in ways:
        if entering[end] <= _MOST_EDGES or start == last[end] or start in network.clients:
            drawn.append((start, end, why))
        else:
            facts[start].append("may lose clients" if end == LOST else f"may lead to {end}")
    return drawn, facts


def _strays(network: Network, ways: list[Way]) -> list[tuple[str, str]]:
    """Unseen edges, which keep in their order the steps whose ways are not drawn."""
    reached = {end for _, end, _ in ways}
    wanted = dict.fromkeys(end for _, end, _ in network.ways)
    order = [*network.steps, *(end for end in (EXIT, LOST) if end in wanted)]
    return [(one, other) for one, other in pairwise(order) if other in wanted.keys() - reached]


def _edge(way: Way, kind: str) -> Json:
    start, end, why = way
    label = "" if why in _UNLABELLED else shortened(why, 24)
    sent = why.removeprefix("sends ") if why.startswith("sends ") else None
    return {"from": start, "to": end, "kind": kind, "label": label, "sent": sent}


def _placed(nodes: list[Json], edges: list[Json]) -> Json:
    numbers = {node["name"]: number for number, node in enumerate(nodes)}
    labels = [(text_width(e["label"]) + 4, LINE) if e["label"] else (_GAP, 0) for e in edges]
    boxes, routes = lay_out(
        [(node["width"], node["height"]) for node in nodes],
        [(numbers[e["from"]], numbers[e["to"]], n) for e, n in zip(edges, labels, strict=True)],
        late={numbers[node["name"]] for node in nodes if node["kind"] in ("resource", "type")},
    )
    every = [*boxes, *(box for route in routes for box in route[1:-1])]
    fold(every, _ROOM)
    for node, box in zip(nodes, boxes, strict=True):
        node |= {"x": round(box.along - box.length / 2), "y": round(box.across - box.breadth / 2)}
    for edge, route in zip(edges, routes, strict=True):
        edge |= curve(route, 1.3, downward=False)._asdict()
        edge |= {"x": round(route[1].along), "y": round(route[1].across)}
    margin = WIDEST_TURN if any(box.heading < 0 for box in every) else 12
    width = max(box.along + box.length / 2 for box in every) + 2 * margin
    height = max(box.across + box.breadth / 2 for box in every) + 24
    drawn = [edge for edge in edges if edge["kind"] != "hidden"]
    return {"nodes": nodes, "edges": drawn, "frame": [-margin, -12, round(width), round(height)]}


def _types(model: Model, design: Design) -> list[Json]:
    """With the attributes that no function assigns, which all its clients share."""
    program = model.program
    shared: dict[str, dict[str, str]] = defaultdict(dict)
    for key, each in program.attributes.items():
        if program.structures[each.owner].type is CLIENT and each.declared and not each.assigned:
            value = design[key]
            is_long = isinstance(value, tuple | list | memoryview) and len(value) > _LONGEST_LIST
            text = f"a list of {len(value):,}" if is_long else value_text(value)
            shared[each.owner][each.name] = shortened(text, 200)
    return [{"name": name, "attributes": shared[name]} for name in model.client_types]
