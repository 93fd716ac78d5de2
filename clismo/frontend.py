"""From a model's text to its IR: the passes, in order."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING

from clismo.ir.lower import Choices, lower
from clismo.ir.nodes import Program
from clismo.ir.operations import BUILTINS
from clismo.ir.share import share
from clismo.semantics.checker import Checked, check
from clismo.semantics.declarations import declare
from clismo.semantics.slips import find_slips
from clismo.semantics.units import Varied, read_given
from clismo.syntax.diagnostics import Diagnostic, ModelError, Refusal, in_order
from clismo.syntax.editing import set_values
from clismo.syntax.parser import parse, parse_despite_errors
from clismo.syntax.source import Source
from clismo.syntax.tree import Literal, Module, Structure
from clismo.syntax.writer import write_expression, write_module

if TYPE_CHECKING:
    from clismo.semantics.editor.analysis import Analysis


@dataclass(frozen=True, slots=True)
class Translation:
    tree: Module
    checked: Checked
    program: Program
    warnings: tuple[Diagnostic, ...]
    choices: Choices  # for each varied attribute, a function for each value given as text


def translate(
    source: Source,
    *,
    simulation: str | None = None,
    settings: Mapping[str, str] = MappingProxyType({}),
    varied: Varied = MappingProxyType({}),
    named_numbers: bool = False,
) -> Translation:
    """Raises `ModelError`.

    `settings` replaces the values of attributes, by "Name.attribute", and drops their `possible`.
    `varied` holds the values that a sweep will give, which can widen types. Text is an expression.
    `named_numbers` makes attributes of the numbers that functions draw from.
    """
    tree = parse(source)
    if named_numbers:
        from clismo.naming import name_numbers

        tree = name_numbers(tree)
    checked = check(source, tree, BUILTINS, simulation, settings, varied)
    warnings = find_slips(checked)
    if checked.errors:
        raise ModelError(source, [*checked.errors, *warnings])
    program, choices = lower(checked)
    return Translation(tree, checked, share(program), warnings, choices)


def analyse(source: Source) -> "Analysis":
    """For an editor: every diagnostic, and what stands at each place, however broken the text is.

    It raises nothing, reads no file and runs none of the model's code. So it leaves out the errors
    in the attributes' values, which `clismo.loads` finds.
    """
    from clismo.semantics.editor.analysis import Analysis
    from clismo.semantics.editor.consequences import independent

    parsed = parse_despite_errors(source)
    first = next(iter(_simulations(parsed.tree)), None)
    checked = check(source, parsed.tree, BUILTINS, first, {}, {}, whole=not parsed.errors)
    if parsed.errors:
        found = [*parsed.errors, *independent(checked.errors, parsed)]
    else:
        found = [*checked.errors, *find_slips(checked)]
    return Analysis(source, parsed.tree, checked, in_order(found))


def simulation_names(source: Source) -> list[str]:
    return _simulations(parse(source))


def _simulations(module: Module) -> list[str]:
    structures = [each for each in module.definitions if isinstance(each, Structure)]
    return [structure.name for structure in structures if structure.kind == "simulation"]


def rewrite(source: Source, values: Mapping[str, str], drop_possible: bool = False) -> str:
    """The text with these attributes set, and with `drop_possible` without their `possible`s."""
    tree = parse(source)
    found = declare(tree)
    texts: dict[str, dict[str, str]] = {}
    try:
        for key, text in values.items():
            attribute = found.find(key)
            node = read_given(found, attribute, text)
            word = isinstance(node, Literal) and isinstance(node.value, str)
            written = write_expression(node) if word else text.strip()
            texts.setdefault(attribute.owner, {})[attribute.name] = written
    except Refusal as refusal:
        raise ModelError(source, [refusal.diagnostic()]) from None
    return set_values(write_module(tree) if source.is_tree else source.text, texts, drop_possible)
