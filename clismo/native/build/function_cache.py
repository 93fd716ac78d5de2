"""Keeps numba's code for each engine function, so that an edit compiles only what it changes.

A function is compiled alone, and calls others by symbol. So its code follows from its bytecode,
from what the names in that stand for, and from the build's own sources; its key holds all three.
"""

import enum
import inspect
import marshal
import sys
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType

import numpy as np

from clismo import cache
from clismo.engine.linkage import symbol_of
from clismo.engine.memory import Array, Pointer, Record, fields_of, size_of
from clismo.native import abi

MOST_FUNCTIONS = 3000


class FunctionCache:
    """One file holds the functions of many versions of the engine, the newest last."""

    def __init__(self, compiler_version: str, classes: Iterable[type[Pointer]]) -> None:
        version = cache.digest(compiler_version.encode(), sys.version.encode())
        self._name = f"engine-functions-{version}.code"
        stored = cache.read(self._name)
        self._bitcode: dict[str, bytes] = marshal.loads(stored) if stored else {}
        self._fields = fields_by_name(classes)

    def get(self, function: abi.EngineFunction, build: Callable[[], bytes]) -> bytes:
        key = key_of(function, self._fields)
        self._bitcode[key] = self._bitcode.pop(key) if key in self._bitcode else build()
        return self._bitcode[key]

    def save(self) -> None:
        newest = list(self._bitcode.items())[-MOST_FUNCTIONS:]
        cache.write(self._name, marshal.dumps(dict(newest)))


def fields_by_name(classes: Iterable[type[Pointer]]) -> dict[str, list[str]]:
    """Bytecode does not say which record `x.step` is of, so every field of that name counts."""
    fields = defaultdict(list)
    for record in classes:
        if issubclass(record, Record):
            for name, field in fields_of(record).items():
                kind, tag = _describe_class(field.kind), abi.alias_tag(field)
                fields[name].append(f"{record.__name__}.{name}: {kind} at {field.offset}, {tag}")
    return fields


def key_of(function: abi.EngineFunction, fields: dict[str, list[str]]) -> str:
    code = function.__code__
    names = code.co_names
    parts = [_describe(function), _describe(code.co_consts), repr((code.co_code, names))]
    parts += _describe_names(function.__globals__, names, seen=set())
    parts += [field for name in names for field in sorted(fields.get(name, ()))]
    return cache.digest(*(part.encode() for part in parts))


def _describe_names(
    namespace: dict[str, object], names: tuple[str, ...], seen: set[ModuleType]
) -> Iterator[str]:
    for name in names:
        if name not in namespace:
            continue
        value = namespace[name]
        yield f"{name} = {_describe(value)}"
        if isinstance(value, ModuleType) and _is_ours(value.__name__) and value not in seen:
            seen.add(value)
            yield from _describe_names(vars(value), names, seen)


def _describe(value: object) -> str:
    if isinstance(value, ModuleType):
        return f"module {value.__name__}"
    if isinstance(value, type):
        return _describe_class(value)
    if inspect.isfunction(value):
        types = {name: _describe(kind) for name, kind in value.__annotations__.items()}
        return f"{symbol_of(value)} {types}"
    if isinstance(value, Pointer):
        return f"{_describe_class(type(value))} at {value.address}"
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {cache.digest(value.tobytes())}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_describe, value))})"
    if value is None or isinstance(value, int | float | str) or inspect.isbuiltin(value):
        return repr(value)
    return _unknown(value)


def _describe_class(kind: type) -> str:
    if issubclass(kind, enum.Enum):
        return f"{kind.__name__} {dict(kind.__members__)}"
    if issubclass(kind, Array):
        return f"{kind.__name__} of {_describe_class(kind.item)}, each {size_of(kind.item)} bytes"
    if issubclass(kind, Pointer) or not _is_ours(kind.__module__):
        return " < ".join(base.__name__ for base in kind.__mro__)
    return _unknown(kind)


def _unknown(value: object) -> str:
    """Matches no earlier build, so a function that may use this value is always compiled."""
    return f"{type(value).__name__} {uuid.uuid4()}"


def _is_ours(module: str) -> bool:
    return module.startswith("clismo.")
