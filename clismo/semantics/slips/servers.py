"""One server's name in the lists of two steps, which makes two servers and does not share one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from clismo.semantics import typed
from clismo.semantics.slips.code import Code
from clismo.semantics.typed import Attribute, Constant, Expression, Unit
from clismo.semantics.types import RESOURCE, SERVER, ListOf
from clismo.syntax.diagnostics import Diagnostic, warning

# How many of a name a list holds: None for names that are written out, else the `n` of `* n`.
_Count: TypeAlias = object


def servers_in_two_steps(code: Code) -> Iterator[Diagnostic]:
    """`[Agent] * 2` beside `[Agent] * 5` is no slip: there the name is plainly a kind of server."""
    checked = code.checked
    steps = checked.structures[checked.simulation].attributes["steps"].slot.may_be
    listed = _listed_servers(checked.reads, checked.units.values)
    first_seen: dict[str, tuple[str, _Count]] = {}
    for step in checked.structures.values():
        is_used = step.name in steps or step.kind is RESOURCE
        if not is_used or "servers" not in step.attributes:
            continue
        attribute = step.attributes["servers"]
        for name, count in listed.get(attribute, {}).items():
            other, other_count = first_seen.setdefault(name, (step.name, count))
            if other != step.name and (count == other_count or None in (count, other_count)):
                message = f"{other} and {step.name} both list {name}, so each gets its own"
                hint = f"to share, write 'servers = {other}'; for two servers, give them two names"
                yield warning(message, attribute.at, hint)


def _listed_servers(
    in_order: Iterable[Attribute], values: Mapping[Attribute, Unit]
) -> dict[Attribute, dict[str, _Count]]:
    """The names that each attribute is sure to hold. An attribute follows those that it reads."""
    listed: dict[Attribute, dict[str, _Count]] = {}

    def names(value: Expression) -> dict[str, _Count]:
        match value:
            case Constant(value=str(name)):
                return {name: None}
            case typed.Member(attributes=(attribute,)):
                return listed.get(attribute, {})
            case typed.Apply(action=typed.Action(callee="make_list" | "concat" | "copy") as action):
                return {name: n for part in action.arguments for name, n in names(part).items()}
            case typed.Apply(action=typed.Action(callee="repeat") as action):
                items, times = (action.arguments[index] for index in action.order or (0, 1))
                return dict.fromkeys(names(items), _identity(times))
        return {}

    for attribute in in_order:
        if attribute.slot.type in (SERVER, ListOf(SERVER)):
            listed[attribute] = names(values[attribute].found.returns[0])
    return listed


def _identity(times: Expression) -> _Count:
    """Equal for two counts that are written as the same number or the same attribute."""
    if isinstance(times, Constant):
        return times.value
    return times.attributes if isinstance(times, typed.Member) else times
