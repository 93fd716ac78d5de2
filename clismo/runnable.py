"""The model that `load` gives, which joins `clismo.model` to `clismo.native`."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from clismo.model import Model, Value

if TYPE_CHECKING:
    from clismo.native.run.compiled import CompiledModel


class RunnableModel(Model):
    """A model that can also compile and run itself. Users know it as `clismo.Model`."""

    def compile(
        self,
        *,
        log: bool = False,
        trace: bool = False,
        checked: bool = False,
        quick: bool = False,
        controls: bool = False,
        notify: Callable[[str], None] | None = None,
    ) -> "CompiledModel":
        """Native code for every design. `notify` is told if the engine must be compiled first.

        `quick` code is not optimised: it gives the same results, and suits one short replay.
        Code with `controls` can add the control variates to each row, which is otherwise the same.
        """
        # LLVM is slow to import, and a model that is only checked does not need it.
        from clismo.native.run.compiled import compile_model

        return compile_model(
            self,
            log=log,
            trace=trace,
            checked=checked,
            quick=quick,
            controls=controls,
            notify=notify,
        )

    def run(
        self,
        values: Mapping[str, Value] | None = None,
        seed: int | None = None,
        replication: int = 0,
    ) -> dict[str, float]:
        """One replication's row, by column name. NaN stands for null."""
        design = self.design(values)
        seed = int(design[f"{self.name}.seed"]) if seed is None else seed
        (row,) = self._compiled.runner().run(design, seed, range(replication, replication + 1))
        return dict(zip((column.name for column in self.columns), row.tolist(), strict=True))

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state.pop("_compiled", None)
        return state

    @cached_property
    def _compiled(self) -> "CompiledModel":
        return self.compile()
