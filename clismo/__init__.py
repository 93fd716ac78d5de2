"""The Clismo language: text in, a runnable model out.

The names below are imported on first use, so that a command's `--help` stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clismo.ir.faults import RunError
    from clismo.loading import load, loads
    from clismo.model import Column, Design, DesignError, Draw, Requirement, Value
    from clismo.runnable import RunnableModel as Model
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

_HOMES = {
    "Model": "clismo.runnable:RunnableModel",
    "ModelError": "clismo.syntax.diagnostics:ModelError",
    "RunError": "clismo.ir.faults:RunError",
    "load": "clismo.loading:load",
    "loads": "clismo.loading:loads",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'clismo' has no attribute {name!r}")
    module, _, attribute = _HOMES.get(name, f"clismo.model:{name}").partition(":")
    return getattr(import_module(module), attribute)
