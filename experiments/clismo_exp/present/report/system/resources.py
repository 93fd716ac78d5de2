"""A picture of the resources, and of what takes them."""

import math
import re
from collections.abc import Iterator, Mapping

from clismo_exp.present.answer.servers import blocked_share
from clismo_exp.present.drawing import Edge, Node, draw
from clismo_exp.present.report.parts import Figure
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.system.bottleneck import ServerUse
from clismo_exp.present.wiring import Wiring, servers_in_words
from clismo_exp.wording import shortened

LEAST_SHARE = 0.005  # less would be shown as 0%
_MOST_RESOURCES = 16
_MOST_LINKS = 90
_MOST_THAT_FIT = 12


def resources(
    subject: Subject, wiring: Wiring, uses: Mapping[str, ServerUse], bottleneck: str | None
) -> Iterator[Figure]:
    """`uses` has the busiest first."""
    every = subject.manifest.resources
    shown = [name for name in dict.fromkeys([*uses, *every]) if name in every][:_MOST_RESOURCES]
    if not shown:
        return
    shown.sort(key=every.index)
    nodes = {name: _resource(subject, wiring, name, uses.get(name), bottleneck) for name in shown}
    links = list(wiring.links(shown))
    if all(user in wiring.steps and wiring.steps[user].owner == need for need, user, _ in links):
        return  # the picture of the steps has said it all
    for _, user, _ in links[:_MOST_LINKS]:
        if user not in nodes:
            nodes[user] = _user(subject, wiring, user, bottleneck)
    places = {name: place for place, name in enumerate(nodes)}
    edges = [Edge(places[a], places[b], words) for a, b, words in links[:_MOST_LINKS]]
    note = "Arrows lead to what takes them."
    if len(shown) < len(every):
        note += f" Only the {len(shown)} busiest of {len(every)} are shown."
    if len(edges) < len(links):
        note += f" Only {len(edges)} of {len(links):,} arrows are shown."
    ways = {"roomy": True, "tight": False} if len(nodes) <= _MOST_THAT_FIT else {"scroll": True}
    yield Figure("Resources", drawn(list(nodes.values()), edges, ways), note, wide=True)


def drawn(nodes: list[Node], edges: list[Edge], ways: Mapping[str, bool]) -> str:
    """Downward or not, for each style. The style sheet shows the one that suits the screen."""
    return "".join(
        f'<div class="graph {style}">{draw(nodes, edges, downward=downward)}</div>'
        for style, downward in ways.items()
    )


def _user(subject: Subject, wiring: Wiring, name: str, bottleneck: str | None) -> Node:
    title = shortened(subject.words.structure(name), 28)
    if name in wiring.steps:
        return Node(title, style="terminal")
    if name == bottleneck:
        return Node(title, ["bottleneck", "any one"], "marked")
    return Node(title, ["any one"])


def _resource(
    subject: Subject, wiring: Wiring, name: str, use: ServerUse | None, bottleneck: str | None
) -> Node:
    used = subject.statistic(name, "utilization")
    title = shortened(subject.words.structure(name), 28)
    # A tray or a bed is no server to a reader.
    size = re.sub(" servers?$", " available", servers_in_words(wiring.pools[name]))
    lines = [size, *use_in_words(subject, name)]
    if math.isnan(used):
        lines.append(f"{subject.statistic(name, 'mean_busy'):.3g} busy")
    if use and use.kept_idle >= LEAST_SHARE:
        lines.append(f"{use.kept_idle:.0%} held idle")
    if name == bottleneck:
        return Node(title, ["bottleneck", *lines], "marked", gauge(used))
    return Node(title, lines, "plain", gauge(used))


def use_in_words(subject: Subject, name: str) -> Iterator[str]:
    """Of a step too."""
    if not math.isnan(used := subject.statistic(name, "utilization")):
        yield f"{used:.0%} utilised"
    if (blocked := blocked_share(subject.estimate, name).mean) >= LEAST_SHARE:
        yield f"{blocked:.0%} blocked"


def gauge(utilization: float) -> float | None:
    return None if math.isnan(utilization) else min(utilization, 1)
