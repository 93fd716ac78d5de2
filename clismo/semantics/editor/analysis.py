"""A model as an editor sees it. Lines and columns count from 1, and a column is one character."""

from functools import cached_property

from clismo.semantics.checker import Checked
from clismo.semantics.editor.surroundings import Cursor, enclosing, variables_before
from clismo.semantics.editor.symbols import Symbol, SymbolTable
from clismo.semantics.typed import Structure
from clismo.syntax import tree
from clismo.syntax.diagnostics import Diagnostic
from clismo.syntax.source import Source
from clismo.syntax.tokens import Token, tokens_by_line

_Code = tree.Helper | tree.Function | tree.Attribute


class Analysis:
    """`tree` holds all that could be read, with `Unreadable` in place of the rest."""

    def __init__(
        self,
        source: Source,
        module: tree.Module,
        checked: Checked,
        diagnostics: tuple[Diagnostic, ...],
    ) -> None:
        self.source = source
        self.tree = module
        self.diagnostics = diagnostics
        self._checked = checked

    @cached_property
    def _table(self) -> SymbolTable:
        return SymbolTable(self._checked)

    def nodes_at(self, line: int, column: int) -> list[tree.Node]:
        """The nodes around a cursor, from the module inwards."""
        path: list[tree.Node] = [self.tree]
        while touched := [c for c in tree.children(path[-1]) if c.at.touches(line, column)]:
            # Just after a name, an editor means the name and not the operator that follows it.
            operator_starts = touched[-1].at.start == (line, column) and isinstance(
                touched[-1], tree.Term | tree.Link
            )
            path.append(touched[0] if operator_starts else touched[-1])
        return path

    def symbol_at(self, line: int, column: int) -> Symbol | None:
        """What the name there means, with its types and its definitions."""
        *outer, node = self.nodes_at(line, column)
        if not (node.name_at and node.name_at.touches(line, column)):
            return None
        table = self._table
        cursor = self._cursor(line, column)
        owner, code = self._around(cursor)
        match node:
            case tree.Declaration(name=name) | tree.Walk(name=name) | tree.Count(name=str(name)):
                return table.variable(name, node)
            case tree.CountedHead() | tree.TableHead() if owner:
                return table.family_variable(owner, node)
            case tree.Call(name=name) | tree.Helper(name=name):
                return table.callables().get(name)
            case tree.Structure(name=name):
                return table.structure_names().get(name)
            case tree.Attribute(name=name) | tree.Caption(name=str(name)) if owner:
                return table.attributes(owner).get(name)
            case tree.Function(name=name) if owner:
                return table.functions(owner).get(name)
            case tree.Member(subject=subject, name=name) if code:
                return table.members(code, subject).get(name)
            case tree.Argument(name=str(name)) if isinstance(outer[-1], tree.Call):
                return table.parameters_of(outer[-1].name).get(name)
            case tree.Name(name=name) if owner and isinstance(outer[-1], tree.Function):
                return table.specifications(owner, outer[-1].name).get(name)
            case tree.Name(name=name) if code:
                if holder := _subject_of_get_or_set(node, outer):
                    return table.members(code, holder).get(name)
                return self._values(code, cursor).get(name)
        return None

    def names_at(self, line: int, column: int) -> list[Symbol]:
        """The names that could be typed there, whatever part of one has been typed so far."""
        before = self._tokens_before(line, column)
        cursor = self._cursor(line, column)
        owner, code = self._around(cursor)
        table = self._table
        if before is None:
            return []
        if code is None or (code.at.line == line and not before):
            if owner is None or cursor.margin == 1:
                return []
            return [*table.attributes(owner).values(), *table.functions(owner).values()]
        if before and before[-1].kind == ".":
            subject = _path_ending_at(code, line, before[-2]) if len(before) > 1 else None
            return list(table.members(code, subject).values()) if subject else []
        if code.at.line == line and not isinstance(code, tree.Attribute):
            return list(table.specifications(owner, code.name).values()) if owner else []
        return [*self._values(code, cursor).values(), *table.callables().values()]

    def _text_of(self, line: int) -> str:
        return self.source.lines[line - 1] if 1 <= line <= len(self.source.lines) else ""

    def _cursor(self, line: int, column: int) -> Cursor:
        text = self._text_of(line)
        margin = len(text) - len(text.lstrip()) + 1 if text.strip() else column
        return Cursor(line, column, margin)

    def _tokens_before(self, line: int, column: int) -> list[Token] | None:
        """Those of its line, without the word being typed. None in a comment, string or number."""
        text = self._text_of(line)[: column - 1]
        tokens = [token for _, found in tokens_by_line(text) for token in found]
        rest = text[tokens[-1].end :] if tokens else text
        if "#" in rest or any(token.kind == "stray" for token in tokens):
            return None
        if tokens and not rest and tokens[-1].kind == "NUMBER":
            return None
        return tokens[:-1] if tokens and not rest and tokens[-1].text.isidentifier() else tokens

    def _around(self, cursor: Cursor) -> tuple[Structure | None, _Code | None]:
        """The structure that holds a cursor, and the piece of code."""
        definition = enclosing(self.tree.definitions, cursor)
        if isinstance(definition, tree.Structure):
            owner = self._checked.structures.get(definition.name)
            return owner, enclosing(definition.members, cursor)
        return None, definition

    def _values(self, code: _Code, cursor: Cursor) -> dict[str, Symbol]:
        found = self._table.bare_names(code)
        family = enclosing(self.tree.definitions, cursor)
        if isinstance(family, tree.Family) and (owner := self._around(cursor)[0]):
            found[family.head.name] = self._table.family_variable(owner, family.head)
        if isinstance(code, tree.Helper):
            found |= self._table.parameters(code)
        if not isinstance(code, tree.Attribute):
            for name, declaration in variables_before(code.body, cursor).items():
                found[name] = self._table.variable(name, declaration)
        return found


def _path_ending_at(code: _Code, line: int, last: Token) -> tree.Node | None:
    """The innermost expression that ends with a token, as `b` does in `a + b`."""
    ending = [
        node
        for node, _ in tree.descendants(code)
        if isinstance(node, tree.Expression) and node.at.end == (line, last.at.end_column)
    ]
    return ending[-1] if ending else None


def _subject_of_get_or_set(node: tree.Name, outer: list[tree.Node]) -> tree.Node | None:
    """The `x` of `get(x, a)`, if the node is its `a`."""
    match outer[-2:]:
        case tree.Call(name="get" | "set", arguments=(first, second, *_)), _ if (
            second.value is node
        ):
            return first.value
    return None
