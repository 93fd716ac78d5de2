"""The structures that a model's functions can name, as type inference found them."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from clismo.ir.foresight import Foresight
from clismo.ir.nodes import Program
from clismo.semantics.checker import Checked
from clismo.semantics.typed import Expression
from clismo.semantics.widening import structures_in

LOST = "(lost)"  # where lost clients go in a diagram; no structure can have this name


class Reach(NamedTuple):
    """Where any member of a family can be named, it lists all of them."""

    returned: dict[tuple[str, str], list[str]]  # by a structure and the name of its function
    destinations: dict[str, list[str]]  # of a structure's `send` and `move`, and of any helper's
    sent: frozenset[str]  # client types


def reach_of(checked: Checked, program: Program) -> Reach:
    @cache
    def members(names: frozenset[str]) -> list[str]:
        return list(program.spelt_out(sorted(names)))

    of_helpers = [each for unit in checked.helpers for each in unit.found.destinations]
    returned: dict[tuple[str, str], list[str]] = {}
    destinations: dict[str, list[Expression]] = {}
    for unit in checked.units.functions:
        if unit.owner:
            results = members(structures_in(unit.found.returns))
            returned |= {(o, unit.name): results for o in program.spelt_out([unit.owner.name])}
            destinations.setdefault(unit.owner.name, [*of_helpers]).extend(unit.found.destinations)
    units = *checked.units.functions, *checked.helpers
    return Reach(
        returned,
        {
            member: members(structures_in(each))
            for owner, each in destinations.items()
            for member in program.spelt_out([owner])
        },
        frozenset(program.spelt_out(client for unit in units for client in unit.found.sent)),
    )


def members_returned(
    program: Program, reach: Reach, owner: str, name: str, fixed: Mapping[str, Any]
) -> list[str]:
    """What `reach` says of one function, without the members that its constants rule out.

    `fixed` holds the values of the attributes that no function assigns.
    """
    returned = reach.returned.get((owner, name), [])
    if not (returned and program.families):
        return returned
    function = next(each for each in program.structures[owner].functions if each.name == name)
    known = Foresight(program, function, fixed).results
    return returned if known is None or len(known) == len(returned) else sorted(known)
