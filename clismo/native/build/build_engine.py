"""Compiles the engine with numba. It runs as a process of its own, once for each install.

It writes two things to standard output: bitcode that is linked into each model, and object code
for the `shared` functions. With the argument `checked`, it makes the checked build.
"""

import gc
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np

import clismo.engine
from clismo.elementary import angles, exponentials, intrinsics, logarithms, roundings
from clismo.engine import features, state
from clismo.engine.features import Feature
from clismo.engine.linkage import inline, linkage_of, rare, shared, symbol_of
from clismo.engine.memory import Pointer
from clismo.engine.records.values import Words
from clismo.engine.run import invariants
from clismo.engine.runtime import callbacks, checks
from clismo.ir.operations import OPERATIONS
from clismo.native import abi, toolchain
from clismo.native.build import numba_types
from clismo.native.build.engine_cache import COMPILER_VERSION, CompiledEngine
from clismo.native.build.function_cache import FunctionCache
from clismo.native.build.numba_function import RAISED, TIDYING, compile_function, remember_calls
from clismo.native.writer import ModuleWriter, integer

_PLAIN_PYTHON = ("clismo.engine.linkage", "clismo.engine.memory")
_ELEMENTARY = (angles, exponentials, logarithms, roundings)
_SHARED = ("shared", "rare")
_NEVER_RETURN: tuple[abi.EngineFunction, ...] = (
    callbacks.fail,
    callbacks.refuse,
    callbacks.refuse_operands,
    checks.fail,
)
_ONLY_WHEN_CHECKED = (checks.__name__, invariants.__name__)


def engine_functions() -> Iterator[abi.EngineFunction]:
    found = pkgutil.walk_packages(clismo.engine.__path__, "clismo.engine.")
    modules = [importlib.import_module(m.name) for m in found if m.name not in _PLAIN_PYTHON]
    for module in (*modules, *_ELEMENTARY):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_own = function.__module__ == module.__name__ and function.__name__ == name
            if is_own and not name.startswith("_"):
                yield function
    yield from dict.fromkeys(filter(None, (each.compiled_domain for each in OPERATIONS.values())))


def adopt_elementary() -> None:
    """They are written for the interpreter, which has no intrinsics and no linkage."""
    for function in intrinsics.bits_of, intrinsics.float_of:
        numba_types.declare_function(function)
    # The usual operands then take one straight path, in which a constant's checks fold away.
    for usual in angles.of_angle, angles.of_small_angle, angles.of_quarters:
        inline(usual)
    for extreme in exponentials.extreme_exp, logarithms.extreme_log, angles.of_large_angle:
        rare(extreme)
    shared(logarithms.unusual_power)


def make_arrays_of_tables(functions: Iterable[abi.EngineFunction]) -> None:
    """numba indexes arrays. They are written as tuples, so that a model compiles without NumPy."""
    for module in {function.__module__ for function in functions}:
        names = vars(sys.modules[module])
        tuples = {name: value for name, value in names.items() if type(value) is tuple}
        for name, table in tuples.items():
            if all(isinstance(item, int | float) for item in table):
                names[name] = np.array(table)


def subclasses_of(base: type[Pointer]) -> Iterator[type[Pointer]]:
    for subclass in base.__subclasses__():
        yield subclass
        yield from subclasses_of(subclass)


def compile_all(
    functions: Iterable[abi.EngineFunction], known: FunctionCache
) -> dict[abi.EngineFunction, toolchain.Module]:
    """Names every function that does not compile, and keeps the code of those that do."""
    modules, failures = {}, []
    for function in functions:
        try:
            bitcode = known.get(function, partial(compile_function, function))
            modules[function] = llvm.parse_bitcode(bitcode)
        except Exception as error:
            failures.append(f"{symbol_of(function)}: {type(error).__name__}: {error}")
    known.save()
    if failures:
        raise SystemExit("\n\n".join(failures))
    return modules


def link(modules: Sequence[toolchain.Module]) -> toolchain.Module:
    """Uses them up. It goes by halves, since each link takes time for all that its target holds."""
    if len(modules) == 1:
        return modules[0]
    half = len(modules) // 2
    whole = link(modules[:half])
    whole.link_in(link(modules[half:]))
    return whole


