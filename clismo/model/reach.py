"""The structures that a model's functions can name, as type inference found them."""

from typing import NamedTuple

from clismo.semantics.checker import Checked
from clismo.semantics.typed import Expression
from clismo.semantics.widening import structures_in


class Reach(NamedTuple):
    returned: dict[tuple[str, str], list[str]]  # by a structure and the name of its function
    destinations: dict[str, list[str]]  # of a structure's `send` and `move`, and of any helper's
    sent: frozenset[str]  # client types


def reach_of(checked: Checked) -> Reach:
    of_helpers = [each for unit in checked.helpers for each in unit.found.destinations]
    returned = {}
    destinations: dict[str, list[Expression]] = {}
    for unit in checked.units.functions:
        if unit.owner:
            returned[unit.owner.name, unit.name] = sorted(structures_in(unit.found.returns))
            destinations.setdefault(unit.owner.name, [*of_helpers]).extend(unit.found.destinations)
    units = *checked.units.functions, *checked.helpers
    return Reach(
        returned,
        {owner: sorted(structures_in(each)) for owner, each in destinations.items()},
        frozenset(client for unit in units for client in unit.found.sent),
    )
