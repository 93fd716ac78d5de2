"""Numbers as spreadsheets write them, with either decimal mark and grouped thousands."""

import re
from collections.abc import Iterable

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}'\N{RIGHT SINGLE QUOTATION MARK}"
_GROUPERS = {".": "," + _SPACES, ",": "." + _SPACES}
_PATTERNS = {
    mark: re.compile(
        rf"[-+\N{{MINUS SIGN}}]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{groupers}]\d{{3}})+)"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, groupers in _GROUPERS.items()
}
_RESPELLING = {
    mark: str.maketrans(mark + "\N{MINUS SIGN}", ".-", groupers)
    for mark, groupers in _GROUPERS.items()
}


class Unclear(Exception):
    """A cell whose value depends on a decimal mark that the file does not settle."""

    def __init__(self, cell: str, message: str) -> None:
        super().__init__(message)
        self.cell = cell


def with_point(cell: str, mark: str) -> str | None:
    """The number in a cell as Python spells it, or None if it holds none."""
    return cell.translate(_RESPELLING[mark]) if _PATTERNS[mark].fullmatch(cell) else None


def decimal_mark(cells: Iterable[str], separator: str, neighbours: Iterable[str] = ()) -> str:
    """The mark that a column shows; else its neighbours'; else the usual one for the separator."""
    proofs = _evidence(cells)
    unsettled = proofs.pop("either", None)
    if len(proofs) == 2:
        first, second = proofs.values()
        raise Unclear(second, f"{first!r} and {second!r} have different decimal marks; use one")
    if proofs or unsettled is None:
        return next(iter(proofs), ".")
    nearby = _evidence(neighbours).keys() - {"either"}
    if len(nearby) == 1:
        return nearby.pop()
    usual = "," if separator == ";" else "."
    if usual in unsettled:
        return usual
    whole = unsettled.replace(",", "").replace(".", "")
    raise Unclear(
        unsettled,
        f"{unsettled!r} could be {whole} or a fraction; write numbers without thousands "
        f"separators, and with {usual!r} as the decimal mark",
    )


def _evidence(cells: Iterable[str]) -> dict[str, str]:
    """The first cell that is a number only with ".", only with ",", and with "either"."""
    found: dict[str, str] = {}
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(cell)]
            if marks:
                found.setdefault(marks[0] if len(marks) == 1 else "either", cell)
    return found
