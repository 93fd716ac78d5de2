"""Operations on families and on the rows of tables. A row is its number among those of all."""

from collections.abc import Sequence
from typing import Any

from clismo.ir.faults import Fault, OperationError
from clismo.ir.nodes import Program
from clismo.ir.operations.record import Context, Effect, Generated, InPython, Meaning, Operation
from clismo.semantics.cells import Cells, Table
from clismo.semantics.membership import NoMember
from clismo.semantics.types import FLOAT, INT, in_words


def prepare_members(context: Context) -> Meaning:
    families = context.program.families
    sequence = list if context.changed else tuple
    return Meaning(lambda family: sequence(families[family].members))


def prepare_member(context: Context) -> Meaning:
    def member(which: int | str, family: str) -> str:
        try:
            return context.program.families[family].member(which)
        except NoMember as missing:
            fault = Fault.BAD_VALUE if isinstance(which, str) else Fault.INDEX
            raise OperationError(fault, str(missing)) from None

    return Meaning(member)


def prepare_is_member(context: Context) -> Meaning:
    families = context.program.families
    return Meaning(lambda structure, family: structure in families[family].numbers)


def prepare_table(context: Context) -> Meaning:
    def rows(file: str, sheet: str | None = None) -> Sequence[int]:
        for table in context.program.tables:
            if (table.file, table.sheet) == (file, sheet):
                return list(table.rows) if context.changed else tuple(table.rows)
        message = f"the model was not loaded with the table {file!r}; give its name in `varied`"
        raise OperationError(Fault.BAD_VALUE, message)

    return Meaning(rows)


def prepare_cell(context: Context) -> Meaning:
    target = context.call.target
    assert target

    def cell(row: int, header: str) -> Any:
        table = _table_of(context.program, row)
        cells, index = _cells(table, header), row - table.rows.start
        if index in cells.gaps:
            raise OperationError(Fault.BAD_VALUE, cells.gaps[index])
        value: Any = cells.values[index]
        if cells.type is INT and target.type is FLOAT:
            return float(value)
        if cells.type is not target.type:
            found = f"column {header!r} of {table.title} holds {in_words(cells.type)}"
            rule = f"a header that is worked out gives {in_words(target.type)}"
            raise OperationError(Fault.BAD_VALUE, f"{found}, and {rule}; write it out")
        return value

    return Meaning(cell)


def _table_of(program: Program, row: int) -> Table:
    return next(table for table in program.tables if row in table.rows)


def _cells(table: Table, header: str) -> Cells:
    if header in table.columns:
        return table.columns[header]
    from clismo.data.headings import matching

    titles = list(table.columns)
    if found := matching(titles, header):
        return table.columns[titles[found[0]]]
    raise OperationError(Fault.BAD_VALUE, f"{table.title} has no column {header!r:.60}")


OPERATIONS = (
    Operation(
        "members",
        ["(family: str) -> [T]"],
        Effect.MAKE,
        Generated("members"),
        prepare=prepare_members,
        cost=8,
        constant_time=True,
    ),
    Operation(
        "member",
        ["(number: int, family: str) -> structure", "(name: str, family: str) -> structure"],
        Effect.PURE,
        {"int": Generated("numbered_member"), "str": Generated("named_member")},
        prepare=prepare_member,
        constant_time=True,
    ),
    Operation(
        "is_member",
        ["(x: structure, family: str) -> bool"],
        Effect.PURE,
        Generated("is_member"),
        prepare=prepare_is_member,
        constant_time=True,
    ),
    Operation(
        "table",
        ["table(file: str) -> [row]", "table(file: str, sheet: str) -> [row]"],
        Effect.MAKE,
        native=None,
        prepare=prepare_table,
    ),
    Operation(
        "cell",
        ["(row: row, header: str) -> T"],
        Effect.PURE,
        Generated("cell"),
        prepare=prepare_cell,
        constant_time=True,
    ),
    Operation(
        "find_cell",
        ["(row: row, header: str) -> T"],
        Effect.PURE,
        InPython(),
        prepare=prepare_cell,
        constant_time=True,
    ),
)
