"""Reading and changing attributes, whose type may depend on the structure at hand."""

from collections.abc import Callable

from clismo.ir.emitter import Emitter
from clismo.ir.nodes import Const, If, Operand, Var
from clismo.semantics.typed import Change, Member
from clismo.semantics.types import BOOL, STR, ListOf, Type
from clismo.syntax.span import Span


def read_field(out: Emitter, field: Member, subject: Operand) -> Operand:
    name, at = Const(field.name, STR), field.at
    if not field.attributes:
        return out.compute("statistic", [subject, name], field.type, at)
    if field.certain:
        return _get(out, field, subject, field.type)
    result = out.fresh(field.type)

    def otherwise() -> None:
        if field.statistic:
            out.move(result, out.compute("statistic", [subject, name], field.statistic, at), at)
        else:
            out.do("no_attribute", [subject, name], at)

    def read(type: Type) -> None:
        out.move(result, _get(out, field, subject, type), at)

    _by_type(out, field, subject, _types(field), read, otherwise)
    return result


def change_field(out: Emitter, change: Change, subject: Operand, operands: list[Operand]) -> None:
    field, at = change.place, change.at
    assert isinstance(field, Member)
    name = Const(field.name, STR)

    def write(type: Type) -> None:
        if isinstance(type, ListOf):
            change_list(out, change.operation, _get(out, field, subject, type), operands, at)
        else:
            out.do("set", [subject, name, out.convert(operands[0], type, at)], at)

    def otherwise() -> None:
        out.do("no_attribute", [subject, name], at)

    if field.certain:
        write(field.type)
    else:
        _by_type(out, field, subject, _types(field), write, otherwise)


def change_list(
    out: Emitter, operation: str, items: Var, operands: list[Operand], at: Span
) -> None:
    assert isinstance(items.type, ListOf)
    *position, value = operands
    if operation == "store":
        out.do("assign", [items, out.convert(value, items.type, at)], at)
    else:
        out.do(operation, [items, *position, out.convert(value, items.type.item, at)], at)


def _get(out: Emitter, field: Member, subject: Operand, type: Type) -> Var:
    value = out.compute("get", [subject, Const(field.name, STR)], type, field.at)
    if isinstance(type, ListOf):
        out.homes[value] = frozenset([f".{field.name}"])
    return value


def _types(field: Member) -> list[Type]:
    return list(dict.fromkeys(filter(None, (each.slot.type for each in field.attributes))))


def _by_type(
    out: Emitter,
    field: Member,
    subject: Operand,
    types: list[Type],
    case: Callable[[Type], None],
    otherwise: Callable[[], None],
) -> None:
    if not types:
        return otherwise()
    names = [Const(field.name, STR), Const(str(types[0]), STR)]
    declared = out.compute("declares", [subject, *names], BOOL, field.at)
    with out.nested() as then:
        case(types[0])
    with out.nested() as rest:
        _by_type(out, field, subject, types[1:], case, otherwise)
    out.block.append(If(declared, tuple(then), tuple(rest)))
