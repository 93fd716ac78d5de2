"""Object code for a model that has functions too long to be optimised.

LLVM's good register allocator takes seconds over such a function, and makes it no faster. It is
chosen for a whole module, so these functions are emitted apart from the rest.
"""

import re
from collections.abc import Container

from clismo.native import toolchain


def long_functions_in(text: str) -> set[str]:
    """Their symbols, in a model's LLVM text."""
    return set(re.findall(r"^define \S+ @([\w.]+)\(.* optnone ", text, re.MULTILINE))


def emit_apart(module: toolchain.Module, long_ones: Container[str]) -> tuple[bytes, bytes]:
    """The rest, and the functions of these names."""
    for function in module.functions:
        if not function.is_declaration:
            function.linkage = "external"
    copy = module.clone()
    for function, twin in zip(module.functions, copy.functions, strict=True):
        if not function.is_declaration:
            (function if function.name in long_ones else twin).linkage = "available_externally"
    return toolchain.emit(module), toolchain.emit(copy, quick=True)
