"""From a model's text to its IR: all the passes, in order."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from clismo.ir import nodes
from clismo.ir.lower import lower
from clismo.ir.share import share
from clismo.semantics import typed
from clismo.semantics.checker import Varied, check
from clismo.semantics.declarations import Declarations
from clismo.semantics.expressions import CONSTANTS
from clismo.syntax import tree
from clismo.syntax.diagnostics import Diagnostic, ModelError, Refusal
from clismo.syntax.parser import parse, parse_value
from clismo.syntax.rewriting import with_values
from clismo.syntax.source import Source
from clismo.syntax.writer import write_module

Given = str | int | float | bool


class Translation(NamedTuple):
    """`choices` has a function for each text among the values of each varied attribute."""

    tree: tree.Module
    checked: typed.Checked
    program: nodes.Program
    warnings: tuple[Diagnostic, ...]
    choices: dict[str, dict[str, nodes.Function]]


def translate(
    source: Source,
    *,
    simulation: str | None = None,
    settings: Mapping[str, str] = MappingProxyType({}),
    varied: Mapping[str, Sequence[Given]] = MappingProxyType({}),
) -> Translation:
    """`settings` replace attributes' values; `varied` lists those that designs will give them."""
    module = parse(source)
    declarations = Declarations(module, simulation)
    checked, diagnostics = check(declarations, _apply_options(declarations, settings, varied))
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise ModelError(source, diagnostics)
    choices = {
        key: {text: _simplified(function) for text, function in each.items()}
        for key, each in checked.choices.items()
    }
    return Translation(module, checked, _program(checked), tuple(diagnostics), choices)


def simulation_names(source: Source) -> list[str]:
    structures = (each for each in parse(source).definitions if isinstance(each, tree.Structure))
    return [each.name for each in structures if each.kind == "simulation"]


def rewrite(source: Source, values: Mapping[str, str], drop_possible: bool = False) -> str:
    """The model's text with these expressions as its attributes' values."""
    text = write_module(parse(source)) if source.is_tree else source.text
    return with_values(text, values, drop_possible)


def _simplified(function: typed.Function) -> nodes.Function:
    return share(lower(function))


def _program(checked: typed.Checked) -> nodes.Program:
    structures = {
        name: nodes.Structure(name, each.kind, tuple(map(_simplified, each.functions)), each.at)
        for name, each in checked.structures.items()
    }
    attributes = {
        key: nodes.Attribute(
            each.owner,
            each.name,
            each.type,
            _simplified(each.value),
            frozenset(each.value.effects.reads),
            each.declared,
            key in checked.assigned,
            each.at,
        )
        for key, each in checked.attributes.items()
    }
    helpers = {key: _simplified(each) for key, each in checked.helpers.items()}
    return nodes.Program(checked.simulation, structures, attributes, helpers)


def _apply_options(
    declarations: Declarations, settings: Mapping[str, str], varied: Mapping[str, Sequence[Given]]
) -> Varied:
    choices = {}
    for key in {**settings, **varied}:
        try:
            values = varied.get(key, ())
            # One number of each type is enough to settle the attribute's.
            plain = {type(each): each for each in values if not isinstance(each, str)}.values()
            at = declarations.find(key)[1].value.at
            if key in varied:
                choices[key] = {
                    **{repr(each): tree.Literal(at, each) for each in plain},
                    **{t: _value(declarations, key, t) for t in set(values) if isinstance(t, str)},
                }
            declarations.fix(
                key, _value(declarations, key, settings[key]) if key in settings else None
            )
        except Refusal as refusal:
            refusal.message = f"cannot set {key}: {refusal.message}"
            declarations.errors.append(refusal.diagnostic())
    return choices


def _value(declarations: Declarations, key: str, text: str) -> tree.Expression:
    """An expression from the command line, where an unknown word is a string."""
    owner, attribute = declarations.find(key)
    word, at = text.strip(), attribute.value.at
    known = (declarations.structures, CONSTANTS, owner.attributes, ("True", "False"))
    if word.isidentifier() and not any(word in names for names in known):
        return tree.Literal(at, word)
    return parse_value(word, at)
