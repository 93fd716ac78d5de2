"""The tables that a model reads. Their rows are numbered on, from one table to the next."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeAlias

from clismo.calendars import Calendar
from clismo.semantics.cells import Cells, Table
from clismo.semantics.inference import Unknown
from clismo.semantics.types import Scalar
from clismo.syntax import tree
from clismo.syntax.diagnostics import Diagnostic, Refusal, warning
from clismo.syntax.span import START, Span

if TYPE_CHECKING:
    from clismo.data.typed import TypedTable

MAX_ROWS = 1_000_000  # of one table
NAME_COLUMN = "name"
_OF_STRINGS = re.compile(r"\bstrs?\b|repeats")  # `2.5 * text` would repeat it

# Of a file, a sheet, the headers to look for, the calendar and the most rows. Raises `TableError`.
TableReader: TypeAlias = Callable[
    [str, str | None, Collection[str], Calendar | None, int], "TypedTable"
]


class Tables:
    """Without a reader, as in an editor, all that comes from a table is of unknown type."""

    def __init__(
        self,
        module: tree.Module,
        read: TableReader | None = None,
        calendar: Calendar | None = None,
        is_used: bool = True,
    ) -> None:
        self.is_used = is_used  # False spares most models the following of their strings
        self.by_key: dict[str, Table] = {}
        self.is_incomplete = False
        self._module, self._read, self._calendar = module, read, calendar
        self._sources: dict[str, TypedTable] = {}
        self._doubts: dict[Span, str] = {}

    def open(self, file: str, sheet: str | None, at: Span, most_rows: int = MAX_ROWS) -> Table:
        key = f"the table {file!r} {sheet!r}"
        if self._read is None:
            self.is_incomplete = True
            raise Unknown
        if key not in self.by_key:
            headers = _headers_read(self._module, file, sheet)
            with _reported_at(at):
                source = self._read(file, sheet, headers, self._calendar, most_rows)
            title = str(source.table.layout.sheet)
            first = max((table.rows.stop for table in self.by_key.values()), default=0)
            self.by_key[key] = Table(key, file, sheet, title, range(first, first + len(source)))
            self._sources[key] = source
        return self.by_key[key]

    def header(self, table: Table) -> list[str]:
        return self._sources[table.key].header

    def column(self, table: Table, name: str, at: Span) -> Cells:
        source = self._sources[table.key]
        with _reported_at(at):
            index = source.index_of(name)
            if self._is_name_column(table, index):
                cells = Cells(Scalar.STR, list(map(str, source.table.cells(index))), {})
                return table.columns.setdefault(name, cells)
            column = source.column(index)
        if column.why_text:
            self._doubts[at] = column.why_text
        if name not in table.columns:
            empty = (row for row, value in enumerate(column.values) if value is None)
            gaps = {row: _error_of(column.value, row) for row in empty}
            table.columns[name] = Cells(Scalar(column.kind), column.values, gaps)
        return table.columns[name]

    def keep_all_columns(self, table: Table, at: Span) -> None:
        """For a header that is worked out. A column that cannot be read is an error only then."""
        for title in filter(None, self.header(table)):
            with suppress(Refusal):
                self.column(table, title, at)
        self._doubts.pop(at, None)

    def names(self, table: Table, at: Span) -> list[str]:
        """The cells of its column `name`, if it has one. They are all there, and all differ."""
        source = self._sources[table.key]
        with _reported_at(at):
            if source.find(NAME_COLUMN) is None:
                return []
            names = list(map(str, self.column(table, NAME_COLUMN, at).values))
            rows: dict[str, int] = {}
            for row, name in enumerate(names):
                if not name:
                    raise source.table.error(row, "the name is empty; each member needs one")
                if any(character in name for character in "\n\r\t\0"):
                    raise source.table.error(row, f"the name {name!r:.60} is not one line of text")
                if rows.setdefault(name, row) != row:
                    first = source.table.rows[rows[name]][0]
                    cause = f"the name {name!r:.60} is also in row {first}; give each its own"
                    raise source.table.error(row, cause)
        return names

    def doubts(self, errors: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
        """Why columns that look like numbers are text, where some error is about a string."""
        lines = {
            error.at.line for error in errors if error.at and _OF_STRINGS.search(error.message)
        }
        if not lines:
            return
        near = [at for at in self._doubts if at.line in lines]
        for at in near or self._doubts:
            yield warning(f"this column is read as text: {self._doubts[at]}", at)

    def _is_name_column(self, table: Table, index: int) -> bool:
        """Names stay text, even if they are all numbers."""
        return self.header(table)[index].casefold() == NAME_COLUMN


@contextmanager
def _reported_at(at: Span) -> Iterator[None]:
    from clismo.data.sheets import TableError

    try:
        yield
    except TableError as error:
        raise Refusal(str(error), at) from None


def _error_of(read: Callable[[int], object], row: int) -> str:
    try:
        with _reported_at(START):
            read(row)
    except Refusal as refusal:
        return refusal.message
    raise AssertionError(f"row {row} has a value")


def _headers_read(module: tree.Module, file: str, sheet: str | None) -> set[str]:
    """They help to find its header. Unless it is walked where it is named, any might be of it."""
    wanted = [file] if sheet is None else [file, sheet]
    own: set[str] = set()
    every: set[str] = set()
    for holder, _ in tree.descendants(module):
        match holder:
            case (
                tree.Family(head=tree.TableHead(name=variable, rows=rows))
                | tree.Walk(name=variable, items=rows)
            ):
                headers = set(_after(holder, [variable]))
                arguments = rows.arguments if isinstance(rows, tree.Call) else ()
                is_this = [getattr(each.value, "value", None) for each in arguments] == wanted
                (own if is_this else every).update(headers)
            case tree.Helper(parameters=parameters):
                every.update(_after(holder, [each.name for each in parameters]))
    return own or every


def _after(code: tree.Node, variables: Collection[str]) -> Iterator[str]:
    """The names in `variable.name` and `variable["name"]`."""
    for node, _ in tree.descendants(code):
        match node:
            case tree.Member(subject=tree.Name(name=subject), name=header) | tree.Index(
                _, tree.Name(name=subject), tree.Literal(_, str(header))
            ) if subject in variables:
                yield header
