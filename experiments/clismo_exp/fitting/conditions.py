"""The rows that `--where` and `--censored` mean."""

import operator
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from clismo.data.headings import fold
from clismo.data.logs import NO_VALUE, Log
from clismo.data.numerals import Unclear, with_point
from clismo.data.times import DAY, DateOrder, parse_times
from clismo_exp.array_types import Bools
from clismo_exp.errors import InputError
from clismo_exp.wording import listed

_CONDITION = re.compile(r"(.+?)\s*(==|!=|<=|>=|=|<|>)\s*(.*)", re.DOTALL)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_YES, _NO = ("1", "true", "yes", "y", "t"), ("0", "false", "no", "n", "f")


class Condition(NamedTuple):
    """Without a relation, the column itself says yes or no."""

    column: str
    relation: str = ""
    value: str = ""

    @classmethod
    def read(cls, text: str) -> "Condition":
        found = _CONDITION.fullmatch(text.strip())
        return cls(_unquoted(found[1]), found[2], found[3]) if found else cls(text)

    @property
    def columns(self) -> list[str]:
        """Its own, and that which it is compared with, unless that is a number or a date."""
        value = _unquoted(self.value)
        is_name = value[:1].isalpha() and len(re.findall(r"\d+", value)) < 2
        return [self.column, value] if self.relation in _ORDERINGS and is_name else [self.column]

    def holds(self, log: Log, order: DateOrder | None) -> Bools:
        if self.relation in _ORDERINGS:
            return self._compare(log, order)
        labels, codes = log.labels(self.column)
        keys = np.array([_key(label) for label in labels], object)
        if not self.relation:
            return self._says_yes(log, np.isin(keys, _YES)[codes], np.isin(keys, _NO)[codes])
        wanted = [_unquoted(each) for each in self.value.split("|")]
        for value in wanted:
            if _key(value) not in keys:
                known = listed([f"{label!r:.30}" for label in labels])
                raise InputError(f"no row has {value!r} in column {self.column!r}; it has {known}")
        return np.isin(keys, list(map(_key, wanted)), invert=self.relation == "!=")[codes]

    def _says_yes(self, log: Log, yes: Bools, no: Bools) -> Bools:
        if not (yes | no).all():
            at = int((yes | no).argmin())
            labels, codes = log.labels(self.column)
            raise log.error(
                at,
                f"column {self.column!r} holds {labels[codes[at]]!r:.40}, not yes or no; "
                f"write a condition, as in {self.column}=VALUE",
            )
        return yes

    def _compare(self, log: Log, order: DateOrder | None) -> Bools:
        relation, value = _ORDERINGS[self.relation], _unquoted(self.value)
        if len(self.columns) == 2:
            if log.holds_numbers(self.column):
                return np.asarray(relation(*map(log.numbers, self.columns)))
            sides = (log.times(name, order) for name in self.columns)
            return np.asarray(relation(*(side.clock - side.zone for side in sides)))
        if numeral := with_point(value, "."):
            return np.asarray(relation(log.numbers(self.column), float(numeral)))
        try:
            limit = parse_times(pa.array([value]), order)
        except Unclear as unclear:
            raise InputError(f"{self.relation} takes a number or a time: {unclear}") from None
        times = log.times(self.column, order)
        if limit.has_dates and not times.has_dates:
            raise InputError(f"column {self.column!r} has no dates to compare with {value!r}")
        clock = times.clock
        if ":" not in value:
            clock = np.floor(clock / DAY) * DAY  # so that <= a date takes in all of that day
        elif times.has_dates and not limit.has_dates:
            clock = clock % DAY
        return np.asarray(relation(clock, limit.clock[0]))


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _key(label: str) -> str:
    """Alike for `Sales` and `sales`, for 1 and 1.0, and for the ways of writing no value."""
    return "" if fold(label) in NO_VALUE else re.sub(r"(?<=\d)[.,]0{1,2}$", "", fold(label))
