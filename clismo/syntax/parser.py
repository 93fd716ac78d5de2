"""Text, or a saved AST, to a tree of limited depth."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from clismo.syntax import tree
from clismo.syntax.diagnostics import MAX_SHOWN, Diagnostic, ModelError, Refusal, error
from clismo.syntax.grammar import UnexpectedToken, parse_line
from clismo.syntax.hints import explain
from clismo.syntax.limits import FLATTEN, MAX_DEPTH, TOO_DEEP
from clismo.syntax.lines import Line, logical_lines, outline
from clismo.syntax.recovery import recover
from clismo.syntax.source import Source, check_size
from clismo.syntax.span import START, Span


class Parsed(NamedTuple):
    """A tree of what could be read, and what could not."""

    tree: tree.Module
    errors: tuple[Diagnostic, ...] = ()
    wrong_lines: tuple[Line, ...] = ()


@lru_cache(1)  # a study, and each move of the studio's controls, loads one text several times
def parse(source: Source) -> tree.Module:
    """Raises `ModelError` with every line that is wrong."""
    parsed = parse_despite_errors(source)
    if parsed.errors:
        raise ModelError(source, parsed.errors)
    return parsed.tree


def parse_despite_errors(source: Source) -> Parsed:
    nothing = tree.Module(START, ())
    try:
        check_size(source, len(source.text))
        if source.is_tree:
            from clismo.syntax.saved import from_json

            module = from_json(source.text)
            _check_depth(module)
            return Parsed(module)
        if "\r" in source.text.strip() and "\n" not in source.text:
            raise Refusal("the lines end in CR alone", START, "save the file with LF or CRLF")
    except Refusal as refusal:
        return Parsed(nothing, (refusal.diagnostic(),))
    except ModelError as too_large:
        return Parsed(nothing, too_large.diagnostics)
    parser = _Parser()
    module = parser.module(outline(source.text))
    return Parsed(module, tuple(parser.errors), tuple(parser.wrong_lines))


def parse_value(text: str, at: Span) -> tree.Expression:
    """An expression from outside the file, with all its parts placed `at`. Raises `Refusal`."""
    lines = logical_lines(text)
    if len(lines) != 1:
        raise Refusal("expected one expression", at, 'an empty string is written ""')
    lines[0].tokens = [token._replace(at=at) for token in lines[0].tokens]
    parser = _Parser()
    value: tree.Expression = parser.line(lines[0], "value_line")
    if parser.errors:
        raise Refusal(parser.errors[0].message, at, "give a Clismo expression, with text in quotes")
    _check_depth(value)
    return value


def _check_depth(root: tree.Node) -> None:
    for node, depth in tree.descendants(root):
        if depth > MAX_DEPTH:
            raise Refusal(TOO_DEEP, node.at, FLATTEN)


class _Parser:
    """A line that is wrong gives what can be recovered, and the lines under it are still read."""

    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []
        self.wrong_lines: list[Line] = []
        self.captions: list[tree.Caption] = []

    def module(self, lines: list[Line]) -> tree.Module:
        definitions = tuple(filter(None, map(self.definition, lines)))
        at = START.through(lines[-1].last.at) if lines else START
        return tree.Module(at, definitions, tuple(self.captions))

    def definition(self, line: Line) -> tree.Structure | tree.Helper | None:
        node = self.line(line, "top_line")
        if isinstance(node, tree.Helper):
            contents: dict[str, Any] = {"body": self.block(line.children)}
        else:
            contents = {"members": self.members(line.children, node.name if node else "")}
        if node is None:
            return None
        if isinstance(node, tree.OneMember):
            for caption in filter(_is_caption, line.children):
                hint = "write it in the family; results name each member by its number or name"
                self.refuse(caption, error("one member has no label of its own", caption.at, hint))
        filled: tree.Structure | tree.Helper = replace(node, at=_with_block(line), **contents)
        try:
            _check_depth(filled)
        except Refusal as refusal:
            self.refuse(line, refusal.diagnostic())
            return None
        return filled

    def members(self, lines: list[Line], owner: str) -> tuple[tree.Attribute | tree.Function, ...]:
        nodes = [
            self.filled(line, "caption_line" if _is_caption(line) else "member_line")
            for line in lines
        ]
        self.captions += [replace(n, owner=owner) for n in nodes if isinstance(n, tree.Caption)]
        return tuple(node for node in nodes if isinstance(node, tree.Attribute | tree.Function))

    def block(self, lines: list[Line]) -> tree.Block:
        groups: list[list[Line]] = []
        for line in lines:
            continues = groups and groups[-1][-1].tokens[0].kind in ("if", "elif")
            if continues and line.tokens[0].kind in ("elif", "else"):
                groups[-1].append(line)
            else:
                groups.append([line])
        return tuple([self.statement(group) for group in groups])

    def statement(self, lines: list[Line]) -> tree.Statement:
        """One line with its block, or those of an `if` with its `elif`s and `else`."""
        if (first := lines[0].tokens[0]).kind in ("elif", "else"):
            message = f"this '{first.text}' follows no 'if'"
            self.refuse(lines[0], error(message, first.at, "indent it exactly as its 'if'"))
        branches = []
        otherwise: tree.Block = ()
        for line in lines:
            if line.tokens[0].kind == "else":
                self.line(line, "statement_line")
                otherwise = self.block(line.children)
                continue
            node = self.filled(line, "statement_line")
            if isinstance(node, tree.Statement):
                return node
            branches.append(node)
        return tree.If(first.at.through(lines[-1].last.at), tuple(branches), otherwise)

    def filled(self, line: Line, start: str) -> Any:
        node = self.line(line, start)
        body = self.block(line.children)
        return replace(node, at=_with_block(line), body=body) if hasattr(node, "body") else node

    def line(self, line: Line, start: str) -> Any:
        fault = line.fault
        if fault is None:
            try:
                node = parse_line(line.tokens, start)
            except UnexpectedToken as mistake:
                fault = explain(mistake, line.tokens, start)
            except Refusal as refusal:
                fault = refusal.diagnostic()
            else:
                self.check_indentation(line)
                return node
        self.refuse(line, fault)
        # Nobody edits a file that is mostly wrong, and refusing it should be quick.
        return recover(line, start, with_parts=len(self.errors) <= MAX_SHOWN)

    def check_indentation(self, line: Line) -> None:
        if line.tokens[-1].kind == ":" and not line.children:
            hint = "indent the lines under it; an empty block is 'pass'"
            self.refuse(line, error("this line opens a block that is empty", line.at, hint))
        elif line.tokens[-1].kind != ":" and line.children:
            hint = "only a line that ends in ':' opens a block"
            self.refuse(line, error("unexpected indentation", line.children[0].at, hint))

    def refuse(self, line: Line, fault: Diagnostic) -> None:
        self.errors.append(fault)
        self.wrong_lines.append(line)


def _is_caption(line: Line) -> bool:
    """Its first word is not reserved: `label = 3` is an attribute."""
    first, *rest = line.tokens[:2]
    is_followed = any(token.kind in ("NAME", "STRING") for token in rest)
    return first.text in ("title", "description", "label") and is_followed


def _with_block(line: Line) -> Span:
    return line.at.through(line.last.at)
