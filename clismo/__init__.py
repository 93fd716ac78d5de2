"""The Clismo language: text in, a runnable model out.

The names below are imported on first use, so that a command's `--help` stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clismo.ir.faults import RunError
    from clismo.model import (
        Column,
        Design,
        DesignError,
        Draw,
        Model,
        Requirement,
        Value,
        load,
        loads,
    )
    from clismo.syntax.diagnostics import ModelError

__all__ = [
    "Column",
    "Design",
    "DesignError",
    "Draw",
    "Model",
    "ModelError",
    "Requirement",
    "RunError",
    "Value",
    "load",
    "loads",
]

_HOMES = {"ModelError": "clismo.syntax.diagnostics", "RunError": "clismo.ir.faults"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'clismo' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "clismo.model")), name)
