"""What must be known of a workbook before calamine reads it, and calamine does not tell."""

import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from clismo.data.sheets import MAX_CELLS, TableError

MAX_UNPACKED_BYTES = 500_000_000

_CELL = rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"'
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)>(?!</)")
_FORMULA = re.compile(_CELL + rb"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*))?")


def check_unpacked_size(path: Path) -> None:
    if is_zipfile(path):
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise TableError(
                    f"{path.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; "
                    "save the table as CSV"
                )


def survey(path: Path, sheet: str) -> list[tuple[int, int]]:
    """The row and column, from 0, of each formula that was never calculated.

    Programs that write workbooks leave those empty or 0, which would pass for data. A sheet is
    refused if it spans too many cells, since calamine makes room for the empty ones too.
    """
    if not is_zipfile(path):
        return []
    with ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book = archive.read("xl/workbook.xml")
        xml = archive.read(_part_of(archive, book, sheet))
    height = width = 0
    for cell in _FILLED.finditer(xml):
        height, width = max(height, int(cell[2])), max(width, _column_number(cell[1]))
        if height * width > MAX_CELLS:
            raise TableError(
                f"{path.name}, sheet {sheet!r} spans more than {MAX_CELLS:,} cells, as far as row "
                f"{height} and column {width}; delete what lies outside the table"
            )
    formulas = _FORMULA.findall(xml) if b"<f" in xml else []
    placeholders = b'fullCalcOnLoad="1"' in book and all(each[3] == b"0" for each in formulas)
    return [
        (int(row) - 1, _column_number(letters) - 1)
        for letters, row, attributes, result in formulas
        if placeholders or not (result or b't="str"' in attributes)
    ]


def _part_of(archive: ZipFile, book: bytes, sheet: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    link_of = {
        entry.attrib["name"]: value
        for entry in ElementTree.fromstring(book).iterfind("{*}sheets/{*}sheet")
        for key, value in entry.items()
        if key.endswith("}id")
    }
    target = targets[link_of[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


@cache
def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
