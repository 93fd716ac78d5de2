"""A model's typed code, listed once for all the kinds of slip."""

from collections.abc import Iterable, Sequence

from clismo.semantics import typed
from clismo.semantics.checker import Checked
from clismo.semantics.typed import Attribute, Statement, Unit


class Code:
    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        units = checked.units
        swept = [unit for by_text in units.choices.values() for unit in by_text.values()]
        # A helper comes before its callers.
        in_use = [*checked.helpers, *units.values.values(), *swept, *units.functions]
        self.nodes = {unit: nodes_of(unit.found.body) for unit in in_use}
        self.reads: dict[Unit, set[Attribute]] = {}  # also through the helpers that it calls
        for unit, nodes in self.nodes.items():
            self.reads[unit] = self.attributes_read(nodes)
        self.varied = units.varied_or_searched()

    def attributes_read(self, nodes: Iterable[Statement]) -> set[Attribute]:
        found: set[Attribute] = set()
        for node in nodes:
            if isinstance(node, typed.Member):
                found.update(node.attributes)
            elif helper := helper_called(node):
                found |= self.reads.get(helper, set())
        return found


def helper_called(node: Statement) -> Unit | None:
    if isinstance(node, typed.Action) and isinstance(node.callee, Unit):
        return node.callee
    return None


def nodes_of(roots: Sequence[Statement]) -> list[Statement]:
    """Every statement and expression, each before its parts, in the order of the text."""
    found = []
    pending = list(reversed(roots))
    while pending:
        found.append(pending.pop())
        pending += reversed(_parts(found[-1]))
    return found


def _parts(node: Statement) -> Sequence[Statement]:
    """The place that a statement changes is no part of it, since it is not read."""
    match node:
        case typed.Constant() | typed.Local():
            return ()
        case typed.Apply():
            return [node.action]
        case typed.Action():
            return node.arguments
        case typed.Member():
            return [node.subject]
        case typed.Return() | typed.Bind():
            return [node.value] if node.value else []
        case typed.Change(place=typed.Member(subject=subject)):
            return [subject, *node.arguments]
        case typed.Change():
            return node.arguments
        case typed.Appended():
            return [node.change, node.change.place]
        case typed.Logical():
            return node.operands
        case typed.Conditional():
            return [*(part for option in node.options for part in option), node.otherwise]
        case typed.If():
            parts = [part for condition, body in node.branches for part in (condition, *body)]
            return [*parts, *node.otherwise]
        case typed.Count():
            return [*filter(None, [node.start, node.stop, node.stride]), *node.body]
        case typed.Walk():
            return [node.items, *node.body]
    return ()
