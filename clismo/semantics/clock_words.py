"""`minutes(x)` and its kin, `until`, `hour_of_day` and `day_of_week`."""

from clismo.calendars import ADD_A_UNIT, UNITS, Calendar, CalendarError, read_weekly_time
from clismo.semantics.operators import apply
from clismo.semantics.overloads import positional
from clismo.semantics.scope import Scope
from clismo.semantics.typed import Constant, Expression, Mode
from clismo.semantics.types import FLOAT, INT, SIMULATION, STR, in_words
from clismo.semantics.vocabulary import NUMBER
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.span import Span

LENGTHS = {f"{unit}s": seconds for unit, seconds in UNITS.items()}
READINGS = {"hour_of_day": FLOAT, "day_of_week": INT}


def check_length(scope: Scope, call: tree.Call) -> Expression:
    amount = _argument(scope, call, "2")
    if amount.type not in NUMBER:
        message = f"{call.name}() cannot take {in_words(amount.type)}"
        raise Refusal(message, call.at, f"it takes a number, as in {call.name}(2)")
    seconds, unit = LENGTHS[call.name], _calendar(scope, f"{call.name}()", call.at).unit_seconds
    # One of the two divides the other, so this rounds only once.
    operation, factor = ("mul", seconds / unit) if seconds >= unit else ("div", unit / seconds)
    operands = [amount, Constant(FLOAT, call.at, factor)]
    return apply(operation, FLOAT, call.at, operands, [FLOAT, FLOAT])


def check_until(scope: Scope, call: tree.Call) -> Expression:
    text, hint = _argument(scope, call, '"08:00"'), 'write until("08:00") or until("Mon-Fri 08:00")'
    if text.type is not STR:
        raise Refusal(f"until() cannot take {in_words(text.type)}", call.at, hint)
    _require_clock(scope, "until()", call.at)
    when: Expression = apply("weekly_time", INT, text.at, [text])
    if isinstance(text, Constant):
        try:
            when = Constant(INT, text.at, read_weekly_time(str(text.value)))
        except CalendarError as problem:
            raise Refusal(f"in until(), {problem}", text.at, hint) from None
    return apply("until", FLOAT, call.at, [when])


def read_clock(scope: Scope, name: str, at: Span) -> Expression:
    _require_clock(scope, f"'{name}'", at)
    return apply(name, READINGS[name], at, [])


def _argument(scope: Scope, call: tree.Call, example: str) -> Expression:
    [node] = positional(call, f"write, for example, {call.name}({example})", 1)
    return scope.value(node)


def _require_clock(scope: Scope, what: str, at: Span) -> None:
    mode = scope.unit.mode
    _calendar(scope, what, at)
    if mode is Mode.CONDITION:
        hint = "give the servers open_hours, or let a timer set an attribute and read that"
        raise Refusal(f"ready() cannot read {what}, which changes with time", at, hint)
    if not mode.in_run:
        hint = "the clock exists only in a run; read it in a function"
        raise Refusal(f"{mode.value} cannot use {what}", at, hint)


def _calendar(scope: Scope, what: str, at: Span) -> Calendar:
    owner = scope.unit.owner
    if scope.shared.calendar:
        return scope.shared.calendar
    if owner and owner.kind is SIMULATION and "time_unit" in owner.attributes:
        return Calendar.of("second")  # another simulation of the file, which is not run
    raise Refusal(f"{what} needs a 'time_unit'", at, ADD_A_UNIT)