def completed(parts: Sequence[toolchain.Module], uses: str) -> toolchain.Module:
    """Copies of these, with what is written by hand."""
    whole = llvm.parse_assembly(Path(__file__).with_name("intrinsics.ll").read_text())
    for module in (*parts, llvm.parse_assembly(uses)):
        whole.link_in(module, preserve=True)
    return whole


def mark(module: toolchain.Module, functions: Iterable[abi.EngineFunction]) -> None:
    linkages = {symbol_of(function): linkage_of(function) for function in functions}
    for function in module.functions:
        if function.name in linkages:
            function.add_function_attribute("nounwind")
            function.add_function_attribute("mustprogress")  # so a loop that does nothing goes
            if linkages[function.name] == "inline":
                function.add_function_attribute("alwaysinline")
            elif linkages[function.name] == "apart":
                function.add_function_attribute("noinline")
            elif linkages[function.name] == "rare":
                function.add_function_attribute("cold")
            if function.name in map(symbol_of, _NEVER_RETURN):
                function.add_function_attribute("noreturn")


def refuse_exceptions(module: toolchain.Module) -> None:
    """Raising needs numba's own library, which no other process loads."""
    if any(function.name == RAISED for function in module.functions):
        defined = (function for function in module.functions if not function.is_declaration)
        raising = [function.name for function in defined if f"@{RAISED}" in str(function)]
        hint = "as indexing a tuple by a variable can; use a table of numbers"
        raise SystemExit(f"{', '.join(raising)} can raise an exception, {hint}")


def uses_text(checked: bool, is_shared: bool) -> str:
    """Shared functions ask the run for its features. The rest read a constant of the model's."""
    module = ModuleWriter()
    module.parts.append(f"{abi.FEATURE_FLAGS} = external constant [{len(Feature)} x i64]")
    with module.define(features.uses, "alwaysinline") as (code, given):
        is_about_checks = code.binary("icmp eq", given["feature"], integer(Feature.CHECKED))
        with code.when(is_about_checks):
            code.leave(code.convert(integer(checked), "i1"))
        if is_shared:
            flags = code.load(state.Run, given["run"], "features")
            flag = code.get(Words, flags, given["feature"])
        else:
            place = f"getelementptr inbounds i64, ptr {abi.FEATURE_FLAGS}, {given['feature']}"
            flag = code.value("i64", f"load i64, {code.value('ptr', place)}")
        code.leave(code.convert(flag, "i1"))
    return module.text()


def build(checked: bool) -> CompiledEngine:
    functions = [function for function in engine_functions() if function is not checks.require]
    adopt_elementary()
    make_arrays_of_tables(functions)
    classes = list(subclasses_of(Pointer))
    for each in classes:
        numba_types.declare_cast(each)
    for function in functions:
        numba_types.declare_function(function)
    remember_calls()
    wanted = [function for function in functions if linkage_of(function) != "external"]
    if checked:
        outside_checks = (each for each in wanted if each.__module__ != checks.__name__)
        numba_types.checked_symbols.update(map(symbol_of, outside_checks))
    else:
        wanted = [each for each in wanted if each.__module__ not in _ONLY_WHEN_CHECKED]
    modules = compile_all(wanted, FunctionCache(f"{COMPILER_VERSION} {checked}", classes))
    common = {symbol_of(function) for function in modules if linkage_of(function) in _SHARED}
    of_all = link([code for function, code in modules.items() if symbol_of(function) in common])
    of_each = link(
        [code for function, code in modules.items() if symbol_of(function) not in common]
    )

    runtime = completed([of_all, of_each], uses_text(checked, is_shared=True))
    mark(runtime, functions)
    runtime = toolchain.parse("", runtime.as_bitcode())
    toolchain.expose_only(runtime, common)
    toolchain.optimise(runtime)
    refuse_exceptions(runtime)

    rest = completed([of_each], uses_text(checked, is_shared=False))
    toolchain.run_passes(rest, "always_inliner", *TIDYING, "global_dead_code_eliminate")
    mark(rest, functions)
    for function in rest.functions:
        if not function.is_declaration:
            function.linkage = "linkonce_odr"  # so that a model takes only what it calls
    return CompiledEngine(rest.as_bitcode(), toolchain.emit(runtime))


if __name__ == "__main__":
    gc.set_threshold(100_000)  # numba makes millions of objects, and the usual is 700
    sys.stdout.buffer.write(build(checked="checked" in sys.argv[1:]).to_bytes())
