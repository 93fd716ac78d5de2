"""Text, or a saved AST, to a tree of limited depth."""

from dataclasses import replace
from typing import Any, TypeVar

from clismo.syntax import tree
from clismo.syntax.automaton import UnexpectedToken, parse_line
from clismo.syntax.builders import Clause
from clismo.syntax.diagnostics import START, Diagnostic, ModelError, Refusal, error
from clismo.syntax.hints import explain
from clismo.syntax.limits import MAX_DEPTH
from clismo.syntax.lines import FLATTEN, TOO_DEEP, Line, logical_lines, outline
from clismo.syntax.position import Position
from clismo.syntax.source import Source, check_size

_Node = TypeVar("_Node", bound=tree.Node)


def parse(source: Source) -> tree.Module:
    """Raises `ModelError` with every line that is wrong."""
    check_size(source, len(source.text))
    parser = _Parser()
    try:
        if source.is_tree:
            from clismo.syntax.saved import from_json

            return _within_depth(from_json(source.text))
        if "\r" in source.text.strip() and "\n" not in source.text:
            raise Refusal("the lines end in CR alone", START, "save the file with LF or CRLF")
        module = _within_depth(parser.module(outline(source.text)))
    except Refusal as refusal:
        raise ModelError(source, [*parser.errors, refusal.diagnostic()]) from None
    if parser.errors:
        raise ModelError(source, parser.errors)
    return module


def parse_value(text: str, at: Position) -> tree.Expression:
    """An expression from outside the file, with all its parts placed `at`. Raises `Refusal`."""
    lines = list(logical_lines(text))
    if len(lines) != 1:
        raise Refusal("expected one expression", at, 'an empty string is written ""')
    lines[0].tokens = [token._replace(at=at) for token in lines[0].tokens]
    parser = _Parser()
    value: tree.Expression = parser.line(lines[0], "value_line")
    if parser.errors:
        raise Refusal(parser.errors[0].message, at, "give a Clismo expression, with text in quotes")
    return _within_depth(value)


def _within_depth(root: _Node) -> _Node:
    for node, depth in tree.descendants(root):
        if depth > MAX_DEPTH:
            raise Refusal(TOO_DEEP, node.at, FLATTEN)
    return root


class _Parser:
    """A line that is wrong gives None, and the lines under it are still read."""

    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []

    def module(self, lines: list[Line]) -> tree.Module:
        definitions = []
        for line in lines:
            node = self.line(line, "top_line")
            if line.tokens[0].text in ("function", "def"):
                contents: dict[str, Any] = {"body": self.block(line.children)}
            else:
                contents = {"members": self.members(line.children)}
            if node:
                definitions.append(replace(node, **contents))
        return tree.Module(START, tuple(definitions))

    def members(self, lines: list[Line]) -> tuple[tree.Attribute | tree.Function, ...]:
        nodes = [self.filled(line, "member_line") for line in lines]
        return tuple(node for node in nodes if isinstance(node, tree.Attribute | tree.Function))

    def block(self, lines: list[Line]) -> tree.Block:
        groups: list[list[Line]] = []
        for line in lines:
            continues = groups and groups[-1][-1].tokens[0].kind in ("if", "elif")
            if continues and line.tokens[0].kind in ("elif", "else"):
                groups[-1].append(line)
            else:
                groups.append([line])
        nodes = [
            self.choice(group)
            if group[0].tokens[0].kind in ("if", "elif", "else")
            else self.filled(group[0], "statement_line")
            for group in groups
        ]
        return tuple(filter(None, nodes))

    def choice(self, lines: list[Line]) -> tree.If:
        if (first := lines[0].tokens[0]).kind != "if":
            message = f"this '{first.text}' follows no 'if'"
            self.errors.append(error(message, first.at, "indent it exactly as its 'if'"))
        branches = []
        otherwise: tree.Block = ()
        for line in lines:
            clause: Clause | None = self.line(line, "statement_line")
            body = self.block(line.children)
            if clause and clause.condition:
                branches.append(tree.Branch(line.at, clause.condition, body))
            else:
                otherwise = body
        return tree.If(first.at, tuple(branches), otherwise)

    def filled(self, line: Line, start: str) -> Any:
        node = self.line(line, start)
        body = self.block(line.children)
        return replace(node, body=body) if hasattr(node, "body") else node

    def line(self, line: Line, start: str) -> Any:
        if line.fault:
            self.errors.append(line.fault)
            return None
        try:
            node = parse_line(line.tokens, start)
        except UnexpectedToken as mistake:
            self.errors.append(explain(mistake, line.tokens, start))
            return None
        except Refusal as refusal:
            self.errors.append(refusal.diagnostic())
            return None
        if line.tokens[-1].kind == ":" and not line.children:
            hint = "indent the lines under it; an empty block is 'pass'"
            self.errors.append(error("this line opens a block that is empty", line.at, hint))
        elif line.tokens[-1].kind != ":" and line.children:
            hint = "only a line that ends in ':' opens a block"
            self.errors.append(error("unexpected indentation", line.children[0].at, hint))
        return node
