"""Cutting a model down while the engine and the reference still differ on it."""

import copy
import re

import clismo

from .comparison import differences_as_design, differences_on
from .description import Name
from .state import Unspecified

# Without these, the engine would draw at random among servers that can be told apart.
INDISPENSABLE = ("choose",)


def shrink(model):
    """Values are cut first, as designs: each cut of the text costs a compilation."""
    while True:
        smaller = cut_down(model, value_cuts, differences_as_design(model))
        smaller = cut_down(smaller, text_cuts, differences_on)
        if smaller is model:
            return model
        model = smaller


def cut_down(model, cuts_of, differences):
    """A cut must keep the kind of difference, or it may lead to a model that is merely invalid."""
    position, kind = 0, kind_of_difference(model, differences)
    while kind and position < len(cuts := list(cuts_of(model))):
        if kind_of_difference(cuts[position], differences) == kind:
            model = cuts[position]
        else:
            position += 1
    return model


def kind_of_difference(model, differences):
    try:
        lines = differences(model)
    except (clismo.ModelError, Unspecified):
        return None
    except (LookupError, NameError, TypeError, ValueError, AttributeError, SyntaxError):
        return None  # the cut took something that the rest needs
    if not lines:
        return None
    return "error" if lines[0].startswith("error:") else "figure"


def with_fields(model, index, **fields):
    smaller = copy.copy(model)
    smaller.structures = model.structures.copy()
    smaller.structures[index] = copy.copy(model.structures[index])
    vars(smaller.structures[index]).update(fields)
    return smaller


def value_cuts(model):
    for index, structure in reversed(list(enumerate(model.structures))):
        for name, value in structure.attributes.items():
            if not lists_names(value):
                for smaller in smaller_values(name, value):
                    attributes = structure.attributes | {name: smaller}
                    yield with_fields(model, index, attributes=attributes)


def text_cuts(model):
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
            yield with_fields(model, index, functions=rest)
    for index, structure in enumerate(model.structures):
        for name, value in structure.attributes.items():
            if name not in INDISPENSABLE:
                rest = {key: kept for key, kept in structure.attributes.items() if key != name}
                yield with_fields(model, index, attributes=rest)
            for smaller in smaller_values(name, value) if lists_names(value) else []:
                yield with_fields(model, index, attributes=structure.attributes | {name: smaller})


def lists_names(value):
    return isinstance(value, list) and all(isinstance(item, Name) for item in value)


def smaller_values(name, value):
    if name in ("drain", "warmup") and value:
        return [type(value)(0)]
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
            if lists_names(value):
                structure.attributes[name] = [item for item in value if item != removed.name]
        structure.functions = [f for f in structure.functions if removed.name not in f.about]
        for function in structure.functions:
            function.lines = [
                re.sub(rf"\b{removed.name}\b(?=.*exit\])", "exit", line) for line in function.lines
            ]
    return smaller
