"""The functions and attributes of a file, each at every stage, and choosing among them by name."""

from dataclasses import dataclass

from clismo.frontend import Translation
from clismo.ir.nodes import Function
from clismo.ir.printer import title_of
from clismo.semantics.typed import Unit
from clismo.syntax.diagnostics import suggest
from clismo_exp.errors import InputError


@dataclass(frozen=True, slots=True)
class Piece:
    title: str
    unit: Unit
    function: Function


def answers_to(wanted: str, owner: str | None, name: str, specs: tuple[str, ...] = ()) -> bool:
    """`wanted` is a structure, or a member as `name`, `Owner.name` or either with its brackets."""
    names = [name, f"{name}({','.join(specs)})"]
    return wanted.replace(" ", "") in [owner, *names, *(f"{owner}.{each}" for each in names)]


def select(translation: Translation, wanted: str | None) -> list[Piece]:
    """In the order of the file. Engine attributes that are left out are shown only if named."""
    checked, program = translation.checked, translation.program
    found = [
        Piece(name, unit, function)
        for unit, (name, function) in zip(checked.helpers, program.helpers.items(), strict=True)
    ]
    found += [
        Piece(attribute.key, unit, program.attributes[attribute.key].value)
        for attribute, unit in checked.units.values.items()
        if attribute.declared or wanted == attribute.key
    ]
    units = {(unit.at, unit.name): unit for unit in checked.units.functions}
    for structure in program.structures.values():
        found += [Piece(title_of(f), units[f.at, f.name], f) for f in structure.functions]
    chosen = [
        piece
        for piece in sorted(found, key=lambda piece: piece.unit.at)
        if not wanted or answers_to(wanted, piece.function.owner, piece.unit.name, piece.unit.specs)
    ]
    if wanted and not chosen:
        raise nothing_named(wanted, [piece.title.partition("(")[0] for piece in found])
    return chosen


def nothing_named(wanted: str, known: list[str]) -> InputError:
    hint = suggest(wanted, known, "write Structure.name, or the name of a helper that is used")
    return InputError(f"the model has no function or attribute '{wanted}'; {hint}")
