"""What the text of a model says about its measures: which are fixed, bounded or percentiles."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from clismo.ir.nodes import Call, Const, Function, Operand, Program, Return, calls_in, walk
from clismo.ir.operations.periods import PARTIAL_READS
from clismo.model import analysis
from clismo.model.bounds import SHARE, Bounds, bounds_of_statistics, is_yes_or_no
from clismo.model.constancy import is_constant, statistic_read
from clismo.model.distributions import distributions_of
from clismo.model.fixed_statistics import fixed_statistics
from clismo.model.kept_series import pooled_histograms
from clismo.model.lists import list_functions, names_of
from clismo.model.model import Model
from clismo.model.possibilities import Possibilities
from clismo.model.series import Series, series_named
from clismo.syntax.diagnostics import Diagnostic

_READS = ("statistic", *PARTIAL_READS)


class Measure(NamedTuple):
    """One of a model's columns."""

    constant: bool  # whether all the replications of a design must agree on it
    percentile: str | None  # the statistic that it is, such as "Desk.p95_wait"
    bounds: Bounds


def measures_of(model: Model) -> list[Measure]:
    """One for each of `model.columns`."""
    can, percentiles = Possibilities(model), pooled_percentiles(model)
    fixed, bounds = fixed_statistics(model, can), bounds_of_statistics(model, can)

    def of_side(function: Function, side: int | None) -> tuple[Measure, bool]:
        """With the name of any statistic that it is, and whether that is by period."""
        read, results = _statistic_in(model.program, function, side), _results(function, side)
        constant = is_constant(model.program, function, results, fixed)
        name = whole = statistic_read(read) if read else None
        series = series_named(read) if read else None
        if series:
            name, whole = series.name, series.whole
            constant = is_fixed_in_part(series, fixed)
        within = SHARE if is_yes_or_no(function, results) else bounds.get(whole or "", Bounds())
        return Measure(constant, name, within), bool(series and series.by_period)

    found = []
    for function, items in _functions(model):
        sides = [of_side(function, side) for side in _sides_of(function)]
        for item in items:
            for (constant, name, within), by_period in sides:
                name = f"by_period({name})[{item}]" if by_period else name
                found.append(Measure(constant, name if name in percentiles else None, within))
    for column in model.columns[len(found) :]:
        name, within = column.name, bounds.get(column.name, Bounds())
        found.append(Measure(name in fixed, name if name in percentiles else None, within))
    return found


def is_fixed_in_part(series: Series, fixed: Collection[str]) -> bool:
    """A fixed number of completions may still fall to different periods."""
    return series.whole in fixed and series.statistic != "completed"


def pooled_percentiles(model: Model) -> dict[str, tuple[int, int]]:
    """The histogram and the percent of each, by a name such as "Desk.p95_wait"."""
    found = {
        name: (each.histogram, percent)
        for each in distributions_of(model)
        for name, percent in each.percentiles.items()
    }
    for series, first in pooled_histograms(model).items():
        for period in range(model.most_periods if series.by_period else 1):
            name = f"by_period({series.name})[{period}]" if series.by_period else series.name
            found[name] = first + period, series.percent or 0
    return found


def sources_of(model: Model) -> list[str | None]:
    """For each column that is no statistic, the statistic or attribute that it merely returns."""
    found: list[str | None] = []
    for function, items in _functions(model):
        calls = (_call_in(model.program, function, side) for side in _sides_of(function))
        found += [*map(_name_read, calls)] * len(items)
    return found


def series_listed(model: Model) -> dict[tuple[str, str], Series]:
    """By role and name, each list that is just a statistic by period, or is so on its left."""
    found = {}
    for function in list_functions(model.program):
        call = _call_in(model.program, function, _sides_of(function)[0])
        if call and (series := series_named(call)) and series.by_period:
            found[function.name, function.specs[0]] = series
    return found


def _name_read(call: Call | None) -> str | None:
    if call and (series := series_named(call)):
        return series.name
    match call:
        case Call(callee="statistic" | "get", args=(Const(owner), Const(name))):
            return f"{owner}.{name}"
    return None


def unpooled_percentiles(model: Model) -> list[Diagnostic]:
    """A warning for each percentile that a measure uses as part of a larger expression."""
    program = model.program
    percentiles = {name for each in distributions_of(model) for name in each.percentiles}
    statistics = {name.rpartition(".")[2] for name in percentiles}
    warnings = []
    for function, _ in _functions(model):
        whole = [_statistic_in(program, function, side) for side in _sides_of(function)]
        for call in analysis.calls(program, [function]):
            match call.args if call.callee in _READS else ():
                case (_, Const(name), *_) if name in statistics:
                    is_pooled = statistic_read(call) in percentiles or series_named(call)
                    if call not in whole or not is_pooled:
                        warnings.append(_unpooled(str(name), call))
    return list(dict.fromkeys(warnings))


def _unpooled(name: str, call: Call) -> Diagnostic:
    return Diagnostic(
        "warning",
        f"in a larger expression {name} is each replication's own, and their mean can be far from "
        "the percentile of all clients",
        call.at,
        "for that of all clients, return it alone, or as one side of a require",
    )


def _functions(model: Model) -> Iterator[tuple[Function, range]]:
    """The function of the columns that are no statistics, and its items; a number is one."""
    for names in ("minimize", "maximize"), ("metric",), ("require",):
        for function in analysis.functions_named(model.program, *names):
            yield function, range(len(names_of(function, model.lists)) if function.specs else 1)


def _sides_of(function: Function) -> tuple[int | None, ...]:
    return (0, 1) if function.relation else (None,)


def _results(function: Function, side: int | None) -> list[Operand]:
    """What each `return` gives. A require's is a list that is made of its two sides."""
    results = [
        each.value for each in walk(function.body) if isinstance(each, Return) and each.value
    ]
    if side is None:
        return results
    return [call.args[side] for call in calls_in(function.body) if call.target in results]


def _statistic_in(program: Program, function: Function, side: int | None) -> Call | None:
    call = _call_in(program, function, side)
    return call if call and call.callee in _READS else None


def _call_in(program: Program, function: Function, side: int | None) -> Call | None:
    """The call that is all there is to a result, seen through variables and helpers."""
    results = _results(function, side)
    while len(results) == 1:
        sources = [call for call in calls_in(function.body) if call.target == results[0]]
        if len(sources) != 1 or results[0] in function.params:
            break
        [call] = sources
        if call.callee in program.helpers:
            return _call_in(program, program.helpers[call.callee], None)
        # A number stands against a list as a list of one item.
        is_repeated = call.callee == "make_list" and side is not None
        if call.callee not in ("move", "to_float", "copy") and not is_repeated:
            return call
        results = list(call.args)
    return None
