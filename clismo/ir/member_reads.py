"""Which attributes each attribute reads, once a family has become its members.

The checker knows only that something reads `cycle` of some `Station`. Knowing which one lets a
member's value follow from its neighbour's, and lets a design recompute only what it changes.
"""

from collections.abc import Iterable
from dataclasses import replace

from clismo.ir.foresight import Foresight
from clismo.ir.nodes import Attribute, Const, Program, calls_in
from clismo.semantics.graphs import dependency_order, show_cycle
from clismo.semantics.membership import family_name
from clismo.syntax.diagnostics import Refusal


def with_members_reads(program: Program, unexpanded: Program) -> Program:
    """The attributes of `program` still read the keys of `unexpanded`. Raises `Refusal`."""
    reads = _Reads(program)
    attributes = {
        key: replace(each, reads=reads.of(each)) if each.reads else each
        for key, each in program.attributes.items()
    }
    if _is_in_order(unexpanded.attributes.values()):
        return replace(program, attributes=attributes)
    order, cycles = dependency_order({key: sorted(each.reads) for key, each in attributes.items()})
    for cycle in cycles:
        hint = "a member can read another that it finds by i or row, as in Station[i - 1].start"
        message = f"an attribute depends on itself: {show_cycle(cycle)}"
        raise Refusal(message, attributes[cycle[0]].at, hint)
    return replace(program, attributes={key: attributes[key] for key in order})


def _is_in_order(attributes: Iterable[Attribute]) -> bool:
    earlier: set[str] = set()
    for attribute in attributes:
        if not attribute.reads <= earlier:
            return False
        earlier.add(attribute.key)
    return True


class _Reads:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._of_any_member: dict[tuple[frozenset[str], str], frozenset[str]] = {}
        self._names_in_helpers: dict[str, frozenset[str]] = {}

    def of(self, attribute: Attribute) -> frozenset[str]:
        parts: list[frozenset[str]] = []
        for call, owners in Foresight(self._program, attribute.value).calls:
            if call.callee in self._program.helpers:
                parts += [self._any(attribute.reads, name) for name in self._names_in(call.callee)]
            elif call.callee == "get" and isinstance(name := call.args[1], Const):
                if owners is None:
                    parts.append(self._any(attribute.reads, str(name.value)))
                else:
                    parts.append(self._existing(owners, str(name.value)))
        return parts[0] if len(parts) == 1 else frozenset().union(*parts)

    def _any(self, reads: frozenset[str], name: str) -> frozenset[str]:
        """The attributes of this name among `reads`, with each member's for its family's."""
        if (reads, name) not in self._of_any_member:
            parts = (key.rpartition(".") for key in reads)
            owners = {family_name(owner) for owner, _, each in parts if each == name}
            members = self._program.spelt_out(owners)
            self._of_any_member[reads, name] = self._existing(members, name)
        return self._of_any_member[reads, name]

    def _existing(self, owners: Iterable[str], name: str) -> frozenset[str]:
        keys = (f"{owner}.{name}" for owner in owners)
        return frozenset(key for key in keys if key in self._program.attributes)

    def _names_in(self, helper: str) -> frozenset[str]:
        if helper not in self._names_in_helpers:
            names: set[str] = set()
            for call in calls_in(self._program.helpers[helper].body):
                if call.callee in self._program.helpers:
                    names |= self._names_in(call.callee)
                elif call.callee == "get" and isinstance(call.args[1], Const):
                    names.add(str(call.args[1].value))
            self._names_in_helpers[helper] = frozenset(names)
        return self._names_in_helpers[helper]
