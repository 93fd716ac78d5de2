"""A model's text, and reading it from a file."""

import os
import re
from dataclasses import dataclass
from functools import cached_property

from clismo.encoding import encoding_of
from clismo.syntax.diagnostics import Diagnostic, ModelError, Severity, error
from clismo.syntax.limits import MAX_SOURCE_SIZE, MAX_TREE_SIZE
from clismo.syntax.span import Span


@dataclass(frozen=True)
class Source:
    """Clismo text, or a saved AST if the name ends in `.json`."""

    name: str
    text: str

    @property
    def is_tree(self) -> bool:
        return self.name.endswith(".json")

    @property
    def size_limit(self) -> int:
        return MAX_TREE_SIZE if self.is_tree else MAX_SOURCE_SIZE

    @cached_property
    def lines(self) -> list[str]:
        """The lines that positions refer to, of which a saved AST has none."""
        return [] if self.is_tree else self.text.removeprefix("\ufeff").split("\n")

    def place(self, at: Span | None) -> str:
        return f"{self.name}:{at.line}:{at.column}" if at else self.name

    def render(
        self, at: Span | None, message: str, hint: str | None = None, severity: Severity = "error"
    ) -> str:
        return Diagnostic(severity, message, at, hint).render(self)


def read_source(path: str | os.PathLike[str]) -> Source:
    unread = Source(os.fspath(path), "")
    try:
        with open(path, "rb") as file:
            data = file.read(unread.size_limit + 1)
    except OSError as cause:
        message = f"cannot read the model: {cause.strerror}"
        raise ModelError(unread, [error(message, None)]) from None
    check_size(unread, len(data))
    encoding = encoding_of(data)
    if encoding is None or "\0" in (text := data.decode(encoding)):
        message = "this file is binary, or is not text in UTF-8, UTF-16 or Windows-1252"
        hint = "a model is a plain text file; save it as UTF-8"
        raise ModelError(unread, [error(message, None, hint)])
    return Source(unread.name, re.sub(r"\r(?!\r*\n)", "\n", text))  # old Macs end lines in CR


def check_size(source: Source, size: int) -> None:
    if size > source.size_limit:
        message = f"the model is too large: the limit is {source.size_limit:,} bytes"
        hint = 'keep long lists in a data file, and read them with column("file.csv", "name")'
        raise ModelError(source, [error(message, None, hint)])
