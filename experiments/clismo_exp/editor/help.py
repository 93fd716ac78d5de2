"""An editor's help with one text. Lines and columns count from 1; a column is one character."""

from pathlib import Path
from typing import NamedTuple

from clismo.frontend import analyse, simulation_names
from clismo.model.data import Data
from clismo.semantics.editor.symbols import Symbol
from clismo.syntax import tree
from clismo.syntax.diagnostics import Diagnostic, ModelError, Severity
from clismo.syntax.source import Source
from clismo.syntax.span import START, Span
from clismo.syntax.tokens import KEYWORDS
from clismo_exp.editor.glossary import Description, describe, meaning
from clismo_exp.editor.words import CAPTIONS, DECLARING

MOST_PROBLEMS = 200


class Problem(NamedTuple):
    """`message` has any hint on a second line."""

    at: Span
    severity: Severity
    message: str


class Completion(NamedTuple):
    """`kind` is that of a `Symbol`, or "keyword"."""

    name: str
    kind: str
    detail: str
    doc: str


class Hover(NamedTuple):
    at: Span
    signature: str
    doc: str


class Help:
    """It analyses the text once, however broken that is, and runs none of it.

    With a `path`, it reads the tables that the text names, for the types of their columns.
    """

    def __init__(self, text: str, path: str | None = None) -> None:
        self._source = Source(path or "<model>", text)
        self._analysis = analyse(self._source, Data(Path(path).parent).table if path else None)

    @property
    def problems(self) -> list[Problem]:
        return [problem(each) for each in self._analysis.diagnostics[:MOST_PROBLEMS]]

    def wrong_values(self) -> list[Problem]:
        """The errors in the attributes' values, if there are no others. This runs their code."""
        from clismo.loading import loads

        if any(each.severity == "error" for each in self._analysis.diagnostics):
            return []
        name, first = self._source.name, next(iter(simulation_names(self._source)), None)
        try:
            loads(self._source.text, name=name, folder=Path(name).parent, simulation=first)
        except ModelError as error:
            errors = [each for each in error.diagnostics if each.severity == "error"]
            return [problem(each) for each in errors[:MOST_PROBLEMS]]
        return []

    def completions(self, line: int, column: int) -> list[Completion]:
        """All that could be typed there. The editor narrows them down to what has been typed."""
        symbols = self._analysis.names_at(line, column)
        found = [Completion(each.name, each.kind, *self._describe(each)) for each in symbols]
        before = "".join(self._source.lines[line - 1 : line])[: column - 1]
        words: list[str] = []
        if not before or before.isidentifier():
            words = list(DECLARING)
        elif any(each.kind == "built-in" for each in symbols):
            words = sorted(KEYWORDS - {"None"})
        elif any(each.kind == "function" for each in symbols):
            words = list(CAPTIONS)
        return found + [Completion(word, "keyword", "", meaning("keyword", word)) for word in words]

    def hover(self, line: int, column: int) -> Hover | None:
        symbol = self._analysis.symbol_at(line, column)
        if symbol is None:
            return None
        node = self._analysis.nodes_at(line, column)[-1]
        return Hover(node.label_at, *self._describe(symbol))

    def definitions(self, line: int, column: int) -> list[Span]:
        """Several where `x.a` may be the attribute of several structures."""
        symbol = self._analysis.symbol_at(line, column)
        return list(symbol.definitions) if symbol else []

    def _describe(self, symbol: Symbol) -> Description:
        signature, doc = describe(symbol)
        if symbol.kind == "helper":
            helper = self._analysis.nodes_at(*symbol.definitions[0].start)[-1]
            assert isinstance(helper, tree.Helper)
            head = f"function {helper.name}({', '.join(each.name for each in helper.parameters)})"
            _, _, result = signature.partition(": ")
            signature = f"{head} -> {result}" if result else head
        if not doc and len(symbol.definitions) == 1:
            doc = self._comment_above(symbol.definitions[0].line)
        return Description(signature, doc)

    def _comment_above(self, line: int) -> str:
        lines, first = self._source.lines, line - 1
        while first and lines[first - 1].lstrip().startswith("#"):
            first -= 1
        return " ".join(each.strip().lstrip("# ") for each in lines[first : line - 1])


def problem(diagnostic: Diagnostic) -> Problem:
    """With a span that has an end."""
    at = diagnostic.at or START
    if at.end <= at.start:
        at = Span(at.line, at.column, at.line, at.column + 1)
    hint = f"\nhint: {diagnostic.hint}" if diagnostic.hint else ""
    return Problem(at, diagnostic.severity, diagnostic.message + hint)
