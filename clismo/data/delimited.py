"""CSV files, and their kin with other separators."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from clismo.data.numerals import is_number
from clismo.data.sheets import HEAD_ROWS, Cell, Row, Sheet, TableError
from clismo.encoding import encoding_of

SEPARATORS = ";\t,|"  # in order of preference, so that a lone column may hold decimal commas
MAX_LINE_LENGTH = 1_000_000
_STRAY_QUOTE = 'a quote (") opens a cell here and takes in the lines below; close it or remove it'


def text_sheets(path: Path, letters_matter: bool) -> list[Sheet]:
    """The file as each separator would cut it."""
    data = path.read_bytes()
    encoding = encoding_of(data, letters_matter)
    height = data.count(b"\n") or data.count(b"\r")
    lines = []
    if encoding:
        with path.open(encoding=encoding, newline="") as file:
            lines = list(islice(iter(partial(file.readline, MAX_LINE_LENGTH), ""), HEAD_ROWS))
    if not encoding or any("\0" in line for line in lines):
        raise TableError(
            f"{path.name} is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252; "
            "save it as 'CSV UTF-8'"
        )
    return [
        Sheet(
            path,
            head_of(lines, separator),
            partial(_rows, path, encoding, separator),
            separator=separator,
            encoding=encoding,
            height=height,
        )
        for separator in SEPARATORS
    ]


def head_of(lines: list[str], separator: str) -> list[Row]:
    """Faults are left for `_rows` to report, since this may be the wrong separator."""
    head: list[Row] = []
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for texts in reader:
            cells: list[Cell] = [text.strip() for text in texts]
            if any(cells):
                head.append((reader.line_num, cells))
    return head


def _rows(path: Path, encoding: str, separator: str) -> Iterator[Row]:
    taken: list[str] = []  # the lines of the row at hand

    def noting(lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    with path.open(encoding=encoding, newline="") as file:
        reader = csv.reader(noting(file), delimiter=separator, skipinitialspace=True)
        try:
            for texts in reader:
                cells: list[Cell] = [text.strip() for text in texts]
                if len(taken) > 1 and _swallows_rows(taken, cells, separator):
                    raise csv.Error
                taken.clear()
                if any(cells):
                    yield reader.line_num, cells
        except csv.Error as error:
            cause = _STRAY_QUOTE if len(taken) > 1 else error
            first = reader.line_num - len(taken) + 1
            raise TableError(f"{path.name}, line {first}: {cause}") from None


def _swallows_rows(lines: list[str], cells: list[Cell], separator: str) -> bool:
    """Whether a row of several lines comes from stray quotes, and not from a long remark."""
    if not "".join(lines[1:]).strip():
        return False
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # A second stray quote closes the first. Then each line, taken alone, is still a row.
    alone = [line.replace('"', "").split(separator) for line in lines if line.strip()]
    if any(len(texts) < len(cells) for texts in alone):
        return False
    return any(
        all(is_number(texts[index].strip()) for texts in alone)
        for width in range(len(cells))
        for index in (width, -1 - width)
    )
