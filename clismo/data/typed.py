"""A table as a model sees it: each column is of ints, floats, bools or strings."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from clismo.calendars import Calendar
from clismo.data.headings import matching
from clismo.data.layouts import find_layout
from clismo.data.lengths import seconds_in, why_no_length
from clismo.data.moments import is_moment, read_moments
from clismo.data.numerals import Unclear, is_number
from clismo.data.sheets import MAX_CELLS, NOT_CALCULATED, Cell, TableError, is_fault
from clismo.data.tables import Table, read_table

Kind: TypeAlias = Literal["int", "float", "bool", "str"]
Value: TypeAlias = int | float | bool | str

_BOOLS = {"true": True, "false": False}
_MISSING = ("", "-", "na", "n/a", "nan", "nat", "null")  # among numbers, times or bools
_MOST_EXACT = 2**53


@dataclass(frozen=True, slots=True)
class TypedColumn:
    table: Table
    index: int
    kind: Kind
    values: list[Value | None]  # None where a cell has no value of that kind
    why_text: str | None = None  # with its place, if it may have been meant to hold numbers

    def value(self, row: int) -> Value:
        """Rows count from 0. Raises `TableError` if the cell has no value."""
        value = self.values[row]
        if value is None:
            raise no_value(self.table, self.index, row, self.kind)
        return value


class TypedTable:
    """A column is worked out when it is asked for, so one that no model reads may hold anything."""

    def __init__(self, table: Table, calendar: Calendar | None) -> None:
        self.table = table
        self.header = table.layout.header
        self._calendar = calendar
        self._columns: dict[int, TypedColumn] = {}

    def __len__(self) -> int:
        return len(self.table.rows)

    def find(self, name: str) -> int | None:
        return self.index_of(name) if matching(self.header, name) else None

    def index_of(self, name: str) -> int:
        """Raises `TableError` unless just one column has that name."""
        return self.table.layout.index_of(name)

    def column(self, index: int) -> TypedColumn:
        """Raises `TableError` if its numbers or dates could mean two things."""
        if index not in self._columns:
            self._columns[index] = _typed(self.table, index, self._calendar)
        return self._columns[index]


def read_typed(
    path: Path,
    sheet: str | None = None,
    calendar: Calendar | None = None,
    names: Collection[str] = (),
    most_rows: int = MAX_CELLS,
) -> TypedTable:
    """`names` are columns that it is expected to have, which help to find the header."""
    return TypedTable(read_table(find_layout(path, names, sheet), most_rows), calendar)


def numbers_in(table: Table, index: int, calendar: Calendar | None) -> list[float]:
    """A column that is wanted as numbers, with NaN for each cell that holds none."""
    cells = table.cells(index)
    first = next((cell for cell in cells if not _is_missing(cell) and cell not in (0, "0")), "")
    is_length, is_date = seconds_in(first) is not None, not is_number(first) and is_moment(first)
    if not is_length and not is_date:
        return [float(numeral or math.nan) for numeral in table.numerals(index)]
    if calendar is None or (is_date and not calendar.has_date):
        need = 'a time_unit, as in time_unit = "minute"'
        if is_date and calendar:
            need = 'one start_at for all designs, with a date, as in start_at = "2027-01-05 08:00"'
        cause = f"column {table.layout.header[index]!r} holds {first!r:.70}, not a number"
        raise table.error(cells.index(first), f"{cause}; to read it, give the simulation {need}")
    if is_date:
        return _times_since_start(table, index, calendar)
    lengths = (0 if cell in (0, "0") else seconds_in(cell) for cell in cells)
    return [math.nan if seconds is None else calendar.length(seconds) for seconds in lengths]


def no_value(table: Table, index: int, row: int, kind: Kind = "float") -> TableError:
    cell, remedy = table.rows[row][1][index], "correct or delete that row"
    if cell == "":
        found = "is empty"
    elif kind == "str":
        found = f"holds {cell if cell == NOT_CALCULATED else f'the error {cell}'}"
    elif ":" in str(cell) and seconds_in(cell) is None and not is_moment(cell):
        found, remedy = f"holds {cell!r:.70}, not a number", f"it {why_no_length(cell)}"
    else:
        found = f"holds {cell!r:.70}, not {'True or False' if kind == 'bool' else 'a number'}"
    return table.error(row, f"column {table.layout.header[index]!r} {found}; {remedy}")


def _typed(table: Table, index: int, calendar: Calendar | None) -> TypedColumn:
    cells = table.cells(index)
    filled = {cell for cell in cells if not _is_missing(cell)}
    if filled and all(str(cell).lower() in _BOOLS for cell in filled):
        return TypedColumn(table, index, "bool", [_BOOLS.get(str(cell).lower()) for cell in cells])
    if filled and all(map(is_number, filled)):
        is_share = any(str(cell).endswith("%") for cell in filled)
        numbers = [_number(numeral) for numeral in table.numerals(index)]
        if not is_share and not any(type(number) is float for number in numbers):
            return TypedColumn(table, index, "int", [*numbers])
        return TypedColumn(table, index, "float", [n if n is None else float(n) for n in numbers])
    if (calendar and _are_times(filled)) or (not filled and any(map(is_fault, cells))):
        times = numbers_in(table, index, calendar)
        return TypedColumn(table, index, "float", [None if math.isnan(t) else t for t in times])
    texts: list[Value | None] = [None if is_fault(cell) else str(cell) for cell in cells]
    return TypedColumn(table, index, "str", texts, _why_text(table, index, calendar))


def _is_missing(cell: Cell) -> bool:
    return str(cell).lower() in _MISSING or is_fault(cell)


def _number(numeral: str | None) -> int | float | None:
    """2.0 is an int, since a workbook does not tell it from 2."""
    if numeral is None or not math.isfinite(number := float(numeral)):
        return None
    if number.is_integer() and abs(number) < _MOST_EXACT:
        return int(number)
    return int(numeral) if numeral.lstrip("+-").isdigit() and abs(number) < 2**63 else number


def _are_times(filled: set[Cell]) -> bool:
    """Dates alone stay strings, as `holidays` takes them."""
    if not any(":" in str(cell) for cell in filled):
        return False
    are_lengths = all(seconds_in(cell) is not None for cell in filled - {0, "0"})
    return are_lengths or all(map(is_moment, filled))


def _times_since_start(table: Table, index: int, calendar: Calendar) -> list[float]:
    cells = table.cells(index)
    texts = [str(cell) for cell in dict.fromkeys(cells) if is_moment(cell)]
    try:
        moments = read_moments(texts, calendar.start.date())
    except Unclear as unclear:
        row = next(at for at, cell in enumerate(cells) if str(unclear.cell) in str(cell))
        raise table.error(row, f"in column {table.layout.header[index]!r}, {unclear}") from None
    times = dict(zip(texts, map(calendar.time_of, moments), strict=True))
    return [times.get(str(cell), math.nan) for cell in cells]


def _why_text(table: Table, index: int, calendar: Calendar | None) -> str | None:
    cells = table.cells(index)
    filled = [cell for cell in cells if cell != ""]
    if filled and not any(is_number(cell) or ":" in str(cell) for cell in filled):
        return None
    try:
        numbers = numbers_in(table, index, calendar)
    except TableError as error:
        return str(error)
    rows = [row for row, number in enumerate(numbers) if math.isnan(number)]
    wrong = [row for row in rows if not _is_missing(cells[row])] or rows
    return str(no_value(table, index, wrong[0])) if wrong else None
