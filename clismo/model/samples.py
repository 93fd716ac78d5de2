"""Some of a study's designs, among which whatever grows with their values is at its largest."""

import random
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice, product

from clismo.ir.faults import RunError
from clismo.model.builder import Builder
from clismo.model.design import Design, DesignError, Value
from clismo.model.draws import Draw

_MOST_OF_A_KIND = 32
_MOST_ROWS = 200


class Samples:
    def __init__(
        self,
        builder: Builder,
        variable: Collection[str],
        choices: Mapping[str, Sequence[Value]],
        *,
        has_genes: bool,
    ) -> None:
        self._builder, self._variable = builder, variable
        self._choices, self._has_genes = choices, has_genes

    def varying_in(self, names: Collection[str]) -> list[Design]:
        """The model as written, and designs that differ in the attributes of these names."""
        attributes, written = self._builder.program.attributes, self._builder.given({})
        keys = sorted(key for key in self._variable if attributes[key].name in names)
        designs = [written, *self._designs] if keys else [written]
        return list({repr([_plain(each[key]) for key in keys]): each for each in designs}.values())

    @cached_property
    def _designs(self) -> list[Design]:
        designs = []
        for build in self._builds():
            with suppress(DesignError, RunError):  # reported if the study builds that design
                designs.append(build())
        return designs

    def _builds(self) -> Iterator[Callable[[], Design]]:
        builder, choices = self._builder, self._choices
        ends = [dict.fromkeys(_ends(values)) for values in choices.values() if values]
        corners = [*islice(product(*ends), _MOST_OF_A_KIND), tuple([*each][-1] for each in ends)]
        # Values may be valid only together, as they stand in the rows of a table of scenarios.
        rows = zip(*choices.values(), strict=False)
        first = product(*(dict.fromkeys(values[:_MOST_ROWS]) for values in choices.values()))
        for row in dict.fromkeys([*corners, *islice(rows, _MOST_ROWS), *islice(first, _MOST_ROWS)]):
            yield partial(builder.given, dict(zip(choices, row, strict=False)))
        for key, values in choices.items():
            for value in dict.fromkeys([*_ends(values), *values[:_MOST_OF_A_KIND]]):
                yield partial(builder.given, {key: value})
        if self._has_genes:
            generator = random.Random(0)
            for share in (lambda: 0.0, lambda: 1.0, *[generator.random] * _MOST_OF_A_KIND):
                yield partial(builder.drawn, partial(_answer, share), {})


def _ends(values: Sequence[Value]) -> list[Value]:
    """The smallest and the largest; lists go by their length."""

    def size(value: Value) -> float:
        return len(value) if isinstance(value, tuple | str) else value

    return [min(values, key=size), max(values, key=size)] if values else []


def _answer(share: Callable[[], float], draw: Draw) -> float:
    return share() if draw.kind == "real" else round(draw.low + share() * (draw.high - draw.low))


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, memoryview) else value
