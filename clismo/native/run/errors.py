"""Puts into words why native code stopped."""

from collections import Counter
from collections.abc import Sequence

from clismo.engine import limits
from clismo.engine.records.entities import Demand, Step
from clismo.engine.runtime import callbacks
from clismo.engine.state import Run
from clismo.ir.faults import MAX_LIST_LENGTH, Fault, RunError
from clismo.ir.meanings import plain_meaning
from clismo.ir.nodes import Call, Const
from clismo.ir.operations import OPERATIONS, OperationError, show
from clismo.ir.operations.limits import overflow
from clismo.model.lists import list_functions, too_long
from clismo.native.codegen.frame import Site, Symbols
from clismo.native.codegen.values import Codec, float_of
from clismo.native.run.standstills import Standstill
from clismo.semantics.types import STEP, Scalar
from clismo.syntax.span import Span

_LARGER_UNIT = "use a larger unit of time, such as hours in place of seconds"
_MESSAGES = {
    Fault.OVERFLOW: overflow().message,
    Fault.ENDLESS_FUNCTION: "this function does not end: one call took billions of operations",
    Fault.BAD_PRIORITY: "a priority cannot be NaN",
    Fault.CLOCK_STOPPED: "the clock has stopped advancing: events keep happening at this one "
    "time; look for a gap, a duration or a timer that is always 0, or steps that divert in a "
    "circle",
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
    Fault.KEPT_BUSY: "the system does not empty, since send() keeps bringing clients while it "
    "drains; send none once time is past time_limit",
    Fault.OUT_OF_MEMORY: f"the replication needs more than {limits.MAX_MEMORY >> 30} GB of memory, "
    "or more than is free",
    Fault.BAD_TIME: "arrival_times() gave a time that is NaN",
    Fault.BAD_COST: "pick() gave a cost that is NaN",
    Fault.BAD_OBSERVATION: "observe() cannot take NaN",
    Fault.NO_PARENT: "this client has no parent: it was not sent from a function about a client",
    Fault.SENDS_TOO_DEEP: f"send() is nested more than {limits.MAX_SEND_DEPTH} deep: the init() "
    "or the timer of each new client sends another",
    Fault.ENDLESS_INSTANT: "the clock has stopped advancing: clients keep being sent, moved or fed "
    "at this one time",
    Fault.NO_STATISTIC: "the engine cannot read a statistic that the language declares",
}
_ABOUT_A_STEP = (
    Fault.CLOCK_RESOLUTION,
    Fault.CLOCK_STOPPED,
    Fault.BAD_COST,
    Fault.BAD_SIZE,
    Fault.NOT_IN_COMBINE,
)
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
        try:
            plain_meaning(call, self._program)(*values)
        except OperationError as error:
            return error.fault, error.message
        raise AssertionError(f"only native code refuses {call.callee}{tuple(values)}")

    def _failure(self, fault: Fault, site: Site, detail: int) -> tuple[str, Span]:
        held = Standstill(self._symbols.layout, self._run)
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
                return held.deadlock(), self._first_place(held.deadlocked_steps(), site)
            case Fault.NEVER_EMPTIES:
                names = held.holding_steps()
                cause = f"clients remain at {', '.join(names)}, and nothing is left to happen"
                message = f"the system can never empty: {cause}{held.causes()}"
                return message, self._first_place(names, site)
            case Fault.NO_COMPLETIONS:
                return _MESSAGES[fault] + held.causes(), site.at
            case Fault.CLOCK_RANGE if held.causes():
                return f"the run has reached the end of the clock's range{held.causes()}", site.at
            case Fault.LONG_LIST:
                columns = self._run.outline.list_lengths.items[self._run.arguments[1]]
                function = list_functions(self._program)[self._run.arguments[1]]
                sides = 2 if function.relation else 1
                return too_long(function, detail // sides, columns // sides).message, site.at
            case Fault.BAD_NEED:
                name = "exit" if detail < 0 else self._steps[detail]
                return f"needs() names {name}, which has no servers that a step can take", site.at
            case Fault.TOO_MANY_NEEDS:
                return self._excess(Demand(detail))
            case _ if fault in _ABOUT_A_STEP and detail:
                name = self._steps[Step(detail).number]
                return f"at {name}, {self._about_step(fault, Step(detail))}", self._place_of(name)
        return _MESSAGES[fault], site.at

    def _first_place(self, structures: Sequence[str], site: Site) -> Span:
        return self._place_of(structures[0]) if structures else site.at

    def _about_step(self, fault: Fault, step: Step) -> str:
        detail = self._run.arguments[1]
        if fault == Fault.BAD_SIZE:
            most = step.plan.max_batch
            return f"size() must be from 0 to max_batch, {most:g}, but is {float_of(detail):g}"
        if fault == Fault.NOT_IN_COMBINE:
            return (
                f"a {self._codec.value(detail, Scalar.CLIENT)} joins, which combine does not list"
            )
        return _MESSAGES[fault]

    def _excess(self, demand: Demand) -> tuple[str, Span]:
        step = self._steps[demand.step.number]
        needs = [Step(demand.needs.items[index]) for index in range(demand.needs.length)]
        counts = Counter(
            self._steps[need.number] for need in needs if not need.pool_plan.is_notional
        )
        listed = " and ".join(f"{count:,} of {name}" for name, count in counts.items())
        return f"a client at {step} needs {listed}: more than there ever are", self._place_of(step)

    def _missing(self, fault: Fault, call: Call, owner: int) -> str:
        kind, attribute = call.args[0].type, call.args[1]
        assert isinstance(kind, Scalar)
        name = self._codec.value(owner, kind)
        if call.callee == "move_client":
            return f"{name} is a type of client; move one client"
        assert isinstance(attribute, Const)
        if fault == Fault.NO_ATTRIBUTE:
            return f"{name} has no attribute {attribute.value}"
        if kind == Scalar.CLIENT:
            return f"each {name} has its own {attribute.value}; read it from one client"
        count = "several servers" if self._run.live.instances[owner] else "no server"
        return (
            f"{name}.{attribute.value} needs exactly one {name}, but the design has {count} of "
            "that name; loop over a step's servers instead"
        )
