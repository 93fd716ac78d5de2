"""Statistics that are kept by period or by type, and which of them a program reads."""

from collections.abc import Iterator
from typing import NamedTuple

from clismo.ir.nodes import Call, Const, Operand, Program
from clismo.ir.operations.periods import PARTIAL_READS
from clismo.model import analysis
from clismo.semantics.statistics import OF_OBSERVATION, OF_TRACK, PERCENTILES, REPORTED, declared
from clismo.semantics.types import SIMULATION, Scalar

_PERCENTS = {f"p{percent}": percent for percent in PERCENTILES}


class Series(NamedTuple):
    owner: str
    statistic: str
    client_type: str | None = None
    by_period: bool = True

    @property
    def whole(self) -> str:
        """The statistic of all clients, over the whole run."""
        return f"{self.owner}.{self.statistic}"

    @property
    def name(self) -> str:
        return f"of_type({self.whole}, {self.client_type})" if self.client_type else self.whole

    @property
    def percent(self) -> int | None:
        """If it is a percentile."""
        return _PERCENTS.get(self.statistic.partition("_")[0])

    @property
    def distribution(self) -> "Series":
        """The same for all the percentiles of one thing."""
        return self._replace(statistic=self.statistic.partition("_")[2])


def is_count(kind: Scalar, statistic: str) -> bool:
    """Whether it adds up over cycles, and so is given as a mean for one cycle."""
    found = declared(kind, statistic) or OF_OBSERVATION[statistic.partition("_")[0]]
    return found.kind.adds_up


def series_read(program: Program) -> dict[Series, Call]:
    """Each with a call that may read it. An operand that is no constant may be any structure."""
    found: dict[Series, Call] = {}
    seen = set()
    for call in analysis.calls(program, analysis.run_functions(program)):
        if call.callee not in PARTIAL_READS:
            continue
        form = call.callee, *(each if isinstance(each, Const) else each.type for each in call.args)
        if form not in seen:
            seen.add(form)
            found |= {each: call for each in _possibly_read(program, call) if each not in found}
    return found


def series_named(call: Call) -> Series | None:
    """The one that a call reads, if its operands are all constants."""
    names = [str(each.value) for each in call.args if isinstance(each, Const)]
    if call.callee not in PARTIAL_READS or len(names) < len(call.args):
        return None
    owner, statistic, *types = names
    return Series(owner, statistic, types[0] if types else None, call.callee != "of_type")


def _possibly_read(program: Program, call: Call) -> Iterator[Series]:
    owner, name, *rest = call.args
    assert isinstance(name, Const)
    statistic, by_period = str(name.value), call.callee != "of_type"
    types: list[str | None] = [*_possible(program, rest[0])] if rest else [None]
    for each in _possible(program, owner):
        if each in program.structures and _has(program, each, statistic):
            yield from (Series(each, statistic, kind, by_period) for kind in types)


def _possible(program: Program, operand: Operand) -> list[str]:
    if operand.type is SIMULATION:
        return [program.simulation]
    if isinstance(operand, Const):
        return [str(operand.value)]
    return [name for name, each in program.structures.items() if each.type is operand.type]


def _has(program: Program, owner: str, statistic: str) -> bool:
    word, _, subject = statistic.partition("_")
    return (
        statistic in REPORTED[program.structures[owner].kind]
        or (word in OF_TRACK and f"{owner}.{subject}" in program.tracked)
        or (word in OF_OBSERVATION and owner == program.simulation and subject in program.observed)
    )
