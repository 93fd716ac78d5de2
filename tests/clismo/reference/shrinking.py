"""Cutting a model down while the engine and the reference still differ on it."""

import copy
import re

import clismo

from .comparison import differences_on
from .description import Name
from .state import Unspecified

# Without these, the engine would draw at random among servers that can be told apart.
INDISPENSABLE = ("choose",)


def shrink(model):
    """Goes through the possible cuts again and again, until none can be made."""
    while True:
        before, position = model, 0
        while position < len(cuts := list(cuts_of(model))):
            if still_differs(cuts[position]):
                model = cuts[position]
            else:
                position += 1
        if model is before:
            return model


def still_differs(model):
    try:
        return bool(differences_on(model))
    except (clismo.ModelError, Unspecified):
        return False
    except (LookupError, NameError, TypeError, ValueError, AttributeError, SyntaxError):
        return False  # the cut took something that the rest needs


def cuts_of(model):
    def changed(index, **fields):
        smaller = copy.copy(model)
        smaller.structures = model.structures.copy()
        smaller.structures[index] = copy.copy(model.structures[index])
        vars(smaller.structures[index]).update(fields)
        return smaller

    for structure in model.structures[:-1]:
        yield without(model, structure)
    for index, structure in enumerate(model.structures):
        for function in structure.functions:
            group = [function.name]
            if function.name == "time_to_failure":
                group.append("repair_time")
            rest = [
                other
                for other in structure.functions
                if other.name not in group or other.about != function.about
            ]
            yield changed(index, functions=rest)
    for index, structure in enumerate(model.structures):
        for name, value in structure.attributes.items():
            if name not in INDISPENSABLE:
                rest = {key: kept for key, kept in structure.attributes.items() if key != name}
                yield changed(index, attributes=rest)
            for smaller in smaller_values(name, value):
                yield changed(index, attributes=structure.attributes | {name: smaller})


def smaller_values(name, value):
    if isinstance(value, list) and len(value) > 1:
        return [[item] for item in dict.fromkeys(value)] + [value[:-1]]
    if name in ("time_limit", "client_limit") and value > 1:
        return [value // 2, value - 1]
    return []


def without(model, removed):
    """The model without a structure; routes that led to it lead to the exit."""
    smaller = copy.deepcopy(model)
    smaller.structures.remove(removed)
    for structure in smaller.structures:
        for name, value in structure.attributes.items():
            if isinstance(value, list) and all(isinstance(item, Name) for item in value):
                structure.attributes[name] = [item for item in value if item != removed.name]
        structure.functions = [f for f in structure.functions if removed.name not in f.about]
        for function in structure.functions:
            function.lines = [
                re.sub(rf"\b{removed.name}\b(?=.*exit\])", "exit", line) for line in function.lines
            ]
    return smaller
