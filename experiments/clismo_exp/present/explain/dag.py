"""A function's values as a graph, in which a value that is used more than once is marked.

Arrows lead from an operation to its operands. A variable that is set more than once is a box of
its own, which leads to all its values.
"""

from collections import Counter

from clismo.ir.nodes import Call, Const, If, Operand, Return, Statement, Var, walk
from clismo.ir.printer import show_operand
from clismo_exp.present.drawing import Node
from clismo_exp.present.explain.graph import Graph
from clismo_exp.present.explain.pieces import Piece


def draw_dag(pieces: list[Piece]) -> str:
    graph = Graph()
    computing = [piece for piece in pieces if len(piece.function.body) > 1]
    for piece in computing or pieces:
        _add(graph, piece)
    return graph.svg(downward=len(computing) <= 1)


def _add(graph: Graph, piece: Piece) -> None:
    statements = [each for each in walk(piece.function.body) if _has_box(each)]
    uses = Counter(operand for each in statements for operand in _operands(each))
    assignments = Counter(each.target for each in statements if isinstance(each, Call))
    assignments.update(param for param in piece.function.params if uses[param])
    root = graph.add(Node(piece.title, style="terminal"))
    boxes: dict[Operand, int] = {}
    for variable, count in assignments.items():
        if variable and (count > 1 or variable in piece.function.params):
            boxes[variable] = graph.add(Node(variable.name, [str(variable.type)], "terminal"))
    variables = set(boxes)
    for statement in statements:
        target = statement.target if isinstance(statement, Call) else None
        value = None if target in variables else target
        number = graph.add(_box(statement, uses[value] if value else 0))
        for operand in dict.fromkeys(_operands(statement)):
            if isinstance(operand, Var):
                graph.link(number, boxes[operand])
        if value:
            boxes[value] = number
        elif target:
            graph.link(boxes[target], number, "set to")
        if not target or not uses[target]:
            graph.link(root, number)


def _has_box(statement: Statement) -> bool:
    return isinstance(statement, Call) or bool(_operands(statement))


def _operands(statement: Statement) -> tuple[Operand, ...]:
    match statement:
        case Call(args=args):
            return args
        case If(operand) | Return(Const() | Var() as operand):
            return (operand,)
    return ()


def _box(statement: Statement, uses: int) -> Node:
    operands = ", ".join(map(show_operand, _operands(statement)))
    if not isinstance(statement, Call):
        return Node(f"{type(statement).__name__.lower()} {operands}")
    title = f"{statement.callee.partition('(')[0]}({operands})"
    lines = [f"{statement.target.name}: {statement.target.type}"] if statement.target else []
    if uses > 1:
        return Node(title, [*lines, f"shared by {uses} uses"], "marked")
    return Node(title, lines)
