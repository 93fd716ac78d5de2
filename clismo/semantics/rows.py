"""The types of `table(...)` and of its rows' cells, which are found by reading the file."""

from itertools import product

from clismo.semantics.cells import Table
from clismo.semantics.inference import Unknown
from clismo.semantics.operators import apply
from clismo.semantics.overloads import bind, passing_order, wrong_arguments
from clismo.semantics.scope import Scope
from clismo.semantics.typed import Action, Apply, Constant, Expression, Local, Member, Mode, Slot
from clismo.semantics.types import FLOAT, ROW, STR, ListOf, Type, in_words
from clismo.semantics.widening import widest
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.span import Span

_MOST_TEXTS = 1000  # that one value is known to be among


def check_table(scope: Scope, call: tree.Call) -> Expression:
    if scope.unit.is_uncalled:
        raise Unknown
    if scope.unit.mode is not Mode.ATTRIBUTE:
        hint = "read it in an attribute, as in 'rows = table(...)', and use that here"
        raise Refusal("table() can be used only in an attribute's value", call.at, hint)
    parameters = bind(call, ["file", "sheet"], optional=["sheet"])
    values = scope.values(argument.value for argument in call.arguments)
    if parameters is None or any(value.type is not STR for value in values):
        raise wrong_arguments(call, 'write table("file.csv") or table("file.xlsx", sheet="Name")')
    order = passing_order(parameters, ("file", "sheet"))
    files, *sheets = (_known_texts(scope, values[index]) for index in order)
    pairs = product(files, sheets[0] if sheets else [None])
    keys = frozenset(scope.shared.tables.open(file, sheet, call.at).key for file, sheet in pairs)
    rows = apply("table", ListOf(ROW), call.at, values, order=order)
    rows.may_be = keys
    return rows


def cell_of(scope: Scope, row: Expression, header: Expression, at: Span) -> Apply:
    """`row.header` or `row["header"]`."""
    if header.type is not STR:
        message = f"a row's cell is found by its header, not by {in_words(header.type)}"
        raise Refusal(message, header.at, 'write row.mean_time or row["Mean time"]')
    tables, type = _tables_of(scope, row), None
    if not tables:
        scope.shared.inference.wait_until_settled(scope.unit)
        raise Refusal("this is never a row of any table", row.at, "take it from table(...)")
    for table, name in product(tables, sorted(possible_texts(scope, header) or ())):
        type = _wider(type, scope.shared.tables.column(table, name, at).type, table, name, at)
    if isinstance(header, Constant):
        assert type
        return apply("cell", type, at, [row, header])
    for table in tables:
        scope.shared.tables.keep_all_columns(table, at)
    return apply("find_cell", type or FLOAT, at, [row, header])


def possible_texts(scope: Scope, value: Expression) -> frozenset[str] | None:
    """All the strings that a value may be, if they can be told without running the model."""
    parts: list[frozenset[str] | None] = []
    match value:
        case Constant(value=str(text)):
            return frozenset([text])
        case Local(slot=slot):
            parts = [scope.shared.texts.get(slot)]
        case Member(attributes=attributes):
            parts = [scope.shared.texts.get(attribute.slot) for attribute in attributes]
        case Apply(action=Action(callee="cell", arguments=(row, Constant(value=str(name))))):
            columns = (table.columns[name].values for table in _tables_of(scope, row))
            parts = [frozenset(map(str, filter(None, column))) for column in columns]
        case Apply(action=Action(callee="add", arguments=(left, right))):
            starts, ends = possible_texts(scope, left), possible_texts(scope, right)
            if starts and ends and len(starts) * len(ends) <= _MOST_TEXTS:
                parts = [frozenset(start + end for start in starts for end in ends)]
    known = [part for part in parts if part is not None]
    return frozenset().union(*known) if known and len(known) == len(parts) else None


def pass_texts(scope: Scope, slot: Slot, value: Expression) -> None:
    """Lets an attribute, a variable or a helper's parameter name a file, a sheet or a header."""
    if value.type is not STR or not scope.shared.tables.is_used:
        return
    texts, given = scope.shared.texts, possible_texts(scope, value)
    before = texts.get(slot, frozenset())
    after = None if before is None or given is None else before | given
    texts[slot] = None if after is None or len(after) > _MOST_TEXTS else after
    if texts[slot] != before:
        scope.shared.inference.add(slot.readers)


def _known_texts(scope: Scope, value: Expression) -> list[str]:
    texts = possible_texts(scope, value)
    if texts is None or len(texts) > _MOST_TEXTS:
        hint = "the types of its columns are found before the model runs; write the name in quotes"
        raise Refusal("which table this is cannot be told from the text", value.at, hint)
    if not texts:
        raise Unknown
    return sorted(texts)


def _tables_of(scope: Scope, row: Expression) -> list[Table]:
    return [table for key, table in scope.shared.tables.by_key.items() if key in row.may_be]


def _wider(known: Type | None, type: Type, table: Table, name: str, at: Span) -> Type:
    if wider := widest(known or type, type):
        return wider
    assert known
    message = (
        f"this cell may be {in_words(known)}, or in {name!r} of {table.title} {in_words(type)}"
    )
    raise Refusal(message, at, "read columns of different types in different places")
