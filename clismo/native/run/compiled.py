"""Compiles a model, or finds its code in the cache."""

import marshal
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from clismo import cache
from clismo.engine.features import Feature
from clismo.model.controls import Controls, sources_of_chance
from clismo.model.model import Model
from clismo.native import toolchain
from clismo.native.build import engine_cache
from clismo.native.codegen.ahead import Ahead
from clismo.native.codegen.features import features_of
from clismo.native.codegen.frame import Symbols
from clismo.native.codegen.functions import Functions
from clismo.native.codegen.hooks import ENTRY, Hooks
from clismo.native.codegen.layout import Placement
from clismo.native.run.long_functions import emit_apart, long_functions_in
from clismo.native.run.machine_code import MachineCode, flags_of
from clismo.native.writer import ModuleWriter

if TYPE_CHECKING:
    from clismo.native.run.runner import Runner

# Without the optimiser, these remove the calls that `uses` rules out.
_FOLDING = ("always_inliner", "sccp", "simplify_cfg", "global_dead_code_eliminate")


class CompiledModel(MachineCode):
    def runner(self) -> "Runner":
        """An engine for one thread."""
        from clismo.native.run.runner import Runner

        return Runner(self)

    def llvm(self, function: str | None = None, optimised: bool = False) -> str:
        """The code of the file, or of a function given as `name` or `Structure.name`.

        Optimised, it is always all the code, since functions are inlined into the event loop.
        """
        text, symbols = _generate(self.model, self.symbols.layout, self.features)
        if optimised:
            return str(_optimised(text, engine_cache.get_engine(_to_stderr, self.checked)))
        if function is None:
            return text
        found = (
            code
            for each, code in symbols.listing
            if function in (each.name, f"{each.owner}.{each.name}", each.name.partition("(")[0])
        )
        return "\n\n".join(dict.fromkeys(found))


def compile_model(
    model: Model,
    *,
    log: bool = False,
    trace: bool = False,
    checked: bool = False,
    quick: bool = False,
    controls: bool = False,
    notify: Callable[[str], None] | None = None,
) -> CompiledModel:
    checked = checked or engine_cache.checked_by_default()
    engine = engine_cache.get_engine(notify or _to_stderr, checked)
    layout = Placement(model.program)
    options = {Feature.LOG: log, Feature.TRACE: trace, Feature.CHECKED: checked}
    options[Feature.CONTROLS] = controls
    asked = {feature for feature, is_on in options.items() if is_on}
    ahead = Ahead(layout)
    features = features_of(layout, ahead, asked)
    text, symbols = _generate(model, layout, features)
    digest = cache.digest(engine_cache.VERSION.encode(), text.encode())
    name = f"model-objects-{digest}{'-quick' if quick else ''}.code"
    if stored := cache.read(name):
        objects = marshal.loads(stored)
    else:
        objects = _objects(text, engine, quick)
        cache.write(name, marshal.dumps(objects))
    symbols = replace(symbols, listing=[])
    objects = (engine.runtime, *objects)
    return CompiledModel(model, symbols, features, ahead, objects, engine_cache.VERSION)


def _generate(model: Model, layout: Placement, features: frozenset[Feature]) -> tuple[str, Symbols]:
    module = ModuleWriter(checked=Feature.CHECKED in features)
    controls = Controls(sources_of_chance(model.program) if Feature.CONTROLS in features else ())
    symbols = Symbols(layout, Feature.TRACE in features, controls)
    Hooks(Functions(module, symbols)).write(flags_of(features))
    return module.text(), symbols


def _objects(text: str, engine: engine_cache.CompiledEngine, quick: bool) -> tuple[bytes, ...]:
    if quick:
        return (toolchain.emit(_folded(text, engine), quick=True),)
    module = _optimised(text, engine)
    long_ones = long_functions_in(text)
    return emit_apart(module, long_ones) if long_ones else (toolchain.emit(module),)


def _pruned(text: str, engine: engine_cache.CompiledEngine) -> toolchain.Module:
    module = toolchain.parse(text, engine.bitcode)
    toolchain.prune(module, ENTRY)
    return module


def _folded(text: str, engine: engine_cache.CompiledEngine) -> toolchain.Module:
    module = _pruned(text, engine)
    toolchain.run_passes(module, *_FOLDING)
    return module


def _optimised(text: str, engine: engine_cache.CompiledEngine) -> toolchain.Module:
    module = _pruned(text, engine)
    toolchain.optimise(module)
    return module


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr)
