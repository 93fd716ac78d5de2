"""Telling the errors that stand by themselves from those that follow from a line that is wrong."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from clismo.syntax import tree
from clismo.syntax.diagnostics import Diagnostic
from clismo.syntax.parser import Parsed


def independent(errors: Iterable[Diagnostic], parsed: Parsed) -> Iterator[Diagnostic]:
    """Leaves out those on a wrong line, on its function, or about a name that it may declare."""
    wrong = {n for line in parsed.wrong_lines for n in range(line.at.line, line.at.end_line + 1)}
    damaged = [
        node
        for node in _functions(parsed.tree)
        if not wrong.isdisjoint(range(node.at.line, node.at.end_line + 1))
    ]
    headers = {node.label_at for node in damaged}
    doubtful = {f"'{name}'" for name in _leading_names(parsed)}
    doubtful |= {f"{node.name}()" for node in damaged if isinstance(node, tree.Helper)}
    for error in errors:
        placed_there = error.at and (error.at.line in wrong or error.at in headers)
        if not placed_there and doubtful.isdisjoint(re.findall(r"'\w+'|\w+\(\)", error.message)):
            yield error


def _functions(module: tree.Module) -> Iterator[tree.Function | tree.Helper]:
    for definition in module.definitions:
        if isinstance(definition, tree.Helper):
            yield definition
        else:
            yield from (each for each in definition.members if isinstance(each, tree.Function))


def _leading_names(parsed: Parsed) -> Iterator[str]:
    """A declared name is the first or second word of a line. A wrong line can hide its block."""
    for wrong in parsed.wrong_lines:
        for line in (wrong, *wrong.children):
            for _, tokens in groupby(line.tokens, key=lambda token: token.at.line):
                leading = list(tokens)[:2]
                if leading[0].kind not in ("return", "if", "elif"):
                    yield from (token.text for token in leading if token.kind == "NAME")
