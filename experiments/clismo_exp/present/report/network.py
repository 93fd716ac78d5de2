"""The steps and the flows between them, with the bottleneck marked."""

import math
from collections.abc import Iterator

from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.answer.measures import structures
from clismo_exp.present.answer.servers import ServerUse, blocked_share, server_uses
from clismo_exp.present.drawing import Edge, Node, draw
from clismo_exp.present.report.axes import shortened
from clismo_exp.present.report.parts import Code, Figure, Part
from clismo_exp.present.report.replay import Flows, Replay
from clismo_exp.present.report.subject import Subject
from clismo_exp.wording import counted, number

_MOST_STEPS = 30
_MOST_FLOWS = 90
_LEAST_SHARE = 0.005  # less would be shown as 0%
_LONGEST_LINE = 8  # steps that still fit side by side


def network(subject: Subject, replay: Replay) -> Iterator[Part]:
    owners = {step: replay.design.step_settings[step].owner for step in subject.steps}
    uses = server_uses(subject.estimate, owners, replay.keeping())
    bottleneck = uses[0] if len(owners) > 1 and uses and uses[0].working > 0 else None
    if bottleneck:
        yield Line(_about_bottleneck(subject, bottleneck))
    by_step = {step: use for use in uses for step in use.steps}
    busiest = list(dict.fromkeys([*by_step, *subject.steps]))
    used = [step for step in busiest if subject.statistic(step, "arrived")] or busiest
    shown = [step for step in subject.steps if step in used[:_MOST_STEPS]]
    nodes = [_step(subject, replay, step, by_step.get(step), bottleneck) for step in shown]
    flows = replay.flows()
    nodes, edges = _with_flows(nodes, shown, flows)
    note = "Arrows carry a share of all arrivals." if edges else "No flows were seen in the replay."
    if len(shown) < len(busiest):
        note += f" Only the {len(shown)} busiest of {len(busiest)} steps are shown."
    if len(flows) > _MOST_FLOWS:
        note += f" At most the {_MOST_FLOWS} largest of {len(flows):,} flows are shown."
    # A small graph is drawn both ways, and the style sheet shows the one that suits the screen.
    ways = {"roomy": False, "tight": True} if len(shown) <= _LONGEST_LINE else {"scroll": True}
    svg = "".join(
        f'<div class="graph {style}">{draw(nodes, edges, downward=downward)}</div>'
        for style, downward in ways.items()
    )
    yield Figure(subject.name.capitalize(), svg, note, wide=True)
    yield from structures(subject.manifest, subject.estimates)


def tables_only(subject: Subject, refusal: Exception) -> Iterator[Part]:
    """For a folder whose inputs have changed, or whose model this version refuses."""
    yield from structures(subject.manifest, subject.estimates)
    yield Line(
        "The diagram, the bottleneck and the queues over time are left out, because the stored "
        "model cannot be run again:",
        "aside",
    )
    yield Code(str(refusal).splitlines())


def _about_bottleneck(subject: Subject, use: ServerUse) -> str:
    others = [step for step in use.steps if step != use.owner]
    shared = f", shared with {', '.join(others)}," if others else ""
    waits = ", ".join(f"{_wait(subject, step)} at {step}" for step in use.steps)
    return (
        f"The bottleneck is {use.owner}: its servers{shared} are at work {use.working:.0%} "
        f"of the time, and the mean wait is {waits}."
    )


def _wait(subject: Subject, step: str) -> str:
    wait = subject.statistic(step, "mean_wait")
    return f"{wait:.3g}" if wait < 100 else number(wait)


def _step(
    subject: Subject, replay: Replay, step: str, use: ServerUse | None, bottleneck: ServerUse | None
) -> Node:
    settings, used = replay.design.step_settings[step], subject.statistic(step, "utilization")
    if settings.owner != step:
        staff = f"shares {shortened(settings.owner, 20)}"
    elif settings.pool.rota:
        fewest = min((count for count in settings.pool.rota if count is not None), default=0)
        most = "unlimited" if settings.pool.count is None else settings.pool.count
        staff = f"{fewest} to {most} servers"
    else:
        staff = (
            "unlimited" if settings.pool.count is None else counted(settings.pool.count, "server")
        )
    gauge = None if math.isnan(used) else min(used, 1)
    lines = [staff]
    if gauge is not None:
        lines.append(f"{used:.0%} utilised")
    if (blocked := blocked_share(subject.estimate, step).mean) >= _LEAST_SHARE:
        lines.append(f"{blocked:.0%} blocked")
    if use and len(use.steps) > 1:
        lines.append(f"{use.utilization:.0%} over all steps")
    if use and settings.keep and use.kept_idle >= _LEAST_SHARE:
        lines.append(f"{use.kept_idle:.0%} kept idle")
    lines.append(f"wait {_wait(subject, step)}")
    if bottleneck and step in bottleneck.steps:
        return Node(shortened(step, 28), ["bottleneck", *lines], "marked", gauge)
    return Node(shortened(step, 28), lines, "plain", gauge)


def _with_flows(boxes: list[Node], steps: list[str], flows: Flows) -> tuple[list[Node], list[Edge]]:
    """Each way out gets its own end, so that no arrow crosses the whole picture."""
    arrivals = sum(count for (source, _), count in flows.items() if source is None)
    if not arrivals:
        return boxes, []
    nodes = [Node("in", style="terminal"), *boxes]
    places = {step: place for place, step in enumerate([None, *steps])}
    known = [(a, b) for a, b in flows if a in places and (b in places or b in ("exit", "lost"))]
    edges = []
    for source, target in sorted(known, key=lambda move: -flows[move])[:_MOST_FLOWS]:
        if target not in places:
            nodes.append(Node("out" if target == "exit" else "lost", style="terminal"))
        share = flows[source, target] / arrivals
        label = f"{share:,.0%}" if share >= 0.0995 else f"{100 * share:.2g}%"
        start, end = places[source], places.get(target, len(nodes) - 1)
        if start == end:
            nodes[end] = nodes[end]._replace(lines=[*nodes[end].lines, f"{label} rejoin"])
        else:
            edges.append(Edge(start, end, label, 1 + 3 * min(share, 1)))
    return nodes, edges
