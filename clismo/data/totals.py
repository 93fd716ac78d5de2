"""Rows that sum up a table, and notes under it, told apart from its data.

A label alone settles nothing: "Total" may be a kind of operation, and "Average" a scenario. So a
label counts together with the row's arithmetic, or with a shape unlike that of the other rows.
"""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache
from statistics import fmean

from clismo.data.lengths import seconds_in
from clismo.data.numerals import is_number, with_point
from clismo.data.sheets import NOT_CALCULATED, Cell, Row, cell_of, is_fault

_SUMS = (
    r"(?:sub|sous|grand)?[- ]?tota(?:ls?|le|li|les|al|lt|ux)|sum|summ[ae]|suma|som|soma|somme"
    r"|gesamt(?:summe|ergebnis)?|insgesamt|zwischensumme|razem|celkem|yhteensä|toplam"
    r"|итого|всего|合计|合計|总计|総計|小计|小計|합계"
)
_MEANS = r"average|avg|mean|moyenne|mittelwert|durchschnitt|promedio|m[eé]dia|gemiddelde"
SUMMARY_WORD = re.compile(rf"\b(?:{_SUMS}|{_MEANS})\b", re.IGNORECASE)
_SUM_WORD = re.compile(rf"\b(?:{_SUMS}|all|overall)\b", re.IGNORECASE)
_BARE_LABEL = re.compile(rf"\W*(?:{_SUMS}|{_MEANS})(?: g[eé]n[eé]ral)?\W*", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(?:(?:min|max)(?:imum)?|median|count|n|sd|std|st(?:d|andard)?\.? ?dev\w*)\W*", re.IGNORECASE
)
_EXPRESSION = re.compile(r"\w[(\[]|\w\.\w|\w *[*/+] *\d|^[\[\"']")  # as a scenario's sum(rates)
NOTE = re.compile(
    r"[*#†]|```|[-=_]{3}|(?:sources?|notes?|nb|quelle|fuente)\s*:"
    r"|(?:exported|generated|printed|created|prepared)(?::| on| by| at| from| \d)"
    r"|\(?\d+ (?:rows?|records?)\b|end of (?:report|file|data)|page \d+ of",
    re.IGNORECASE,
)
_SAMPLE_ROWS = 1_000  # enough to show which columns are always filled, and which hold numbers
_FOOT_ROWS = 12


