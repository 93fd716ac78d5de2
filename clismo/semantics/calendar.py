"""The calendar as far as it is known before any attribute is worked out."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from clismo.calendars import DEFAULT_START, UNIT_WORDS, Calendar, CalendarError
from clismo.semantics.types import SIMULATION
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest


def written_calendar(
    module: tree.Module,
    simulation: str | None,
    settings: Mapping[str, str],
    varied: Collection[str],
    errors: list[Refusal] | None = None,
) -> Calendar | None:
    """None without a `time_unit`. It has a date only if all designs start at that one.

    Lengths and tables' cells are constants, so the unit is the same in every design.
    """
    node = next((s for s in tree.simulations_in(module) if simulation in (None, s.name)), None)
    if node is None:
        return None
    errors = [] if errors is None else errors
    values = {each.name: each.value for each in node.members if isinstance(each, tree.Attribute)}
    searched = tree.searched_in(node.members)

    def varies(name: str) -> bool:
        key = f"{node.name}.{name}"
        return key in varied or (name in searched and key not in settings)

    def text_of(name: str) -> str | None:
        if (given := settings.get(f"{node.name}.{name}")) is not None:
            return given.strip().strip("\"'")
        value = values.get(name)
        return value.value if isinstance(value, tree.Literal) and type(value.value) is str else None

    unit, at = text_of("time_unit") or "", values.get("time_unit", node).label_at
    wanted = ENGINE_ATTRIBUTES[SIMULATION]["time_unit"].wanted
    if varies("time_unit"):
        hint = "it says what every time in the model and its results means"
        errors.append(Refusal(f"{node.name}.time_unit cannot differ between designs", at, hint))
    elif not unit and "time_unit" not in values:
        return None
    elif unit not in UNIT_WORDS:
        near = suggest(unit[:100], UNIT_WORDS, "if it is your own attribute, rename it")
        errors.append(Refusal(f"{node.name}.time_unit must be written as {wanted}", at, near))
    unit = unit if unit in UNIT_WORDS else "second"
    with suppress(CalendarError):  # reported with the attributes' values
        if not varies("start_at"):
            return Calendar.of(unit, text_of("start_at") or DEFAULT_START)
    return Calendar.of(unit)
