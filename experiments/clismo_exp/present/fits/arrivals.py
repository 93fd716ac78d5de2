"""What is said, drawn and saved about arrivals."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clismo.syntax.literals import write_literal
from clismo.syntax.printing import printable
from clismo_exp.fitting.arrivals import WEEKDAYS, ArrivalFit
from clismo_exp.present.answer.blocks import Block, Line, Listing
from clismo_exp.present.report.axes import Axis, numeric
from clismo_exp.present.report.chart import FAINT, MAIN, Chart
from clismo_exp.present.report.parts import Figure
from clismo_exp.wording import counted

_MOST_ROWS = 48


def describe(fit: ArrivalFit, group: str, table: Path | None) -> Iterator[Block]:
    days = counted(int(np.isfinite(fit.totals).sum()), "day")
    start = "Monday 00:00" if fit.cycle_days > 1 else "00:00"
    yield Line(f"{counted(fit.arrivals, 'arrival')} over {days}. {_variation(fit)}")
    yield Line(f"For the simulation, whose time 0 is {start}:")
    yield from (Line(line, "answer") for line in model_lines(fit, group, table))
    yield from (Line(text, "trouble") for text in fit.warnings.values())
    by_day = fit.counts.reshape(fit.cycle_days, -1)
    rows = [
        [start[-5:], *(f"{count:,.1f}" for count in counts)]
        for start, counts in zip(fit.starts, by_day.T, strict=False)
        if counts.any()
    ]
    if len(rows) <= _MOST_ROWS:
        yield Listing(["from", *(WEEKDAYS if len(by_day) > 1 else ["arrivals"])], rows)


def _variation(fit: ArrivalFit) -> str:
    if fit.variation is None:
        return "The log is too short to tell whether days vary more than Poisson allows."
    figures = f"their totals have {fit.variation.dispersion:,.1f} times its variance"
    if fit.daily_factor is None:
        return f"Days vary no more than Poisson allows: {figures}."
    return (
        f"Days vary more than Poisson allows: {figures}. "
        f"A daily factor of {fit.daily_factor} models that."
    )


def model_lines(fit: ArrivalFit, group: str, table: Path | None) -> list[str]:
    """They read the counts from `table`, or else spell them out."""
    counts = fit.listed_counts
    if table is not None:
        names = table.as_posix(), _title("count", group)
        counts = f"column({', '.join(map(write_literal, names))})"
    lines = [f"counts = {counts}"]
    if fit.daily_factor:
        days = fit.cycle_days
        periods = len(fit.counts) // days
        lines += [
            "init():",
            f"    loop day from 0 to {days}:",
            f"        var factor = {fit.daily_factor}",
            f"        loop i from day * {periods} to (day + 1) * {periods}:",
            "            counts[i] *= factor",
        ]
    lines += ["arrive(DefaultClient):", f"    return {fit.gap_of('counts')}"]
    return [f"    {line}" for line in lines]


def write_table(fits: Mapping[str, ArrivalFit], path: Path) -> None:
    first = next(iter(fits.values()))
    columns = {"start": first.starts, "days": first.days.tolist()}
    for group, fit in fits.items():
        columns[_title("count", group)] = [f"{count:.6g}" for count in fit.counts]
        columns[_title("rate", group)] = [f"{rate:.6g}" for rate in fit.rates]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def as_data(fit: ArrivalFit, group: str, table: Path | None) -> dict[str, Any]:
    variation = fit.variation
    return {
        "expression": fit.expression,
        "lines": model_lines(fit, group, table),
        "n": fit.arrivals,
        "slot": fit.slot,
        "starts": fit.starts,
        "counts": fit.counts.tolist(),
        "rates": fit.rates.tolist(),
        "variation": variation
        and {**variation._asdict(), "exceeds_poisson": variation.exceeds_poisson},
        "daily_factor": fit.daily_factor,
        "warnings": fit.warnings,
    }


def figures(fit: ArrivalFit) -> Iterator[Figure]:
    size, days = len(fit.counts), fit.cycle_days
    ticks = [(size * day / days, WEEKDAYS[day]) for day in range(days)]
    if days == 1:
        ticks = [(size * hour / 24, f"{hour:02}:00") for hour in range(0, 24, 4)]
    chart = Chart(Axis(0, size, ticks), numeric(0, fit.counts), height=220)
    chart.steps(np.arange(size + 1), fit.counts)
    yield Figure("Arrivals in each period", chart.svg(), "the mean over the days", wide=True)
    if fit.variation:
        places, expected = np.arange(1, len(fit.totals) + 1), fit.expected_totals
        reach = 2 * np.sqrt(expected)
        low, high = np.maximum(expected - reach, 0), expected + reach
        edges = (places[:, None] + [-0.5, 0.5]).ravel()
        chart = Chart(numeric(edges, title="day of the log"), numeric(0, fit.totals, high), 220)
        chart.band(edges, np.nan_to_num(low).repeat(2), np.nan_to_num(high).repeat(2), FAINT)
        chart.cloud(places, fit.totals)
        legend = [
            (f"dot {MAIN}", "observed"),
            (f"band {FAINT}", "where Poisson puts about 19 days in 20"),
        ]
        yield Figure("Arrivals on each day", chart.svg(), legend=legend, wide=True)


def _title(kind: str, group: str) -> str:
    return " ".join(printable(f"{kind} {group}").split())
