"""CSV files as spreadsheets save them: any common separator, a title, blank rows."""

import csv
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO
from unicodedata import normalize

from clismo.data.numerals import Unclear, decimal_mark, with_point

SEPARATORS = ";\t,|"  # in order of preference, so that a lone column may hold decimal commas
HEAD_LINES = 200  # the header must be among these
MAX_LINE_LENGTH = 1_000_000
MAX_TEXT_ROWS = 2_000_000


class TableError(Exception):
    """A data file that cannot be read. The message names the file and the cause."""


@dataclass(frozen=True, slots=True)
class Layout:
    path: Path
    separator: str
    header: list[str]
    header_line: int  # on which the header ends
    sample: list[str]  # the cells of the first rows

    def error(self, line: int, cause: str) -> TableError:
        return TableError(f"{self.path.name}, line {line}: {cause}")


@dataclass(frozen=True, slots=True)
class Table:
    header: list[str]
    lines: list[int]  # of each row
    rows: list[list[str]]


def read_table(path: Path | str, names: Collection[str]) -> Table:
    """A file's cells as text, numbers with a decimal point. The header holds one of `names`.

    A column that has one of these names in any letter case is spelled as in `names`.
    """
    layout = find_layout(Path(path), names)
    numbered = list(islice(read_rows(layout, errors="strict"), MAX_TEXT_ROWS + 1))
    if len(numbered) > MAX_TEXT_ROWS:
        raise TableError(f"{layout.path.name} has more than {MAX_TEXT_ROWS:,} rows")
    lines = [line for line, _ in numbered]
    spelling = {fold(name): name for name in names}
    header, columns = [], []
    for index, name in enumerate(layout.header):
        cells = [row[index].strip() for _, row in numbered]
        if name or any(cells):
            mark = mark_of(layout, cells, lines)
            header.append(name if name in names else spelling.get(fold(name), name))
            columns.append([with_point(cell, mark) or cell for cell in cells])
    return Table(header, lines, [list(row) for row in zip(*columns, strict=True)])


def mark_of(layout: Layout, cells: list[str], lines: list[int]) -> str:
    """The decimal mark of a column."""
    try:
        return decimal_mark(cells, layout.separator, layout.sample)
    except Unclear as unclear:
        raise layout.error(lines[cells.index(unclear.cell)], str(unclear)) from None


def fold(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


def find_layout(path: Path, names: Collection[str]) -> Layout:
    """The separator and header under which the file's first rows look most like a table."""
    with _opened(path, "replace") as file:
        lines = list(islice(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), HEAD_LINES))
    if any("\0" in line for line in lines):
        raise _not_text(path)
    wanted = set(map(fold, names))
    best: tuple[tuple[bool, ...], int] | None = None
    for separator in SEPARATORS:
        rows = list(_filled_rows(path, lines, separator))
        for index, (line, cells) in enumerate(rows):
            named = any(fold(cell) in wanted for cell in cells)
            following = rows[index + 1][1] if index + 1 < len(rows) else None
            above_its_like = following is None or (
                len(following) == len(cells) and fold(following[0]) != (fold(cells[0]) or None)
            )
            score = (named, above_its_like), sum(1 for cell in cells if cell.strip())
            if best is None or score > best:
                best, found = score, (separator, line, cells, rows[index + 1 :])
    if best is None:
        raise TableError(f"{path.name} is empty")
    separator, line, cells, below = found
    header = [cell.strip() for cell in cells]
    if not best[0][0]:
        raise no_such_column(path, names, header)
    return Layout(path, separator, header, line, [c.strip() for _, row in below for c in row])


def no_such_column(path: Path, names: Collection[str], header: list[str]) -> TableError:
    wanted = f"column {next(iter(names))!r}" if len(names) == 1 else "column with a known name"
    found = ", ".join(f"{name!r:.40}" for name in header[:20])
    return TableError(f"{path.name} has no {wanted}; its header is {found}")


def read_rows(layout: Layout, errors: str) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each row below the header that is not blank, padded to its width."""
    width = len(layout.header)
    with _opened(layout.path, errors) as file:
        for line, cells in _filled_rows(layout.path, file, layout.separator):
            if line <= layout.header_line:
                continue
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise layout.error(
                        line,
                        f"{len(cells)} cells under a header of {width}; a cell that holds "
                        f"{layout.separator!r}, such as a decimal comma, must be in quotes",
                    )
                cells = (cells + [""] * width)[:width]
            yield line, cells


def _filled_rows(
    path: Path, lines: TextIO | list[str], separator: str
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield reader.line_num, cells
    except csv.Error as error:
        raise TableError(f"{path.name}, line {reader.line_num}: {error}") from None


@contextmanager
def _opened(path: Path, errors: str) -> Iterator[TextIO]:
    require_file(path)
    try:
        with path.open(encoding="utf-8-sig", errors=errors, newline="") as file:
            yield file
    except UnicodeDecodeError:
        raise _not_text(path) from None
    except OSError as error:
        raise TableError(f"cannot read {path}: {error.strerror}") from None


def require_file(path: Path) -> None:
    """Refuses what is missing, and a folder, pipe or device, whose reading might never end."""
    if not os.path.isfile(path):
        raise TableError(f"there is no file {str(path)!r}")


def _not_text(path: Path) -> TableError:
    return TableError(f"{path.name} is not UTF-8 text; save it as 'CSV UTF-8'")
