"""Which of a model's draws are summed together as control variates, and under what names."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

from clismo.ir.nodes import Call, Function, Program
from clismo.ir.operations import OPERATIONS
from clismo.model import analysis
from clismo.semantics.membership import family_name
from clismo.semantics.types import CLIENT

_Item = TypeVar("_Item")

MOST_SOURCES = 16
# The endings of each source's columns, in the order of `engine.random.controls`.
ENDINGS = ("", ".by_present", ".by_queue", ".squared")
_BEFORE_THE_RUN = ("arrival_times", "initial")
_USUALLY_STRONGEST = ("arrive", "attend_client")


class DrawSite(NamedTuple):
    """A draw, in a structure's function or in a helper on that function's behalf."""

    function: Function
    call: Call


class ChanceSource(NamedTuple):
    """Draws that add to one set of sums. Those that are `lasting` are made once, at the start."""

    name: str
    sites: list[DrawSite]
    is_lasting: bool


class Controls:
    """A model's sources of chance, as generated code looks them up. Without any, it is false."""

    def __init__(self, sources: Sequence[ChanceSource] = ()) -> None:
        self.sources = sources
        sites = [(site, number) for number, each in enumerate(sources) for site in each.sites]
        self._numbers = {(id(function), id(call)): number for (function, call), number in sites}
        self.functions = list({id(site.function): site.function for site, _ in sites}.values())
        self.callers = {id(each): number for number, each in enumerate(self.functions, 1)}

    def __bool__(self) -> bool:
        return bool(self.sources)

    def __reduce__(self) -> tuple[type, tuple[Sequence[ChanceSource]]]:
        return Controls, (self.sources,)

    @property
    def columns(self) -> list[str]:
        """Those that follow a row's others."""
        return [source.name + ending for source in self.sources for ending in ENDINGS]

    def source_of(self, function: Function, call: Call) -> int | None:
        return self._numbers.get((id(function), id(call)))


def sources_of_chance(program: Program) -> list[ChanceSource]:
    """One for each site; or where that makes too many, for each set of like sites.

    The lasting ones come first, and then those that are likely to explain the most.
    """
    sites = [
        DrawSite(function, call)
        for function in analysis.run_functions(program)
        if function.name != "pick"  # it can be asked again with the same random numbers
        for call in analysis.calls(program, [function])
        if OPERATIONS[call.callee].draws
    ]
    likenesses: list[Callable[[DrawSite], Hashable]] = [
        lambda site: (id(site.function), id(site.call)),
        lambda site: (site.function.at, site.call.at),  # the members of a family
        lambda site: (site.function.name, site.call.callee),
        lambda site: site.function.name,
    ]
    for likeness in likenesses:
        groups: dict[tuple[bool, Hashable], list[DrawSite]] = {}
        for site in sites:
            groups.setdefault((_is_lasting(program, site), likeness(site)), []).append(site)
        if len(groups) <= MOST_SOURCES:
            break
    seen: Counter[str] = Counter()
    sources = []
    for (is_lasting, _), alike in groups.items():
        name = _name(alike)
        seen[name] += 1
        if seen[name] > 1:
            name = f"{name}.{seen[name]}"
        sources.append(ChanceSource(name, alike, is_lasting))
    return sorted(sources, key=_rank)[:MOST_SOURCES]


def in_order_of_use(columns: Sequence[_Item]) -> list[_Item]:
    """Every source's plain sum comes before any weighted one, and the squares last."""
    return [each for at in range(len(ENDINGS)) for each in columns[at :: len(ENDINGS)]]


def _rank(source: ChanceSource) -> tuple[bool, bool]:
    return not source.is_lasting, source.sites[0].function.name not in _USUALLY_STRONGEST


def _is_lasting(program: Program, site: DrawSite) -> bool:
    name, owner = site.function.name, program.structures[str(site.function.owner)]
    return name in _BEFORE_THE_RUN or (name == "init" and owner.kind is not CLIENT)


def _name(sites: list[DrawSite]) -> str:
    """As "Desk.attend_client" or "Call.arrive"; a family's name, or "all", stands for several."""
    function = sites[0].function
    is_about_clients = function.name in ("arrive", "batch", *_BEFORE_THE_RUN)
    owners = {str(f.subjects[0] if is_about_clients else f.owner) for f, _ in sites}
    if len(owners) > 1:
        owners = set(map(family_name, owners))
    return f"{owners.pop() if len(owners) == 1 else 'all'}.{function.name}"
