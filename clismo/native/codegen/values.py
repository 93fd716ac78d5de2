"""Converts between Python's values and the words that native code holds."""

import ctypes
import struct
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from clismo.engine import hooks
from clismo.engine.limits import MAX_STRING_BYTES
from clismo.engine.records.entities import Instance
from clismo.engine.records.values import NAMES_END, FixedList, List
from clismo.ir.faults import Fault
from clismo.ir.operations import OperationError
from clismo.native.codegen.frame import Symbols
from clismo.native.writer import bits_of
from clismo.semantics.types import BOOL, FLOAT, INT, ROW, STR, ListOf, Scalar, Type
from clismo.semantics.vocabulary import EXIT

_STRING_OVERHEAD = 128
_shared_arrays: WeakValueDictionary[int, Any] = WeakValueDictionary()


def float_of(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("q", bits))[0])


def native_list(items: Any, dtype: type = np.int64) -> List:
    """A list for native code to read. An array's memory is shared, not copied."""
    array: Any = np.ascontiguousarray(items, dtype)
    return FixedList.create(length=len(array), items=Held(array))


class Held:
    """An array's address, which keeps the array alive."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.address: int = array.ctypes.data
        _shared_arrays[id(array)] = array


def shared_arrays() -> list[Any]:
    """Every array that native code may have been given, for the checked build's bounds."""
    arrays = (reference() for reference in _shared_arrays.valuerefs())
    return [array for array in arrays if array is not None]


class Codec:
    """Equal strings have equal numbers. Those that a replication makes last only for it."""

    def __init__(self, symbols: Symbols) -> None:
        self._layout = symbols.layout
        self._numbers = dict(symbols.strings)
        self._strings = list(symbols.strings)
        self._lasting = len(self._strings)
        self._made_bytes = 0

    def forget_made_strings(self) -> None:
        while len(self._strings) > self._lasting:
            del self._numbers[self._strings.pop()]
        self._made_bytes = 0

    def word(self, value: Any, type: Scalar, *, lasting: bool = True) -> int:
        if type == FLOAT:
            return bits_of(value)
        if type in (INT, BOOL, ROW):
            return int(value)
        if type != STR:
            return self._layout.numbers[value]
        if value not in self._numbers:
            self._numbers[value] = len(self._strings)
            self._strings.append(value)
            if lasting:
                self._lasting = len(self._strings)
            else:
                self._count(value)
        return self._numbers[value]

    def _count(self, made: str) -> None:
        self._made_bytes += len(made) + _STRING_OVERHEAD
        if self._made_bytes > MAX_STRING_BYTES:
            limit = f"{MAX_STRING_BYTES >> 20} MB"
            raise OperationError(Fault.TOO_LARGE, f"the run made over {limit} of distinct strings")

    def list_of(self, items: Any, item: Scalar) -> List:
        if item in (FLOAT, INT, BOOL):
            return native_list(items, np.float64 if item == FLOAT else np.int64)
        return native_list([self.word(each, item) for each in items])

    def value(self, word: int, type: Type) -> Any:
        """A client or a server comes back as the name of its type."""
        if isinstance(type, ListOf):
            items = List(word)
            cell = ctypes.c_double if type.item == FLOAT else ctypes.c_int64
            cells: Any = (cell * items.length).from_address(items.items.address)[:]
            return cells if type.item in (FLOAT, INT) else [self.value(w, type.item) for w in cells]
        if type == FLOAT:
            return float_of(word)
        if type in (INT, BOOL, ROW):
            return bool(word) if type == BOOL else word
        if type == STR:
            return self._strings[word]
        if word == hooks.EXIT:
            return EXIT
        number = word if word < NAMES_END else Instance(word).kind
        return self._layout.tables[type].names[number] if number >= 0 else "an unnamed server"
