"""Finds the durations that can be drawn ahead of their time, since nothing can change them.

Which event comes next is a branch that the processor cannot predict, and after a wrong guess it
must wait for all that decides the next one. A duration that is already there shortens that wait.
"""

from functools import cached_property

from clismo.ir.nodes import Call, Function, Loop, walk
from clismo.ir.operations import OPERATIONS, Effect
from clismo.model import analysis
from clismo.native.codegen.layout import Placement, field_of
from clismo.semantics.types import CLIENT, STEP


class Ahead:
    def __init__(self, layout: Placement) -> None:
        self._layout, self._program = layout, layout.program

    @cached_property
    def gaps(self) -> set[str]:
        """The client types whose `arrive` is called one arrival early."""
        functions = analysis.by_client_type(self._program, "arrive")
        return {kind for kind, function in functions.items() if self._is_timeless(function)}

    @cached_property
    def services(self) -> set[str]:
        """The steps whose `attend_client` is called early, before the client has a server."""
        functions = analysis.functions_named(self._program, "attend_client")
        if any(self._program.structures[str(each.owner)].kind is not STEP for each in functions):
            return set()
        return {str(each.owner) for each in functions if self._is_timeless(each)}

    def _is_timeless(self, function: Function) -> bool:
        """A loop is left out, since its work counts towards the limits even if it is not needed."""
        if any(each.type is not CLIENT for each in function.params):  # a server, or its resource
            return False
        helpers = analysis.helpers_of(self._program, [function]).values()
        if any(isinstance(step, Loop) for f in (function, *helpers) for step in walk(f.body)):
            return False
        return not any(map(self._depends_on_when, analysis.calls(self._program, [function])))

    def _depends_on_when(self, call: Call) -> bool:
        operation = OPERATIONS[call.callee]
        if call.callee == "get":
            return bool(call.target) and field_of(call) in self._layout.changing
        reads_clock = operation.distribution is not None and operation.distribution.reads_clock
        return operation.effect is Effect.WRITE or operation.needs_run or reads_clock
