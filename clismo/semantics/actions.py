"""The built-ins that act on a run: `send`, `move` and `observe`."""

from clismo.semantics.operators import apply, count_bool
from clismo.semantics.overloads import bind, passing_order, wrong_arguments
from clismo.semantics.own_statistics import observed_name
from clismo.semantics.scope import Scope
from clismo.semantics.typed import Action, Constant, Expression, Mode
from clismo.semantics.types import BOOL, CLIENT, FLOAT, INT, STEP, STR, Type, in_words
from clismo.semantics.vocabulary import ITS_ENTRY
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal


def check_send(scope: Scope, call: tree.Call) -> Expression:
    usage = "send(Type), send(Type, Step) or send(Type, Step, child=False)"
    given = _arguments(scope, call, {"type": CLIENT, "step": STEP, "child": BOOL}, 1, usage)
    given.setdefault("step", Constant(STEP, call.at, ITS_ENTRY))
    given.setdefault("child", Constant(BOOL, call.at, True))
    scope.found.sent |= given["type"].may_be
    scope.found.destinations.append(given["step"])
    order = passing_order(given, ("type", "step", "child"))
    client = apply("send", CLIENT, call.at, list(given.values()), order=order)
    client.may_be = given["type"].may_be
    return client


def check_move(scope: Scope, call: tree.Call) -> Action:
    given = _arguments(scope, call, {"client": CLIENT, "step": STEP}, 2, "move(client, Step)")
    if isinstance(given["client"], Constant):
        hint = "move one client, such as current_client or Step.queue[0]"
        raise Refusal(f"{given['client'].value} is a type of client", given["client"].at, hint)
    scope.found.destinations.append(given["step"])
    values, order = tuple(given.values()), passing_order(given, ("client", "step"))
    return Action(call.at, "move_client", values, tuple(each.type for each in values), order)


def check_observe(scope: Scope, call: tree.Call) -> Action:
    usage = 'observe("late", x), with a word in quotes and a number or a bool'
    given = _arguments(scope, call, {"name": STR, "value": None}, 2, usage)
    value = count_bool(given["value"])
    if not observed_name(call) or value.type not in (INT, FLOAT):
        raise wrong_arguments(call, f"write {usage}")
    return Action(call.at, "observe", (given["name"], value), (STR, FLOAT))


def _arguments(
    scope: Scope, call: tree.Call, types: dict[str, Type | None], required: int, usage: str
) -> dict[str, Expression]:
    """By parameter, in the order in which they are written."""
    if scope.unit.mode is not Mode.RUN:
        hint = "call it where attributes can be assigned in a run, as in a timer or attend_client()"
        raise Refusal(f"{call.name}() cannot be called in {scope.unit.mode.value}", call.at, hint)
    names = bind(call, list(types), optional=list(types)[required:])
    if names is None:
        raise wrong_arguments(call, f"write {usage}")
    given = dict(zip(names, scope.values(each.value for each in call.arguments), strict=True))
    for name, value in given.items():
        if (wanted := types[name]) and value.type is not wanted:
            message = f"{call.name}() needs {in_words(wanted)} here, not {in_words(value.type)}"
            raise Refusal(message, value.at, f"write {usage}")
    return given
