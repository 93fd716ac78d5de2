"""LLVM: linking, optimising, emitting object code, and loading it."""

import ctypes
import itertools
import platform
import sys
from collections.abc import Callable, Container, Iterable
from functools import cache
from typing import Any

import llvmlite.binding as llvm

Module = Any
# What NumPy's own builds assume. Nothing depends on the host, so all nodes agree bit for bit.
CPU = "x86-64-v2" if platform.machine() in ("x86_64", "AMD64") else ""
TARGET = f"{llvm.get_process_triple()} {CPU} LLVM {llvm.llvm_version_info}"
_libraries = itertools.count()

if sys.platform == "win32":
    # llvmlite has no JITLink here. LLVM's older linker wants ELF objects, which "jitdefault"
    # gives, and may put their sections at any distance from each other.
    _HAS_JIT_LINK, _ADDRESSING = False, {"reloc": "static", "codemodel": "jitdefault"}
    # A process holds several C libraries, and these come in pairs that must be from one.
    _FROM_C = [
        (symbol, ctypes.cast(ctypes.cdll.ucrtbase[name], ctypes.c_void_p).value or 0)
        for symbol, name in {
            "_setjmp": "__intrinsic_setjmp",
            "_longjmp": "longjmp",
            "malloc": "malloc",
            "free": "free",
        }.items()
    ]
else:
    _HAS_JIT_LINK, _ADDRESSING = True, {"reloc": "pic", "codemodel": "small"}
    _FROM_C: list[tuple[str, int]] = []


def _machine(level: int = 2) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=CPU, opt=level, **_ADDRESSING)


def parse(text: str, bitcode: bytes | None = None) -> Module:
    """A module from LLVM text, with the definitions of `bitcode` that it needs."""
    context = llvm.create_context()
    module = llvm.parse_assembly(text, context)
    module.triple = llvm.get_process_triple()
    module.data_layout = str(_machine().target_data)
    module.verify()
    if bitcode:
        module.link_in(llvm.parse_bitcode(bitcode, context))
    return module


def expose_only(module: Module, names: Container[str]) -> None:
    for value in itertools.chain(module.functions, module.global_variables):
        if not value.is_declaration and value.name not in names:
            value.linkage = "internal"


def prune(module: Module, entry: str) -> None:
    """Folds constants, and drops what `entry` cannot reach, so that the optimiser has less to do.

    It is one call where `expose_only` makes hundreds, each of which must wait for the GIL.
    """
    _set_option(f"-internalize-public-api-list={entry}")
    run_passes(module, "internalize", "ipsccp", "simplify_cfg", "global_dead_code_eliminate")


@cache
def _set_option(option: str) -> None:
    llvm.set_option("clismo", option)


def run_passes(module: Module, *passes: str) -> None:
    manager = llvm.create_new_module_pass_manager()
    for name in passes:
        getattr(manager, f"add_{name}_pass")()
    manager.run(module, _pass_builder())


def optimise(module: Module) -> None:
    builder = _pass_builder()
    builder.getModulePassManager().run(module, builder)


def _pass_builder() -> Any:
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    tuning.loop_interleaving = False
    # Only loops of a constant length are unrolled, so that those over a literal list fold away.
    for way in ("runtime", "allow-partial", "allow-peeling"):
        _set_option(f"-unroll-{way}=false")
    _set_option("-inline-threshold=1000")  # `tuning.inlining_threshold` has no effect
    return llvm.create_pass_builder(_machine(), tuning)


def emit(module: Module, quick: bool = False) -> bytes:
    if CPU:
        # LLVM would turn the rankings' conditional moves into branches, which halves our speed.
        _set_option("-x86-cmov-converter=false")
        # Or a draw's conversion to a float would wait for whatever last used its register.
        _set_option("-undef-reg-clearance=100000")
    # The event loop has no registers to spare for constants.
    _set_option("-disable-machine-licm")
    return bytes(_machine(0 if quick else 2).emit_object(module))


@cache
def _jit() -> Any:
    return llvm.create_lljit_compiler(_machine(), use_jit_link=_HAS_JIT_LINK)


def load(
    objects: Iterable[bytes], names: Iterable[str], imports: Iterable[tuple[str, int]] = ()
) -> Callable[[str], int]:
    """Gives the address of each of `names`. The code stays loaded while the result is held."""
    builder = llvm.JITLibraryBuilder().add_current_process()
    for code in objects:
        builder.add_object_img(code)
    for name, address in (*_FROM_C, *imports):
        builder.import_symbol(name, address)
    for name in names:
        builder.export_symbol(name)
    return builder.link(_jit(), f"model{next(_libraries)}").__getitem__  # type: ignore[no-any-return]
