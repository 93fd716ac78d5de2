"""All the statistics that a model keeps by period or by type, and how each is pooled."""

from collections.abc import Iterator
from typing import NamedTuple

from clismo.model.distributions import distributions_of
from clismo.model.fixed_statistics import fixed_statistics
from clismo.model.model import Model
from clismo.model.possibilities import Possibilities
from clismo.model.series import Series, is_count
from clismo.semantics.statistic_record import Listed
from clismo.semantics.statistics import OF_OBSERVATION, OF_TRACK, REPORTED, named_after


class Kept(NamedTuple):
    series: Series
    is_reported: bool  # in the table of periods
    is_ratio: bool
    is_count: bool
    histogram: int | None  # for a percentile, the pooled one; each further period has the next
    copy_of: Series | None  # another with the same values, so that it needs no sums of its own


def kept_series(model: Model) -> list[Kept]:
    usual = list(_usual(model)) if model.most_periods else []
    owners = set(model.measured)
    histograms = pooled_histograms(model)
    twins = _twins(model, usual)
    return [
        Kept(
            series,
            series.by_period and series.owner in owners and _is_made(model, series.client_type),
            _is_ratio(model, series),
            is_count(model.program.structures[series.owner].type, series.statistic),
            histograms.get(series),
            twins.get(series),
        )
        for series in dict.fromkeys([*usual, *model.series])
    ]


def pooled_histograms(model: Model) -> dict[Series, int]:
    """The first for each percentile that is read. They follow those of the whole run."""
    percentiles = [each for each in model.series if each.percent]
    firsts: dict[Series, int] = {}
    number = len(distributions_of(model)) if percentiles else 0
    for distribution in dict.fromkeys(each.distribution for each in percentiles):
        firsts[distribution] = number
        number += model.most_periods if distribution.by_period else 1
    return {each: firsts[each.distribution] for each in percentiles}


def _twins(model: Model, usual: list[Series]) -> dict[Series, Series]:
    """The totals of a lone client type are that type's."""
    if len(model.client_types) > 1:
        return {}
    of_type = (each for each in usual if each.owner == model.client_types[0])
    return {each._replace(owner=model.name): each for each in of_type}


def _is_ratio(model: Model, series: Series) -> bool:
    program, (word, _, subject) = model.program, series.statistic.partition("_")
    statistic = REPORTED[program.structures[series.owner].kind].get(series.statistic)
    if statistic is None and series.owner == model.name and subject in program.observed:
        statistic = OF_OBSERVATION[word]
    return statistic is not None and statistic.kind.is_ratio


def _is_made(model: Model, client_type: str | None) -> bool:
    return client_type is None or client_type in model.client_types


def _usual(model: Model) -> Iterator[Series]:
    """Those that are reported whether or not the model reads them."""
    program, fixed = model.program, fixed_statistics(model, Possibilities(model))
    for owner in model.measured:
        for name, statistic in REPORTED[program.structures[owner].kind].items():
            is_dull = statistic.listed is Listed.UNLESS_FIXED and f"{owner}.{name}" in fixed
            if statistic.has_periods and statistic.listed is not Listed.IF_READ and not is_dull:
                yield Series(owner, name)
    for key in program.tracked:
        attribute = program.attributes[key]
        yield from (Series(attribute.owner, name) for name in named_after(attribute.name, OF_TRACK))
    for name in program.observed:
        yield from (Series(model.name, f"{word}_{name}") for word in ("count", *OF_TRACK))
