"""Some columns of a long table, such as a log of calls, as arrays. Cells may be empty."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clismo.data import bulk
from clismo.data.columns import BULK_BYTES
from clismo.data.layouts import Layout, find_layout, format_of
from clismo.data.numerals import Unclear, decimal_mark, is_number, spell_numbers
from clismo.data.sheets import Cell, TableError
from clismo.data.tables import read_table
from clismo.data.times import (
    DateOrder,
    Times,
    floats_of,
    is_true,
    parse_lengths,
    parse_times,
    refuse_first,
    stored_times,
)

NO_VALUE = ("", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none")
_SAMPLE = 2_000


@dataclass(frozen=True)
class Log:
    """Its methods take a column's name as it was given to `read_log`, and raise `TableError`."""

    layout: Layout
    columns: dict[str, Any]  # Arrow arrays
    rows: NDArray[np.int64]  # their numbers in the file
    # A workbook's columns that mix numbers and text. Only the text follows the user's decimal mark.
    stored_numbers: dict[str, NDArray[np.float64]]

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, wanted: NDArray[np.bool_]) -> "Log":
        columns = {name: column.filter(wanted) for name, column in self.columns.items()}
        stored = {name: values[wanted] for name, values in self.stored_numbers.items()}
        return Log(self.layout, columns, self.rows[wanted], stored)

    def error(self, index: int, cause: str) -> TableError:
        return self.layout.sheet.error(int(self.rows[index]), cause)

    def holds_numbers(self, name: str) -> bool:
        """Judged by most of its first values, so that a slip among them is reported as one."""
        column = self.columns[name]
        if not pa.types.is_string(column.type):
            return bulk.is_numeric(column.type)
        first = self._filled(name).drop_null()[:_SAMPLE].to_pylist()
        return 2 * sum(map(is_number, first)) >= len(first)

    def numbers(self, name: str) -> NDArray[np.float64]:
        """NaN where there is no value."""
        if bulk.is_numeric(self.columns[name].type):
            values = floats_of(self.columns[name])
        else:
            stored = self.stored_numbers.get(name, np.full(len(self), np.nan))
            texts = pc.if_else(np.isnan(stored), self._filled(name), None)
            with self._placing(name):
                values = np.where(np.isnan(stored), self._parse_numbers(texts), stored)
        if np.isinf(values).any():
            raise self.error(int(np.isinf(values).argmax()), f"column {name!r} is not finite")
        return values

    def lengths(self, name: str) -> NDArray[np.float64]:
        """In microseconds."""
        column = self.columns[name]
        if pa.types.is_duration(column.type):
            return floats_of(column.cast(pa.duration("us"), safe=False).cast(pa.int64()))
        with self._placing(name):
            return parse_lengths(self._filled(name))

    def times(self, name: str, order: DateOrder | None = None) -> Times:
        kind = self.columns[name].type
        if pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_time(kind):
            return stored_times(self.columns[name])
        if pa.types.is_duration(kind):
            return Times(self.lengths(name), np.zeros(len(self)), has_dates=False)
        with self._placing(name):
            return parse_times(self._filled(name), order)

    def labels(self, name: str) -> tuple[list[str], NDArray[np.int64]]:
        """The column's distinct texts, and which of them each row has."""
        encoded = self._texts(name).fill_null("").dictionary_encode()
        return encoded.dictionary.to_pylist(), np.asarray(encoded.indices, np.int64)

    def _texts(self, name: str) -> Any:
        column = self.columns[name]
        try:
            return pc.utf8_trim_whitespace(column.cast(pa.string()))
        except pa.ArrowException:
            raise TableError(f"{self.layout.sheet}: column {name!r} holds {column.type}") from None

    def _filled(self, name: str) -> Any:
        texts = self._texts(name)
        return pc.if_else(pc.is_in(pc.ascii_lower(texts), pa.array(NO_VALUE)), None, texts)

    def _parse_numbers(self, texts: Any) -> NDArray[np.float64]:
        separator, neighbours = self.layout.separator, self.layout.sample
        with suppress(pa.ArrowInvalid, Unclear):
            mark = decimal_mark(texts.drop_null()[:_SAMPLE].to_pylist(), separator, neighbours)
            if not is_true(pc.match_substring(texts, "," if mark == "." else ".")).any():
                return floats_of(pc.replace_substring(texts, ",", "."))
        encoded = texts.dictionary_encode()
        numerals = spell_numbers(encoded.dictionary.to_pylist(), separator, neighbours)
        distinct = pa.array([numeral and float(numeral) for numeral in numerals], pa.float64())
        values = floats_of(distinct.take(encoded.indices))
        refuse_first(texts, np.isnan(values) & is_true(texts.is_valid()), "is not a number")
        return values

    @contextmanager
    def _placing(self, name: str) -> Iterator[None]:
        try:
            yield
        except Unclear as unclear:
            texts, text = self._texts(name), str(unclear.cell)
            places = is_true(pc.equal(texts, text))
            if not places.any():  # the date of a date and a time
                places = is_true(pc.starts_with(texts, text))
            raise self.error(int(places.argmax()), f"in column {name!r}, {unclear}") from None


def read_log(path: Path, names: Sequence[str], sheet: str | None = None) -> Log:
    """The first of `names` decides the sheet and the header."""
    layout = find_layout(path, names[:1], sheet, letters_matter=False)
    indexes = {name: layout.index_of(name) for name in names}
    kind, wanted, found = format_of(path), sorted(set(indexes.values())), None
    if kind == "parquet":
        found = bulk.parquet_columns(layout, wanted)
    elif kind == "text" and path.stat().st_size >= BULK_BYTES:
        found = bulk.text_columns(layout, wanted)
    if found is None:
        return _read_with_care(layout, indexes)
    columns = {name: _plain(found[index]) for name, index in indexes.items()}
    return Log(layout, columns, np.arange(len(found[wanted[0]])) + layout.header_row + 1, {})


def _plain(column: Any) -> Any:
    """In one piece, and with one type for all the ways in which Arrow keeps text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type):
        column = column.cast(pa.string())
    return column.combine_chunks()


def _read_with_care(layout: Layout, indexes: dict[str, int]) -> Log:
    table = read_table(layout)
    columns, stored = {}, {}
    for name, index in indexes.items():
        cells: list[Cell] = table.cells(index)
        columns[name] = pa.array(list(map(str, cells)), pa.string())
        if not layout.sheet.separator:
            stored[name] = np.array([np.nan if isinstance(cell, str) else cell for cell in cells])
    return Log(layout, columns, np.array([row for row, _ in table.rows], np.int64), stored)
