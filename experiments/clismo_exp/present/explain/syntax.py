"""The AST. It needs only a file that parses."""

from collections.abc import Iterator

from clismo.syntax import tree
from clismo.syntax.literals import write_literal
from clismo.syntax.saved import to_json
from clismo_exp.present.drawing import Node
from clismo_exp.present.explain.graph import Graph
from clismo_exp.present.explain.pieces import answers_to, nothing_named


def show_tree(module: tree.Module, wanted: str | None, format: str) -> str:
    roots = _select(module, wanted) if wanted else [module]
    if format == "json":
        return "\n".join(map(to_json, roots))
    if format == "text":
        return "\n".join(line for root in roots for line in _lines(root, "", ""))
    graph = Graph()
    for root in roots:
        _add(graph, root)
    # A whole file is broad, and reads better as a long page than as a wide one.
    return graph.svg(downward=wanted is not None)


def _select(module: tree.Module, wanted: str) -> list[tree.Node]:
    found: list[tree.Node] = []
    known = []
    for definition in module.definitions:
        known.append(definition.name)
        if answers_to(wanted, None, definition.name):
            found.append(definition)
        elif isinstance(definition, tree.Structure):
            for member in definition.members:
                known.append(f"{definition.name}.{member.name}")
                specs = member.specs if isinstance(member, tree.Function) else ()
                if answers_to(wanted, definition.name, member.name, tuple(s.name for s in specs)):
                    found.append(member)
    if not found:
        raise nothing_named(wanted, known)
    return found


def _details(node: tree.Node) -> str:
    if isinstance(node, tree.Literal):
        return write_literal(node.value)
    return " ".join(value for _, value in tree.fields_of(node) if isinstance(value, str))


def _parts(node: tree.Node) -> Iterator[tuple[str, tree.Node]]:
    """The children, with the names of their fields where there are several to tell apart."""
    fields = [(n, v) for n, v in tree.fields_of(node) if v and isinstance(v, tree.Node | tuple)]
    plain = len(fields) == 1 or isinstance(node, tree.Binary | tree.Compare)
    for name, value in fields:
        for child in value if isinstance(value, tuple) else [value]:
            yield "" if plain else name, child


def _lines(node: tree.Node, role: str, indent: str) -> Iterator[str]:
    words = [f"{role}:" if role else "", type(node).__name__, _details(node)]
    yield f"{indent}{' '.join(filter(None, words))}  @{node.at.line}:{node.at.column}"
    for name, child in _parts(node):
        yield from _lines(child, name, f"{indent}  ")


def _add(graph: Graph, node: tree.Node) -> int:
    if isinstance(node, tree.Argument) and node.name is None:
        node = node.value
    if isinstance(node, tree.Literal | tree.Name):
        return graph.add(Node(_details(node), style="terminal"))
    number = graph.add(Node(type(node).__name__, list(filter(None, [_details(node)]))))
    for name, child in _parts(node):
        graph.link(number, _add(graph, child), name)
    return number