class DoubtfulRow(Exception):
    """A row that could be a total as well as data."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


def summary_rows(rows: Sequence[Row]) -> set[int]:
    """The places in `rows` of those that are no data."""
    end = len(rows)
    while end > 1 and _is_note(rows[end - 1][1]):
        end -= 1
    table = [cells for _, cells in rows[:end]]
    labels = {index: label for index, cells in enumerate(table) if (label := _label(cells))}
    if labels:  # lengths of time are summed too
        table = [list(map(_as_figure, cells)) for cells in table]
    foot = end
    while foot > max(1, end - _FOOT_ROWS) and (
        foot - 1 in labels or _STATISTIC.fullmatch(_first_text(table[foot - 1]))
    ):
        foot -= 1
    plain = [table[index] for index in range(foot) if index not in labels]
    shape = _Shape(plain[: min(_SAMPLE_ROWS, end - 1)])
    found = _labelled_summaries(table, labels, shape, foot)
    if found_in_foot := found & set(range(foot, end)):
        # Rows such as Min and Max are summaries only in the company of one.
        found |= {at for at in range(foot, end) if at > min(found_in_foot) or at not in labels}
    elif end - 1 in labels:
        _refuse_doubtful_label((rows[end - 1][0], table[-1]), list(labels.values()), plain)
    elif end > 2:
        above = [table[index] for index in range(end - 1) if index not in found]
        if _is_unlabelled_total(rows[end - 1], above, shape):
            found.add(end - 1)
    return found | set(range(end, len(rows)))


def columns_totalled(cells: list[Cell]) -> list[int]:
    """Where a row has figures, if its label is just a word for a total."""
    return _figures(cells) if _is_bare_total(_label(cells) or "") else []


def has_sums_of(cells: list[Cell], span: list[list[Cell]]) -> bool:
    return all(_agreements(cells, span, math.fsum))


def _as_figure(cell: Cell) -> Cell:
    seconds = seconds_in(cell)
    return cell if seconds is None else cell_of(seconds)


class _Shape:
    """What all the ordinary rows have in common."""

    def __init__(self, rows: list[list[Cell]]) -> None:
        columns = list(enumerate(zip(*rows, strict=True)))
        self._filled = [index for index, cells in columns if "" not in cells]
        self._numeric = [index for index, cells in columns if all(map(is_number, cells))]

    def has_gap(self, cells: list[Cell]) -> bool:
        return any(cells[index] == "" for index in self._filled)

    def texts_for_numbers(self, cells: list[Cell]) -> list[Cell]:
        return [cells[at] for at in self._numeric if cells[at] != "" and not is_number(cells[at])]

    def betrays(self, label: str, cells: list[Cell]) -> bool:
        """Whether a labelled row is a summary, whatever its figures are."""
        misplaced = self.texts_for_numbers(cells)
        if label in misplaced and label == _first_text(cells):
            return True
        return _is_bare_total(label) and (NOT_CALCULATED in misplaced or self.has_gap(cells))


def _labelled_summaries(
    table: list[list[Cell]], labels: dict[int, str], shape: _Shape, foot: int
) -> set[int]:
    """Totals and averages of the rows above, or of those since the last such row."""
    found: set[int] = set()
    subtotals: set[int] = set()
    data: list[list[Cell]] = []
    group_start = 0
    marks_data = False
    for index, cells in enumerate(table):
        label = labels.get(index)
        if label is None:
            data.append(cells)
            continue
        heads_the_table = index == 0 and _is_bare_total(label) and _sums_up(label, cells, table[1:])
        if heads_the_table or shape.betrays(label, cells):
            found.add(index)
        elif (index >= foot or not marks_data) and (
            _sums_up(label, cells, data[group_start:]) or _sums_up(label, cells, data)
        ):
            (found if index >= foot else subtotals).add(index)
        else:
            marks_data = True
            data.append(cells)
            continue
        group_start = len(data)
    # Figures agree by chance where such a word also marks data, or the last group has no total.
    ends_in_summary = any(index >= foot for index in found)
    return found | subtotals if ends_in_summary and not marks_data else found


def _sums_up(label: str, cells: list[Cell], span: list[list[Cell]]) -> bool:
    if not _SUM_WORD.search(label):
        agreements = _agreements(cells, span, fmean)
        return len(span) > 2 and bool(agreements) and all(agreements)
    # A row of totals may hold some averages too.
    agreements = _agreements(cells, span, math.fsum)
    return any(agreements) and (all(agreements) or (len(span) > 1 and _is_bare_total(label)))


def _is_bare_total(label: str) -> bool:
    return bool(_BARE_LABEL.fullmatch(label) and _SUM_WORD.search(label))


def _refuse_doubtful_label(row: Row, labels: list[str], above: list[list[Cell]]) -> None:
    (number, cells), label = row, labels[-1]
    if labels.count(label) > 1:
        return
    if _is_bare_total(label):
        doubt = "is not the sum of those above"
    elif len(above) > 1 and any(_agreements(cells, above, math.fsum)):
        doubt = "only some of its figures are sums"
    elif len(above) > 1 and set(_agreements(cells, above, fmean)) == {True}:
        doubt = "may be data as well as the average of those above"
    else:
        return
    raise DoubtfulRow(
        number,
        f"the last row is labelled {label!r:.40}, but {doubt}; "
        "delete it, or label it otherwise if it is data",
    )


def _is_unlabelled_total(row: Row, above: list[list[Cell]], shape: _Shape) -> bool:
    number, cells = row
    agreements = _agreements(cells, above, math.fsum)
    if not agreements or not all(agreements):
        return False
    column = _figures(cells)[0]
    terms = [value for value in _values(above, column, ".") or _values(above, column, ",") if value]
    text = _first_text(cells)
    odd = bool(shape.texts_for_numbers(cells)) or (not text and shape.has_gap(cells))
    if (odd and len(terms) > 2) or (_SUM_WORD.match(text) and len(terms) > 1):
        return True
    # A few round figures may add up by chance, as in 10, 20, 30, 60.
    by_chance = len(agreements) == 1 and (bool(text) or terms == sorted(terms))
    if len(terms) >= (2 if odd else 5 if by_chance else 3) and min(terms) > 0:
        raise DoubtfulRow(
            number,
            f"the last row's {cells[column]} is the sum of the rows above. If it is a total, "
            "delete the row; if it is data, add a column that numbers the rows",
        )
    return False


def _agreements(
    cells: list[Cell], span: list[list[Cell]], combine: Callable[[list[float]], float]
) -> list[bool]:
    """For each number in a row, whether it is that of the span's column, but for rounding."""

    def agrees(column: int, mark: str) -> bool:
        shown = with_point(cells[column], mark)
        if not shown or not math.isfinite(float(shown)):
            return False
        values = _values(span, column, mark)
        decimals = -int(Decimal(shown).as_tuple().exponent)
        # Each term may have been rounded as the total was. Whole numbers are taken as exact.
        terms = 1 + math.sqrt(len(values)) if combine is math.fsum else 1
        rounding = 0.51 * 10.0**-decimals * terms if decimals > 0 or combine is fmean else 0
        return bool(values) and math.isclose(combine(values), float(shown), abs_tol=rounding)

    return [agrees(column, ".") or agrees(column, ",") for column in _figures(cells)]


def _figures(cells: list[Cell]) -> list[int]:
    """Where a row has numbers, other than zeros, which would agree with any column of zeros."""
    return [at for at, cell in enumerate(cells) if is_number(cell) and str(cell).strip("0.,")]


def _values(rows: list[list[Cell]], column: int, mark: str) -> list[float]:
    """The column's numbers, or none if it holds anything else under this decimal mark."""
    values = []
    for cells in rows:
        if cells[column] != "":
            number = float(with_point(cells[column], mark) or math.nan)
            if not abs(number) < 1e300:
                return []
            values.append(number)
    return values


def _label(cells: list[Cell]) -> str | None:
    """A summary's word, alone in any cell or within the row's first text, as in "Monday total"."""
    for cell in cells:
        if not isinstance(cell, str) or (cell[:1].isdigit() and cell[-1].isdigit()):
            continue  # most cells, and quickly
        if _has_summary_word(cell) and (_BARE_LABEL.fullmatch(cell) or cell == _first_text(cells)):
            return cell
    return None


@lru_cache(4096)  # a long table repeats its labels
def _has_summary_word(text: str) -> bool:
    return bool(SUMMARY_WORD.search(text)) and not _EXPRESSION.search(text)


def _first_text(cells: list[Cell]) -> str:
    return next((str(cell) for cell in cells if cell != "" and not is_number(cell)), "")


def _is_note(cells: list[Cell]) -> bool:
    text = _first_text(cells)
    return cells.count("") == len(cells) - 1 and bool(NOTE.match(text)) and not is_fault(text)
