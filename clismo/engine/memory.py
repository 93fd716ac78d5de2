"""Records and arrays at raw addresses, declared once for the engine, generated code and Python.

In compiled code a record is its address, `Client(address)` is a cast, and address 0 is false.
In Python the same classes are views, to fill in a run and to look inside one.
"""

import ctypes
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, get_args, get_type_hints

WORD = 8
Item = TypeVar("Item")


class Pointer:
    def __init__(self, address: int) -> None:
        self.address: int
        vars(self)["address"] = address

    def __bool__(self) -> bool:
        return self.address != 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and self.address == other.address


class Record(Pointer):
    """Each annotated field takes one word; a field of record type points to that record."""

    @classmethod
    def create(cls, **values: object) -> Self:
        """A zeroed record that Python owns, and that keeps the given values alive."""
        storage = ctypes.create_string_buffer(size_of(cls))
        record = cls(ctypes.addressof(storage))
        vars(record)["_owned"] = (storage, values)
        for name, value in values.items():
            setattr(record, name, value)
        return record

    def __init_subclass__(cls) -> None:
        for name in cls.__annotations__:
            setattr(cls, name, _Accessor(cls, name))


class Part(Record):
    """A record that lies inside the record that has it as a field."""


class Array(Pointer, Generic[Item]):
    """Numbers or records side by side. Arrays of different classes never share memory."""

    item: ClassVar[type]

    def __init_subclass__(cls) -> None:
        (cls.item,) = get_args(cls.__orig_bases__[0])  # type: ignore[attr-defined]

    def __getitem__(self, index: int) -> Item:
        address = self.address + index * size_of(self.item)
        return _read(address, self.item, inline=issubclass(self.item, Record))  # type: ignore[no-any-return]

    def __setitem__(self, index: int, value: Item) -> None:
        raise TypeError("only compiled code writes to an array")


class RecordField(NamedTuple):
    offset: int
    kind: type
    owner: type  # the record that declares it


def _per_class(function: Callable[[type], Item]) -> Callable[[type], Item]:
    return cache(function)


@_per_class
def fields_of(record: type) -> dict[str, RecordField]:
    fields, offset = {}, 0
    for name, kind in get_type_hints(record).items():
        owner = next(base for base in record.__mro__ if name in vars(base))
        fields[name] = RecordField(offset, kind, owner)
        offset += _width(kind)
    return fields


@_per_class
def size_of(kind: type) -> int:
    if issubclass(kind, Record):
        return sum(_width(field.kind) for field in fields_of(kind).values())
    return WORD


def _width(kind: type) -> int:
    return size_of(kind) if issubclass(kind, Part) else WORD


class _Accessor:
    """A field as Python reads and writes it. Animations and sweeps do so millions of times."""

    def __init__(self, record: type, name: str) -> None:
        self._record, self._name = record, name

    @cached_property
    def _place(self) -> tuple[int, type, bool, Callable[[int], Any]]:
        """Found at the first use, when the types that the fields name all exist."""
        offset, kind, _ = fields_of(self._record)[self._name]
        return offset, kind, issubclass(kind, Part), _cell_of(kind).from_address

    def __get__(self, record: Record | None, owner: type) -> Any:
        if record is None:
            return self
        offset, kind, inline, cell_at = self._place
        address = record.address + offset
        return kind(address if inline else cell_at(address).value)

    def __set__(self, record: Record, value: Any) -> None:
        offset, _, _, cell_at = self._place
        cell_at(record.address + offset).value = getattr(value, "address", value)


def _cell_of(kind: type) -> Any:
    return ctypes.c_double if kind is float else ctypes.c_int64


def _read(address: int, kind: type, inline: bool) -> Any:
    return kind(address if inline else _cell_of(kind).from_address(address).value)
