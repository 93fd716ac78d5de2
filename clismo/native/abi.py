"""How engine functions and records look in LLVM, for numba's code and generated code alike."""

from collections.abc import Callable
from typing import Any

from clismo.engine.memory import Array, RecordField

EngineFunction = Callable[..., Any]
# A field of a record, or the items of a class of array.
Place = RecordField | type[Array[Any]]
FEATURE_FLAGS = "@features.flags"
ALIAS_ROOT = "clismo"
# The symbol in intrinsics.ll that the loader points at a runner's `Checks`.
CHECKS_SYMBOL = "checks.of_this_runner"
_SPECIAL_TYPES: dict[type | None, str] = {None: "void", float: "double", bool: "i1"}


def llvm_type(annotation: type | None) -> str:
    """Records, arrays and enum members are all 64-bit ints."""
    return _SPECIAL_TYPES.get(annotation, "i64")


def parameters_of(function: EngineFunction) -> dict[str, type]:
    return {name: kind for name, kind in function.__annotations__.items() if name != "return"}


def result_of(function: EngineFunction) -> type | None:
    return function.__annotations__["return"]  # type: ignore[no-any-return]


def alias_tag(place: Place) -> str:
    """Accesses with different tags never touch the same memory, which LLVM is told."""
    return (
        f"{place.owner.__name__}.{place.offset}"
        if isinstance(place, RecordField)
        else place.__name__
    )
