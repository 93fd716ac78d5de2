"""The statistics that a model adds with `tracked` and `observe`. Their names stand in its text."""

from collections.abc import Iterable, Iterator

from clismo.semantics.statistics import OF_OBSERVATION, OF_TRACK, Statistics, named_after
from clismo.semantics.typed import Attribute, Structure
from clismo.semantics.types import BOOL, FLOAT, INT, in_words
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.span import Span


def add_tracked(structure: Structure, names: tree.Expression, errors: list[Refusal]) -> None:
    items = names.items if isinstance(names, tree.List) else [names]
    for item in items:
        name = item.value if isinstance(item, tree.Literal) else None
        attribute = structure.attributes.get(name) if isinstance(name, str) else None
        if not isinstance(names, tree.List) or not isinstance(name, str):
            hint = 'write the names in quotes, as in tracked = ["stock"]'
            errors.append(Refusal("the names in 'tracked' cannot be computed", item.at, hint))
        elif not attribute or attribute.engine:
            own = [each.name for each in structure.attributes.values() if not each.engine]
            near = suggest(name, own, f"declare it in {structure.name}, as in '{name} = 0'")
            errors.append(Refusal(f"{structure.name} has no '{name}' to track", item.at, near))
        elif attribute not in structure.tracked and _add(
            structure, name, OF_TRACK, item.at, errors
        ):
            structure.tracked.append(attribute)


def add_observed(
    simulations: Iterable[Structure], calls: Iterable[tree.Call], errors: list[Refusal]
) -> None:
    places: dict[str, Span] = {}
    for call in calls:
        if name := observed_name(call):
            places.setdefault(name, call.arguments[0].value.at)
    for simulation in simulations:
        for name, at in places.items():
            if _add(simulation, name, OF_OBSERVATION, at, errors):
                simulation.observed.append(name)


def observed_name(call: tree.Call) -> str | None:
    match call.arguments[0].value if call.name == "observe" and call.arguments else None:
        case tree.Literal(_, str(name)) if name.isidentifier():
            return name
    return None


def _add(
    structure: Structure, name: str, words: Statistics, at: Span, errors: list[Refusal]
) -> bool:
    added = named_after(name, words)
    for taken in added:
        if taken in structure.statistics or taken in structure.attributes:
            message = f"'{name}' would give {structure.name} a second '{taken}'"
            errors.append(Refusal(message, at, "choose another name"))
            return False
    structure.statistics = structure.statistics | added
    return True


def untrackable(attributes: Iterable[Attribute]) -> Iterator[Refusal]:
    for attribute in attributes:
        if (type := attribute.slot.type) and type not in (INT, FLOAT, BOOL):
            message = f"{attribute.key} is {in_words(type)}, so it cannot be tracked"
            yield Refusal(message, attribute.at, "track a number or a bool")
