# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any
"""Teaches numba the engine's records, arrays and functions. Only the engine's build imports it."""

import operator

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_constant
from numba.core.typing import signature, templates
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    typeof_impl,
)
from numba.np import arrayobj

from clismo.engine.linkage import symbol_of
from clismo.engine.memory import Array, Part, Pointer, Record, fields_of, size_of
from clismo.engine.runtime import checks, intrinsics
from clismo.native import abi

WORD = ir.IntType(64)
_PLAIN_TYPES = {
    "void": types.void,
    "double": types.float64,
    "i1": types.boolean,
    "i64": types.int64,
}
# The functions to compile with checks on their use of memory; none in the normal build.
checked_symbols: set[str] = set()


class Address(types.Type):
    def __init__(self, python_class: type) -> None:
        self.python_class = python_class
        super().__init__(f"{python_class.__name__}*")


@register_model(Address)
class AddressModel(models.PrimitiveModel):
    def __init__(self, manager, numba_type):
        super().__init__(manager, numba_type, WORD)


def numba_type(annotation: type | None) -> types.Type:
    if annotation is not None and issubclass(annotation, Pointer):
        return Address(annotation)
    return _PLAIN_TYPES[abi.llvm_type(annotation)]


def signature_of(function: abi.EngineFunction) -> templates.Signature:
    parameters = map(numba_type, abi.parameters_of(function).values())
    return signature(numba_type(abi.result_of(function)), *parameters)


def declare_function(function: abi.EngineFunction) -> None:
    """Calls go by symbol, so each function compiles alone and LLVM does all the inlining."""
    declared = signature_of(function)
    template = type("Call", (templates.ConcreteTemplate,), {"cases": [declared]})
    templates.infer_global(function)(template)

    @lower_builtin(function, *declared.args)
    def call(context, builder, _, arguments):
        if function is intrinsics.move:
            target, source, size = arguments
            _check(context, builder, checks.span, "the target of a move", target, size)
            _check(context, builder, checks.span, "the source of a move", source, size)
        value = _call(context, builder, function, arguments)
        return context.get_dummy_value() if declared.return_type == types.void else value


def _call(context, builder, function, arguments):
    returned = signature_of(function).return_type
    result = ir.VoidType() if returned == types.void else context.get_value_type(returned)
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    callee = cgutils.get_or_insert_function(builder.module, shape, symbol_of(function))
    callee.attributes.add("nounwind")
    return builder.call(callee, arguments)


def _check(context, builder, check, subject, *arguments):
    """Calls one of `checks`, with a text that names the function being compiled and the subject."""
    caller = f"{context.fndesc.modname.rpartition('.')[2]}.{context.fndesc.qualname}"
    if caller in checked_symbols:
        place = context.insert_const_string(builder.module, f"{caller}, {subject}")
        _call(context, builder, check, [builder.ptrtoint(place, WORD), *arguments])


@templates.infer_global(checks.require)
class Require(templates.AbstractTemplate):
    prefer_literal = True

    def generic(self, arguments, _):
        _, message = arguments
        if isinstance(message, types.StringLiteral):
            return types.none(types.boolean, message)
        return None


@lower_builtin(checks.require, types.boolean, types.StringLiteral)
def _require(context, builder, declared, arguments):
    _check(context, builder, checks.holds, f"where {declared.args[1].literal_value}", arguments[0])
    return context.get_dummy_value()


def declare_cast(python_class: type) -> None:
    type_callable(python_class)(lambda _: lambda address: Address(python_class))
    lower_builtin(python_class, types.Integer)(_first_argument)


def _first_argument(context, builder, _, arguments):
    return arguments[0]


typeof_impl.register(Pointer)(lambda value, _: Address(type(value)))
lower_constant(Address)(lambda context, builder, _, value: WORD(value.address))


def _tagged(access, builder, place):
    add = builder.module.add_metadata
    node = add([abi.alias_tag(place), add([abi.ALIAS_ROOT]), WORD(0)])
    access.set_metadata("tbaa", add([node, node, WORD(0)]))
    return access


def _cell(builder, address, offset, kind):
    start = builder.inttoptr(address, ir.IntType(8).as_pointer())
    held = ir.DoubleType() if kind is float else WORD
    return builder.bitcast(builder.gep(start, [offset], inbounds=True), held.as_pointer())


