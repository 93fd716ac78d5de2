# mypy: allow-untyped-defs, allow-untyped-calls, allow-subclassing-any
"""Has numba type one engine function and write it as LLVM code, and nothing more.

`numba.cfunc` would also run passes for arrays and closures, wrap the function for Python's
exceptions, optimise it and load it. The engine needs none of that, and it doubles the build.
"""

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils, compiler, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

from clismo.engine.linkage import symbol_of
from clismo.native import abi, toolchain
from clismo.native.build import numba_types

# Nothing defines it. Code that still calls it once it is optimised could raise an exception.
RAISED = "numba_raised"
TIDYING = ("sroa", "instruction_combine", "simplify_cfg")
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
)


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self):
        manager = PassManager("engine")
        for each in _PASSES:
            manager.add_pass(each)
        manager.finalize()
        return [manager]


class _Library(JITCodeLibrary):
    """Keeps numba's code as it is written, and the code of the built-ins that it calls."""

    def add_ir_module(self, ir_module):
        self.written = ir_module

    def parsed(self) -> toolchain.Module:
        module = llvm.parse_assembly(cgutils.normalize_ir_text(str(self.written)))
        for library in dict.fromkeys(self._linking_libraries):
            if library.name != "nrt":  # numba adds it to all, though we count no references
                module.link_in(library._get_module_for_linking(), preserve=True)
        return module


def remember_calls() -> None:
    """numba tries all its rules for `+` at each `+`, and again in each round of its inference."""
    typing = cpu_target.typing_context
    resolve = typing.resolve_function_type
    known: dict[tuple[object, ...], object] = {}

    def resolve_once(function, arguments, named):
        key = function, *arguments, *dict(named).items()
        if known.get(key) is None:
            known[key] = resolve(function, arguments, named)
        return known[key]

    typing.resolve_function_type = resolve_once


def compile_function(function: abi.EngineFunction) -> bytes:
    """Bitcode that defines this function alone, with the C calling convention."""
    library = _Library(cpu_target.target_context.codegen(), symbol_of(function))
    description = _lower(function, library)
    _add_entry(library.written, description, symbol_of(function))
    module = library.parsed()
    module.verify()
    for inner in module.functions:
        if not inner.is_declaration and inner.name != symbol_of(function):
            inner.add_function_attribute("alwaysinline")
    toolchain.expose_only(module, {symbol_of(function)})
    # Without the names of its values, the code is quicker for each model to read and to inline.
    passes = ("strip_symbols", "always_inliner", *TIDYING, *TIDYING, "global_dead_code_eliminate")
    toolchain.run_passes(module, *passes)
    return bytes(module.as_bitcode())


@global_compiler_lock
def _lower(function, library):
    flags = compiler.Flags()
    flags.error_model = "numpy"
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    declared = numba_types.signature_of(function)
    contexts = cpu_target.typing_context, cpu_target.target_context
    pipeline = _Pipeline(*contexts, library, declared.args, declared.return_type, flags, {})
    return pipeline.compile_extra(function).fndesc


def _add_entry(module, description, name):
    """numba's own function gives a status, and its result through a pointer."""
    context, inner = cpu_target.target_context, module.get_global(description.mangled_name)
    # Inlining would turn these into alias scopes, which say nothing and are slow to inline again.
    for pointer in inner.args[:2]:
        pointer.attributes.remove("noalias")
    is_void = description.restype == types.void
    result = ir.VoidType() if is_void else context.get_value_type(description.restype)
    shape = ir.FunctionType(result, list(map(context.get_value_type, description.argtypes)))
    entry = cgutils.get_or_insert_function(module, shape, name)  # declared, if it calls itself
    code = ir.IRBuilder(entry.append_basic_block())
    status, value = context.call_conv.call_function(
        code, inner, description.restype, description.argtypes, entry.args
    )
    with code.if_then(status.is_error, likely=False):
        code.call(ir.Function(module, ir.FunctionType(ir.VoidType(), []), RAISED), [])
    if is_void:
        code.ret_void()
    else:
        code.ret(value)
