"""What a cursor is inside of, and the variables that are declared before it."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from clismo.syntax import tree

_Node = TypeVar("_Node", bound=tree.Node)


class Cursor(NamedTuple):
    """`margin` is the column where its line's text starts, or its own if the line is blank."""

    line: int
    column: int
    margin: int

    def after(self, node: tree.Node) -> bool:
        return node.at.start <= (self.line, self.column)

    def inside(self, node: tree.Node) -> bool:
        """Also further along its last line, or on a new line that is indented under it."""
        on_its_lines = (
            node.at.line <= self.line <= node.at.end_line and self.margin >= node.at.column
        )
        return self.after(node) and (on_its_lines or self.margin > node.at.column)


def enclosing(nodes: Sequence[_Node], cursor: Cursor) -> _Node | None:
    """The one of some neighbouring definitions, members or statements that holds the cursor."""
    last = next((node for node in reversed(nodes) if cursor.after(node)), None)
    return last if last and cursor.inside(last) else None


def variables_before(block: tree.Block, cursor: Cursor) -> dict[str, tree.Node]:
    """The node that declares each variable in scope, by name."""
    found: dict[str, tree.Node] = {}
    for node in block:
        if isinstance(node, tree.Declaration) and node.at.end_line < cursor.line:
            found[node.name] = node
    match enclosing(block, cursor):
        case tree.Count() | tree.Walk() as loop:
            if loop.name and cursor.line > loop.at.line:
                found[loop.name] = loop
            found |= variables_before(loop.body, cursor)
        case tree.If() as choice:
            found |= variables_before(_branch_at(choice, cursor), cursor)
    return found


def _branch_at(choice: tree.If, cursor: Cursor) -> tree.Block:
    branch = enclosing(choice.branches, cursor)
    if branch is None:
        return choice.otherwise
    # No node stands for the `else` line, so whatever follows the last branch is under it.
    has_else = branch is choice.branches[-1] and choice.at.end > branch.at.end
    return choice.otherwise if has_else and cursor.line > branch.at.end_line else branch.body
