"""From a model's text to its IR: the passes, in order."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING

from clismo.ir.lower import Choices, lower
from clismo.ir.members import with_members
from clismo.ir.nodes import Program
from clismo.ir.operations import BUILTINS
from clismo.ir.share import share
from clismo.semantics.checker import Checked, check
from clismo.semantics.declarations import declare
from clismo.semantics.membership import Family
from clismo.semantics.rewriting import with_values
from clismo.semantics.slips import find_slips
from clismo.semantics.tables import TableReader, Tables
from clismo.semantics.units import Varied
from clismo.syntax.diagnostics import Diagnostic, ModelError, Refusal, in_order
from clismo.syntax.parser import parse, parse_despite_errors
from clismo.syntax.source import Source
from clismo.syntax.tree import Module, simulations_in
from clismo.syntax.writer import write_module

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
    read_table: TableReader | None = None,
) -> Translation:
    """Raises `ModelError`.

    `settings` replaces the values of attributes, by "Name.attribute", and drops their `possible`.
    `varied` holds the values that a sweep will give, which can widen types. Text is an expression.
    `named_numbers` makes attributes of the numbers that functions draw from.
    A model that calls `table()` needs `read_table`.
    """
    tree = parse(source)
    if named_numbers:
        from clismo.naming import name_numbers

        tree = name_numbers(tree)
    checked = check(source, tree, BUILTINS, simulation, settings, varied, read_table=read_table)
    warnings = find_slips(checked)
    if checked.errors:
        raise ModelError(source, [*checked.errors, *warnings])
    if checked.tables.is_incomplete:
        raise ValueError("the model reads a table, and read_table was not given")
    program, choices = lower(checked)
    try:
        program, choices = with_members(share(program), choices, checked)
    except Refusal as refusal:
        raise ModelError(source, [refusal.diagnostic(), *warnings]) from None
    return Translation(tree, checked, program, warnings, choices)


def analyse(source: Source, read_table: TableReader | None = None) -> "Analysis":
    """For an editor: every diagnostic, and what stands at each place, however broken the text is.

    It raises nothing and runs none of the model's code. So it leaves out the errors in the
    attributes' values, which `clismo.loads` finds. Without `read_table` it reads no file, and what
    comes from a table has no type.
    """
    from clismo.semantics.editor.analysis import Analysis
    from clismo.semantics.editor.consequences import independent

    parsed = parse_despite_errors(source)
    first = next((each.name for each in simulations_in(parsed.tree)), None)
    checked = check(source, parsed.tree, BUILTINS, first, {}, {}, not parsed.errors, read_table)
    if parsed.errors:
        found = [*parsed.errors, *independent(checked.errors, parsed)]
    else:
        found = [*checked.errors, *find_slips(checked)]
    return Analysis(source, parsed.tree, checked, in_order(found))


def simulation_names(source: Source) -> list[str]:
    return [each.name for each in simulations_in(parse(source))]


def families_of(source: Source, read_table: TableReader) -> dict[str, Family]:
    """Those that can be read, without checking any code. Raises `ModelError` for the syntax."""
    tree = parse(source)
    structures = declare(tree, Tables(tree, read_table)).structures
    return {name: each.family for name, each in structures.items() if each.family}


def rewrite(
    source: Source,
    values: Mapping[str, str],
    drop_possible: bool = False,
    families: Mapping[str, Family] = MappingProxyType({}),
) -> str:
    """The text with these attributes set, and with `drop_possible` without their `possible`s.

    `families` are the loaded model's, which a key needs if it names a member that a table gives.
    """
    if source.is_tree:
        source = Source(f"{source.name} as text", write_module(parse(source)))
    try:
        return with_values(source.text, parse(source), values, families, drop_possible)
    except Refusal as refusal:
        raise ModelError(source, [refusal.diagnostic()]) from None
