"""What every format of file is read as: numbered rows of cells."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import TypeAlias

HEAD_ROWS = 200  # the header must be among these
MAX_ROWS = 50_000_000
MAX_CELLS = 50_000_000
NOT_CALCULATED = "a formula without a result (open the workbook and save it)"
_FAULT = re.compile(r"#N/A|#[A-Z/0]+[!?]")

# A number only where the file stores it as one. Text has no space around it, and "" is no value.
Cell: TypeAlias = str | int | float
Row: TypeAlias = tuple[int, list[Cell]]  # with its number, as the user's editor shows it


class TableError(Exception):
    """A data file that cannot be read. The message names the file and the cause."""


@dataclass(frozen=True, slots=True)
class Sheet:
    """A sheet of a workbook, a Parquet file, or a text file cut at one separator."""

    path: Path
    head: list[Row]  # the first rows that are not blank
    rows: Callable[[], Iterator[Row]]  # all that are not blank
    name: str | None = None
    separator: str | None = None
    encoding: str | None = None
    height: int = 0  # at most so many rows, where that is known without reading them

    def __str__(self) -> str:
        return self.path.name if self.name is None else f"{self.path.name}, sheet {self.name!r}"

    def place(self, row: int) -> str:
        return f"{self}, {'line' if self.separator else 'row'} {row}"

    def error(self, row: int, cause: str) -> TableError:
        return TableError(f"{self.place(row)}: {cause}")

    def check_length(self, rows: int) -> None:
        if rows > MAX_ROWS:
            raise TableError(f"{self} has more than {MAX_ROWS:,} rows")


def is_blank(cells: list[Cell]) -> bool:
    return cells.count("") == len(cells)


def is_fault(cell: Cell) -> bool:
    """Whether a formula left an error, such as #DIV/0!, or no result."""
    return isinstance(cell, str) and (cell == NOT_CALCULATED or bool(_FAULT.fullmatch(cell)))


def cell_of(value: object) -> Cell:
    """A stored value as a cell. Dates, times and bools become the text of a CSV file."""
    if value is None:
        return ""
    if isinstance(value, float | Decimal):
        number = float(value)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    if type(value) is int:
        return value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        hours, minutes = divmod(int(minutes), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{hours:02}:{minutes:02}:{seconds:09.6f}".removesuffix(".000000")
    return str(value).strip()
