"""The steps and resources, and the ways between them that a model allows. Nothing is run."""

import json
import math
from collections.abc import Iterator
from typing import NamedTuple

from clismo.model import Design, Model, analysis
from clismo.model.reach import LOST
from clismo.model.settings import PoolSettings
from clismo.semantics.vocabulary import EXIT, SOURCES
from clismo_exp.present.drawing import Node
from clismo_exp.present.explain.graph import Graph
from clismo_exp.present.wiring import Wiring, rules_in_words
from clismo_exp.wording import counted, value_text

_ARRIVES = "arrives"
Way = tuple[str, str, str]  # from, to and why


class Network(NamedTuple):
    """Each step, resource and client type has some facts, in words."""

    wiring: Wiring
    steps: dict[str, list[str]]
    resources: dict[str, list[str]]
    clients: dict[str, list[str]]
    ways: list[Way]
    uses: list[Way]


def network_of(model: Model, design: Design) -> Network:
    wiring = Wiring(model, design)
    steps = {name: list(_of_step(wiring, name)) for name in wiring.steps}
    resources = {n: list(_of_pool(pool)) for n, pool in wiring.pools.items() if n not in steps}
    clients = {name: _origins(model, wiring, name) for name in model.client_types}
    places = {*steps, *clients, EXIT, LOST}
    ways = [way for way in dict.fromkeys(_ways(model, wiring)) if way[1] in places]
    return Network(wiring, steps, resources, clients, ways, list(wiring.links(list(resources))))


def show_network(model: Model, format: str) -> str:
    _, steps, resources, clients, ways, uses = network_of(model, model.design())
    if format == "json":
        found = {"steps": steps, "resources": resources, "ways": _named(ways)}
        return json.dumps({**found, "uses": _named(uses)})
    if format == "text":
        lines = []
        described = clients | steps | resources
        if any(start == model.name for start, _, _ in ways):
            described[model.name] = ["the simulation"]
        for name, facts in described.items():
            lines.append(f"{name}: {'; '.join(facts)}")
            lines += [f"    -> {to}  {why}".rstrip() for start, to, why in ways if start == name]
            lines += [f"    for {to}  {how}".rstrip() for start, to, how in uses if start == name]
        return "\n".join(lines)
    graph, boxes = Graph(), {name: Node(name, facts) for name, facts in steps.items()}
    boxes |= {name: Node(name, facts, "marked") for name, facts in resources.items()}
    numbers = {
        name: graph.add(boxes.get(name, Node(name, style="terminal")))
        for name in dict.fromkeys([*clients, *boxes, *(end for way in ways for end in way[:2])])
    }
    for start, to, why in *ways, *uses:
        graph.link(numbers[start], numbers[to], why)
    return graph.svg()


def _named(ways: list[Way]) -> list[dict[str, str]]:
    return [dict(zip(("from", "to", "by"), way, strict=True)) for way in ways]


def _of_pool(pool: PoolSettings) -> Iterator[str]:
    if pool.any_of:
        yield f"any of {', '.join(pool.any_of)}"
    elif pool.names or pool.rota:
        rota = [math.inf if count is None else count for count in pool.rota]
        yield f"servers {value_text(pool.names)}" if pool.names else f"rota {value_text(rota)}"
    else:
        yield "unlimited servers" if pool.count is None else counted(pool.count, "server")
    if pool.hours and pool.hours.open:
        yield f"open {pool.hours.open_text}"
    if pool.hours and pool.hours.breaks:
        yield f"breaks {pool.hours.break_text}"
    if any(pool.overflow):
        yield f"overflow after {value_text(pool.overflow)}"
    if pool.prefers:
        yield f"prefers {', '.join(pool.prefers)}"
    if pool.repaired_by:
        yield f"repaired by {pool.repaired_by}"


def _of_step(wiring: Wiring, step: str) -> Iterator[str]:
    settings = wiring.steps[step]
    if settings.owner == step:
        if not settings.pool.is_notional:
            yield from _of_pool(settings.pool)
    elif settings.owner in wiring.steps:
        yield f"shares the servers of {settings.owner}"
    else:
        yield f"served by {settings.owner}"
    yield from rules_in_words(wiring, step)
    if settings.queue_limit is not None:
        yield counted(settings.queue_limit, "waiting place")
    if kept := wiring.keeps(step):
        yield f"the client keeps {'its server' if kept == [step] else ', '.join(kept)}"
    if settings.releases:
        yield f"releases {', '.join(settings.releases)}"


def _origins(model: Model, wiring: Wiring, client: str) -> list[str]:
    makers = [n for n, step in wiring.steps.items() if client in (step.becomes, step.always_fed)]
    inside = [f"is made at {', '.join(makers)}"] if makers else []
    inside += ["is sent"] if client in model.reach.sent else []
    has_source = client in analysis.by_client_type(model.program, *SOURCES)
    return [_ARRIVES, *inside] if has_source or not inside else inside


def _ways(model: Model, wiring: Wiring) -> Iterator[Way]:
    steps = list(wiring.steps)
    entries = [
        (client, to, "")
        for client in model.client_types
        if _ARRIVES in _origins(model, wiring, client)
        for to in wiring.entries(client)
    ]
    transfers = [
        (name, LOST if to == EXIT else to, words)
        for name in (*model.client_types, *steps, *model.resources, model.name)
        for to, words in wiring.transfers(name)
    ]
    # A full step that blocks turns away only those who come from outside.
    from_outside = {to for _, to, _ in (*entries, *transfers)}
    from_outside.update(to for step in steps for to in wiring.returned(step, "divert"))
    from_outside.update(to for sent in model.reach.sent for to in wiring.entries(sent))
    yield from entries
    for step, following in zip(steps, [*steps[1:], EXIT], strict=True):
        settings, routed = wiring.steps[step], wiring.returned(step, "route")
        if settings.always_fed:
            yield settings.always_fed, step, "always_fed"
        yield from ((step, to, "route" if routed else "") for to in routed or [following])
        rejects = settings.when_full == "leave" or step in from_outside
        may_leave = (rejects and settings.queue_limit is not None) or settings.preempt == "leave"
        if may_leave or wiring.has(step, "balk") or wiring.has(step, "patience"):
            for to in wiring.returned(step, "divert") or [EXIT]:
                yield (step, LOST, "") if to == EXIT else (step, to, "divert")
    yield from transfers
