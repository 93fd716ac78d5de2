"""Carries out a request on a file."""

from dataclasses import dataclass
from pathlib import Path

from clismo.calendars import UNITS
from clismo.data.sheets import TableError
from clismo_exp.errors import InputError
from clismo_exp.fitting.arrivals import ArrivalFit, Coverage
from clismo_exp.fitting.durations import DurationFit, fit_sample
from clismo_exp.fitting.observations import Observations, observe
from clismo_exp.fitting.request import CYCLE_DAYS, FitRequest, period_seconds
from clismo_exp.fitting.sample import Sample

_RANGE = 1e-30, 1e30  # squares of these, and their ratios, are still floats


@dataclass(frozen=True)
class Fits:
    """Without `--by` there is one group, named ""."""

    request: FitRequest
    source: str
    unit: str | None
    empty_rows: int
    groups: dict[str, DurationFit | ArrivalFit]


def fit_file(path: Path, request: FitRequest) -> Fits:
    period = period_seconds(str(request.period or "30m"))
    try:
        found = observe(path, request)
    except TableError as error:
        raise InputError(str(error)) from None
    groups: dict[str, DurationFit | ArrivalFit]
    if request.arrivals is None:
        groups = {name: _fit_durations(found, name) for name in found.groups}
    else:
        if request.cycle == "week" and not found.has_dates:
            raise InputError("--cycle week needs dates; name their column with --date")
        cycle = request.cycle or ("week" if found.has_dates else "day")
        coverage = Coverage(found.values, period, CYCLE_DAYS[cycle])
        unit = UNITS[request.time_unit]
        groups = {name: coverage.fit(found.values[at], unit) for name, at in found.groups.items()}
    return Fits(request, found.source, found.unit, found.empty_rows, groups)


def _fit_durations(found: Observations, group: str) -> DurationFit:
    places = found.groups[group]
    # A client who was served at once shows nothing of its patience.
    places = places[~found.is_censored[places] | (found.values[places] > 0)]
    values, is_censored = found.values[places], found.is_censored[places]
    which = f" of {group!r}" if group else ""
    if is_censored.all():
        raise InputError(
            f"every value{which} is censored, so nothing can be fitted; --censored names the rows "
            "whose end was not seen"
        )
    if values.max() > _RANGE[1] or 0 < values.max() < _RANGE[0]:
        raise InputError(f"the largest value{which} must lie from {_RANGE[0]} to {_RANGE[1]}")
    hours = None if found.hours is None else found.hours[places]
    return fit_sample(Sample(values, is_censored), hours)
