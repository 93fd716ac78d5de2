"""Numbers as spreadsheets write them: either decimal mark, thousands, percent and currency."""

import re
from collections.abc import Iterable
from decimal import Decimal
from unicodedata import normalize

from clismo.data.sheets import Cell

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"
_CURRENCIES = "$€£¥₹"
_GROUPERS = {".": "," + _SPACES + _APOSTROPHES, ",": "." + _SPACES + _APOSTROPHES}
_SIGN, _GAP = r"[-+\N{MINUS SIGN}]", f"[{_SPACES}]*"
_PATTERNS = {
    mark: re.compile(
        rf"({_SIGN}?([{_CURRENCIES}]{_GAP})?|[{_CURRENCIES}]{_GAP}{_SIGN})(?=[{mark}]?\d)"
        # In India the groups before the last have two digits.
        rf"(\d*|[1-9]\d{{0,2}}([{groupers}]\d{{3}})+|[1-9]\d?((?!\{mark}),\d\d)+,\d{{3}})"
        rf"([{mark}]\d*)?([eE][-+]?\d{{1,4}})?({_GAP}[%{_CURRENCIES}])?",
        re.ASCII,
    )
    for mark, groupers in _GROUPERS.items()
}
_FROM_FULL_WIDTH = {code: normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)}
_RESPELLING = {
    mark: str.maketrans(mark + "\N{MINUS SIGN}", ".-", groupers + _CURRENCIES)
    for mark, groupers in _GROUPERS.items()
}


class Unclear(Exception):
    """A cell whose value the file does not settle."""

    def __init__(self, cell: Cell, message: str) -> None:
        super().__init__(message)
        self.cell = cell


def with_point(cell: Cell, mark: str) -> str | None:
    """The number in a cell as Python spells it, or None if it holds none."""
    if not isinstance(cell, str):
        return repr(cell)
    if not cell.isascii():
        cell = cell.translate(_FROM_FULL_WIDTH)
    if not _PATTERNS[mark].fullmatch(cell):
        return None
    plain = cell.translate(_RESPELLING[mark])
    # Dividing a float would make 7% differ from 0.07.
    return repr(float(Decimal(plain[:-1]).scaleb(-2))) if plain.endswith("%") else plain


def is_number(cell: Cell) -> bool:
    return bool(with_point(cell, ".") or with_point(cell, ","))


def spell_numbers(
    cells: list[Cell], separator: str | None, neighbours: Iterable[Cell]
) -> list[str | None]:
    """`with_point` for a whole column. `separator` is None where none stands between cells."""
    mark = decimal_mark(cells, separator, neighbours)
    numbers = [with_point(cell, mark) for cell in cells]
    shares = {cell for cell in cells if isinstance(cell, str) and cell.endswith("%")}
    if any(map(is_number, shares)):
        for cell, number in zip(cells, numbers, strict=True):
            if number and cell not in shares and float(number) > 1:
                raise Unclear(cell, f"{cell!r} stands among percentages; write it with a % too")
    return numbers


def decimal_mark(cells: list[Cell], separator: str | None, neighbours: Iterable[Cell]) -> str:
    """The mark that a column shows; else its neighbours'; else the usual one for the separator."""
    usual = "," if separator == ";" else "."
    proofs = _evidence(cells)
    unsettled = proofs.pop("either", None)
    if len(proofs) == 2:
        first, second = proofs.values()
        raise Unclear(second, f"{first!r} and {second!r} have different decimal marks; use one")
    if proofs or unsettled is None:
        return next(iter(proofs), usual)
    nearby = _evidence(neighbours).keys() - {"either"}
    if len(nearby) == 1:
        return nearby.pop()
    thousands = _look_like_thousands(cells)
    if usual not in unsettled and thousands:
        return usual
    if usual in unsettled and (separator == "," or not thousands):
        return usual
    whole = unsettled.replace(",", "").replace(".", "")
    raise Unclear(
        unsettled,
        f"{unsettled!r} could be {whole} or a fraction; write numbers without thousands "
        f"separators, and fractions with more or fewer than three decimals",
    )


def _evidence(cells: Iterable[Cell]) -> dict[str, str]:
    """The first cell that is a number only with ".", only with ",", and with "either"."""
    found: dict[str, str] = {}
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            marks = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(cell)]
            if marks:
                found.setdefault(marks[0] if len(marks) == 1 else "either", cell)
    return found


def _look_like_thousands(cells: list[Cell]) -> bool:
    """1,200 beside 950: a format that kept the zeros of a fraction would have given 950,000."""
    texts = {cell.strip(_CURRENCIES + _SPACES) for cell in cells if isinstance(cell, str)}
    return any(re.fullmatch(r"\d{3}", text) for text in texts) and any(
        re.fullmatch(r"\d+[.,]\d\d0", text) for text in texts
    )
