"""Marks that tell the compiler where an engine function's machine code goes.

An unmarked function is compiled with each model, and LLVM decides whether to inline it.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def _marker(linkage: str) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        vars(function)["linkage"] = linkage
        return function

    return mark


# Always inlined into its callers.
inline = _marker("inline")
# Never inlined, so that a model's code has one copy of it, which is optimised once.
apart = _marker("apart")
# Compiled once for all models, which keeps a model's compile short. It may call no hook.
shared = _marker("shared")
# Shared, and so seldom called that its callers are laid out for not calling it.
rare = _marker("rare")
# Only declared here: `clismo.native` writes its code.
external = _marker("external")


def linkage_of(function: Callable[..., Any]) -> str | None:
    return vars(function).get("linkage")


def symbol_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
