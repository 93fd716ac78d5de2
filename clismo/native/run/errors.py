"""Puts into words why native code stopped."""

from collections.abc import Sequence

from clismo.engine import limits
from clismo.engine.runtime import callbacks
from clismo.engine.state import Pool, Run, Step
from clismo.ir.faults import MAX_LIST_LENGTH, Fault, RunError
from clismo.ir.nodes import Call, Const
from clismo.ir.operations import OPERATIONS, OperationError, show
from clismo.native.codegen.frame import Site, Symbols
from clismo.native.codegen.values import Codec, float_of
from clismo.semantics.types import STEP, Scalar
from clismo.syntax.span import Span

_LARGER_UNIT = "use a larger unit of time, such as hours in place of seconds"
_MESSAGES = {
    Fault.OVERFLOW: "integer overflow: the result does not fit in 64 bits",
    Fault.ENDLESS_FUNCTION: "this function does not end: one call took billions of operations",
    Fault.BAD_PRIORITY: "a priority cannot be NaN",
    Fault.CLOCK_STOPPED: "the clock has stopped advancing: events keep happening at this one "
    "time; look for a gap or a duration that is always 0, or steps that divert in a circle",
    Fault.CLOCK_RANGE: f"the next event lies beyond the clock's range; {_LARGER_UNIT}",
    Fault.CLOCK_RESOLUTION: "these durations are so small that rounding them to the clock's ticks "
    "would show; use a smaller unit of time, such as seconds in place of hours, or a shorter "
    "time_limit",
    Fault.ENDED_BEFORE_WARMUP: "the run ended before its warm-up did, so nothing was measured; "
    "lower warmup, or let the run go on longer",
    Fault.TOO_MANY_CLIENTS: f"more than {limits.MAX_CLIENTS:,} clients are in the system: they "
    "arrive faster than they leave",
    Fault.NO_COMPLETIONS: f"no client has completed in {limits.MAX_EVENTS_WITHOUT_COMPLETION:,} "
    "events, so the run may never end",
    Fault.OUT_OF_MEMORY: f"the replication needs more than {limits.MAX_MEMORY >> 30} GB of memory, "
    "or more than is free",
}
_LONGEST_OPERANDS = 80


class Explainer:
    def __init__(self, symbols: Symbols, codec: Codec, run: Run) -> None:
        self._symbols, self._codec, self._run = symbols, codec, run
        self._program = symbols.layout.program
        self._steps = symbols.layout.tables[STEP].names

    def error(self, raised: OperationError | None) -> RunError:
        """`raised` is what Python raised, if native code had asked it for an operation."""
        run = self._run
        site = Site(self._place_of(self._program.simulation))
        if run.site != callbacks.NO_SITE:
            site = self._symbols.sites[run.site]
        if raised:
            fault, message, at = raised.fault, raised.message, site.at
        elif run.fault == callbacks.REFUSED:
            assert site.call
            (fault, message), at = self._refusal(site.call), site.at
        else:
            fault = Fault(run.fault)
            message, at = self._failure(fault, site, run.arguments[0])
        return RunError(fault, message, at, run.live.now / run.plan.scale, run.replication)

    def _place_of(self, structure: str) -> Span:
        return self._program.structures[structure].at

    def _refusal(self, call: Call) -> tuple[Fault, str]:
        words = self._run.arguments
        values = [self._codec.value(words[at], each.type) for at, each in enumerate(call.args)]
        if distribution := OPERATIONS[call.callee].distribution:
            shown = ", ".join(show(v, each.type) for v, each in zip(values, call.args, strict=True))
            shown = shown if len(shown) <= _LONGEST_OPERANDS else f"{shown[:_LONGEST_OPERANDS]}..."
            return Fault.BAD_PARAMETER, f"{distribution.needs}, but was given {shown}"
        apply = OPERATIONS[call.callee].apply
        assert apply
        try:
            apply(*values)
        except OperationError as error:
            return error.fault, error.message
        raise AssertionError(f"only native code refuses {call.callee}{tuple(values)}")

    def _failure(self, fault: Fault, site: Site, detail: int) -> tuple[str, Span]:
        steps = [self._run.live.steps[number] for number in range(len(self._steps))]
        match fault:
            case Fault.BAD_DURATION:
                return (
                    f"a duration cannot be negative or NaN, but this is {float_of(detail):g}",
                    site.at,
                )
            case Fault.BAD_COUNT:
                wanted = f"a whole number from 0 to {limits.MAX_CLIENTS:,}"
                return f"a number of clients is {wanted}, not {float_of(detail):g}", site.at
            case Fault.UNKNOWN_STEP:
                return f"{self._steps[detail]} is not in the simulation's steps; add it", site.at
            case Fault.NO_ATTRIBUTE | Fault.NO_INSTANCE:
                assert site.call
                return self._missing(fault, site.call, detail), site.at
            case Fault.TOO_LARGE if site.call:
                return f"a list cannot have more than {MAX_LIST_LENGTH:,} items", site.at
            case Fault.TOO_LARGE:
                return f"a replication cannot have more than {limits.MAX_EVENTS:,} events", site.at
            case Fault.DEADLOCK:
                stuck = [step for step in steps if step.plan and Pool(step.pool_address).stuck]
                cause = "every server is blocked or kept by a client that needs one of these steps"
                return self._about(stuck, "deadlock at {}: " + cause, site)
            case Fault.NEVER_EMPTIES:
                held = [step for step in steps if step.queue.level or step.busy.level]
                cause = "clients remain at {}, and nothing is left to happen"
                return self._about(held, "the system can never empty: " + cause, site)
            case Fault.CLOCK_RESOLUTION | Fault.CLOCK_STOPPED if detail:
                return self._about([Step(detail)], "at {}, " + _MESSAGES[fault], site)
        return _MESSAGES[fault], site.at

    def _about(self, steps: Sequence[Step], message: str, site: Site) -> tuple[str, Span]:
        names = [self._steps[step.number] for step in steps]
        return message.format(", ".join(names)), self._place_of(names[0]) if names else site.at

    def _missing(self, fault: Fault, call: Call, owner: int) -> str:
        kind, attribute = call.args[0].type, call.args[1]
        assert isinstance(kind, Scalar) and isinstance(attribute, Const)
        name = self._codec.value(owner, kind)
        if fault == Fault.NO_ATTRIBUTE:
            return f"{name} has no attribute {attribute.value}"
        if kind == Scalar.CLIENT:
            return f"each {name} has its own {attribute.value}; read it from one client"
        count = "several servers" if self._run.live.instances[owner] else "no server"
        return (
            f"{name}.{attribute.value} needs exactly one {name}, but the design has {count} of "
            "that name; loop over a step's servers instead"
        )
