"""The queues and the number in the system over time, and what they say about the warm-up."""

from collections.abc import Iterator

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.report.axes import numeric
from clismo_exp.present.report.chart import COLOURS, FAINT, OTHER, Chart
from clismo_exp.present.report.parts import Figure, Part
from clismo_exp.present.report.replay import Queues, Replay
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.warmup import Advice, longest_advice
from clismo_exp.wording import counted, number

_ONE_DAY = "The run is taken for one day from opening to closing, which needs no warm-up."


def queues(subject: Subject, replay: Replay) -> Iterator[Part]:
    found, warmup = replay.queues(), replay.settings.warmup
    if found is None:
        yield Line("Too little simulated time could be replayed to show the queues.", "aside")
        return
    waiting = sum(found.lengths.values(), start=np.zeros_like(found.in_system))
    is_day = _is_one_day(replay, found)
    advice = None
    if found.is_whole and not is_day:
        # While a system drains it is in no steady state, however long its warm-up.
        is_open = found.times <= replay.settings.time_limit
        series = [each[:, is_open] for each in (waiting, found.in_system)]
        advice = longest_advice(found.times[is_open], series, warmup)
    note = f"{subject.name.capitalize()}, over {counted(len(waiting), 'replication')}."
    if not found.is_whole:
        note += " The runs are long, so only their beginning was replayed."
    if waiting.any():
        means = {step: lengths.mean(axis=0) for step, lengths in found.lengths.items()}
        longest = sorted(means, key=lambda step: -means[step].sum())[: len(COLOURS)]
        some = (
            f" The {len(longest)} longest queues of {len(means)}." if means.keys() - longest else ""
        )
        curves = {step: means[step] for step in longest}
        middles = found.times - found.times[0] / 2
        yield _figure("Mean number waiting", middles, curves, warmup, advice, note + some)
    else:
        yield Line("No client waited in the replications that were replayed.")
    curves = {"waiting or being served": found.in_system.mean(axis=0)}
    yield _figure("Mean number in the system", found.times, curves, warmup, advice, note)
    if found.is_whole:
        yield Line(_ONE_DAY, "aside") if is_day else _about_warmup(advice, warmup)


def _is_one_day(replay: Replay, found: Queues) -> bool:
    """Whether a model without a warm-up shows that it opens empty and later closes."""
    settings = replay.settings
    if settings.warmup:
        return False
    rotas = [pool.shift_lengths for pool in replay.design.pools]
    is_one_rota_long = any(sum(lengths) >= settings.time_limit for lengths in rotas if lengths)
    has_closed = not found.in_system[:, -len(found.times) // 10 :].any()
    return settings.drain or is_one_rota_long or has_closed


def _about_warmup(advice: Advice | None, warmup: float) -> Line:
    """Only a model that has a warm-up is known to be after a steady state, so only it is warned."""
    if advice is None:
        return Line("MSER-5 finds no sign that a longer warm-up is needed.", "aside")
    if advice.settles and warmup:
        return Line(
            f"The warm-up of {number(warmup)} looks too short: the system settles at about "
            f"{number(advice.warmup)} (MSER-5). For the steady state, "
            f"set warmup = {advice.warmup:g}.",
            "trouble",
        )
    if advice.settles:
        return Line(
            f"The figures include the start, which lasts until about {number(advice.warmup)} "
            "(MSER-5). That is right for a day that starts empty. For the steady state instead, "
            f"set warmup = {advice.warmup:g}."
        )
    return Line(
        "The system does not settle in the first half of the run (MSER-5). That is as it should be "
        "for a day that starts empty, or if demand or staff change over time. For a steady state, "
        "the run and its warm-up are too short, or a step is overloaded.",
        "trouble" if warmup else "plain",
    )


def _figure(
    title: str,
    times: Floats,
    curves: dict[str, Floats],
    warmup: float,
    advice: Advice | None,
    note: str,
) -> Figure:
    colours = dict(zip(curves, COLOURS, strict=False))
    x = numeric(0, times, title="simulated time", margin=0)
    chart = Chart(x, numeric(0, *(1.1 * curve for curve in curves.values())), height=200)
    if warmup:
        chart.band([0, warmup], [0, 0], [chart.y.high] * 2, FAINT)
        chart.rule(warmup, "warm-up ends")
    if advice and advice.settles:
        chart.rule(advice.warmup, "settled", OTHER, row=1)
    for name in reversed(curves):
        chart.line(times, curves[name], colours[name])
    legend = [(colour, name) for name, colour in colours.items()]
    return Figure(title, chart.svg(), note, legend, wide=True)