def _load(builder, address, offset, kind, place):
    value = _tagged(builder.load(_cell(builder, address, offset, kind)), builder, place)
    return builder.icmp_signed("!=", value, WORD(0)) if kind is bool else value


def _store(builder, address, offset, kind, place, value):
    value = builder.zext(value, WORD) if kind is bool else value
    _tagged(builder.store(value, _cell(builder, address, offset, kind)), builder, place)


def _inside(builder, address, offset):
    return builder.ptrtoint(_cell(builder, address, offset, int), WORD)


@templates.infer_getattr
class Fields(templates.AttributeTemplate):
    key = Address

    def generic_resolve(self, address, name):
        if name == "address":
            return types.int64
        field = fields_of(address.python_class).get(name)
        return field and numba_type(field.kind)


def _field(context, builder, record, address, name):
    _check(context, builder, checks.record, f"at {record.python_class.__name__}.{name}", address)
    return fields_of(record.python_class)[name]


@lower_getattr_generic(Address)
def _get_field(context, builder, record, address, name):
    if name == "address":
        return address
    field = _field(context, builder, record, address, name)
    if issubclass(field.kind, Part):
        return _inside(builder, address, WORD(field.offset))
    return _load(builder, address, WORD(field.offset), field.kind, field)


@lower_setattr_generic(Address)
def _set_field(context, builder, declared, arguments, name):
    field = _field(context, builder, declared.args[0], arguments[0], name)
    value = context.cast(builder, arguments[1], declared.args[1], numba_type(field.kind))
    _store(builder, arguments[0], WORD(field.offset), field.kind, field, value)


def _on_addresses(operation, signature_for):
    class Template(templates.AbstractTemplate):
        def generic(self, arguments, _):
            return signature_for(*arguments) if isinstance(arguments[0], Address) else None

    templates.infer_global(operation)(Template)


def _item(array):
    assert issubclass(array.python_class, Array)
    return numba_type(array.python_class.item)


_on_addresses(operator.getitem, lambda array, _: _item(array)(array, types.int64))
_on_addresses(operator.setitem, lambda array, *_: types.none(array, types.int64, _item(array)))


def _item_offset(context, builder, array, address, index):
    size = WORD(size_of(array.item))
    _check(context, builder, checks.item, f"at {array.__name__}", address, index, size)
    return builder.mul(index, size)


@lower_builtin(operator.getitem, Address, types.int64)
def _get_item(context, builder, declared, arguments):
    array, (address, index) = declared.args[0].python_class, arguments
    offset = _item_offset(context, builder, array, address, index)
    if issubclass(array.item, Record):
        return _inside(builder, address, offset)
    return _load(builder, address, offset, array.item, array)


@lower_builtin(operator.setitem, Address, types.int64, types.Any)
def _set_item(context, builder, declared, arguments):
    array, (address, index, value) = declared.args[0].python_class, arguments
    offset = _item_offset(context, builder, array, address, index)
    _store(builder, address, offset, array.item, array, value)
    return context.get_dummy_value()


@lower_builtin(operator.getitem, types.Array, types.Integer)
def _get_from_table(context, builder, declared, arguments):
    """A NumPy array of constants. This takes the place of numba's own code, to add the check."""
    (table_type, index_type), (table, index) = declared.args, arguments
    length = context.make_array(table_type)(context, builder, table).nitems
    index = context.cast(builder, index, index_type, types.int64)
    _check(context, builder, checks.within, "at a table of constants", index, length)
    return arrayobj.getitem_arraynd_intp(context, builder, declared, arguments)


def _comparison(operation, relation, count):
    """With one operand, it is compared with the null address."""
    _on_addresses(operation, lambda *addresses: types.boolean(*addresses))

    @lower_builtin(operation, *[Address] * count)
    def compare(context, builder, _, arguments):
        other = arguments[1] if count == 2 else WORD(0)
        return builder.icmp_signed(relation, arguments[0], other)


_comparison(bool, "!=", 1)
_comparison(operator.not_, "==", 1)
_comparison(operator.eq, "==", 2)
_comparison(operator.ne, "!=", 2)
