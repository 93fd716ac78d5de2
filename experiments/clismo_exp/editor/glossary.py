"""How a name is written and what it means, from the compiler's records and `glossary.toml`."""

import math
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clismo.ir.operations import BUILTINS
from clismo.semantics.editor.symbols import Symbol
from clismo.semantics.signatures import Form
from clismo.semantics.statistics import OF_OBSERVATION, READABLE
from clismo.semantics.types import Scalar
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS, EngineAttribute, Specs

_GENERIC = {"N": "number", "T": "any"}


class Description(NamedTuple):
    """Plain text. `signature` has a line for each form of a call."""

    signature: str
    doc: str


@cache
def sentences() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("glossary.toml").read_text(encoding="utf-8"))


def meaning(section: str, name: str, owners: Sequence[Scalar] = ()) -> str:
    """Empty for a name that is not the language's."""
    known = sentences()[section]
    return known.get(f"{owners[0]}.{name}" if owners else name) or known.get(name, "")


def describe(symbol: Symbol) -> Description:
    name, types = symbol.name, " | ".join(map(str, symbol.types))
    typed = f"{name}: {types}" if types else name
    match symbol.kind:
        case "built-in":
            return Description(_calls(name), meaning("built-in", name))
        case "function":
            specs = ENGINE_FUNCTIONS[symbol.owners[0]][name].specs
            head = f"{name}({'' if specs is Specs.NONE else specs.value})"
            doc = meaning("function", name, symbol.owners)
            return Description(f"{head} -> {types}" if types else head, doc)
        case "attribute":
            return Description(typed, _of_attribute(symbol))
        case "statistic":
            return Description(typed, _of_statistic(symbol))
        case "predefined":
            return Description(typed, meaning("predefined", name))
        case "column":
            return Description(typed, "This row's cell in that column of the table.")
        case "structure":
            return Description(f"{types} {name}", "")
    return Description(typed, "")


def _calls(name: str) -> str:
    if name not in BUILTINS:
        return sentences()["call"].get(name, f"{name}(...)")
    return "\n".join(dict.fromkeys(map(_written, BUILTINS[name].forms)))


def _written(form: Form) -> str:
    """A parameter that must be named is shown with its `=`."""
    parameters = []
    for name, type in () if form.closed else form.parameters.items():
        default = f" = {form.defaults[name]:g}" if name in form.defaults else ""
        parameters.append(f"{name}{'=' if form.named else ': '}{type}{default}")
    text = f"{form.name}({', '.join(parameters)}) -> {form.result}"
    return re.sub(r"\b[NT]\b", lambda letter: _GENERIC[letter[0]], text)


def _of_statistic(symbol: Symbol) -> str:
    for kind in symbol.owners:
        if symbol.name in READABLE[kind]:
            return READABLE[kind][symbol.name].meaning
    word, _, own = symbol.name.partition("_")
    return OF_OBSERVATION[word].meaning.format(name=own) if word in OF_OBSERVATION else ""


def _of_attribute(symbol: Symbol) -> str:
    owners = [kind for kind in symbol.owners if symbol.name in ENGINE_ATTRIBUTES[kind]]
    if not owners:
        return ""
    record = ENGINE_ATTRIBUTES[owners[0]][symbol.name]
    sentence = meaning("attribute", symbol.name, owners)
    default = "" if "by default" in sentence else _default(record)  # the study may work one out
    ending = f"; by default {default}" if default else ""
    return f"{sentence} It takes {record.wanted}{ending}."


def _default(record: EngineAttribute) -> str:
    match record.default:
        case None | () | "":
            return ""
        case str(word):
            return f'"{word}"'
        case math.inf:
            return "unlimited"
        case float(number):
            return f"{number:g}"
    return str(record.default)
