"""The steps and the flows between them, with the bottleneck marked."""

from collections import defaultdict
from collections.abc import Iterator

from clismo.semantics.vocabulary import EXIT
from clismo_exp.present.drawing import Edge, Node
from clismo_exp.present.report.parts import Figure, Fold, Part
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.system.bottleneck import Bottleneck, ServerUse, find_bottleneck
from clismo_exp.present.report.system.flows import LOST, Flows
from clismo_exp.present.report.system.folded import between_runs, fold_families
from clismo_exp.present.report.system.replay import Replay
from clismo_exp.present.report.system.resources import (
    LEAST_SHARE,
    drawn,
    gauge,
    resources,
    use_in_words,
)
from clismo_exp.present.wiring import Wiring, rules_in_words, servers_in_words
from clismo_exp.wording import counted, shortened

_MOST_STEPS = 30
_MOST_OPEN = 12  # a longer diagram would fill several screens
_MOST_FLOWS = 90
_MOST_LINES, _LONGEST_WORDS = 10, 22  # of what a box says about its step
_LONGEST_LINE = 8  # steps that still fit side by side


def network(subject: Subject, replay: Replay) -> Iterator[Part]:
    wiring, uses = replay.wiring, replay.uses
    bottleneck = find_bottleneck(wiring, uses)
    by_work = [step for use in uses.values() for step in use.steps]
    busiest = list(dict.fromkeys([*by_work, *subject.steps]))
    used = [step for step in busiest if subject.statistic(step, "arrived")] or busiest
    most_used = set(used[:_MOST_STEPS])
    shown = [step for step in subject.steps if step in most_used]
    folded = fold_families(subject.steps, used, _MOST_STEPS)
    shown = list(folded) if folded else shown
    nodes = [
        _run(subject, folded[step])
        if len(folded.get(step, [])) > 1
        else _step(subject, wiring, step, uses, bottleneck)
        for step in shown
    ]
    flows = between_runs(replay.flows(), folded)
    nodes, edges = _with_flows(nodes, shown, flows)
    is_split = any(edge.label for edge in edges)
    note = "Where the way divides, each arrow has its share." if is_split else ""
    if folded:
        note += " Of a large family, only the busiest steps have a box of their own."
    elif len(shown) < len(busiest):
        note += f" Only the {len(shown)} busiest of {len(busiest)} steps are shown."
    if len(flows) > _MOST_FLOWS:
        note += f" At most the {_MOST_FLOWS} largest of {len(flows):,} flows are shown."
    ways = {"roomy": False, "tight": True} if len(shown) <= _LONGEST_LINE else {"scroll": True}
    figure = Figure("Steps", drawn(nodes, edges, ways), note.strip(), wide=True)
    yield figure if len(shown) <= _MOST_OPEN else Fold(f"A diagram of {len(shown)} steps", [figure])
    yield from resources(subject, wiring, uses, bottleneck.need if bottleneck else None)


def _step(
    subject: Subject,
    wiring: Wiring,
    step: str,
    uses: dict[str, ServerUse],
    bottleneck: Bottleneck | None,
) -> Node:
    settings, named, lines = wiring.steps[step], subject.words.structure, []
    if settings.owner != step:
        how = "shares" if settings.owner in wiring.steps else "by"
        lines.append(f"{how} {named(settings.owner)}")
    elif not settings.pool.is_notional:
        lines.append(servers_in_words(settings.pool, named))
    lines += rules_in_words(wiring, step, named)
    transfers = wiring.transfers(step, named)
    lines += dict.fromkeys(f"{words} to {named(place)}" for place, words in transfers)
    lines = [part for line in lines for part in _wrapped(line)][:_MOST_LINES]
    lines += use_in_words(subject, step)
    if settings.owner in wiring.steps and (use := uses.get(settings.owner)):
        if use.utilization - subject.statistic(step, "utilization") >= LEAST_SHARE:
            lines.append(f"{use.utilization:.0%} over all steps")
        if settings.keep and use.kept_idle >= LEAST_SHARE:
            lines.append(f"{use.kept_idle:.0%} held idle")
    batch = subject.statistic(step, "mean_batch")
    if batch > 1 and settings.batch and not settings.batch.combine:
        lines.append(f"mean batch {batch:.3g}")
    if subject.statistic(step, "mean_wait") > 0:
        lines.append(f"wait {subject.figure(step, 'mean_wait')}")
    bar = gauge(subject.statistic(step, "utilization"))
    if bottleneck and step in bottleneck.steps:
        is_its_own = bottleneck.need == settings.owner and settings.owner in wiring.steps
        mark = "bottleneck" if is_its_own else "needs the bottleneck"
        return Node(shortened(named(step), 28), [mark, *lines], "marked", bar)
    return Node(shortened(named(step), 28), lines, "plain", bar)


def _run(subject: Subject, steps: list[str]) -> Node:
    first, last = (shortened(subject.words.structure(step), 26) for step in (steps[0], steps[-1]))
    lines = [f"to {last}", counted(len(steps), "step")]
    shares = [share for step in steps if (share := subject.statistic(step, "utilization")) >= 0]
    if shares:
        least, most = f"{min(shares):.0%}", f"{max(shares):.0%}"
        lines.append(f"{most if least == most else f'{least} to {most}'} utilised")
    waits = [wait for step in steps if (wait := subject.statistic(step, "mean_wait")) > 0]
    if waits:
        longest = subject.words.format(f"{steps[0]}.mean_wait").figure(max(waits))
        lines.append(f"wait up to {longest}")
    return Node(first, lines, "plain", gauge(max(shares)) if shares else None)


def _wrapped(line: str) -> list[str]:
    """After commas only, so that a count stays with its name."""
    parts = line.replace(", ", ",\n").splitlines() if len(line) > _LONGEST_WORDS else [line]
    return [shortened(part, 32) for part in parts]


def _with_flows(boxes: list[Node], steps: list[str], flows: Flows) -> tuple[list[Node], list[Edge]]:
    """Each way out gets its own end, so that no arrow crosses the whole picture."""
    leaving: dict[str | None, float] = defaultdict(float)
    for (source, _), count in flows.items():
        leaving[source] += count
    entrance = [Node("in", style="terminal")] if leaving[None] else []
    nodes = [*entrance, *boxes]
    places = {step: place for place, step in enumerate([None, *steps] if entrance else steps)}
    known = [(a, b) for a, b in flows if a in places and (b in places or b in (EXIT, LOST))]
    edges, largest = [], max(flows.values(), default=1)
    for source, target in sorted(known, key=lambda move: -flows[move])[:_MOST_FLOWS]:
        if target not in places:
            nodes.append(Node("out" if target == EXIT else "lost", style="terminal"))
        share = flows[source, target] / leaving[source]
        label = "" if share == 1 else f"{share:.0%}" if 0.0995 <= share <= 0.99 else _fine(share)
        start, end = places[source], places.get(target, len(nodes) - 1)
        if start == end:
            nodes[end] = nodes[end]._replace(lines=[*nodes[end].lines, f"{label or 'all'} rejoin"])
        else:
            edges.append(Edge(start, end, label, 1 + 3 * flows[source, target] / largest))
    return nodes, edges


def _fine(share: float) -> str:
    return f"{min(share, 0.999):.1%}" if share >= 0.001 else "under 0.1%"
