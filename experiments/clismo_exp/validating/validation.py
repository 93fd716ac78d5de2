"""A log beside the logs that a study's model would have given over the same days."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clismo.calendars import Calendar
from clismo.data.sheets import TableError
from clismo.model import Design
from clismo_exp.array_types import Floats
from clismo_exp.errors import InputError
from clismo_exp.results.reader import ResultFolder
from clismo_exp.validating.chance import adjusted_p
from clismo_exp.validating.logs import Logs, timed_logs, untimed_logs
from clismo_exp.validating.observed import Observed, read_observed
from clismo_exp.validating.placing import Window, place
from clismo_exp.validating.request import ValidationRequest
from clismo_exp.validating.sampling import Sampler
from clismo_exp.validating.simulated import Measure, Simulator, choose_measure
from clismo_exp.validating.tallies import COUNT, TOTAL
from clismo_exp.validating.timeline import Timeline, timeline_of

LEVEL = 0.05


class Figure(NamedTuple):
    """`low` to `high` holds 95% of the simulated logs. `p` allows for all the other figures."""

    name: str
    clients: int
    observed: float
    simulated: float
    low: float
    high: float
    p: float = math.nan
    start: float | None = None  # of a period
    threshold: float | None = None  # where the figure is the share of clients above it

    @property
    def differs(self) -> bool:
        return self.p <= LEVEL


@dataclass(frozen=True)
class Validation:
    measure: Measure
    design: int
    observed: Observed
    calendar: Calendar | None
    noun: str  # what a stretch of the log is
    stretches: int
    replications: int
    coverage: float
    clients: Figure  # their number, which is not tested
    overall: list[Figure]
    periods: list[Figure]


def validate_file(results: ResultFolder, path: Path, request: ValidationRequest) -> Validation:
    results.values(request.design)  # which refuses a design that the folder lacks
    design = results.design(request.design)
    calendar = request.calendar(design.run_settings.calendar)
    try:
        observed = read_observed(path, request, calendar)
    except TableError as error:
        raise InputError(str(error)) from None
    measure = choose_measure(results.manifest, request, observed.subject)
    whole = _window(results, request.design, design)
    placed = place(observed, whole, calendar)
    window, timeline = placed.window, None
    if placed.times is not None:
        timeline = timeline_of(placed, request, calendar, design.run_settings.periods)
    elif request.period is not None or request.cycle:
        raise InputError("--period and --cycle need the time of each row; give --time")

    simulator = Simulator(results.model(), design, results.manifest.seed, measure)
    if window != whole:
        simulator.stop_at(window.end)
    sampler = Sampler(simulator, window, observed.rounding)
    if timeline and placed.times is not None and placed.stretches is not None:
        logs = timed_logs(sampler, placed.values, placed.stretches, placed.times, timeline)
    else:
        logs = untimed_logs(sampler, placed.values, placed.stretches)

    periods = _periods(logs, timeline) if timeline and len(logs.periods) > 1 else []
    sizes, size = logs.simulated[..., COUNT].sum(axis=1) / logs.share, len(placed.values)
    return Validation(
        measure,
        request.design,
        observed,
        calendar,
        placed.noun,
        logs.stretches,
        logs.replications,
        logs.coverage,
        Figure("clients", size, size, float(sizes.mean()), *_range(sizes)),
        _overall(logs, sampler.thresholds, tests=2 if periods else 1),
        periods,
    )


def _window(results: ResultFolder, number: int, design: Design) -> Window:
    """Where a number of clients ends the run, only as far as every replication got."""
    settings, manifest = design.run_settings, results.manifest
    if settings.client_limit is None:
        return Window(settings.warmup, settings.time_limit, settings.drain)
    ends = manifest.column(manifest.simulation, "end_time")
    for row in results.rows("summary", [number]):
        if row["metric"] == ends and row["min"] > settings.warmup:
            return Window(settings.warmup, min(row["min"], settings.time_limit), drains=False)
    raise InputError(f"design {number} has no replications that show how long a run lasts")


def _overall(logs: Logs, thresholds: list[float], tests: int) -> list[Figure]:
    ours, theirs = logs.observed.sum(axis=0), logs.simulated.sum(axis=1)
    counts = np.full(len(thresholds) + 1, ours[COUNT])
    sizes = np.repeat(theirs[:, [COUNT]], len(counts), axis=1)
    mean, *shares = _figures(counts, ours[TOTAL:], sizes, theirs[:, TOTAL:], tests)
    return [
        mean._replace(name="mean"),
        *(
            share._replace(name=f"share over {threshold:,g}", threshold=threshold)
            for share, threshold in zip(shares, thresholds, strict=True)
        ),
    ]


def _periods(logs: Logs, timeline: Timeline) -> list[Figure]:
    ours, theirs = logs.observed, logs.simulated
    means = _figures(ours[:, COUNT], ours[:, TOTAL], theirs[..., COUNT], theirs[..., TOTAL], 2)
    return [
        mean._replace(name=timeline.label(period), start=period * timeline.period)
        for period, mean in zip(logs.periods, means, strict=True)
        if mean.clients
    ]


@np.errstate(invalid="ignore")
def _figures(
    counts: Floats, totals: Floats, sizes: Floats, sums: Floats, tests: int
) -> list[Figure]:
    """Ratios: the log's [figure], and the simulated [log, figure].

    The chance of a false alarm is shared between so many `tests`: the whole, and the periods.
    """
    observed, simulated = totals / counts, sums / sizes
    simulated[:, counts == 0] = np.nan
    p = np.minimum(tests * adjusted_p(observed, simulated), 1)
    usual = sums.sum(axis=0) / sizes.sum(axis=0)
    return [
        Figure("", int(counts[i]), float(observed[i]), float(usual[i]), *_range(each), float(p[i]))
        for i, each in enumerate(simulated.T)
    ]


def _range(values: Floats) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    low, high = np.percentile(known, [2.5, 97.5]) if len(known) else (math.nan, math.nan)
    return float(low), float(high)
