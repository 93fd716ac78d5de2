"""Queue lengths over time, and what they say about the warm-up."""

from collections.abc import Iterator

from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.report.axes import numeric
from clismo_exp.present.report.chart import COLOURS, FAINT, OTHER, Chart
from clismo_exp.present.report.parts import Figure, Part
from clismo_exp.present.report.replay import Queues, Replay
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.warmup import Advice, advise
from clismo_exp.wording import counted, number


def queues(subject: Subject, replay: Replay) -> Iterator[Part]:
    found, warmup = replay.queues(), replay.settings.warmup
    if found is None:
        yield Line("Too little simulated time could be replayed to show the queues.", "aside")
        return
    total = sum(found.lengths.values(), start=0 * found.times)
    if not total.any():
        yield Line("No client waited in the replications that were replayed.")
        return
    advice = advise(found.times, total, warmup) if found.is_whole else None
    note = f"{subject.name.capitalize()}, over {counted(len(total), 'replication')}."
    if not found.is_whole:
        note += " The runs are long, so only their beginning was replayed."
    if len(found.lengths) > len(COLOURS):
        note += f" The {len(COLOURS)} longest queues of {len(found.lengths)}."
    yield _figure(found, warmup, advice, note)
    if advice and advice.settles:
        yield Line(
            f"The warm-up of {number(warmup)} looks too short: the queues settle at about "
            f"{number(advice.warmup)} (MSER-5). If you want the steady state, and not a day that "
            f"starts empty, set warmup = {advice.warmup:g}.",
            "trouble",
        )
    elif advice:
        yield Line(
            "The queues do not settle in the first half of the run (MSER-5). That is as it should "
            "be if demand or staff change over the day; otherwise the run is too short, or a step "
            "is overloaded.",
            "trouble",
        )
    elif found.is_whole:
        yield Line("MSER-5 finds no sign that a longer warm-up is needed.", "aside")


def _figure(found: Queues, warmup: float, advice: Advice | None, note: str) -> Figure:
    means = {step: lengths.mean(axis=0) for step, lengths in found.lengths.items()}
    longest = sorted(means, key=lambda step: -means[step].sum())[: len(COLOURS)]
    colours = dict(zip(longest, COLOURS, strict=False))
    x = numeric(0, found.times, title="simulated time", margin=0)
    chart = Chart(x, numeric(0, *(1.1 * means[step] for step in longest)), height=220)
    if warmup:
        chart.band([0, warmup], [0, 0], [chart.y.high] * 2, FAINT)
        chart.rule(warmup, "warm-up ends")
    if advice and advice.settles:
        chart.rule(advice.warmup, "suggested warm-up", OTHER, row=1)
    for step in reversed(longest):
        chart.line(found.times - found.times[0] / 2, means[step], colours[step])
    legend = [(colour, step) for step, colour in colours.items()]
    return Figure("Mean number waiting", chart.svg(), note, legend, wide=True)
