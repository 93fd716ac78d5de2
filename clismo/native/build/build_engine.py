"""Compiles the engine with numba. It runs as a process of its own, once for each install.

It writes two things to standard output: bitcode that is linked into each model, and object code
for the `shared` functions.
"""

import importlib
import inspect
import pkgutil
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import llvmlite.binding as llvm
import numba

import clismo.engine
from clismo.engine import features, state
from clismo.engine.linkage import linkage_of, symbol_of
from clismo.engine.memory import Pointer
from clismo.ir import domains
from clismo.native import abi, toolchain
from clismo.native.build import numba_types
from clismo.native.build.engine_cache import Engine
from clismo.native.writer import ModuleWriter

_PLAIN_PYTHON = ("clismo.engine.linkage", "clismo.engine.memory")
_SHARED = ("shared", "rare")
_TIDYING = ("always_inliner", "sroa", "instruction_combine", "simplify_cfg")


def engine_functions() -> Iterator[abi.EngineFunction]:
    found = pkgutil.walk_packages(clismo.engine.__path__, "clismo.engine.")
    modules = [importlib.import_module(m.name) for m in found if m.name not in _PLAIN_PYTHON]
    for module in (*modules, domains):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_own = function.__module__ == module.__name__ and function.__name__ == name
            if is_own and not name.startswith("_"):
                yield function


def compile_function(function: abi.EngineFunction) -> toolchain.Module:
    """A module that defines this function alone, with the C calling convention."""
    signature = numba_types.signature_of(function)
    compiled = numba.cfunc(signature, error_model="numpy", _nrt=False)(function)
    # numba keeps the function apart from its C wrapper, whose error handling we want folded away.
    module = llvm.parse_assembly(compiled.inspect_llvm().replace("noinline", "alwaysinline"))
    entry = module.get_function(compiled.native_name)
    entry.name = symbol_of(function)
    toolchain.expose_only(module, {entry.name})
    for inner in module.functions:
        if not inner.is_declaration and inner.name != entry.name:
            inner.add_function_attribute("alwaysinline")
    toolchain.run_passes(module, *_TIDYING, *_TIDYING[1:], "global_dead_code_eliminate")
    # Alias scopes say nothing once numba's own calling convention is gone, and are slow to inline.
    text = re.sub(r", !(noalias|alias\.scope) !\d+|.*noalias\.scope\.decl.*", "", str(module))
    if abi.result_of(function) is None:
        # numba returns a null pointer for None.
        text = text.replace("define ptr @", "define void @").replace("ret ptr null", "ret void")
    return llvm.parse_assembly(text)


def link(modules: Iterable[toolchain.Module], text: str = "") -> toolchain.Module:
    whole = llvm.parse_assembly(Path(__file__).with_name("intrinsics.ll").read_text())
    for module in (*modules, llvm.parse_assembly(text)):
        whole.link_in(module, preserve=True)
    return whole


def mark(module: toolchain.Module, functions: Iterable[abi.EngineFunction]) -> None:
    linkages = {symbol_of(function): linkage_of(function) for function in functions}
    for function in module.functions:
        if function.name in linkages:
            function.add_function_attribute("nounwind")
            if linkages[function.name] == "inline":
                function.add_function_attribute("alwaysinline")
            elif linkages[function.name] == "rare":
                function.add_function_attribute("cold")
            if function.name in ("callbacks.fail", "callbacks.refuse", "callbacks.refuse_operands"):
                function.add_function_attribute("noreturn")


def uses_at_run_time() -> str:
    module = ModuleWriter()
    with module.define(features.uses) as (code, given):
        mask = code.load(state.Run, given["run"], "features")
        shifted = code.binary("lshr", mask, given["feature"])
        code.leave(code.value("i1", f"trunc {shifted} to i1"))
    return module.text()


def build() -> Engine:
    functions = list(engine_functions())
    for record in vars(state).values():
        if inspect.isclass(record) and issubclass(record, Pointer):
            numba_types.declare_cast(record)
    for function in functions:
        numba_types.declare_function(function)
        # numba insists on loading what it compiles, though none of it runs here.
        llvm.add_symbol(symbol_of(function), 1)
    modules = {f: compile_function(f) for f in functions if linkage_of(f) != "external"}
    shared = {symbol_of(function) for function in modules if linkage_of(function) in _SHARED}

    runtime = link(modules.values(), uses_at_run_time())
    mark(runtime, functions)
    runtime = toolchain.parse("", runtime.as_bitcode())
    toolchain.expose_only(runtime, shared)
    toolchain.optimise(runtime)

    rest = link(module for function, module in modules.items() if symbol_of(function) not in shared)
    mark(rest, functions)
    toolchain.run_passes(rest, *_TIDYING[1:], "global_dead_code_eliminate")
    for function in rest.functions:
        if not function.is_declaration:
            function.linkage = "linkonce_odr"  # so that a model takes only what it calls
    return Engine(rest.as_bitcode(), toolchain.emit(runtime))


if __name__ == "__main__":
    sys.stdout.buffer.write(build().to_bytes())
